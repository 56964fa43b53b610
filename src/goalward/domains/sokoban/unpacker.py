"""The guide that finds a packing order, by unpacking.

Played backward from the solved level, a box that can be pulled to enough of the start cells could
have come last, and is taken off the board. Where none can, boxes are pulled aside until one can;
forward, those are the places to park them. The same method, played forward, gives the backward
search an order in which to put the boxes back on their start cells.
"""

from __future__ import annotations

from typing import NamedTuple

from goalward.domains.sokoban.bounds import FAR
from goalward.domains.sokoban.game import Game
from goalward.domains.sokoban.position import joins, splits
from goalward.domains.sokoban.shortlist import Shortlist, as_removal, make_move
from goalward.native.memory import zeros
from goalward.native.structs import Struct, out_of_line

_BEST, _CONNECT, _UNJOIN, _EXPLORE, _VACATE = range(5)
_PER_BOX, _PER_REGION, _PER_PARKED, _PER_JOIN = 1 << 26, 1 << 20, 1 << 14, 1 << 10
_MOST_REGIONS, _MOST_PARKED = 8, 16


class Style(NamedTuple):
    """One way of unpacking. An *exit* is a target that is not also an origin."""

    # The share of the exits that a box must be able to reach.
    percent: int
    # Whether n exits are also enough for the nth box.
    eases_in: bool
    nearest_first: bool
    # Whether to park a box as far away as it goes, or else as near to the exits.
    parks_far: bool


class Unpacker(Struct):
    """Steers by the boxes left, the regions, the boxes parked and the joins."""

    def __init__(self, game: Game, style: Style) -> None:
        board = game.board
        self.percent, self.eases_in, self.nearest_first, self.parks_far = style
        self.is_origin = board.marks(game.origins)
        self.is_exit = board.marks(set(game.targets) - set(game.origins))
        self.exits_needed, self.from_exits = zeros("H", board.cells), zeros("i", board.cells)
        self.supply = zeros("H", len(game.targets))
        self.cells, self.cell = (len(game.targets) + 1) * _MOST_REGIONS * _MOST_PARKED, 0
        self.is_prepared = False

    @out_of_line
    def assess(self, game: Game, bound: int) -> int:
        position = game.position
        if not self.is_prepared:
            self._prepare(game)
        position.label_corrals()
        parked = from_exits = 0
        for box in position.boxes[: position.count]:
            parked += not self.is_origin[box]
            from_exits += self.from_exits[box]
        cell = position.count * _MOST_REGIONS + min(position.corrals, _MOST_REGIONS - 1)
        self.cell = cell * _MOST_PARKED + min(parked, _MOST_PARKED - 1)
        return (
            _PER_BOX * (position.count + 1)
            + _PER_REGION * position.corrals
            - _PER_PARKED * parked
            + _PER_JOIN * position.join_islands()
            + from_exits
        )

    def offer_moves(self, game: Game, moved: int, shortlist: Shortlist) -> None:
        position, mover, live = game.position, game.mover, game.live()
        removing = False
        for box in position.boxes[: position.count]:
            if not position.first_steps(box, live):
                continue
            mover.lift(position, box, live, False)
            here, way_out = mover.survey[box], self._way_out(game, box)
            if way_out:
                if not removing:  # with a box fewer, no other move can be better
                    shortlist.begin(shortlist.size, shortlist.after)
                    removing = True
                change = self.from_exits[box] if self.nearest_first else -self.from_exits[box]
                change -= _PER_BOX + _PER_REGION * splits(here)
                change -= _PER_REGION * 4 * (not self.is_origin[box])
                move = as_removal(make_move(change, box, way_out))
                shortlist.offer(move)
                shortlist.advise(_BEST, move, move)
            elif not removing and box != moved:
                self._offer_lifted(game, box, shortlist)
            position.replace(box)

    def _offer_lifted(self, game: Game, box: int, shortlist: Shortlist) -> None:
        mover = game.mover
        here, by_corral = mover.survey[box], game.position.borders_corral(box)
        for index in range(1, mover.count):
            stance = mover.stances[index]
            cell = stance >> 2
            regions = splits(mover.survey[cell]) - splits(here)
            joined = joins(mover.survey[cell]) - joins(here)
            vacated = self.is_origin[box] - self.is_origin[cell]
            change = _PER_REGION * regions - _PER_PARKED * vacated + _PER_JOIN * joined
            closer = self.from_exits[box] - self.from_exits[cell]
            if self.parks_far:
                closer = 8 * mover.distance[index] * vacated + closer * (vacated == 0)
            move = make_move(change - closer, box, stance)
            shortlist.offer(move)
            if regions < 0:
                shortlist.advise(_CONNECT, move, move)
            if joined < 0:
                shortlist.advise(_UNJOIN, move, move)
            if by_corral:
                shortlist.advise(_EXPLORE, move, move)
            if regions <= 0 and joined <= 0 and self.is_origin[box] and closer > 0:
                shortlist.advise(_VACATE, move, move)

    def _way_out(self, game: Game, box: int) -> int:
        """The stance at the farthest exit, if the lifted box reaches enough of them; or else 0."""
        mover, exits, last = game.mover, 0, 0
        for stance in mover.stances[: mover.count]:
            if self.is_exit[stance >> 2] == 1:
                self.is_exit[stance >> 2] = 2  # counted
                exits, last = exits + 1, stance
        for target in game.distances.targets:
            self.is_exit[target] = min(self.is_exit[target], 1)
        enough = self.exits_needed[box]
        if self.eases_in:
            enough = min(enough, len(self.supply) - game.position.count + 1)
        return last if exits >= enough else 0

    def _prepare(self, game: Game) -> None:
        """A box needs its share of the most exits that any origin in its part of the level has."""
        distances, slot = game.distances, game.distances.slot
        distances.slot, self.is_prepared = 0, True
        for cell in game.position.floor:
            for side in range(4 * self.is_origin[cell]):
                row, exits = distances.row(cell, side), 0
                for column in range(len(row)):
                    exits += row[column] != FAR and self.is_exit[distances.targets[column]] != 0
                for column in range(len(row)):
                    if row[column] != FAR:
                        self.supply[column] = max(self.supply[column], exits)
        for cell in game.position.floor:
            supply, least = 1, FAR
            for side in range(4):
                row, total, exits = distances.row(cell, side), 0, 0
                for column in range(len(row)):
                    if row[column] != FAR and self.is_exit[distances.targets[column]]:
                        supply = max(supply, self.supply[column])
                        total, exits = total + row[column], exits + 1
                least = min(least, 4 * total // exits) if exits else least
            self.exits_needed[cell] = max((supply * self.percent + 99) // 100, 1)
            self.from_exits[cell] += least if least != FAR else 0
        distances.slot = slot
