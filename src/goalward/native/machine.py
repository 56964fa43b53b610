"""From LLVM IR to callable machine code, through the cache.

What is cached is a finished object file that needs nothing but the C library. Loading one takes
llvmlite alone, so a warm run imports neither Numba nor NumPy, which would cost half a second.

Compiling is done in a thread of its own. Ctrl-C thus ends the wait at once, even in the middle of
an LLVM pass, and never leaves Numba half imported or half way through a change to its tables. The
work goes on for a later search, unless the process ends first.
"""

from __future__ import annotations

import atexit
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from goalward import __version__, storage
from goalward.native.foreign import thread_raiser

CODE_CACHE_BYTES = 64 << 20
_SECONDS_BETWEEN_LOOKS = 0.05

_compiling = threading.Lock()
_builders: set[threading.Thread] = set()
_loaded: dict[str, Code] = {}


class Code:
    """An object file, linked into this process for as long as the process lives."""

    def __init__(self, object_file: bytes) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
        self._engine.finalize_object()

    def address(self, name: str) -> int:
        """The address of an exported function."""
        return int(self._engine.get_function_address(name))


def cache_name(label: str, fingerprint: str) -> str:
    """The name of the code that is built from `fingerprint`, by these tools, for this processor."""
    key = "\n".join([fingerprint, __version__, llvmlite.__version__, _numba_release(), *_host()])
    return f"{label}-{storage.digest(key.encode(errors='backslashreplace')).hex()}"


def is_cached(name: str) -> bool:
    """Whether `load` would probably skip building."""
    return name in _loaded or storage.exists("code", name)


def is_compiling() -> bool:
    """Whether code is being built, perhaps for a search that Ctrl-C has ended."""
    return bool(_builders)


def load(name: str, build: Callable[[], bytes]) -> Code:
    """The code called `name`; `build` makes its object file if the cache has none."""

    def make() -> None:
        with _compiling:
            if not _find(name):  # another thread or process may have built it meanwhile
                object_file = build()
                storage.write("code", name, object_file)
                storage.trim("code", CODE_CACHE_BYTES)
                _loaded.setdefault(name, Code(object_file))

    if not _find(name):
        _in_thread(make)
    return _loaded[name]


def _find(name: str) -> bool:
    if name not in _loaded and (object_file := storage.read("code", name)) is not None:
        _loaded.setdefault(name, Code(bytes(object_file)))
    return name in _loaded


def _in_thread(work: Callable[[], None]) -> None:
    failures: list[BaseException] = []
    unfinished = threading.Lock()

    def attempt() -> None:
        try:
            _builders.add(builder)
            work()
        except BaseException as error:
            failures.append(error)
        finally:
            _builders.discard(builder)
            unfinished.release()

    builder = threading.Thread(target=attempt, name="goalward compiler", daemon=True)
    unfinished.acquire()
    try:
        builder.start()
    except RuntimeError:  # no more threads are allowed
        work()
        return
    # A thread other than the main one can be broken off only between two waits.
    while not unfinished.acquire(timeout=_SECONDS_BETWEEN_LOOKS):
        pass
    if failures:
        raise failures.pop()


@atexit.register
def _end_builders() -> None:
    """LLVM must not be at work while the process takes it apart."""
    builders = list(_builders)
    for builder in builders:
        thread_raiser()(builder.ident or 0, SystemExit)
    for builder in builders:
        builder.join()


def emit(module: Any, speed_level: int = 3) -> bytes:
    """Optimise a module (IR as text, or parsed) for this processor and return its object file."""
    if isinstance(module, str):
        module = llvm.parse_assembly(module)
    machine = _target_machine()
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=speed_level)
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))


@cache
def _numba_release() -> str:
    """The text that states Numba's version; importing it to ask would take half a second."""
    spec = find_spec("numba")
    with suppress(OSError):
        if spec and spec.origin:
            return Path(spec.origin).with_name("_version.py").read_text(encoding="utf-8")
    return ""


@cache
def _host() -> tuple[str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = llvm.get_host_cpu_features().flatten()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _target_machine() -> Any:
    """A new description of this processor; an execution engine takes ownership of its own."""
    triple, cpu, features = _host()
    target = llvm.Target.from_triple(triple)
    # These are the settings that LLVM's just-in-time linker requires.
    reloc = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(
        cpu=cpu, features=features, opt=2, reloc=reloc, codemodel="jitdefault", jit=True
    )
