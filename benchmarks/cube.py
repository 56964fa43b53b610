"""Rubik's cube against min2phase and the kociemba package.

    python benchmarks/cube.py two-phase | optimal | cold

min2phase is `min2phase/timed` under GOALWARD_PEERS. It reads facelets, one cube a line, warms up on
the first 300, and prints for each the seconds to a solution of at most 20 moves, and its length.
Every solver is given facelets, so none can learn anything from the scramble.
"""

import csv
import random
import tempfile
import time
from importlib.util import find_spec
from statistics import mean

from timing import DATA, GOALWARD, fastest, measure, peer, run_part

import goalward as gw
from goalward.domains.cube import Cube
from goalward.domains.cube.facelets import MOVES, apply, solved

WARM_UP = 300


def random_cubes(count, seed=2027):
    rng = random.Random(seed)
    return [apply(solved(3), rng.choices(MOVES, k=rng.choice([200, 201]))) for _ in range(count)]


def timed(length_of, cubes):
    length_of(cubes[0])
    found = []
    for cube in cubes:
        began = time.perf_counter()
        length = length_of(cube)
        found.append((time.perf_counter() - began, length))
    return found


def show(name, found):
    seconds, lengths = zip(*found, strict=True)
    print(
        f"{name}: mean {1000 * mean(seconds):.2f} ms, slowest {1000 * max(seconds):.0f} ms, "
        f"{mean(lengths):.2f} moves, at most {max(lengths)}"
    )


def two_phase():
    cubes = random_cubes(2000)
    show("goalward", timed(lambda cube: gw.solve(Cube(cube)).cost, cubes))
    if program := peer("min2phase", "timed"):
        lines = measure([program], "\n".join(cubes)).output.splitlines()
        show("min2phase", [tuple(map(float, line.split())) for line in lines])
    if find_spec("kociemba"):
        import kociemba

        show("kociemba", timed(lambda cube: len(kociemba.solve(cube).split()), cubes[:200]))
    print(f"command: {fastest(3, [*GOALWARD, 'cube', cubes[0]]).seconds:.2f} s")


def optimal():
    with (DATA / "cube" / "optimal_htm.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["optimal_htm"] == "16"]
    cubes = [apply(solved(3), row["scramble"].split()) for row in rows]
    results = [gw.solve(Cube(cube, optimal=True), memory_limit="1GB") for cube in cubes]
    assert all(result.optimal and result.cost == 16 for result in results)
    seconds = [result.stats.seconds for result in results]
    print(f"16 moves, optimal: mean {mean(seconds):.1f} s, slowest {max(seconds):.1f} s")


def cold():
    for name, arguments in [("3×3×3", random_cubes(1)), ("2×2×2", ["R U F' R2 U", "--size", 2])]:
        with tempfile.TemporaryDirectory() as empty:
            command = [*GOALWARD, "cube", *arguments]
            first, second = (measure(command, GOALWARD_CACHE=empty) for _ in range(2))
            print(f"{name}: {first.seconds:.1f} s from a cold cache, then {second.seconds:.2f} s")


if __name__ == "__main__":
    run_part(two_phase, optimal, cold)
