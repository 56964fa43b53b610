"""Some Python functions of one kind of state, compiled together and ready to be called.

Making a `Program` proves that its functions have no side effects; only then are they run, to see
what states look like. `link` makes the machine code. If a call then fails a check, the interpreter
does that one call. If its result does not fit, the search is stopped, and `widen` prepares for
another try.
"""

from __future__ import annotations

import ctypes
import random
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from math import inf
from typing import Any

from goalward.errors import CompileError, Outgrown
from goalward.native import memory

from . import lanes, packing, primitives  # noqa: F401 - importing the primitives registers them
from .context import FUEL_PER_CALL, Run
from .data import INDEX_BYTES_PER_ITEM, Data, TooMuchData
from .emit import METADATA
from .entries import Entry, Translation, translate
from .fields import Misfit, Path
from .layout import Layout, Reshape
from .types import Type

_ARENA_WORDS = 1 << 24
_FUEL_WITHOUT_CACHES = 1 << 15
_WALKS, _STEPS, _MOST_SAMPLES = 6, 40, 1000
_MOST_WIDENINGS = 24
_RECURSION = 3000
# A rescue takes as long as about this many compiled calls save.
_CALLS_PER_RESCUE, _FREE_RESCUES = 16, 1000


class Program:
    """`budget` bounds the objects of data to convert; see `TooMuchData`."""

    def __init__(
        self,
        entries: dict[str, Entry],
        states: Iterable[Any],
        budget: float = inf,
        most_words: float = inf,
    ) -> None:
        self._entries, self._data = entries, Data(budget)
        self._needed: list[Any] = list(states)
        self._most_words = most_words
        self._samples: list[Any] = []
        self._extras: dict[Path, set[Type]] = {}
        self._outgrown: Layout | None = None
        self._translated: object = None
        self._translations: list[Translation] = []
        self._indexes: list[memory.Buffer] = []
        self._rescues, self._arena_words = 0, _ARENA_WORDS
        self.most_children = 1
        self.uses_floats = self.has_misfits = False
        self.is_patient = False
        """Whether to go on however many calls the interpreter has to do."""
        self.failure: BaseException | None = None
        """Why an entry point returned -1."""
        self._prepare()

    @property
    def scrambled_at(self) -> str | None:
        """The place, if any, from which children come in an order that may not be Python's."""
        return next(filter(None, (one.scrambled_at for one in self._translations)), None)

    @property
    def may_be_slow(self) -> bool:
        """Whether it may work out again what the interpreter would find in a cache."""
        return self._data.ignores_caches

    def explore(self, children: Callable[[Any], list[Any]]) -> None:
        """Take samples on random walks, never running code for a form that is not yet proved."""
        chance, starts = random.Random(0), self._needed[:]
        seen = dict.fromkeys(starts)
        for walk in range(_WALKS):
            state = chance.choice(starts)
            for _ in range(_STEPS):
                found = self._sample(children, state)
                new = [child for child in found if child not in seen][:_MOST_SAMPLES]
                seen.update(dict.fromkeys(new))
                self._samples += new
                if not found or len(seen) * _WALKS > _MOST_SAMPLES * (walk + 1):
                    break
                state = chance.choice(new or found)
                if walk % 2 and self.layout.varies:  # Look for the largest that a state gets.
                    state = max([state, *new[:8]], key=self.layout.size)
                if self.layout.size(state) == inf:
                    self._prepare()
        self._prepare()

    def is_cached(self) -> bool:
        """Whether `link` would skip LLVM."""
        from goalward.native import machine

        return machine.is_cached(machine.cache_name("user", self._text))

    def link(self) -> None:
        """Make the machine code, and the blocks `run` and `data` that it is called with."""
        from goalward.native import machine

        name = machine.cache_name("user", self._text)
        with _compiling():
            self._code = machine.load(name, lambda: machine.emit(self._text, speed_level=2))
        data = self._data
        fuel = _FUEL_WITHOUT_CACHES if data.ignores_caches else FUEL_PER_CALL
        settings: dict[object, int] = {"fuel": fuel, "whole costs": int(not self.uses_floats)}
        self.data = memory.buffer_of("q", data.link({**packing.settings(self.layout), **settings}))
        self._arena = memory.seldom_filled("q", self._arena_words)
        # The data keeps the indexes that were built before a widening.
        self._indexes.append(memory.zeros("B", INDEX_BYTES_PER_ITEM * (data.table_items + 64)))
        rescuer = self._rescuer()
        next(rescuer)
        self._callback = ctypes.CFUNCTYPE(None, ctypes.c_int64)(rescuer.send)
        self.run = run = memory.zeros("q", Run.WORDS)
        run[Run.ARENA], run[Run.LASTING_TOP] = map(memory.address, (self._arena, self._indexes[-1]))
        run[Run.END] = run[Run.ARENA] + 8 * (self._arena_words - lanes.MOST_WORDS)
        run[Run.RESCUER] = ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        self.result = memory.view(run, "d")[Run.RESULT : Run.RESULT + 1]
        self.cost_result = self.result if self.uses_floats else run[Run.RESULT : Run.RESULT + 1]
        self.bottom = run[Run.ARENA]
        self.floor, self.top = (run[word : word + 1] for word in (Run.ARENA, Run.TOP))
        self.failure, self._rescues = None, 0

    def ring_alarm(self) -> None:
        """From any thread: send the call in progress to the interpreter, where it can be ended."""
        self.run[Run.ALARM] = 1 << 62

    def address(self, name: str) -> int:
        """That of an entry point, or 0 if there is none of that name."""
        return self._code.address(name) if name in self._entries else 0

    def pack(self, state: Any) -> list[int]:
        """The words of a state. One that does not fit is remembered for `widen`."""
        try:
            return self.layout.pack(state)
        except Misfit:
            self._needed.append(state)
            self.has_misfits = True
            raise Outgrown("a state has outgrown its packed form") from None

    def words_if_it_fits(self, state: Any) -> list[int]:
        """The words of a state, or none."""
        try:
            return self.layout.pack(state)
        except Misfit:
            return []

    def items(self, state: Any) -> list[Any]:
        """What the entry that gives "items" would keep, in its order."""
        entry = next(one for one in self._entries.values() if one.gives == "items")
        found = [*(entry.interpreted or entry.function)(state)]
        if not any(one.kept and one.scrambled_at is not None for one in self._translations):
            return found
        try:
            return sorted(found)
        except TypeError:
            raise CompileError(
                f"{self.scrambled_at}moves that come in the order of a set, and have no order of "
                "their own, cannot be compiled; loop over a list or tuple"
            ) from None

    def store_float(self, number: Any) -> None:
        """Put a number in `result`, if a float can hold it."""
        self.result[0] = number if isinstance(number, float) else self._storable(number)

    def allow_data(self, budget: float) -> None:
        """Let so many more objects be converted."""
        self._data.budget = budget

    def widen(self) -> None:
        """Make room for what did not fit. `link` must then be called again."""
        self._outgrown, self.has_misfits = self.layout, False
        if self.layout.generation >= _MOST_WIDENINGS:
            raise CompileError("states that keep growing cannot be compiled")
        self._prepare()

    def _prepare(self) -> None:
        """Bring the layout and the code up to date with the samples."""
        data = self._data
        while True:
            self.layout = Layout(data, self._needed, self._samples, self._extras, self._outgrown)
            if self.layout.width > self._most_words:
                size = f"more than {8 * self._most_words:,} bytes"
                raise CompileError(f"a state that takes {size} cannot be compiled")
            data.state_has_floats = self.layout.has_floats
            if data.settle() and self.layout.shape() == self._translated:
                break
            try:
                self._translate()
            except Reshape as reshape:
                for path, kind in reshape.args:
                    self._extras.setdefault(path, set()).add(kind)
        self.uses_floats |= any(one.gives_floats for one in self._translations)

    def _translate(self) -> None:
        counts = self._data.object_counts()
        self._translated = None
        with _compiling():
            translations: list[Translation] = []
            for number, (name, entry) in enumerate(self._entries.items()):
                kept = translations[-1].kept if translations else None
                translations.append(translate(name, number, entry, self.layout, self._data, kept))
        self._translations = translations
        declarations = sorted({line for one in self._translations for line in one.declarations})
        definitions = [text for one in self._translations for text in one.definitions]
        self._text = "\n".join([*declarations, *definitions, METADATA])
        # Tables of attributes are out of date if more objects came to light after they were made.
        if not self._data.has_columns or counts == self._data.object_counts():
            self._translated = self.layout.shape()

    def _sample(self, children: Callable[[Any], list[Any]], state: Any) -> list[Any]:
        try:
            found = children(state)
        except Exception:  # The search will raise it, if it ever comes here.
            found = []
        self._data.undo_defaults()
        self.most_children = max(self.most_children, len(found))
        return [child for child in found[:: len(found) // _MOST_SAMPLES + 1] if _is_modest(child)]

    def _rescuer(self) -> Generator[None, Any, None]:
        """A generator, so that it is already inside `try` when a pending Ctrl-C is raised."""
        while True:
            try:
                while True:
                    yield
                    self.run[Run.RETURNED] = self._rescue()
            except GeneratorExit:
                raise
            except BaseException as error:
                self.failure = error

    def _rescue(self) -> int:
        self.run[Run.ALARM] = 0
        place, refusal = self._data.place(self.run[Run.PLACE])
        if refusal:
            raise CompileError(place + refusal)
        if self.floor[0] - self.bottom > self._arena.nbytes // 2:
            self._arena_words *= 4
            raise Outgrown("what earlier calls have kept is filling the arena")
        number, address, *rest = self.run[Run.ARGUMENTS :].tolist()
        entry, width = list(self._entries.values())[number], self.layout.width
        state = self.layout.unpack(_words_at(address, width)[:])
        given = memory.view(self.run, "d")[Run.ARGUMENTS + 2 :][: entry.numbers].tolist()
        given = [int(one) if float(one).is_integer() else one for one in given]
        try:
            if entry.gives == "child":
                given = [self.items(state)[rest[0]], rest[1]]
            function = self.items if entry.gives == "items" else entry.interpreted or entry.function
            result = function(state, *given)
        except Exception:
            self._need_exactness()
            raise
        returned = 0
        if entry.gives == "children":
            returned = self._store_children(list(result), *rest[entry.numbers :][:3])
        elif entry.gives == "items":
            returned = self._store_labels(result, entry.then, *rest[:2])
        elif entry.gives == "child":
            child, returned, score = result
            _words_at(rest[2], width)[:] = self.pack(child)
            self.store_float(score)
        elif entry.gives == "number":
            number = self._storable(result)
            self.cost_result[0] = number
        elif entry.gives == "float":
            self.store_float(result)
        else:
            returned = int(bool(result))
        self._need_exactness()
        self._rescues += 1 if self.run[Run.FUEL] > 0 or self._data.ignores_caches else 200
        allowed = _FREE_RESCUES + self.run[Run.CALLS] // _CALLS_PER_RESCUE
        if self._rescues > allowed and not self.is_patient:
            raise self._left_to_interpreter()
        return returned

    def _need_exactness(self) -> None:
        """The interpreter must have been given the very objects that it would have had."""
        if self._data.undo_defaults() or not self.layout.is_faithful:
            raise self._left_to_interpreter() from None

    def _left_to_interpreter(self) -> CompileError:
        place, _ = self._data.place(self.run[Run.PLACE])
        return CompileError(
            f"{place}compiled code cannot keep to Python here, as when an int passes 64 bits, a "
            "power is negative or a NumPy number wraps round; keep to small ints, and floats"
        )

    def _store_children(self, pairs: list[Any], states: int, costs: int, room: int) -> int:
        try:
            words = [word for child, _ in pairs for word in self.pack(child)]
        except Outgrown:
            self._samples += [child for child, _ in pairs]
            raise
        numbers = [self._storable(cost) for _, cost in pairs]
        self._need_room(len(pairs), room)
        _words_at(states, len(words))[:] = words
        kind: Any = ctypes.c_double if self.uses_floats else ctypes.c_int64
        (kind * len(numbers)).from_address(costs)[:] = numbers
        return len(pairs)

    def _store_labels(self, items: list[Any], labeller: Any, labels: int, room: int) -> int:
        self._need_room(len(items), room)
        if labeller:
            _words_at(labels, len(items))[:] = list(map(labeller, items, range(len(items))))
        _words_at(self.floor[0], 1)[0] = 0  # See keeping.py.
        self.top[0] = self.floor[0] + 8
        return len(items)

    def _need_room(self, count: int, room: int) -> None:
        if count > room:
            self.most_children = 2 * count
            raise Outgrown("a state has more children than there is room for")

    def _storable(self, number: Any) -> Any:
        if isinstance(number, float) and not self.uses_floats:
            self.uses_floats = True
            raise Outgrown("a cost or estimate is a float")
        if not isinstance(number, float) and not (isinstance(number, int) and abs(number) < 2**53):
            place, _ = self._data.place(self.run[Run.PLACE])
            raise CompileError(
                f"{place}a cost that is not a float or an int under 2**53 cannot be compiled"
            )
        return number


@contextmanager
def _compiling() -> Iterator[None]:
    """Inlining recurses deeply. And a fault of the compiler's must not end a search."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + _RECURSION)
    try:
        yield
    except (CompileError, Reshape, TooMuchData, MemoryError):
        raise
    except Exception as error:
        raise CompileError(f"the compiler failed, which is a bug: {error!r}") from error
    finally:
        sys.setrecursionlimit(limit)


def _words_at(address: int, count: int) -> Any:
    return (ctypes.c_uint64 * count).from_address(address)


def _is_modest(value: Any, depth: int = 0) -> bool:
    """Whether a sample is worth making room for: a walk may go where the search never will."""
    if isinstance(value, tuple | frozenset):
        if depth >= 6 or len(value) >= 2000:
            return False
        for one in value:
            if not (-(2**62) < one < 2**62 if type(one) is int else _is_modest(one, depth + 1)):
                return False
        return True
    if isinstance(value, int | float):
        return abs(value) < 2**62 or value == inf
    return not isinstance(value, str) or len(value) < 2000
