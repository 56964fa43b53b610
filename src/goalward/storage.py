"""The cache folder: files that can always be rebuilt, such as tables and compiled code.

A file is its payload behind a header of a magic word, the payload's length and its checksum. It is
written under a temporary name and renamed, so a reader sees all of it or none. A file that is
missing, cut short or damaged reads as absent. A folder that cannot be written is not an error:
the caller keeps what it built in memory.
"""

from __future__ import annotations

import os
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

KINDS = ("tables", "code")
_HEADER = struct.Struct("<8sQ16s")
_MAGIC = b"goalward"
_ABANDONED_AFTER_SECONDS = 3600
_SECONDS_BETWEEN_TRIES = 0.05
# Ctrl-C gets in between two pieces of a large file.
_PIECE = 16 << 20


class Entry(NamedTuple):
    """One file in the cache."""

    kind: str
    name: str
    size: int
    used_at: float


def folder() -> Path:
    """Where the cache is: `GOALWARD_CACHE`, or the platform's cache folder for this user."""
    if chosen := os.environ.get("GOALWARD_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("goalward", appauthor=False)


def digest(data: bytes | memoryview) -> bytes:
    """A 128-bit checksum, for verifying files and for naming them after their contents."""
    import xxhash

    checksum = xxhash.xxh3_128()
    for piece in _pieces(memoryview(data)):
        checksum.update(piece)
    return checksum.digest()


def exists(kind: str, name: str) -> bool:
    """Whether a file is there; it may still prove damaged when it is read."""
    return os.path.isfile(_path(kind, name))


def read(
    kind: str, name: str, allocate: Callable[[int], memoryview] = lambda n: memoryview(bytearray(n))
) -> memoryview | None:
    """A file's verified payload, in memory from `allocate`, or None."""
    path = _path(kind, name)
    try:
        with open(path, "rb") as file:
            magic, length, checksum = _HEADER.unpack(file.read(_HEADER.size))
            if magic != _MAGIC or length != os.fstat(file.fileno()).st_size - _HEADER.size:
                return None
            payload = allocate(length)
            for piece in _pieces(payload):
                file.readinto(piece)
    except (OSError, struct.error):
        return None
    if digest(payload) != checksum:
        return None
    with suppress(OSError):
        os.utime(path)
    return payload


def write(kind: str, name: str, payload: bytes | memoryview) -> None:
    """Store a file if the disk allows it."""
    path = _path(kind, name)
    partial = path.with_suffix(f".{os.urandom(8).hex()}.partial")
    data = memoryview(payload).cast("B")
    try:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(partial, "xb") as file:
                file.write(_HEADER.pack(_MAGIC, len(data), digest(data)))
                for piece in _pieces(data):
                    file.write(piece)
            os.replace(partial, path)
    finally:
        with suppress(OSError):
            partial.unlink()
    _remove_abandoned(path.parent)


@contextmanager
def building(kind: str, name: str, while_waiting: Callable[[], object]) -> Iterator[None]:
    """Keep other processes from building the same file at the same time.

    The system releases the lock of a process that is killed. Where there is no lock to be had,
    each process builds its own.
    """
    import filelock

    path = _path(kind, name)
    lock = filelock.FileLock(path.with_suffix(".lock"))
    try:
        with suppress(OSError, NotImplementedError):
            while not lock.is_locked:
                try:
                    lock.acquire(timeout=_SECONDS_BETWEEN_TRIES)
                except filelock.Timeout:
                    while_waiting()
            for partial in path.parent.glob(f"{name}.{'?' * 16}.partial"):
                partial.unlink()  # its writer was killed, or it would hold the lock
        yield
    finally:
        lock.release()


def entries() -> list[Entry]:
    """Every file in the cache."""
    found = []
    for kind in KINDS:
        for path in sorted((folder() / kind).glob("*.bin")):
            with suppress(OSError):  # another process may have just removed it
                status = path.stat()
                found.append(Entry(kind, path.stem, status.st_size, status.st_mtime))
    return found


def remove(entry: Entry) -> None:
    """Delete one file."""
    path = _path(entry.kind, entry.name)
    path.unlink(missing_ok=True)
    _remove_abandoned(path.parent)


def trim(kind: str, most_bytes: int) -> None:
    """Delete the least recently used files of a kind until the rest fit in `most_bytes`."""
    kept = 0
    for entry in sorted(entries(), key=lambda entry: -entry.used_at):
        if entry.kind == kind:
            kept += entry.size
            if kept > most_bytes:
                with suppress(OSError):
                    remove(entry)


def _path(kind: str, name: str) -> Path:
    return folder() / kind / f"{name}.bin"


def _pieces(data: memoryview) -> Iterator[memoryview]:
    return (data[start : start + _PIECE] for start in range(0, len(data), _PIECE))


def _remove_abandoned(directory: Path) -> None:
    """Delete what a process that was killed while writing left behind."""
    with suppress(OSError):
        for path in directory.glob("*.partial"):
            if time.time() - path.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                path.unlink()
