"""The knapsack of 10,000 items against each of OR-Tools' solvers.

    python benchmarks/knapsack.py [--random SEED]

Both start from Python lists. The instances are Pisinger's, or with --random new ones of the same
three types. A solver that has not proved the optimum within the time limit does not count.
"""

import argparse
import random
import time

from contestants import ORTOOLS_SECONDS, with_ortools
from timing import DATA

from goalward.domains import knapsack

SOLVERS = ("MULTIDIMENSION_BRANCH_AND_BOUND", "DIVIDE_AND_CONQUER")
SOLVERS += ("MULTIDIMENSION_SCIP_MIP", "MULTIDIMENSION_CP_SAT")
# The dynamic programs cannot be stopped. The faster is left out where it would take far longer than
# the limit, and the slower, DYNAMIC_PROGRAMMING, always: it takes over 20 s on type 2.
MOST_CELLS = 10**9


def generated(kind, rng, count=10_000):
    weights = [rng.randint(1, 1000) for _ in range(count)]
    value = {
        1: lambda weight: rng.randint(1, 1000),
        2: lambda weight: max(weight + rng.randint(-100, 100), 1),
        3: lambda weight: weight + 100,
    }[kind]
    return list(map(value, weights)), weights, sum(weights) * rng.choice([1, 10, 50]) // 101


def solvers_for(count, capacity):
    return [name for name in SOLVERS if count * capacity <= MOST_CELLS or name.startswith("MULTI")]


def timed(work, *arguments, **keywords):
    """The least time of up to five runs, and the answer."""
    times = []
    while len(times) < 5 and sum(times) < ORTOOLS_SECONDS:
        began = time.perf_counter()
        answer = work(*arguments, **keywords)
        times.append(time.perf_counter() - began)
    return min(times), answer


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--random", type=int, metavar="SEED")
    seed = parser.parse_args().random
    rng = random.Random(seed)
    for kind in (1, 2, 3):
        path = DATA / "knapsack" / f"knapPI_{kind}_10000_1000_1"
        items = knapsack.read(path)[:3] if seed is None else generated(kind, rng)
        names = solvers_for(len(items[0]), items[2])
        peers = {name: timed(with_ortools, name, *items) for name in names}
        optimum = knapsack.solve(*items).value
        assert all((value or 0) <= optimum for _, value in peers.values())
        proved = {name: seconds for name, (seconds, value) in peers.items() if value == optimum}
        best = min(proved, key=proved.get, default="no solver")
        peer = proved.get(best, ORTOOLS_SECONDS)
        print(f"type {kind}, capacity {items[2]:,}: {best} in {1000 * peer:.0f} ms")
        for engine in ("auto", "python", "native"):
            seconds, result = timed(knapsack.solve, *items, engine=engine)
            assert result.optimal and result.value == optimum
            print(f"  {engine:6} {1000 * seconds:6.1f} ms  {peer / seconds:5.1f}x", flush=True)


if __name__ == "__main__":
    main()
