"""Reading an order of states as a person writes it: any separators, arrows, numbering or scores."""

from __future__ import annotations

import re
from typing import Any

from goalward.core.problem import ProblemView
from goalward.errors import InputError
from goalward.view.pictures import Artist, describe

_ARROWS = re.compile(r"->|=>|[→⇒]")
_SEPARATORS = ("\n;；", "\n;；,，、\t", "\n;；,，、\t \u3000\xa0")
_TITLE = re.compile(r"\A(#.*|.*?[:：]|(?i:order|nodes?|expanded)\b)")
# How many titles and pairs of brackets may stand round an order.
_MOST_LAYERS = 10
# As in "A (g = 1)" or "A(4)", once the whole has been tried as a state's name.
_SCORES = re.compile(r"(?<=\w)\s?[(\[](?:[\d\s.,=+:]|\b[fgh]\b)++[)\]]$")
_NUMBERING = re.compile(r"^[^\S\n]*\d+[.):]\s+", re.MULTILINE)


class Names:
    """States as a person writes them."""

    def __init__(self, problem: ProblemView) -> None:
        self._artist = Artist({"problem": problem.source})
        self._starts: Any = problem.starts
        self._is_tiles = self._artist.style == "tiles"

    def of(self, state: Any) -> str:
        return self._artist.draw(state).label

    def split(self, text: str, layers: int = _MOST_LAYERS) -> list[str]:
        """By the fewest separators that leave a start first. Nothing in brackets is split."""
        text = _NUMBERING.sub("", text).strip()
        if self._is_tiles:
            cells = re.findall(r"\d|_" if len(self._starts[0]) <= 10 else r"\d+|_", text)
            if len(cells) % (size := len(self._starts[0])):
                raise InputError(f"the order has {len(cells)} cells, and each board needs {size}")
            return [" ".join(cells[at : at + size]) for at in range(0, len(cells), size)]
        text = _ARROWS.sub("\n", text)
        ways = [_split_outside_brackets(text, separators) for separators in _SEPARATORS]
        for parts in ways:
            if parts and any(self.match(parts[0], start, True) for start in self._starts):
                return parts
        if layers and len(ways[-1]) == 1 and text[:1] + text[-1:] in ("[]", "()", "{}"):
            return self.split(text[1:-1], layers - 1)
        if layers and (untitled := _TITLE.sub("", text, 1)) != text:
            return self.split(untitled, layers - 1)
        return next((parts for parts in ways if len(parts) > 1), ways[0])

    def match(self, step: Any, state: Any, loosely: bool) -> bool:
        if step == state or not isinstance(step, str):
            return bool(step == state)
        written = (self.of(state), describe(state))
        if step in written or not loosely:
            return step in written
        words = list(map(self._words, written))
        return self._words(step) in words or self._words(_SCORES.sub("", step)) in words

    def _words(self, text: str) -> list[str]:
        if self._is_tiles:
            return re.findall(
                r"\d" if len(self._starts[0]) <= 10 else r"\d+", text.replace("_", "0")
            )
        return re.findall(r"[^\s,()\[\]{}'\"]+", text.casefold())


def _split_outside_brackets(text: str, separators: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for at, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if depth <= 0 and character in separators:
            parts.append(text[start:at])
            start = at + 1
    parts.append(text[start:])
    return list(filter(None, (part.strip(' \t\r,"') for part in parts)))
