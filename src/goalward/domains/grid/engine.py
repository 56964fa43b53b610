"""Tasks that start in the interpreter and go on compiled once that has been repaid.

Both engines work on the same flat buffers, so a task changes engine between two slices and loses
nothing. Compiled code serves the whole process, so the work of a kernel is added up over all grids.
It is counted in rough microseconds of interpreting, from steps and never from the clock.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any

from goalward.core.driver import PAUSED, Run, Task
from goalward.native import kernels
from goalward.native.structs import Struct

WORTH_LOADING = 50_000
WORTH_COMPILING = 1_000_000
_FIRST_SLICE_COMPILED = 200_000

_interpreted: Counter[Any] = Counter()


class GridTask(Task):
    """A kernel whose last argument is `until`, and whose first struct counts its progress."""

    # The microseconds that one step takes in the interpreter.
    step_work = 1
    # The microseconds of work that are expected after the present run.
    ahead = 0

    def __init__(self, kernel: Callable[..., int], *structs: Struct) -> None:
        self._kernel, self._structs = kernel, structs
        self._key = kernel, type(structs[0])
        self._progress: Any = structs[0]
        self._compiled: Callable[[int], int] | None = None
        self._cached: bool | None = None
        self._native = False

    def start(self, run: Run, foreseen: int = 0) -> None:
        """Choose the engine for a run, in which `foreseen` microseconds of work are certain."""
        self._run = run
        if run.engine == "auto" and self._compiled is None:
            _interpreted[self._key] += foreseen
        self._choose_engine()

    def complete(self, run: Run, steps: int) -> None:
        """Do a task of a known number of steps."""
        self.start(run, steps * self.step_work)
        run.drive(self)

    def advance(self, until: int) -> int:
        if self._native and self._compiled:
            return self._compiled(until)
        before = self.counts()[0]
        pause = self._kernel(*self._structs, until)
        if self._run.engine == "auto":
            _interpreted[self._key] += (self.counts()[0] - before) * self.step_work
            if pause == PAUSED:
                self._choose_engine()
        return pause

    def counts(self) -> tuple[int, int]:
        return self._progress.done, 0

    @property
    def engine(self) -> str:
        """The engine in use."""
        return "native" if self._native else "python"

    def _choose_engine(self) -> None:
        run = self._run
        if run.engine == "auto":
            self._native = self._compiled is not None or self._repays_compiling()
        else:
            self._native = run.engine == "native"
        if self._native and self._compiled is None:
            self._compiled = run.bind(self._kernel, *self._structs, native=True)
            _interpreted[self._key] += WORTH_COMPILING
        self.first_slice = max(_FIRST_SLICE_COMPILED // self.step_work, 1) if self._native else 1

    def _repays_compiling(self) -> bool:
        if self._run.compile_after is not None:
            return self._run.stats.expanded >= self._run.compile_after
        work = _interpreted[self._key] + self.ahead
        if not WORTH_LOADING <= work < WORTH_COMPILING:
            return work >= WORTH_COMPILING
        if self._cached is None:
            with self._run.compiling(slow=False):
                self._cached = kernels.is_cached(self._kernel, *self._structs)
        return self._cached
