"""AND/OR problems for `reduction.py`, written as a user would write them, and their baseline."""

import sys
from functools import cache
from math import inf


class Cutting:
    """Cut a sheet right across, again and again, into pieces that can be sold; waste is paid for.

    Every (width, height) up to the sheet's is a subproblem.
    """

    def __init__(self, width, height):
        self.start = (width, height)
        self.pieces = {(7, 5), (11, 8), (13, 13), (7, 13)}

    def is_primitive(self, sheet):
        return sheet in self.pieces

    def operators(self, sheet):
        width, height = sheet
        yield (), width * height, "scrap"
        for strip in (7, 11, 13):
            if strip < width:
                yield ((strip, height), (width - strip, height)), 1 + height // 50, "cut down"
        for strip in (5, 8, 13):
            if strip < height:
                yield ((width, strip), (width, height - strip)), 1 + width // 50, "cut across"


class Assembly:
    """Make each part in one of three ways, from two simpler parts picked by a hash."""

    def __init__(self, levels, parts):
        self.start, self.parts = (levels, 0), parts

    def is_primitive(self, part):
        return part[0] == 0

    def operators(self, part):
        level, number = part
        for way in range(3):
            first = (number * 7919 + way * 104729 + level) % self.parts
            second = (first * 31 + 17 * way + 1) % self.parts
            yield [(level - 1, first), (level // 3, second)], 1 + (first + second) % 19


def memoised(problem):
    """The recursion that a programmer would write, which is right only without cycles."""
    is_primitive, operators = problem.is_primitive, problem.operators

    @cache
    def cost(state):
        if is_primitive(state):
            return 0
        best = inf
        for way in operators(state):
            total = way[1]
            for part in way[0]:
                total += cost(part)
            if total < best:
                best = total
        return best

    sys.setrecursionlimit(100_000)
    return lambda: cost(problem.start)
