"""The core search on the driver. It can change engine between any two layers."""

from __future__ import annotations

from goalward.core.driver import PAUSED, Run, Stop, Task
from goalward.domains.knapsack.bounds import counting_bound
from goalward.domains.knapsack.core import (
    AT_LIMIT,
    NODE,
    Core,
    branch_and_bound,
    pair_with_outsiders,
)
from goalward.errors import CompileError
from goalward.native import memory, payoff

# In the interpreter.
_SECONDS_A_NODE = 1.2e-6
_BYTES_A_NUMBER = 40
_NODES_BETWEEN_CHOICES = 5_000
# The bounds are tightened once the search has taken about as long as that will, in each engine.
_NODES_AN_ITEM_BEFORE_TIGHTENING = {False: 2, True: 300}
_MOST_HISTORY = 1 << 31


class Packing(Task):
    """When `search` returns, or a limit ends it, the core holds the best packing and the bound."""

    first_slice = 1 << 10

    def __init__(self, core: Core) -> None:
        self._core = core

    def search(self, run: Run) -> None:
        core = self._core
        if not core.can_compile():
            run.stats.engine_note = "the sums, made whole, are too large for compiled code"
            if run.engine == "native":
                raise CompileError(run.stats.engine_note)
        self._kernel = run.bind(branch_and_bound, core, native=False)
        is_native, tightened_at = False, 0
        pause, seconds = PAUSED, 0.0
        while pause == PAUSED:
            if not is_native and (is_native := self._should_compile(run, seconds)):
                self._kernel = run.bind(branch_and_bound, core.flatten(), native=True)
            due = _NODES_AN_ITEM_BEFORE_TIGHTENING[is_native] * len(core.values)
            if core.expanded >= max(due, 4 * tightened_at):
                tightened_at = core.expanded
                self._tighten(run)
            before, steps = core.expanded, _NODES_BETWEEN_CHOICES * (100 if is_native else 1)
            if before < (run.compile_after or 0):
                steps = min(steps, (run.compile_after or 0) - before)
            pause = run.drive(self, steps)
            seconds = (core.expanded - before) * _SECONDS_A_NODE
        if pause == AT_LIMIT:
            raise Stop("nodes")

    def _tighten(self, run: Run) -> None:
        core = self._core
        pair_with_outsiders(core)
        if core.best_value < core.bound:
            items = list(core.values), list(core.weights)
            bound = counting_bound(*items, core.capacity, core.best_value, run.check)
            core.bound = min(core.bound, bound)

    def _should_compile(self, run: Run, seconds: float) -> bool:
        if run.engine != "auto" or not self._core.can_compile():
            return run.engine == "native"
        if run.compile_after is not None:
            return self._core.expanded >= run.compile_after
        with run.compiling(slow=False):
            return payoff.repays(seconds, branch_and_bound, lambda: Core([1], [2], 1).flatten())

    def advance(self, until: int) -> int:
        self._core.ceiling = self.ceiling
        return int(self._kernel(until))

    def counts(self) -> tuple[int, int]:
        return self._core.expanded, self._core.generated

    def bound(self) -> int:
        return self._core.bound

    def make_room(self, run: Run) -> None:
        core = self._core
        if 4 * NODE * core.size > len(core.nodes):
            is_listed, length = isinstance(core.nodes, list), 8 * NODE * core.size
            run.reserve(length * (_BYTES_A_NUMBER if is_listed else 8))
            nodes = [0] * length if is_listed else memory.zeros("q", length)
            nodes[: NODE * core.size] = core.nodes[core.start : core.start + NODE * core.size]
            core.nodes, core.start = nodes, 0
        if (needed := core.history_size + core.size) > len(core.history):
            if needed >= _MOST_HISTORY:
                raise Stop("memory")
            run.reserve(8 * needed)
            core.history = memory.grown(core.history, 2 * needed, core.history_size)
