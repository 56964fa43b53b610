"""Whether work of a known size repays compiling its kernel, or loading it from the cache.

The estimates of one kernel's jobs add up over the process, so that many middling jobs come to be
compiled just as one large job is. Estimates come from sizes and never from a clock, so the same
calls on the same cache make the same choices.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from goalward.native import kernels
from goalward.native.structs import Struct

# The seconds of interpreting that repay loading a cached kernel, and compiling a user's functions.
LOAD_SECONDS, COMPILE_SECONDS = 0.05, 0.4
_KERNEL_SECONDS = 2 * COMPILE_SECONDS  # A kernel has to wait for Numba to start, too.
_NEVER_UNDER = 0.0002  # about twice what it takes to bind a kernel

_estimated: defaultdict[Callable[..., Any], float] = defaultdict(float)
_chosen: set[Callable[..., Any]] = set()


def repays(seconds: float, kernel: Callable[..., Any], struct: Callable[[], Struct]) -> bool:
    """Whether to compile a job that would take `seconds` interpreted.

    `struct` gives the kernel's argument, and is called only to look in the cache.
    """
    if seconds < _NEVER_UNDER:
        return False
    _estimated[kernel] += seconds
    if kernel not in _chosen:
        total = _estimated[kernel]
        # Most of the cost of loading a kernel is paid once, for the first.
        may_load = total >= LOAD_SECONDS or bool(_chosen)
        if total >= _KERNEL_SECONDS or (may_load and kernels.is_cached(kernel, struct())):
            _chosen.add(kernel)
    return kernel in _chosen


def call(seconds: float, kernel: Callable[..., int], struct: Struct) -> int:
    """Run a kernel to its end, in the engine that `repays` chooses."""
    native = repays(seconds, kernel, lambda: struct)
    return int(kernels.bind(kernel, struct, native=native)())
