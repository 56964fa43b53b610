"""Roll a die across a board. A roll costs the face that comes on top, times the square's toll."""

import random

SIDE = 300
rng = random.Random(13)
tolls = [[rng.randint(1, 4) for _ in range(SIDE)] for _ in range(SIDE)]
start = (0, 0, 1, 2, 3)


def is_goal(state):
    return state[:3] == (SIDE - 1, SIDE - 1, 6)


def successors(state):
    x, y, top, north, east = state
    for roll in (
        (x + 1, y, 7 - east, north, top),
        (x - 1, y, east, north, 7 - top),
        (x, y + 1, north, 7 - top, east),
        (x, y - 1, 7 - north, top, east),
    ):
        if 0 <= roll[0] < SIDE and 0 <= roll[1] < SIDE:
            yield roll, roll[2] * tolls[roll[1]][roll[0]]
