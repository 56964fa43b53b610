"""A model's network with a kernel bound to it, in either engine.

All of a search's state is flat lists of numbers. To go native they are turned into buffers, and
the search carries on from where it was, so the change never shows in a result and no predicate is
run twice. Every model shares one compiled kernel; what decides the change is therefore the time
that this process has spent interpreting it, over all its searches.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from time import perf_counter
from typing import Any

from goalward.constraints.network import Network
from goalward.constraints.predicates import CompiledOracle
from goalward.core import watchdog
from goalward.core.driver import Run, Task
from goalward.errors import CompileError, Outgrown
from goalward.native import kernels, memory
from goalward.native.structs import Struct

_SECONDS_BEFORE_LOADING, _SECONDS_BEFORE_COMPILING = 0.02, 1.0
_CALLS_BEFORE_COMPILING, _FEW_PREDICATES = 200_000, 4
_TOO_LARGE = "the model has sums or products of more than 61 bits, which only the interpreter holds"

# For each kernel: the seconds interpreted so far, and the seconds at which to think again.
_interpreted: dict[Any, float] = defaultdict(float)
_next_try: dict[Any, float] = defaultdict(lambda: _SECONDS_BEFORE_LOADING)


class NetworkTask(Task):
    """A subclass says how to call the kernel in `step`. A task may serve one run after another."""

    def __init__(
        self, kernel: Callable[..., int], state: Struct, network: Network, fits_words: bool
    ) -> None:
        self._kernel, self._state, self._fits_words = kernel, state, fits_words
        self.network, self.is_native = network, False
        self.call: Callable[..., int] = kernels.bind(kernel, state, native=False)

    def step(self, until: int) -> int:
        raise NotImplementedError

    def attach(self, run: Run) -> None:
        """Get ready to be driven by a run."""
        self.run = run
        if run.engine == "native" and not self._fits_words:
            raise CompileError(_TOO_LARGE)
        self._may_change = run.engine != "python" and not self.is_native and self._fits_words
        if run.engine == "auto" and not self._fits_words:
            run.stats.engine_note = _TOO_LARGE
        if self._may_change and run.engine == "native":
            self._go_native()
        run.stats.engine = "native" if self.is_native else "python"

    def advance(self, until: int) -> int:
        if self._may_change and self._is_time_to_change():
            self._go_native()
        oracle = self.network.oracle
        if not isinstance(oracle, CompiledOracle):
            began = perf_counter()
            pause = self.step(until)
            _interpreted[self._kernel] += perf_counter() - began if self._may_change else 0
            return pause
        if oracle.callback:
            self._compile_predicates(oracle)
        try:
            if not (oracle.callback and oracle.has_programs):
                return self.step(until)
            with watchdog.ringing(self.run.watch, oracle.ring_alarms):
                return self.step(until)
        except Outgrown as error:
            raise oracle.failure or error from None
        finally:
            self.run.stats.engine_note = oracle.note

    def _is_time_to_change(self) -> bool:
        if self.run.compile_after is not None:
            return self.counts()[0] >= self.run.compile_after
        spent = _interpreted[self._kernel]
        if spent < _next_try[self._kernel]:
            return False
        if _next_try[self._kernel] != _SECONDS_BEFORE_LOADING:
            return True
        _next_try[self._kernel] = _SECONDS_BEFORE_COMPILING
        with self.run.compiling(slow=False):
            return kernels.is_cached(self._kernel, self._in_buffers(_copied(self._state)))

    def _go_native(self) -> None:
        self.call = self.run.bind(self._kernel, self._in_buffers(self._state), native=True)
        self.is_native, self._may_change, _next_try[self._kernel] = True, False, 0.0

    def _in_buffers(self, state: Any) -> Struct:
        network = state.network
        network.oracle = CompiledOracle(network.oracle.functions)
        network.differences.is_interpreted = False
        _replace_lists(state)
        return state  # type: ignore[no-any-return]

    def _compile_predicates(self, oracle: CompiledOracle) -> None:
        is_asked_for = self.run.engine == "native" or self.run.compile_after is not None
        at_once = is_asked_for and len(oracle.functions.known) <= _FEW_PREDICATES
        for function in oracle.due(0 if at_once else _CALLS_BEFORE_COMPILING):
            with self.run.compiling():
                oracle.compile(function)


def _replace_lists(struct: Struct) -> None:
    attributes = vars(struct)
    for name, value in attributes.items():
        if type(value) is list:
            code = "d" if value and type(value[0]) is float else "q"
            attributes[name] = memory.buffer_of(code, value)
        elif isinstance(value, Struct):
            _replace_lists(value)


def _copied(struct: Struct) -> Struct:
    """A struct of the same shape, with next to nothing in its lists."""
    copy = object.__new__(type(struct))
    for name, value in vars(struct).items():
        part = _copied(value) if isinstance(value, Struct) else value
        vars(copy)[name] = value[:1] if type(value) is list else part
    return copy
