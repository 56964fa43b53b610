"""Every place where a piece could stand, numbered, so that a board is a set of numbers.

Pieces that can stand in the same places are of one *kind*, unless the goal tells them apart. A
place belongs to a kind, not to a piece, so boards that differ by swapping like pieces are the same
set. Huarong Dao has 63 places, and its boards fit one word.

Sets of cells and sets of places are both held as the bits of an int.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from goalward.errors import InputError

MOST_PLACES = 8192
DIRECTIONS = "LURD"


class Frame(NamedTuple):
    """The board without its pieces. With `lanes`, a piece moves only along its length."""

    width: int
    height: int
    walls: int
    lanes: bool


class Kind(NamedTuple):
    """`copies` like pieces, the cells of each place they can reach, and those the goal needs."""

    covers: tuple[int, ...]
    copies: int
    goals: tuple[int, ...]


class Places:
    """The places of some kinds, in order. Each list has an item for each place."""

    def __init__(self, frame: Frame, kinds: tuple[Kind, ...]) -> None:
        self.frame, self.kinds = frame, kinds
        pairs = [(k, cover) for k, kind in enumerate(kinds) for cover in kind.covers]
        if len(pairs) > MOST_PLACES:
            raise InputError(
                f"the kinds of piece have {len(pairs):,} places to stand in all, and the limit "
                f"is {MOST_PLACES:,}"
            )
        self.number = {pair: place for place, pair in enumerate(pairs)}
        self.kind = [k for k, _ in pairs]
        self.cover = [cover for _, cover in pairs]
        self.steps = [
            [(direction, self.number[k, moved]) for direction, moved in _shifts(frame, cover)]
            for k, cover in pairs
        ]
        self.goal = as_bits(
            self.number[k, cover] for k, kind in enumerate(kinds) for cover in kind.goals
        )
        covered = sum(kind.copies * kind.covers[0].bit_count() for kind in kinds)
        self.free_cells = frame.width * frame.height - frame.walls.bit_count() - covered
        self.mirror = self._find_mirror()

    def __len__(self) -> int:
        return len(self.cover)

    def overlaps(self) -> list[int]:
        """For each place, the places that share a cell with it."""
        cells = [members(cover) for cover in self.cover]
        over_cell = [0] * (self.frame.width * self.frame.height)
        for place, covered in enumerate(cells):
            for cell in covered:
                over_cell[cell] |= 1 << place
        overlaps = [0] * len(self)
        for place, covered in enumerate(cells):
            for cell in covered:
                overlaps[place] |= over_cell[cell]
        return overlaps

    def distances(self) -> list[int]:
        """For each place, the steps from it to one where a piece may end, if it were alone."""
        needed = sum(self.cover[place] for place in members(self.goal))
        ends = [
            place
            for place, kind in enumerate(self.kinds[k] for k in self.kind)
            if self.cover[place] in kind.goals
            or (len(kind.goals) < kind.copies and not self.cover[place] & needed)
        ]
        found = dict.fromkeys(ends, 0)
        for place in ends:
            for _, further in self.steps[place]:
                if further not in found:
                    found[further] = found[place] + 1
                    ends.append(further)
        return [found.get(place, 0) for place in range(len(self))]

    def _find_mirror(self) -> list[int] | None:
        """Each place's image from left to right, if that leaves the rules and the goal alike."""
        width = self.frame.width
        flipped = {
            cover: as_bits(cell + width - 1 - 2 * (cell % width) for cell in members(cover))
            for cover in self.cover
        }

        def flip(covers: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(sorted(flipped[cover] for cover in covers))

        images = [Kind(flip(kind.covers), kind.copies, flip(kind.goals)) for kind in self.kinds]
        if sorted(images) != sorted(self.kinds):
            return None
        twin = [self.kinds.index(image) for image in images]
        return [self.number[twin[k], flipped[cover]] for k, cover in self.number]


# Layouts of one set of pieces share their places.
places_of = lru_cache(maxsize=16)(Places)


@lru_cache(maxsize=256)
def reach(frame: Frame, cover: int) -> tuple[int, ...]:
    """Where a piece could go if it were alone."""
    found, seen = [cover], {cover}
    for here in found:
        for _, moved in _shifts(frame, here):
            if moved not in seen:
                seen.add(moved)
                found.append(moved)
    return tuple(sorted(found))


def as_bits(numbers: Iterable[int]) -> int:
    """A set of distinct numbers."""
    return sum([1 << number for number in numbers])


def members(bits: int) -> list[int]:
    """The numbers in a set, in order."""
    found = []
    while bits:
        found.append((bits & -bits).bit_length() - 1)
        bits &= bits - 1
    return found


def _shifts(frame: Frame, cover: int) -> list[tuple[str, int]]:
    width, height, walls, lanes = frame
    top = (1 << width) - 1
    left = ((1 << width * height) - 1) // top
    edges = left, top, left << width - 1, top << width * (height - 1)
    moved = cover >> 1, cover >> width, cover << 1, cover << width
    directions = range(4) if not lanes else (1, 3) if cover & cover >> width else (0, 2)
    return [
        (DIRECTIONS[d], moved[d]) for d in directions if not (cover & edges[d] or moved[d] & walls)
    ]
