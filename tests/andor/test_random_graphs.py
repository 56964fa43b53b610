"""Every algorithm against a brute-force fixed point, on random graphs with cycles."""

import random
from math import inf

import pytest
from andor_oracle import assert_is_solution, fixed_point, random_graph

from goalward.andor import cheapest
from goalward.andor.problem import Reduction
from goalward.andor.search import ALGORITHMS, CHEAPEST, reduce


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("combine", [sum, max])
def test_answers_match_the_fixed_point(algorithm, combine, monkeypatch):
    monkeypatch.setattr(cheapest, "_FAIR_WORK", 1)  # so that small graphs take turns too
    monkeypatch.setattr(cheapest, "_FREE_WORK", 2)
    statuses = set()
    for seed in range(250):
        table, primitives = random_graph(seed)
        best, chance = fixed_point(table, primitives, combine), random.Random(seed)
        # Admissible, and far from consistent.
        h = {n: chance.choice([0, min(v, 9) // 2, min(v, 9), v]) for n, v in best.items()}
        problem = Reduction(
            start=0, operators=table, primitives=primitives, heuristic=h if seed % 3 else None
        )
        result = reduce(problem, algorithm, combine=combine.__name__, engine="python")
        statuses.add(result.status)
        assert result.status == ("unsolvable" if best[0] == inf else "solved"), seed
        assert result.stats.expanded <= len(table) + 1
        if result:
            assert_is_solution(result, table, primitives)
            assert result.optimal == (algorithm in CHEAPEST or result.cost == 0)
            assert result.cost == best[0] if result.optimal else result.cost >= best[0], seed
    assert statuses == {"solved", "unsolvable"}


@pytest.mark.parametrize("algorithm", ["bfs", "dfs", "pns"])
def test_a_depth_limit_loses_no_solution_within_it(algorithm):
    for seed in range(300):
        table, primitives = random_graph(seed)
        problem, limit = Reduction(start=0, operators=table, primitives=primitives), seed % 6
        result = reduce(problem, algorithm, depth_limit=limit, engine="python")
        if fixed_point(table, primitives, sum, limit).get(0, inf) < inf:
            assert result, seed
        if result:
            assert_is_solution(result, table, primitives)
        if result.status == "unsolvable":
            assert fixed_point(table, primitives, sum)[0] == inf


@pytest.mark.parametrize("algorithm", ["bfs", "dfs", "pns"])
def test_open_holds_exactly_the_tips_that_matter(algorithm):
    for seed in range(40):
        table, primitives = random_graph(seed)
        problem = Reduction(start=0, operators=table, primitives=primitives)
        ways, labels, waiting = {}, {}, []
        for kind, node, _, _, details in reduce(problem, algorithm, trace=1 << 14).trace:
            if kind == "expand":
                assert sorted(waiting) == sorted(tips_that_matter(ways, labels)), seed
                assert algorithm == "pns" or node == waiting[0]
                ways[node] = []
            if kind in ("expand", "drop", "open") and node in waiting:
                waiting.remove(node)
            if kind == "open":
                after = details["after"]
                waiting.insert(0 if after is None else waiting.index(after) + 1, node)
            elif kind == "operator":
                ways[node].append(details["children"])
            elif kind in ("solved", "unsolvable"):
                labels[node] = kind


def tips_that_matter(ways, labels):
    reached = [0]
    for node in reached:
        for children in ways.get(node, []):
            if all(labels.get(child) != "unsolvable" for child in children):
                reached += {child for child in children if child not in labels} - set(reached)
    return [node for node in reached if node not in ways]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_both_engines_do_the_same(algorithm):
    def operators(n):
        for k in range(1, 4):
            if (n * k) % 7 != 3:
                yield ((n * 5 + k) % 499, (n + k * k) % 499)[: 1 + (n + k) % 2], (n + k) % 4

    problem = Reduction(
        start=1, operators=operators, is_primitive=lambda n: n % 83 == 0, heuristic=lambda n: 0
    )
    for combine in ("sum", "max"):
        one, other = (
            reduce(problem, algorithm, engine=engine, combine=combine)
            for engine in ("python", "native")
        )
        assert other.stats.engine == "native" and one.stats.expanded > 5
        assert (one.cost, dict(one.solution)) == (other.cost, dict(other.solution))
        assert (one.stats.expanded, one.stats.generated) == (
            other.stats.expanded,
            other.stats.generated,
        )
