"""Give each department a room, so that those who meet most are near each other."""

import random

COUNT = 20
source = random.Random(13)
meetings = [(a, b, source.randint(1, 9)) for a in range(COUNT) for b in range(a) if (a + b) % 3]
walk = [[abs(a % 5 - b % 5) + abs(a // 5 - b // 5) for b in range(COUNT)] for a in range(COUNT)]
start = list(range(COUNT))


def cost(rooms):
    return sum(times * walk[rooms[a]][rooms[b]] for a, b, times in meetings)


def random_neighbor(rooms, rng):
    a, b = rng.randrange(COUNT), rng.randrange(COUNT)
    rooms[a], rooms[b] = rooms[b], rooms[a]
