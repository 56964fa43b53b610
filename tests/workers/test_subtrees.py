"""A search that is shared out gives the costs and counts of brute force."""

import math
import random
from dataclasses import dataclass
from itertools import permutations, product

import pytest
from constraints.random_models import RandomModel
from random_graphs import Graph
from support import answers
from workers.executors import Fickle, ways

import goalward as gw
from goalward.domains.cube import Cube
from goalward.domains.queens import queens_model, solve_queens

pytestmark = pytest.mark.usefixtures("eager")


def tangle(seed):
    """Many paths meet, some edges are parallel or free, and the goal may be out of reach."""
    chance = random.Random(seed)
    costs = chance.choice([[1], [0, 1, 2], [1, 2, 5], [0.5, 0.75, 1.25]])
    triples = [
        (a, min(max(a + chance.randint(-3, 3), 0), 19), chance.choice(costs))
        for a in range(20)
        for _ in range(3)
    ]
    return Graph(triples, starts=(0, 1)[: 1 + seed % 2], goals=(19,))


@pytest.mark.parametrize("algorithm", ["idastar", "branch-and-bound", "iddfs"])
def test_costs_equal_bellman_ford(algorithm, engine, handed_out):
    statuses = set()
    for seed in range(12):
        graph = tangle(seed)
        result = gw.solve(graph, algorithm, engine=engine, **ways(engine, seed))
        statuses.add(result.status)
        if graph.cheapest() == math.inf:
            assert result.status == "unsolvable"
            continue
        graph.assert_is_path(result)
        if algorithm == "iddfs":
            assert len(result.path) == len(gw.solve(graph, "bfs").path)
        else:
            assert (result.cost, result.optimal) == (graph.cheapest(), True)
    assert statuses == {"solved", "unsolvable"} and len(handed_out) > 30


def test_a_pass_visits_the_nodes_of_one_thread(engine, handed_out):
    """Without a goal or a memory of states, the tree is the same however it is cut up."""
    problem = gw.Problem(start=1, goal=0, neighbors=lambda n: (3 * n, 3 * n + 1, 3 * n + 2))
    options = {"engine": engine, "search": "tree", "depth_limit": 6}
    alone = gw.solve(problem, "iddfs", **options).stats
    shared = gw.solve(problem, "iddfs", **options, **ways(engine, 1)).stats
    assert (shared.expanded, shared.generated) == (alone.expanded, alone.generated)
    assert len(handed_out) > 20


@pytest.mark.parametrize("heuristic", ["manhattan", "linear-conflict", "pdb"])
@pytest.mark.parametrize("seed", [0, 1])
def test_tiles(heuristic, seed, handed_out):
    puzzle = gw.Tiles("7 2 4 / 5 _ 6 / 8 3 1", heuristic=heuristic)
    result = gw.solve(puzzle, "idastar", engine="native", **ways("native", seed))
    assert (result.cost, result.optimal) == (20, True) and handed_out


@pytest.mark.parametrize("seed", [0, 1])
def test_the_cube(seed, handed_out):
    cube = Cube("R U F2 D' L B2 R' U F")
    result = gw.solve(cube, "idastar", memory_limit="40MB", **ways("native", seed))
    assert (result.cost, result.optimal) == (9, True) and handed_out


def test_a_worker_widens_states_that_outgrow_their_form(handed_out):
    def neighbors(n):
        return (n + 1, 2 * n) if n != 77 else (1 << 40,)

    problem = gw.Problem(start=1, goal=None, neighbors=neighbors, is_goal=lambda n: n > 1 << 41)
    assert gw.solve(problem, "idastar", engine="native", jobs=2).cost == 12 and handed_out


def test_states_that_are_equal_only_to_themselves_cross_intact(handed_out):
    class Node:
        pass

    @dataclass(frozen=True)
    class Walk:
        at: Node
        steps: int

    nodes = [Node() for _ in range(9)]
    for number, node in enumerate(nodes):
        node.around = [nodes[(number + 1) % 9], nodes[number // 2]]
    problem = gw.Problem(
        start=Walk(nodes[0], 0),
        is_goal=lambda walk: walk.at is nodes[8],
        neighbors=lambda walk: [Walk(node, walk.steps + 1) for node in walk.at.around],
    )
    result = gw.solve(problem, "idastar", engine="python", executor=Fickle())
    assert [walk.at for walk in result.path] == nodes and handed_out


def test_limits_hold_and_the_search_can_be_resumed(engine):
    puzzle = gw.Tiles("8 1 3 / 4 _ 2 / 7 6 5", heuristic="misplaced")
    search = gw.Search(puzzle, "idastar", engine=engine, node_limit=150, **ways(engine, 1))
    stopped = search.run()
    assert (stopped.stopped_by, stopped.stats.expanded) == ("nodes", 150)
    assert 0 < stopped.lower_bound <= 14
    assert search.run(node_limit=10**6).cost == 14


def test_an_exception_on_a_worker_is_raised_with_its_state():
    def neighbors(n):
        return 2 * n, 2 * n + 1 + 0 // (n - 29)

    problem = gw.Problem(start=1, goal=0, neighbors=neighbors)
    with pytest.raises(ZeroDivisionError) as raised:
        gw.solve(problem, "idastar", engine="python", executor=Fickle())
    assert "state 29" in raised.value.__notes__[0] and "on a worker" in raised.value.__notes__[1]


@pytest.mark.parametrize("algorithm", ["auto", "backtracking", "forward-checking"])
def test_solution_sets_equal_brute_force(algorithm, engine, handed_out):
    for seed in range(12):
        case = RandomModel(random.Random(seed + len(algorithm)))
        options = {"compile_after": 0} if engine == "native" else {"engine": engine}
        options["value_order"] = case.chance.choice(["auto", "descending", "middle", "random"])
        options |= ways(engine, seed)
        expected = sorted(case.solutions())
        listed = gw.satisfy_all(case.model, algorithm, **options)
        assert sorted(tuple(one.values) for one in listed) == expected
        assert (listed.result.count, listed.result.complete) == (len(expected), True)
        counted = gw.satisfy(case.model, algorithm, count=True, **options)
        assert (counted.count, counted.complete) == (len(expected), True)
        assert not expected or tuple(counted.values) in expected
    assert len(handed_out) > 100


def test_halved_domains_givens_and_interchangeable_values(engine):
    options = {"engine": engine, "count": True, **ways(engine, 1)}
    wide = gw.Model()
    x, y = wide.var(range(100, 9000)), wide.var(range(-5, 9000))
    wide.add(97 * x + 89 * y == 500_000)
    pairs = sum(-5 <= (500_000 - 97 * x) / 89 < 9000 and (500_000 - 97 * x) % 89 == 0
                for x in range(100, 9000))  # fmt: skip
    assert gw.satisfy(wide, **options).count == pairs > 50
    queens = queens_model(7)
    assert gw.satisfy(queens, given={queens.variables[0]: 1}, **options).count == 7
    assert gw.satisfy(queens, limit=11, **options).count == 11
    assert solve_queens(7, **options).count == 40
    partitions = gw.Model()
    partitions.interchangeable(partitions.vars(6, range(6)))
    assert gw.satisfy(partitions, **options).count == 203  # the sixth Bell number


def test_a_long_sum_reaches_a_worker():
    model = gw.Model()
    model.add(sum(model.vars(3, range(2)) * 1000, 7) == 2007)
    assert gw.satisfy(model, count=True, engine="python", executor=Fickle()).count == 3


def test_choices(engine, handed_out):
    words = gw.Choices(choices=lambda w: (1, 2, 3), prune=lambda w: w[-2:] == (1, 1), length=5)
    expected = [w for w in product((1, 2, 3), repeat=5) if "11" not in "".join(map(str, w))]
    options = {"engine": engine, **ways(engine, 1)}
    assert sorted(one.solution for one in gw.satisfy_all(words, **options)) == expected
    assert gw.satisfy(words, count=True, **options).count == len(expected)
    assert len(handed_out) > 20

    def cost(order):
        return sum((7 * order[i] * order[i - 1] + order[i]) % 11 for i in range(1, len(order)))

    tour = gw.Choices(choices=lambda t: [c for c in range(6) if c not in t], length=6, cost=cost)
    best = gw.satisfy(tour, **options)
    assert (best.cost, best.optimal) == (min(map(cost, permutations(range(6)))), True)


class Subsets(gw.ChoiceCursor):
    max_choices = 9

    def __init__(self):
        self.taken = self.total = 0

    def choices(self, found):
        count = 0
        for number in range(9):
            found[count] = number
            count += self.taken >> number == 0
        return count

    def make(self, number):
        self.taken, self.total = self.taken | 1 << number, self.total + number + 1

    def undo(self, number):
        self.taken, self.total = self.taken ^ 1 << number, self.total - number - 1

    def prune(self):
        return self.total > 17

    def is_complete(self):
        return self.total == 17


def test_a_problems_own_cursor(engine, handed_out):
    expected = [one.solution for one in gw.satisfy_all(Subsets(), engine="python")]
    found = gw.satisfy_all(Subsets(), engine=engine, **ways(engine, 1))
    assert sorted(one.solution for one in found) == expected and handed_out


@pytest.mark.parametrize(
    "arguments",
    [
        ("knight", 5, "--count", "--start", "c3"),
        ("mobile", "(-3,-1,2(-2,-1,1))", "--count"),
        ("sudoku", "1... .... .... ....", "--count"),
        ("buses", "-"),
    ],
    ids=lambda arguments: arguments[0],
)
def test_the_built_in_cursors_and_models(arguments, handed_out, monkeypatch):
    monkeypatch.setattr("goalward.core.driver._SLICE_SECONDS", 1e-4)
    arrivals = "17\n0 3 5 13 13 15 21 26 27 29 37 39 39 45 51 52 53\n"
    (alone,), (shared,) = (
        answers(*arguments, "--engine", "native", "--jobs", jobs, stdin=arrivals) for jobs in (1, 3)
    )
    for field in ("status", "cost", "optimal", "count", "complete"):
        assert shared.get(field) == alone.get(field)
    assert alone["status"] == "solved" and handed_out
