"""Locks for kernels on several threads, each a byte of a buffer. They are held for microseconds."""

from __future__ import annotations

from goalward.native.memory import Buffer


def try_lock(locks: Buffer, index: int) -> bool:
    """Take a lock if it is free. Only compiled code may share locks between threads."""
    was_free, locks[index] = locks[index] == 0, 1
    return bool(was_free)


def unlock(locks: Buffer, index: int) -> None:
    locks[index] = 0
