"""A cheaper way to an OPEN state changes its node, in both engines alike."""

import math
import random

import pytest

import goalward as gw
from goalward.paths.packed_tree import PackedTree

SIDE = 70
rng = random.Random(3)
TOLLS = [rng.choice([1, 1, 2, 5]) for _ in range(SIDE * SIDE)]


class Field:
    start, goal = (0, 0), (SIDE - 1, SIDE - 1)

    def successors(self, cell):
        for dx in (-1, 0, 1):
            for dy in (-1, 0, 1):
                x, y = cell[0] + dx, cell[1] + dy
                if (dx or dy) and 0 <= x < SIDE and 0 <= y < SIDE:
                    yield (x, y), math.sqrt(dx * dx + dy * dy) * TOLLS[x * SIDE + y]

    def heuristic(self, cell):
        return (SIDE - 1 - cell[0]) / 2


@pytest.mark.parametrize("algorithm", ["ucs", "astar"])
def test_each_state_has_one_row_and_the_engines_agree(algorithm, monkeypatch):
    rows, route = [], PackedTree.route
    monkeypatch.setattr(
        PackedTree, "route", lambda tree, *a: rows.append(tree.table.count) or route(tree, *a)
    )
    plain, native = (gw.solve(Field(), algorithm, engine=e) for e in ("python", "native"))
    superseding = gw.solve(Field(), algorithm, engine="python", ties="oldest")
    assert (plain.path, plain.stats.expanded) == (native.path, native.stats.expanded)
    assert plain.cost == pytest.approx(superseding.cost)
    assert rows == [native.stats.distinct] == [plain.stats.distinct]
