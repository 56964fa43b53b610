"""The cheapest order in which to multiply a chain of matrices."""

import os
import random

COUNT = int(os.environ["SIZE"])
rng = random.Random(13)
sides = [rng.randint(2, 99) for _ in range(COUNT + 1)]
start = (0, COUNT)


def is_primitive(chain):
    return chain[1] - chain[0] == 1


def operators(chain):
    first, last = chain
    for cut in range(first + 1, last):
        yield ((first, cut), (cut, last)), sides[first] * sides[cut] * sides[last]
