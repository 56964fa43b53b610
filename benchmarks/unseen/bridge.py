"""Seven people cross a bridge by night, two at most at a time, with one torch."""

from itertools import combinations

PEOPLE = frozenset({1, 2, 5, 8, 9, 14, 20})
start, goal = (PEOPLE, True), (frozenset(), False)


def successors(state):
    near, torch_is_near = state
    for size in (1, 2):
        for party in combinations(sorted(near if torch_is_near else PEOPLE - near), size):
            yield (near ^ frozenset(party), not torch_is_near), max(party)
