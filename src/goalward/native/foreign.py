"""Calls from a kernel to separately compiled code, such as a user's functions."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from goalward.native.memory import Buffer, address


def call(function: int, *arguments: float | Buffer) -> int:
    """Call the C function at an address, which returns a 64-bit integer.

    An int is passed as a 64-bit integer, a float as a double and a buffer as a pointer to its
    first element. Other results come back through buffers.
    """
    import ctypes

    values = [
        ctypes.c_double(argument)
        if isinstance(argument, float)
        else ctypes.c_int64(argument if isinstance(argument, int) else address(argument))
        for argument in arguments
    ]
    return int(ctypes.CFUNCTYPE(ctypes.c_int64, *map(type, values))(function)(*values))


@cache
def thread_raiser() -> Callable[[int, type[BaseException]], object]:
    """CPython's function that raises an exception in the thread of some number, if there is one,
    as soon as that thread next runs Python."""
    import ctypes

    signature = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_ulong, ctypes.py_object)
    return signature(("PyThreadState_SetAsyncExc", ctypes.pythonapi))
