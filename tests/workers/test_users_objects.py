"""A user's classes mean on a worker what they mean here, or are refused."""

import enum
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from multiprocessing import get_context

import pytest

import goalward as gw


@pytest.fixture(scope="module")
def solve_elsewhere():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        yield lambda problem: next(gw.each(gw.solve, [problem], executor=pool))


class Stride(enum.Enum):
    SHORT, LONG = (1, 2), (3, 5)

    def __init__(self, length, cost):
        self.length, self.cost = length, cost


Stride.SHORT.other, Stride.LONG.other = Stride.LONG, Stride.SHORT


def test_an_enums_members_keep_their_attributes(solve_elsewhere):
    def successors(n):
        return [(n + one.length, one.cost, one.other) for one in Stride]

    result = solve_elsewhere(gw.Problem(start=0, goal=6, successors=successors))
    assert result.cost == 10 and result.actions == [Stride.SHORT] * 2


class Town:
    def __init__(self):
        self.roads = set()

    @cached_property
    def exits(self):
        return list(self.roads)


def test_a_long_chain_of_objects_travels(solve_elsewhere):
    towns = [Town() for _ in range(3000)]
    for before, after in pairwise(towns):
        before.roads.add(after)
        after.roads.add(before)
    problem = gw.Problem(start=towns[0], goal=towns[-1], neighbors=lambda town: town.exits)
    assert solve_elsewhere(problem).path == towns


@dataclass
class Eager:
    row: tuple

    def __post_init__(self):
        self.key = hash(self.row)

    def __hash__(self):
        return self.key


@dataclass
class Lazy:
    row: tuple

    @cached_property
    def key(self):
        return hash(self.row)

    def __hash__(self):
        return self.key


@dataclass
class Forgetful(Lazy):
    __hash__ = Lazy.__hash__

    def __getstate__(self):
        return {"row": self.row}


@dataclass
class Bitboard:
    row: tuple
    bits: int = 1 << 40

    def __hash__(self):
        return hash(self.bits)


def rotating(kind, row):
    goals = {kind(row[-1:] + row[:-1])}
    return gw.Problem(
        start=kind(row),
        is_goal=lambda state: state in goals,
        neighbors=lambda state: [kind(state.row[1:] + state.row[:1])],
    )


@pytest.mark.parametrize("kind", [Eager, Lazy])
def test_a_stored_hash_that_would_hide_the_goal_is_refused(kind, solve_elsewhere):
    with pytest.raises(gw.InputError, match="stores its hash"):
        solve_elsewhere(rotating(kind, tuple("abcd")))
    assert solve_elsewhere(rotating(kind, (1, 2, 3, 4))).cost == 3


@pytest.mark.parametrize("kind", [Forgetful, Bitboard])
def test_a_hash_that_is_worked_out_again_is_not(kind, solve_elsewhere):
    assert solve_elsewhere(rotating(kind, tuple("abcd"))).cost == 3
