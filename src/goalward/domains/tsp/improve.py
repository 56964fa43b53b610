"""Chained Lin–Kernighan: moves until none helps, then a kick, and again.

A kick is a double bridge between four nearby cities. If the repaired tour is worse by more than a
small random allowance, a journal of reversals takes it back.
"""

from __future__ import annotations

from math import log

import numpy as np

from goalward.domains.tsp.candidates import CHOICES, Candidates
from goalward.domains.tsp.cities import Array
from goalward.domains.tsp.metrics import FORBIDDEN, Metric
from goalward.domains.tsp.moves import MOST_TURNS, Moves
from goalward.domains.tsp.ring import JOURNAL, Ring
from goalward.local.chance import Dice
from goalward.local.kernels import Walker
from goalward.native import memory

# The steps between the cities of a kick, and how far apart on the tour they may be.
_KICK_WALK, _WIDEST_KICK = 100, 20_000


class Tour(Walker):
    """A step is one kick with its repair, or in the first descent one city's moves."""

    def __init__(
        self, metric: Metric, tour: Array, length: int, near: Candidates, seed: int | None
    ) -> None:
        size = len(tour)
        self.ring, self.dice, self.fineness = Ring(tour), Dice(seed), metric.fineness
        self.moves = Moves(metric, self.ring, near)
        self.cuts, self.spare = memory.zeros("q", 4), memory.zeros("i", size)
        self.steps = self.tried = 0
        self.cost = self.best_cost = length
        self.best, self.is_at_best, self.heat = memory.zeros("i", size), True, 0.0

    def choose_cuts(self) -> bool:
        """Four places, in order, each the first of a stretch; the path starts at the first."""
        ring, cuts, node = self.ring, self.cuts, self.dice.below(self.ring.size)
        reach = min(ring.size // 2, _WIDEST_KICK)
        ring.base, ring.way = ring.wrap(ring.slots[node] - reach), 1
        for count in range(4):
            place = ring.place_of(node)
            if (
                self.moves.metric.is_doubled
                and self.moves.length(node, ring.node_at(place - 1)) < -FORBIDDEN // 2
            ):
                place = ring.wrap(place + 1)
            if place > 2 * reach:
                place = reach + 2 * (self.dice.below(100) - 50)
            at = count
            while at > 0 and cuts[at - 1] > place:
                cuts[at], at = cuts[at - 1], at - 1
            cuts[at] = place
            for _ in range(_KICK_WALK):
                node = self.moves.near[CHOICES * node + self.dice.below(CHOICES)]
        return bool(cuts[0] < cuts[1] < cuts[2] < cuts[3])

    def kick(self) -> None:
        """Stretches A B C become C B A, each the same way round as before."""
        ring, cuts = self.ring, self.cuts
        a, b, c, d = cuts[0], cuts[1], cuts[2], cuts[3]
        for ending, starting in ((a, c), (d, b), (c, a), (b, d)):
            before, after = ring.node_at(ending - 1), ring.node_at(ending)
            self.cost += self.moves.length(before, ring.node_at(starting)) - self.moves.length(
                before, after
            )
            self.moves.wake(before)
            self.moves.wake(after)
        for low, stop in ((a, b), (b, c), (c, d), (a, d)):
            ring.reverse(low, stop - 1)

    def judge(self, before: int) -> None:
        """Keep the kicked and repaired tour, or go back."""
        ring = self.ring
        is_worse = self.cost > before - self.heat * log(self.dice.fraction())
        if is_worse:
            ring.undo(ring.nodes, ring.slots)
            self.cost = before
        elif self.cost <= self.best_cost:
            self.best_cost, self.is_at_best = self.cost, True
        elif self.is_at_best:  # The best tour is copied only when it is left.
            self.best[0 : ring.size] = ring.nodes[0 : ring.size]
            self.is_at_best = False
            ring.undo(self.best, self.spare)

    def improve(self) -> None:
        """A step."""
        ring, moves = self.ring, self.moves
        before, is_descending = self.cost, moves.waiting() > 0
        if not is_descending:
            moves.kicks += 1
            if not self.choose_cuts():
                return
            ring.written = 0
            self.kick()
        while moves.waiting() > 0:
            self.cost -= moves.settle_next()
            if is_descending:
                self.best_cost = self.cost
                return
            # Most repairs only undo the kick, and that tour has been searched already.
            if self.cost == before or ring.written > JOURNAL - MOST_TURNS:
                moves.forget_queue()
        self.judge(before)

    def return_to_best(self) -> None:
        self.ring.load(self.best_order())
        self.moves.clear_queue()
        self.cost, self.is_at_best = self.best_cost, True

    def best_order(self) -> Array:
        return np.asarray(self.ring.nodes if self.is_at_best else self.best)

    def current_order(self) -> Array:
        return np.asarray(self.ring.nodes)

    def snapshot(self) -> list[int]:
        return list(self.moves.metric.cities_of(self.current_order()).tolist())

    def shown(self, cost: int) -> float:
        return self.moves.metric.shown(cost // self.fineness)
