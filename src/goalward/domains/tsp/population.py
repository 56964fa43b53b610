"""Many tours, and how varied they are.

Variety is measured as Nagata and Kobayashi do, by the entropy of the edges. Up to constants that
is minus the *sameness*: the sum of f log f over the edges, where f tours use the edge.
"""

from __future__ import annotations

import numpy as np

from goalward.domains.tsp.cities import Array
from goalward.domains.tsp.metrics import flat
from goalward.native import memory
from goalward.native.structs import Struct

BYTES_A_NODE = 16
# A node's edges share so many counters. The few that collide only blur the measure.
_COUNTERS = 32


class Population(Struct):
    """Member m has the m-th stretch of `orders`, of its inverse `slots`, and of `links`, which
    holds each node's two neighbours."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.make_room(0)

    def make_room(self, room: int) -> None:
        """Start again, with no members."""
        self.count, self.room, cells = 0, room, room * self.size
        self.orders, self.slots = memory.zeros("i", cells), memory.zeros("i", cells)
        self.links, self.costs = memory.zeros("i", 2 * cells), memory.zeros("q", room)
        self.uses = memory.zeros("H", _COUNTERS * self.size if room else 0)
        uses = np.arange(4 * room + 1)
        self.rises = flat(np.diff(uses * np.log(np.maximum(uses, 1))), "d")

    def enrol(self, nodes: memory.Buffer, cost: int) -> None:
        base, before = self.count * self.size, nodes[self.size - 1]
        for slot in range(self.size):
            node = nodes[slot]
            self.orders[base + slot], self.slots[base + node] = node, slot
            self.links[2 * (base + before)], self.links[2 * (base + node) + 1] = node, before
            self.count_edge(before, node, 1)
            before = node
        self.costs[self.count] = cost
        self.count += 1

    def count_edge(self, a: int, b: int, change: int) -> float:
        """Count one use more or one less, and give the rise in sameness."""
        at = _COUNTERS * min(a, b) + (max(a, b) * 0x9E3779B1 >> 20) % _COUNTERS
        before = self.uses[at]
        self.uses[at] = before + change
        return float(change * self.rises[min(before, before + change)])

    def best_order(self) -> Array:
        first = self.size * int(np.argmin(self.costs[: self.count]))
        return np.asarray(self.orders[first : first + self.size])
