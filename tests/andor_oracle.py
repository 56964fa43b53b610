"""Random AND/OR graphs, and their costs by brute force."""

import random
from math import inf


def random_graph(seed):
    chance = random.Random(seed)
    size = chance.choice([3, 6, 12, 40])
    costs = chance.choice([[1], [0, 1], [0, 0, 1, 2, 7], [0.5, 1.25, 3.0]])
    is_cyclic = chance.random() < 0.7

    def operator(node):
        pool = range(size) if is_cyclic else range(node + 1, size + 1)
        width = chance.choice([0, *[1, 1, 2, 2, 2, 3] * 8])
        return tuple(chance.choices(pool, k=width)), chance.choice(costs)

    table = {
        node: [operator(node) for _ in range(chance.choice([0, 1, 2, 2, 3, 3]))]
        for node in range(size)
    }
    return table, {node for node in range(1, size + 1) if chance.random() < 0.2}


def fixed_point(table, primitives, combine, rounds=60):
    """The cheapest solution of each node, among those at most `rounds` deep."""
    best = dict.fromkeys(primitives, 0)
    for _ in range(rounds):
        values = {
            node: min(
                (cost + combine([0, *(best.get(n, inf) for n in parts)]) for parts, cost in ways),
                default=inf,
            )
            for node, ways in table.items()
        }
        best = values | dict.fromkeys(primitives, 0)
    return best


def assert_is_solution(result, table, primitives):
    solved = set()
    for node, step in result.solution.items():
        if step is None:
            assert node in primitives
        else:
            assert step[:2] in table[node] and solved.issuperset(step.subproblems)
        solved.add(node)
    assert node == 0
