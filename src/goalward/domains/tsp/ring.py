"""A tour as an array, with reversals that can be taken back."""

from __future__ import annotations

from goalward.bits import select
from goalward.domains.tsp.cities import Array
from goalward.domains.tsp.metrics import flat
from goalward.native import memory
from goalward.native.structs import Struct, out_of_line

JOURNAL = 1 << 14


class Ring(Struct):
    """The tour as an array, read as a path: its place i is at `base + i * way`, round the ring."""

    def __init__(self, tour: Array) -> None:
        self.size, self.base, self.way = len(tour), 0, 1
        self.load(tour)
        self.journal, self.written = memory.zeros("i", 2 * JOURNAL), 0

    def load(self, tour: Array) -> None:
        self.nodes, self.slots = flat(tour.copy(), "i"), flat(tour.argsort(), "i")

    def wrap(self, slot: int) -> int:
        """For a slot from -size to 2 * size."""
        slot += select(slot < 0, self.size, 0)
        return slot - select(slot >= self.size, self.size, 0)

    def node_at(self, place: int) -> int:
        return int(self.nodes[self.wrap(self.base + place * self.way)])

    def place_of(self, node: int) -> int:
        place = (self.slots[node] - self.base) * self.way
        return int(place + select(place < 0, self.size, 0))

    def reverse(self, low: int, high: int) -> None:
        """Reverse the places from low to high; or all the others, and read the ring backwards."""
        count = high - low + 1
        first = self.wrap(self.base + (low if self.way > 0 else -high))
        if 2 * count > self.size:
            first, count = self.wrap(first + count), self.size - count
            self.base = (self.base + (low + high) * self.way + 2 * self.size) % self.size
            self.way = -self.way
        if count > 1:
            at = 2 * min(self.written, JOURNAL - 1)
            self.journal[at], self.journal[at + 1] = first, count
            self.written += 1
            _turn(self.nodes, self.slots, first, count)

    def undo(self, nodes: memory.Buffer, slots: memory.Buffer) -> None:
        """Take back what the journal holds, in the ring's own arrays or in a copy."""
        for at in range(self.written - 1, -1, -1):
            _turn(nodes, slots, self.journal[2 * at], self.journal[2 * at + 1])


@out_of_line
def _turn(nodes: memory.Buffer, slots: memory.Buffer, left: int, count: int) -> None:
    size, swaps = len(nodes), count >> 1
    right = (left + count - 1) % size
    while swaps > 0:
        stretch = min(swaps, size - left, right + 1)
        for at in range(stretch):
            a, b = nodes[left + at], nodes[right - at]
            nodes[left + at], nodes[right - at] = b, a
            slots[b], slots[a] = left + at, right - at
        swaps -= stretch
        left = 0 if left + stretch == size else left + stretch
        right = size - 1 if right < stretch else right - stretch
