"""Marking a hand trace: is this an order in which the algorithm could expand its nodes?

The real kernel runs, over an OPEN that lets the student choose among the nodes that tie for first.
So any way of breaking ties is accepted, and all else is exactly as the algorithm has it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from goalward.core.driver import FOUND, Run
from goalward.core.problem import ProblemView
from goalward.core.trace import Recorder
from goalward.errors import InputError
from goalward.paths import algorithms
from goalward.paths.backends import Interpreted
from goalward.paths.route import same_cost
from goalward.paths.trees import OPEN, Tree, TreeRules
from goalward.view.film import listed, show
from goalward.view.pictures import Artist, describe

# What each algorithm wants of the next node.
RULES = {
    "bfs": "the least depth",
    "dfs": "the greatest depth",
    "ucs": "the lowest g",
    "greedy": "the lowest h",
    "local-best": "the lowest h among the deepest",
    "astar": "the lowest f",
}
_BY_DEPTH = ("bfs", "dfs", "local-best")
_ARROWS = re.compile(r"->|=>|[→⇒]")
_SEPARATORS = ("\n;；", "\n;；,，、\t", "\n;；,，、\t \u3000\xa0")
_TITLE = re.compile(r"\A(#.*|.*?[:：]|(?i:order|nodes?|expanded)\b)")
# How many titles and pairs of brackets may stand round an order.
_MOST_LAYERS = 10
# As in "A (g = 1)" or "A(4)", once the whole has been tried as a state's name.
_SCORES = re.compile(r"(?<=\w)\s?[(\[](?:[\d\s.,=+:]|\b[fgh]\b)++[)\]]$")
_NUMBERING = re.compile(r"^[^\S\n]*\d+[.):]\s+", re.MULTILINE)


@dataclass
class Verdict:
    """`right` steps were right. If there is a wrong one, `allowed` is what it could have been."""

    correct: bool
    right: int
    explanation: str
    step: int | None = None
    given: str | None = None
    allowed: list[str] = field(default_factory=list)
    open: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return self.correct


def mark(problem: Any, algorithm: str, order: str | Sequence[Any], **options: Any) -> Verdict:
    """Check an order of expansions: states, or their names. The goal may end it or be left out.

    The options are the algorithm's. Given `ties`, only that rule's order is right.

    >>> from goalward import Graph
    >>> problem = Graph({"S": {"A": 1, "B": 1}, "A": {"G": 1}, "B": {"G": 5}}).problem("S", "G")
    >>> mark(problem, "ucs", "S B A G").correct
    True
    >>> mark(problem, "ucs", "S A G").explanation
    'Step 3 expands G (g = 2), but ucs takes the lowest g on OPEN: B (g = 1).'
    """
    if algorithm not in RULES:
        raise InputError(f"mark takes the algorithms {', '.join(RULES)}, not {algorithm!r}")
    options = {name: value for name, value in options.items() if value is not None}
    for name in options.keys() & {"restarts", "depth_limit"}:
        raise InputError(f"a search with {name} cannot be marked")
    if options.get("ties") == "random":
        del options["ties"]
    view = ProblemView(problem)
    names = _Names(view)
    steps = names.split(order) if isinstance(order, str) else list(order)
    if not steps:
        raise InputError("the order has no steps")
    # Courses differ on when a blind search tests for the goal.
    tests = ["expanded", "generated"] if algorithm in ("bfs", "dfs") else ["expanded"]
    verdicts = [
        _Student(view, algorithm, steps, names, options | {"goal_test": test}).verdict()
        for test in ([options["goal_test"]] if "goal_test" in options else tests)
    ]
    return max(verdicts, key=lambda verdict: (verdict.correct, verdict.right))


class _Names:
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


class _Entry(NamedTuple):
    key: Any
    tie: Any
    node: Any


class _Decided(Exception):
    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


class _Student(Interpreted):
    """The interpreter's backend, and also its frontier: an OPEN from which the student takes."""

    _tree: Tree

    def __init__(
        self,
        problem: ProblemView,
        algorithm: str,
        steps: list[Any],
        names: _Names,
        options: dict[str, Any],
    ) -> None:
        super().__init__(problem, options.get("evaluation"))
        self._algorithm, self._steps, self._names, self._options = algorithm, steps, names, options
        self._entries: list[_Entry] = []
        self._taken: list[Any] = []

    def verdict(self) -> Verdict:
        # A trace, however short, makes the kernel take one node at a time.
        run = Run(trace=1, progress=False)
        self.problem.prepare(run)
        request = algorithms.Request(self.problem, self._options, run)
        task = algorithms.configure(self._algorithm, request)(self)
        task.bind(run)
        try:
            has_found = run.drive(task) == FOUND
        except _Decided as decided:
            return decided.verdict
        done, route = len(self._taken), task.best()
        is_untaken = route is not None and route.states[-1] not in self._taken
        if is_untaken and route and self._steps[done:]:
            done += self._names.match(self._steps[done], route.states[-1], loosely=True)
        if done == len(self._steps):
            return self._correct()
        why = "has found the goal" if has_found else "has emptied OPEN"
        given = describe(self._steps[done])
        say = f"Step {done + 1} expands {given}, but the search {why} and is over."
        return Verdict(False, done, say, done + 1, given)

    def tree(self, rules: TreeRules, recorder: Recorder, roots: int) -> Tree:
        self._tree = super().tree(rules, recorder, roots)
        return self._tree

    def frontier(self) -> _Student:
        return self

    def is_empty(self) -> bool:
        return not self._waiting()

    def least_key(self) -> Any:
        return self._waiting()[0].key

    def first(self) -> Any:
        return self._waiting()[0].node

    def push(self, node: Any, key: Any, tie: Any) -> None:
        self._entries.append(_Entry(key, tie, node))

    def extend(self, nodes: Any, key: Any) -> None:
        self._entries += [_Entry(key, 0, node) for node in nodes]

    def make_room(self, pushes: int) -> None:
        pass

    def take(self, most: int) -> list[Any]:
        waiting, done = self._waiting(), len(self._taken)
        allowed = [entry for entry in waiting if self._ties_with(entry, waiting[0])]
        if done == len(self._steps):
            if any(self.problem.is_goal(self._state(entry)) for entry in allowed):
                raise _Decided(self._correct())
            choices = self._spell(allowed)
            self._fail(
                f"The order stops too soon: step {done + 1} should expand {choices}.", allowed
            )
        step = self._steps[done]
        # An exact name, anywhere on OPEN, comes before one in another case or spacing.
        for loosely in (False, True):
            named = [one for one in waiting if self._names.match(step, self._state(one), loosely)]
            if named:
                break
        if not (named and any(named[0] is entry for entry in allowed)):
            self._fail(f"Step {done + 1} expands {self._fault(step, named, allowed)}.", allowed)
        self._entries = [entry for entry in waiting if entry is not named[0]]
        self._taken.append(self._state(named[0]))
        return [named[0].node]

    def _waiting(self) -> list[_Entry]:
        live = (entry for entry in self._entries if self._tree.status(entry.node) == OPEN)
        self._entries = sorted(live, key=lambda entry: entry[:2])
        return self._entries

    def _ties_with(self, entry: _Entry, first: _Entry) -> bool:
        if "ties" in self._options:
            return entry is first
        is_level = entry.tie == first.tie or self._algorithm != "local-best"
        return is_level and (entry.key == first.key or same_cost(entry.key, first.key))

    def _fault(self, step: Any, named: list[_Entry], allowed: list[_Entry]) -> str:
        choices = self._spell(allowed)
        if named:
            rule = f"{self._algorithm} takes {RULES[self._algorithm]} on OPEN"
            if "ties" in self._options:
                rule += f", with ties broken by the rule {self._options['ties']}"
            return f"{self._valued(named[0])}, but {rule}: {choices}"
        earlier = [n for n, old in enumerate(self._taken, 1) if self._names.match(step, old, True)]
        if earlier:
            why = f"it was expanded at step {earlier[-1]}, and has not been reopened"
        else:
            why = "no node so far has put it there"
        return f"{describe(step)}, which is not on OPEN: {why}. The next must be {choices}"

    def _fail(self, say: str, allowed: list[_Entry]) -> NoReturn:
        done = len(self._taken)
        given = describe(self._steps[done]) if done < len(self._steps) else None
        names = [self._names.of(self._state(entry)) for entry in allowed]
        waiting = list(map(self._valued, self._waiting()))
        raise _Decided(Verdict(False, done, say, done + 1, given, names, waiting))

    def _correct(self) -> Verdict:
        count = len(self._steps)
        return Verdict(True, count, f"Correct: {self._algorithm} can take the nodes in this order.")

    def _spell(self, entries: list[_Entry]) -> str:
        return "one of " * (len(entries) > 1) + listed(map(self._valued, entries), 6)

    def _valued(self, entry: _Entry) -> str:
        state, g, key = self._state(entry), self._tree.cost(entry.node), show(entry.key)
        if self._algorithm in _BY_DEPTH:
            value = f"depth {g}" + f", h = {show(entry.tie)}" * (self._algorithm == "local-best")
        elif self._algorithm == "astar":
            h = self.problem.estimate(state) if self.problem.heuristic else 0
            value = f"f = {show(g)} + {show(h)} = {key}" if g + h == entry.key else f"f = {key}"
        else:
            value = f"{'g' if self._algorithm == 'ucs' else 'h'} = {key}"
        return f"{self._names.of(state)} ({value})"

    def _state(self, entry: _Entry) -> Any:
        return self._tree.problem_state(entry.node)
