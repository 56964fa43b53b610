"""Lin–Kernighan moves.

A move cuts one edge, which leaves a path, and then keeps turning that path into another with the
same far end. Each *step* adds an edge from the free end to a candidate and cuts an edge beside it:
one reversal of the path's start, or, if the cut would close a loop, two or three reversals that
open the loop again (an Or-opt step). The move succeeds as soon as closing the path gives a shorter
tour.

Most moves fail, so steps do not touch the tour. They push their reversals on a short stack, through
which a city's place in the path is worked out, and only a success is carried out.
"""

from __future__ import annotations

import numpy as np

from goalward.bits import select
from goalward.domains.tsp.candidates import CHOICES, Candidates
from goalward.domains.tsp.metrics import FORBIDDEN, Metric, flat
from goalward.domains.tsp.ring import Ring
from goalward.native import memory
from goalward.native.structs import Struct

# The most steps in a move, and how many first steps are tried. Later, only the most promising is.
_DEEPEST, _BREADTH = 12, 3
MOST_TURNS = 3 * _DEEPEST
# The words of a step: the gain so far, the new free end, two places in the path, and its kind.
_GAIN, _END, _FIRST, _SECOND, _KIND, _STEP = range(6)
_REVERSE, _OR_KEEPING, _OR_TURNING = range(3)
_ROOM = _BREADTH + 1


class Moves(Struct):
    """The search for moves, from the nodes in a queue."""

    def __init__(self, metric: Metric, ring: Ring, near: Candidates) -> None:
        size, self.metric, self.ring, self.fineness = ring.size, metric, ring, metric.fineness
        self.near, self.near_lengths = flat(near.nodes, "i"), flat(near.lengths, "q")
        self.penalties = flat(near.penalties, "q")
        self.queue, self.is_queued = (
            flat(np.append(np.asarray(ring.nodes), 0), "i"),
            memory.filled("B", size, 1),
        )
        self.woken_at, self.old = memory.zeros("q", size), memory.filled("i", 2 * size, -1)
        self.options = memory.zeros("q", _DEEPEST * _ROOM * _STEP)
        self.counts, self.next = memory.zeros("q", _DEEPEST), memory.zeros("q", _DEEPEST)
        self.marks, self.turns = memory.zeros("q", _DEEPEST), memory.zeros("q", 2 * MOST_TURNS)
        self.added = memory.zeros("q", 2 * _DEEPEST)
        self.head, self.tail, self.turned, self.tried, self.kicks = 0, size, 0, 0, 0

    def waiting(self) -> int:
        """How many nodes are queued."""
        return self.tail - self.head + select(self.tail < self.head, self.ring.size + 1, 0)

    def length(self, a: int, b: int) -> int:
        return int(
            self.metric.distance(a, b) * self.fineness + self.penalties[a] + self.penalties[b]
        )

    def wake(self, node: int) -> None:
        """Queue a node whose edges are about to change, and note what they were at the kick."""
        if self.woken_at[node] != self.kicks:
            ring, slot = self.ring, self.ring.slots[node]
            self.woken_at[node] = self.kicks
            self.old[2 * node] = ring.nodes[ring.wrap(slot - 1)]
            self.old[2 * node + 1] = ring.nodes[ring.wrap(slot + 1)]
        if not self.is_queued[node]:
            self.is_queued[node], self.queue[self.tail] = 1, node
            self.tail = 0 if self.tail == self.ring.size else self.tail + 1

    def wake_all(self) -> None:
        """Queue every node of a new tour, with none of its edges taken as tried."""
        for slot in range(self.ring.size):
            node = self.queue[slot] = self.ring.nodes[slot]
            self.is_queued[node], self.woken_at[node] = 1, self.kicks
            self.old[2 * node] = self.old[2 * node + 1] = -1
        self.head, self.tail = 0, self.ring.size

    # The path, seen through the reversals that are pending. Each is kept as its two ends.

    def place_of(self, node: int) -> int:
        place = self.ring.place_of(node)
        for at in range(0, self.turned, 2):
            place = _mirrored(place, self.turns[at], self.turns[at + 1])
        return place

    def node_at(self, place: int) -> int:
        for at in range(self.turned - 2, -1, -2):
            place = _mirrored(place, self.turns[at], self.turns[at + 1])
        return self.ring.node_at(place)

    def turn(self, low: int, high: int) -> None:
        self.turns[self.turned], self.turns[self.turned + 1] = low, high
        self.turned += 2

    def carry_out(self) -> None:
        ring = self.ring
        for at in range(0, self.turned, 2):
            low, high = self.turns[at], self.turns[at + 1]
            for place in (low - 1, low, high, high + 1):
                self.wake(ring.node_at(ring.wrap(place)))
            ring.reverse(low, high)

    # A move.

    def was_added(self, depth: int, a: int, b: int) -> bool:
        key, found = _edge(a, b), False
        for at in range(2 * depth):
            found |= self.added[at] == key
        return found

    def offer(self, depth: int, gain: int, end: int, first: int, second: int, kind: int) -> None:
        """Keep a step if it is among the best few at its depth."""
        options, at = self.options[depth * _ROOM * _STEP :], self.counts[depth]
        self.counts[depth] = min(at + 1, _BREADTH if depth == 0 else 1)
        at *= _STEP
        while at > 0 and options[at - _STEP + _GAIN] < gain:
            for word in range(_STEP):
                options[at + word] = options[at - _STEP + word]
            at -= _STEP
        options[at + _GAIN], options[at + _END], options[at + _KIND] = gain, end, kind
        options[at + _FIRST], options[at + _SECOND] = first, second

    def list_steps(self, depth: int, end: int, gain: int, origin: int) -> int:
        """List the steps from the free end. If one closes with a gain, it comes first, and that
        gain is returned."""
        self.counts[depth] = self.next[depth] = 0
        self.marks[depth], last = self.turned, self.ring.size - 1
        for at in range(CHOICES * end, CHOICES * end + CHOICES):
            left = gain - self.near_lengths[at]
            if left <= 0:
                break
            joined = self.near[at]
            place = self.place_of(joined)
            if place < 2 or place == last:
                continue
            self.tried += 1
            cut = self.node_at(place - 1)
            if not self.was_added(depth, joined, cut):
                total = left + self.length(joined, cut)
                closed = self.consider(depth, total, cut, place, 0, _REVERSE, origin)
                if closed > 0:
                    return closed
            if depth > 0 and not self.metric.is_doubled:  # With links there are no other steps.
                continue
            cut = self.node_at(place + 1)
            if place + 1 < last and not self.was_added(depth, joined, cut):
                left += self.length(joined, cut)
                closed = self.list_or_steps(depth, cut, left, place, origin)
                if closed > 0:
                    return closed
        return 0

    def list_or_steps(self, depth: int, end: int, gain: int, loop: int, origin: int) -> int:
        """The path up to the place `loop` has become a loop; join `end` to it, and open it."""
        for at in range(CHOICES * end, CHOICES * end + CHOICES):
            left = gain - self.near_lengths[at]
            if left <= 0:
                break
            joined = self.near[at]
            place = self.place_of(joined)
            for kind in range(_OR_KEEPING, _OR_TURNING + 1):
                beside = place + 1 if kind == _OR_KEEPING else place - 1
                if place < loop and beside >= 0:
                    cut = self.node_at(beside)
                    if not self.was_added(depth, joined, cut):
                        total = left + self.length(joined, cut)
                        closed = self.consider(depth, total, cut, loop, place, kind, origin)
                        if closed > 0:
                            return closed
        return 0

    def consider(
        self, depth: int, gain: int, end: int, first: int, second: int, kind: int, origin: int
    ) -> int:
        if gain <= -FORBIDDEN // 2:  # It would cut a link.
            return 0
        closed = gain - self.length(end, origin)
        if closed > 0:
            self.counts[depth] = 0
        if closed > 0 or gain > self.near_lengths[CHOICES * end]:
            self.offer(depth, gain, end, first, second, kind)
        return max(closed, 0)

    def take(self, depth: int, step: memory.Buffer) -> None:
        first, second, kind = step[_FIRST], step[_SECOND], step[_KIND]
        self.turned = self.marks[depth]
        key = self.added[2 * depth] = _edge(self.node_at(0), self.node_at(first))
        if kind == _REVERSE:
            self.turn(0, first - 1)
        else:
            key = _edge(self.node_at(first + 1), self.node_at(second))
            if kind == _OR_TURNING:
                self.turn(0, second - 1)
                self.turn(second, first)
            else:
                self.turn(0, second)
                self.turn(second + 1, first)
                self.turn(0, first)
        self.added[2 * depth + 1] = key

    def move_from(self, origin: int, way: int) -> int:
        """Search depth first for a move that starts by cutting one of a node's two edges."""
        ring = self.ring
        ring.base, ring.way, self.turned = ring.wrap(ring.slots[origin] + way), way, 0
        end, depth = ring.node_at(0), 0
        if end == self.old[2 * origin] or end == self.old[2 * origin + 1]:
            return 0  # This edge was tried before the kick.
        gain = self.length(origin, end)
        while True:
            closed = self.list_steps(depth, end, gain, origin)
            if closed == 0 and depth == _DEEPEST - 1:
                depth -= 1
            while depth >= 0 and self.next[depth] == self.counts[depth]:
                depth -= 1
            if depth < 0:
                return 0
            step = self.options[(depth * _ROOM + self.next[depth]) * _STEP :]
            self.next[depth] += 1
            self.take(depth, step)
            if closed > 0:
                self.carry_out()
                return closed
            end, gain, depth = step[_END], step[_GAIN], depth + 1

    def pop(self) -> int:
        node = self.queue[self.head]
        self.head = 0 if self.head == self.ring.size else self.head + 1
        self.is_queued[node] = 0
        return int(node)

    def settle_next(self) -> int:
        """Make a move from the next node in the queue, if there is one, and give its gain."""
        node = self.pop()
        for way in range(-1, 2, 2):
            gain = self.move_from(node, way)
            if gain > 0:
                return gain
        return 0

    def forget_queue(self) -> None:
        while self.head != self.tail:
            self.pop()

    def clear_queue(self) -> None:
        """`forget_queue` for Python, which would be slow over a long queue."""
        memory.fill(self.is_queued, 0)
        self.head = self.tail


def _mirrored(place: int, low: int, high: int) -> int:
    return select((low <= place) & (place <= high), low + high - place, place)


def _edge(a: int, b: int) -> int:
    return min(a, b) << 32 | max(a, b)
