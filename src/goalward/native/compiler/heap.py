"""Values of varying size: the arena, sequences, and the storage of containers.

The arena is emptied at the start of each call, so nothing is ever freed. A container is a header:

    ITEMS  LENGTH  CAPACITY   and for a set or dict   FILTER  INDEX  MASK  SCANS  BOX  STRAYS

Items lie side by side in the order they were added. tables.py explains the last six words.
A header whose address goes nowhere is put on the stack instead, and LLVM keeps it in registers.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from . import arrays, convert, flow, numbers, order, sharing, tables
from .context import Context, Run
from .data import POOL
from .emit import CONSTANT, HEADER, ITEM, RUN, Operand, Unreachable
from .types import (
    CHAR,
    I64,
    NEVER,
    PTR,
    STR,
    Array,
    Cell,
    Container,
    Range,
    Sequence,
    Symbol,
    Tuple,
    Type,
    join_all,
)
from .values import Value, integer, literal
from .variables import KEEP_IN_STATE

ITEMS, LENGTH, CAPACITY, FILTER, INDEX, MASK, SCANS, BOX, STRAYS = range(9)
LONGEST = 1 << 28
_MOST_SELECTED = 8


@dataclass
class View:
    """Anything with numbered items."""

    length: str
    at: Callable[[str], Value]


def allocate(cx: Context, words: Operand) -> str:
    code = cx.code
    start = code.load("%run", Run.TOP, RUN, PTR)
    top = code.offset(start, words)
    cx.require(code.get(f"icmp ule ptr {top}, {code.load('%run', Run.END, RUN, PTR)}"))
    code.store("%run", Run.TOP, RUN, top, PTR)
    return start


def place(cx: Context, items: str, index: Operand, item: Type) -> str:
    """The address of an item."""
    return cx.code.offset(items, cx.code.op("mul", index, len(item.slots)))


def load(cx: Context, items: str, index: Operand, item: Type) -> Value:
    if item is NEVER:
        cx.code.do("unreachable")
        raise Unreachable
    at = place(cx, items, index, item)
    return Value(item, [cx.code.load(at, word, ITEM, slot) for word, slot in enumerate(item.slots)])


def store(cx: Context, items: str, index: Operand, value: Value) -> None:
    at = place(cx, items, index, value.type)
    for word, (reg, slot) in enumerate(zip(value.regs, value.type.slots, strict=True)):
        cx.code.store(at, word, ITEM, reg, slot)


def new_sequence(cx: Context, kind: Sequence, length: Operand) -> Value:
    """A sequence whose items are yet to be stored."""
    return Value(kind, [allocate(cx, cx.code.op("mul", length, len(kind.item.slots))), str(length)])


def sequence_of(cx: Context, values: list[Value], item: Type | None = None) -> Value:
    """A sequence of some values."""
    kind = Sequence(item or join_all(value.type for value in values))
    values = [convert.widen(cx, value, kind.item) for value in values]
    regs = [reg for value in values for reg in value.regs]
    if any(reg.startswith("%") for reg in regs):
        sequence = new_sequence(cx, kind, len(values))
        for index, value in enumerate(values):
            store(cx, sequence.reg, index, value)
        return sequence
    return Value(kind, [cx.constant(kind.item.slots * len(values), regs), str(len(values))])


def generate(cx: Context, kind: Sequence, length: str, item: Callable[[str], Value]) -> Value:
    """A sequence whose item at each index is computed."""
    sequence = new_sequence(cx, kind, length)
    with cx.code.count(length) as index:
        store(cx, sequence.reg, index, convert.widen(cx, item(index), kind.item))
    return sequence


def concatenate(cx: Context, kind: Sequence, parts: list[Value]) -> Value:
    """A new sequence with the items of several sequences."""
    code, total = cx.code, "0"
    parts = [convert.widen(cx, part, kind) for part in parts]
    for part in parts:
        total = code.op("add", total, part.regs[1])
    joined, width = new_sequence(cx, kind, total), len(kind.item.slots)

    def fill(target: str, pieces: list[Value]) -> None:
        for piece in pieces:
            words = code.op("mul", piece.regs[1], width)
            code.move(target, piece.reg, words)
            target = code.offset(target, words)

    def splice() -> None:
        fill(joined.reg, [whole])
        fill(place(cx, joined.reg, first.regs[1], kind.item), parts[1:-1])

    # `s[:i] + x + s[i + 1 :]` is a copy of `s`, whose length is easier to foresee, with `x` put in.
    first, last, is_splice = parts[0], parts[-1], "false"
    whole = code.wholes.get(first.regs, first)
    if whole is not first and len(parts) > 2 and last.regs in code.wholes:
        start = place(cx, whole.reg, code.op("sub", total, last.regs[1]), kind.item)
        is_splice = code.test("eq", total, whole.regs[1])
        for ours, theirs in ((first.reg, whole.reg), (last.reg, start)):
            is_splice = code.both(is_splice, code.get(f"icmp eq ptr {ours}, {theirs}"))
    flow.choose(cx, is_splice, splice, lambda: fill(joined.reg, parts))
    return joined


def spell(cx: Context, symbol: Value) -> Value:
    """The characters of a string that is known by number."""
    if isinstance(symbol.known, str):
        chars = [Value(CHAR, [str(ord(char))]) for char in symbol.known]
        return sequence_of(cx, chars, CHAR).retyped(STR)

    def single() -> Value:
        return sequence_of(cx, [symbol.retyped(CHAR)]).retyped(STR)

    def pooled() -> Value:
        strings = cx.code.load(pool(cx).reg, ITEMS, CONSTANT, PTR)
        return load(cx, strings, cx.code.op("xor", symbol.reg, -1), STR)

    is_char = "true" if symbol.type == CHAR else cx.code.test("sge", symbol.reg, 0)
    return flow.choose(cx, is_char, single, pooled)


def pool(cx: Context) -> Value:
    """The set of all the strings in the data."""
    cx.data.pool_is_read = True
    return Value(Container(set, STR, shared=True), [cx.code.load("%data", POOL, CONSTANT, PTR)])


def contents(cx: Context, value: Value) -> Value:
    """The items of a tuple, string or container as a `Sequence`, without copying if possible.

    That of a container is good only until the container is changed.
    """
    match value.type:
        case Symbol():
            return spell(cx, value)
        case Tuple():
            return sequence_of(cx, value.parts())
        case Container() as kind:
            items = cx.code.load(value.reg, ITEMS, HEADER, PTR)
            return Value(Sequence(kind.item, tuple, kind.scrambled), [items, length(cx, value)])
    return value


def item_type(sequence: Value) -> Type:
    assert isinstance(sequence.type, Sequence | Container)
    return sequence.type.item


def length(cx: Context, container: Value) -> str:
    assert isinstance(container.type, Container)
    if container.type.cell:
        order.note_read(cx, container.type.cell, container.reg)
    cx.data.note_keys_seen(container.type)
    return cx.code.load(container.reg, LENGTH, HEADER)


def view(cx: Context, value: Value) -> View | None:
    """The items of a value by number, in the order in which they are stored."""
    match value.type:
        case Range():
            start, _, step = value.regs
            return View(
                numbers.range_length(cx, value),
                lambda index: integer(cx.code.op("add", start, cx.code.op("mul", index, step))),
            )
        case Array(dimensions=dimensions) if dimensions:
            return View(value.regs[1], lambda index: arrays.row(cx, value, index))
        case Symbol(is_char=True):
            return View("1", lambda _: value)
        case Tuple(cls=cls) if issubclass(cls, tuple):
            return View(str(len(value.parts())), lambda index: _pick(cx, value, index))
        case Symbol() | Sequence() | Container():
            items = contents(cx, value)
            return View(items.regs[1], lambda index: load(cx, items.reg, index, item_type(items)))
    return None


def _pick(cx: Context, items: Value, index: str) -> Value:
    parts, known = items.parts(), literal(index)
    if known is not None and 0 <= known < len(parts):
        return parts[known]
    if len({part.type for part in parts}) == 1 and len(items.regs) <= _MOST_SELECTED:
        regs, slots = parts[0].regs, parts[0].type.slots
        for place, part in enumerate(parts[1:], 1):
            is_it = cx.code.test("eq", index, place)
            regs = tuple(map(partial(cx.code.select, is_it), part.regs, regs, slots))
        return Value(parts[0].type, regs)
    sequence = sequence_of(cx, parts)
    return load(cx, sequence.reg, index, item_type(sequence))


def container_type(cx: Context, cls: type, factory: Any = None) -> Container:
    """The type of the containers made at the present place."""
    unordered = cls in (set, frozenset)
    cell = cx.hints.cells.setdefault(cx.site(), Cell())
    cx.cells_made.append(cell)
    return Container(cls, NEVER, cell, unordered=unordered, factory=factory)


def new_container(cx: Context, kind: Container, items: Iterable[Operand] = ()) -> Value:
    """A container that is empty, or that takes over some items: address, length and capacity."""
    address, *counts = items or ("null", 0, 0)
    header = _new_header(cx, FILTER if kind.is_list else STRAYS + 1)
    cx.code.headers.append(header)
    cx.code.store(header, ITEMS, HEADER, address, PTR)
    for word, count in enumerate(counts, LENGTH):
        cx.code.store(header, word, HEADER, count)
    if not kind.is_list:
        cx.code.store(header, FILTER, HEADER, -1 if items else 0)
        cx.code.store(header, STRAYS, HEADER, 1 if items else 0)
        cx.code.store(header, SCANS, HEADER, 0)
        drop_index(cx, header)
    return Value(kind, [header])


def _new_header(cx: Context, words: int) -> str:
    code = cx.code
    before, in_arena, after = code.block, code.new_block(), code.new_block()
    code.block = in_arena
    address = allocate(cx, words)
    code.jump(after)
    code.block = after
    return code.stack_or(address, words, before, in_arena)


def drop_index(cx: Context, header: str) -> None:
    cx.code.store(header, INDEX, HEADER, "null", PTR)
    cx.code.store(header, BOX, HEADER, "null", PTR)


def copy_into(cx: Context, kind: Container, sequence: Value, spare: int = 0) -> Value:
    """A new container with the items of a sequence, and room for some more."""
    return _holding(cx, kind, sequence, spare)


def take_over(cx: Context, kind: Container, sequence: Value) -> Value:
    """A new container of the very items of a sequence. A change to either would show in both."""
    return _holding(cx, kind, sequence, None)


def _holding(cx: Context, kind: Container, sequence: Value, spare: int | None) -> Value:
    assert isinstance(sequence.type, Sequence)
    if kind.cell:
        kind.cell.widen(sequence.type.item, sequence.type.scrambled and not kind.is_set)
    if sequence.type.item is NEVER:
        return new_container(cx, kind)
    source, count = convert.widen(cx, sequence, Sequence(kind.item)).regs
    if spare is None:
        return new_container(cx, kind, (source, count, count))
    room = cx.code.op("add", count, spare)
    items = new_sequence(cx, Sequence(kind.item), room).reg
    cx.code.move(items, source, cx.code.op("mul", count, len(kind.item.slots)))
    return new_container(cx, kind, (items, count, room))


def change(cx: Context, container: Value, how: str = "") -> tuple[Cell, bool]:
    """Prepare to change a container. Returns its cell, and whether the order is scrambled."""
    kind = container.type
    assert isinstance(kind, Container)
    if kind.shared or not kind.cell:
        cx.refuse(f"changing a {kind} that outlives the call, a side effect,", KEEP_IN_STATE)
    sharing.note_change(cx, kind.cell, container.reg)
    return kind.cell, order.note_change(cx, kind.cell, how, container.reg)


def admit(cx: Context, container: Value, value: Value, how: str = "") -> Value:
    """Prepare to put a value into a container, and give it the type of the items."""
    cell, scrambled = change(cx, container, how)
    cell.widen(value.type, scrambled and how != "add" and not how.startswith("="))
    if sum(1 for _ in zip(cell.root.item.walk(), range(500), strict=False)) == 500:
        cx.refuse("a container that contains itself")
    return convert.widen(cx, value, item_type(container))


def push(cx: Context, container: Value, item: Value, is_wanted: str = "1") -> str:
    """Add an item of the right type at the end, unless `is_wanted` is 0. Returns its index."""
    code, header = cx.code, container.reg
    count = code.load(header, LENGTH, HEADER)
    with code.when(code.test("sge", count, code.load(header, CAPACITY, HEADER))):
        room = code.op("add", code.op("mul", count, 2), 16)
        larger = new_sequence(cx, Sequence(item.type), room).reg
        with code.when(code.test("ne", count, 0)):
            words = code.op("mul", count, len(item.type.slots))
            code.move(larger, code.load(header, ITEMS, HEADER, PTR), words)
        code.store(header, ITEMS, HEADER, larger, PTR)
        code.store(header, CAPACITY, HEADER, room)
    store(cx, code.load(header, ITEMS, HEADER, PTR), count, item)
    code.store(header, LENGTH, HEADER, code.op("add", count, is_wanted), I64)
    return count


def append(cx: Context, container: Value, value: Value) -> None:
    push(cx, container, admit(cx, container, value, "append"))


def remove_at(cx: Context, container: Value, index: str) -> None:
    """Take out one item, keeping the order of the rest."""
    code, header, item = cx.code, container.reg, item_type(container)
    is_table = isinstance(container.type, Container) and not container.type.is_list
    if is_table:
        tables.forget(cx, container, index)
    items = code.load(header, ITEMS, HEADER, PTR)
    count = code.op("sub", code.load(header, LENGTH, HEADER), 1)

    def drop_first() -> None:
        code.store(header, ITEMS, HEADER, place(cx, items, 1, item), PTR)

    def close_gap() -> None:
        gap = place(cx, items, index, item)
        words = code.op("mul", code.op("sub", count, index), len(item.slots))
        code.move(gap, place(cx, gap, 1, item), words)

    flow.choose(cx, code.test("eq", index, 0), drop_first, close_gap)
    code.store(header, LENGTH, HEADER, count)
    # Giving up a place also lets a loop over the container see that it has been changed.
    code.store(header, CAPACITY, HEADER, code.op("sub", code.load(header, CAPACITY, HEADER), 1))
    if is_table:
        drop_index(cx, header)
