"""Tables that are built on demand and kept: in this process, and in the cache folder.

A table's file is named after the release and the byte order too, so that an upgrade, or another
kind of machine that shares the folder, never reads what was laid out by different rules.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from goalward import __version__, storage
from goalward.core.driver import Run
from goalward.native import memory
from goalward.native.memory import Buffer

_SECONDS_BETWEEN_TRIES = 0.05

_lock = threading.RLock()
_loaded: dict[str, Buffer] = {}


def is_loaded(name: str) -> bool:
    """Whether this process already holds the table."""
    return name in _loaded


def is_cached(name: str) -> bool:
    """Whether `load` would probably skip building."""
    return name in _loaded or storage.exists("tables", _file(name))


def load(name: str, code: str, build: Callable[[], Buffer], run: Run) -> Buffer:
    """The table called `name`, with elements of type `code`; `build` makes it if need be.

    The name must say everything that the contents depend on, the version of their layout included.
    """

    def allocate(size: int) -> Buffer:
        run.reserve(size)
        return memory.zeros("B", size)

    if name not in _loaded:
        file = _file(name)
        with run.setup(f"loading {name}"), _one_thread(run):
            table = _loaded.get(name) or storage.read("tables", file, allocate)
            if table is None:
                with run.setup(f"building {name}"), storage.building("tables", file, run.check):
                    # Another process may have built it while this one waited for the lock.
                    table = storage.read("tables", file, allocate)
                    if table is None:
                        table = build()
                        storage.write("tables", file, table)
            _loaded[name] = memory.view(table, code)
    return _loaded[name]


def forget(name: str | None = None) -> None:
    """Drop this process's copy of one table, or of all. Searches that use it keep it alive."""
    with _lock:
        for known in [name] if name else list(_loaded):
            _loaded.pop(known, None)


def _file(name: str) -> str:
    return f"{name}-{__version__}-{sys.byteorder}"


@contextmanager
def _one_thread(run: Run) -> Iterator[None]:
    """Wait for another thread's table, heeding Ctrl-C."""
    while not _lock.acquire(timeout=_SECONDS_BETWEEN_TRIES):
        run.check()
    try:
        yield
    finally:
        _lock.release()
