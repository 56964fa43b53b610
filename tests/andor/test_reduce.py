"""The protocol, the results and the engines of `reduce`."""

from fractions import Fraction
from math import inf

import pytest

from goalward.andor.problem import Reduction, ReductionView
from goalward.andor.search import ALGORITHMS, CHEAPEST, reduce
from goalward.andor.solution import replayed
from goalward.core.engines import EngineWarning
from goalward.errors import CheckError, CompileError, HeuristicWarning, InputError


def matrix_chain(sizes):
    def operators(span):
        first, last = span
        for cut in range(first + 1, last):
            yield [(first, cut), (cut, last)], sizes[first] * sizes[cut] * sizes[last], cut

    return Reduction(
        start=(0, len(sizes) - 1), operators=operators, is_primitive=lambda s: s[1] - s[0] == 1
    )


@pytest.mark.parametrize("algorithm", ["auto", "aostar"])
def test_matrix_chain(engine, algorithm):
    result = reduce(matrix_chain([30, 35, 15, 5, 10, 20, 25]), algorithm, engine=engine)
    assert (result.cost, result.optimal, result.stats.engine) == (15125, True, engine)
    assert result.solution[0, 6] == (((0, 3), (3, 6)), 3750, 3)
    assert list(result.solution.leaves()) == [(n, n + 1) for n in range(6)]
    assert result.as_dict()["solution"][0]["subproblems"] == [[0, 3], [3, 6]]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_both_engines_give_one_trace(algorithm):
    problem = matrix_chain([3, 5, 2, 7, 4, 6])
    problem.heuristic = lambda span: span[1] - span[0]
    one, other = (reduce(problem, algorithm, engine=e, trace=True) for e in ("python", "native"))
    assert one.trace.events == other.trace.events
    assert sum(event.kind == "expand" for event in one.trace) == one.stats.expanded


def test_auto_goes_native_and_widens_its_states():
    def reductions(n):
        yield (n + 1,)
        yield (2 * n, 2 * n + 1, -1)

    def is_primitive(n):
        return n < 0 or n > 70_000

    problem = Reduction(start=1, reductions=reductions, is_primitive=is_primitive)
    result = reduce(problem, combine="max", compile_after=10)
    assert (result.cost, result.stats.engine) == (17, "native")


def test_code_with_side_effects_is_run_once_for_each_problem():
    calls = []

    def reductions(n):
        calls.append(n)
        yield n - 1, n // 2

    with pytest.warns(EngineWarning):
        reduce(Reduction(start=99, reductions=reductions, primitives=[0]), compile_after=5)
    assert sorted(calls) == list(range(1, 100))


def test_huge_and_fractional_costs_stay_exact():
    doubling = Reduction(start=1100, reductions=lambda n: [(n - 1, n - 1)], primitives=[0])
    with pytest.warns(EngineWarning, match="2\\*\\*53"):
        assert reduce(doubling, compile_after=1).cost == 2**1100 - 1
    with pytest.raises(CompileError):
        reduce(doubling, engine="native")
    thirds = Reduction(start=3, operators=lambda n: [([n - 1], Fraction(1, 3))], primitives=[0])
    assert reduce(thirds).cost == 1


@pytest.mark.parametrize("algorithm", ["auto", "bfs", "dfs", "pns"])
def test_a_very_deep_solution(algorithm):
    chain = Reduction(start=30_000, reductions=lambda n: [(n - 1,)], primitives=[0])
    result = reduce(chain, algorithm, engine="native")
    assert result.cost == 30_000 and str(result.solution).endswith("(30000) 0  [primitive]")


def test_a_weak_heuristic_does_not_make_auto_quadratic():
    chain = Reduction(
        start=20_000, reductions=lambda n: [(n - 1,)], primitives=[0], heuristic=lambda n: 0
    )
    assert reduce(chain, engine="python", time_limit=30).optimal


def test_a_good_heuristic_keeps_auto_out_of_an_endless_graph():
    problem = Reduction(
        start=(500, 0),
        reductions=lambda s: [[(s[0] + 1, 2 * s[1])], [(s[0] - 1, 0)], [(s[0] + 1, 2 * s[1] + 1)]],
        is_primitive=lambda s: s[0] == 0,
        heuristic=lambda s: s[0],
    )
    assert reduce(problem).stats.expanded == 500


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_limits_on_an_endless_graph(algorithm, engine):
    endless = Reduction(start=1, reductions=lambda n: [(n + 1,), (n + 2, n + 3)])
    result = reduce(endless, algorithm, engine=engine, node_limit=50)
    assert (result.status, result.stopped_by, result.stats.expanded) == ("stopped", "nodes", 50)
    assert (result.lower_bound > 5) == (algorithm in CHEAPEST)
    assert reduce(endless, algorithm, engine=engine, time_limit=0.02).stopped_by == "time"


def test_the_memory_limit(engine):
    endless = Reduction(start=1, reductions=lambda n: [(n + 1,), (n + 2, n + 3)])
    assert reduce(endless, "bfs", engine=engine, memory_limit="10MB").stopped_by == "memory"


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("start", [0, "", (), None])
def test_a_primitive_start(algorithm, start):
    result = reduce(Reduction(start=start, reductions={}, primitives=[start]), algorithm)
    assert (result.cost, result.optimal, dict(result.solution)) == (0, True, {start: None})


def test_an_overestimate_is_not_called_optimal():
    table = {"A": [(["B"], 1), (["t"], 9)], "B": [(["t"], 1)]}
    problem = Reduction(start="A", operators=table, primitives="t", heuristic={"B": 5})
    with pytest.warns(HeuristicWarning, match="heuristic\\('B'\\) is 5"):
        assert not reduce(problem).optimal
    problem.admissible = False
    assert not reduce(problem).optimal
    problem.heuristic = {"A": inf}
    assert reduce(problem).status == "gave_up"


def test_proof_numbers_go_for_the_narrow_branch():
    def reductions(path):
        width = 1 if path[:1] == (0,) else 5
        if not path:
            return [[(1,)], [(0,)]]
        return [[(*path, n) for n in range(width)]]

    problem = Reduction(start=(), reductions=reductions, is_primitive=lambda path: len(path) == 6)
    counts = [reduce(problem, name).stats.expanded for name in ("pns", "bfs", "dfs")]
    assert counts == [7, 786, 782]


def test_a_step_that_the_problem_does_not_offer_fails_the_check():
    view = ReductionView(matrix_chain([1, 2, 3, 4]))
    for parts in (None, [(0, 1), (2, 3)]):
        with pytest.raises(CheckError):
            replayed(view, lambda state: state, (0, 3), parts)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({}, "needs `reductions"),
        ({"reductions": lambda n: [n + 1]}, "not a collection of subproblems"),
        ({"reductions": lambda n: ["AB"]}, "not a collection of subproblems"),
        ({"reductions": lambda n: None}, "returned None"),
        ({"reductions": lambda n: [[[1]]]}, "use a tuple"),
        ({"operators": lambda n: [(n + 1, 1)]}, "not \\(subproblems, cost\\)"),
        ({"operators": lambda n: [([n + 1], 4 - n)]}, "operators\\(5\\).*negative"),
        ({"operators": lambda n: [([n + 1], float("nan"))]}, "not a real number"),
        ({"reductions": {}, "combine": "min"}, "'sum' or 'max'"),
    ],
)
def test_a_broken_problem_is_explained(parts, message):
    with pytest.raises(InputError, match=message):
        reduce(Reduction(start=1, **parts))


def test_compiled_code_explains_a_negative_cost_too():
    problem = Reduction(start=1, operators=lambda n: [([n + 1], 4000 - n)])
    with pytest.raises(InputError, match="negative"):
        reduce(problem, engine="native")
