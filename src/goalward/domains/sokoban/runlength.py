"""The run-length form that .sok files use for rows and for solutions."""

from __future__ import annotations

import re

from goalward.errors import InputError

MOST_NESTING = 100
_TOKEN = re.compile(r"([0-9]*)([^0-9]|$)")


def expand(text: str, most: int) -> str:
    """`text` with each count repeating the character or (group) after it.

    >>> expand("3#2(-$)#", 100)
    '###-$-$#'
    """
    # Each open group has its repeat count and its pieces so far.
    groups: list[tuple[int, list[str]]] = [(1, [])]
    length = 0
    for token in _TOKEN.finditer(text):
        digits, symbol = token.groups()
        if digits and symbol in ("", ")", "|"):
            raise InputError(f"the count {digits[:12]} has nothing to repeat")
        count = int(digits.lstrip("0")[:12] or 0) if digits else 1
        if count == 0:
            raise InputError("a count cannot be 0")
        if symbol == "(":
            if len(groups) > MOST_NESTING:
                raise InputError(f"brackets are nested past the limit of {MOST_NESTING} deep")
            groups.append((count, []))
            continue
        if symbol == ")":
            if len(groups) == 1:
                raise InputError("a ) has no (")
            count, pieces = groups.pop()
            symbol = "".join(pieces)
            length -= len(symbol)
        length += count * len(symbol)
        if length > most:
            raise InputError(f"longer than the limit of {most:,} characters once expanded")
        groups[-1][1].append(symbol * count)
    if len(groups) > 1:
        raise InputError("a ( has no )")
    return "".join(groups[0][1])
