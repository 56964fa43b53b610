"""The features and advisors that steer the search for a solution.

Features, each of which a move changes in a way that is known without playing it:
    packed     how far along the plan the boxes are (see plan.py)
    regions    how many pieces the boxes cut the floor into
    joins      how many loops of the floor they cut
    stranded   the boxes that the next stages of the plan would wall in
    hotspots   the boxes that stand in another's way to the targets
    bound      the matching lower bound

Each of the first five has an advisor, which chooses the best move that improves it without undoing
any packing. Four more choose the best move of all, the best that disturbs a corral, and moves that
clear the way: from where boxes would be stranded, and from the next cell to be packed.
"""

from __future__ import annotations

from typing import NamedTuple

from goalward.domains.sokoban.board import toggle_box
from goalward.domains.sokoban.game import Game
from goalward.domains.sokoban.moves import is_mid_tunnel
from goalward.domains.sokoban.plan import Plan
from goalward.domains.sokoban.position import joins, splits
from goalward.domains.sokoban.shortlist import Shortlist, make_move
from goalward.native.structs import Struct, out_of_line

_PACK, _CONNECT, _UNJOIN, _COOL, _RESCUE, _EXPLORE, _CLEAR, _OPEN, _IMPROVE = range(9)
_MOST_REGIONS, _MOST_STRANDED = 12, 12
# Keeps scores positive.
_BASE_SCORE = 1 << 32


class Weights(NamedTuple):
    """What one of each feature adds to a score. `spread` rewards distance from the targets."""

    packed: int
    regions: int
    joins: int = 0
    stranded: int = 0
    hotspots: int = 0
    bound: int = 0
    spread: int = 0


class PlanGuide(Struct):
    """Steers by the features, in the proportions given."""

    def __init__(self, game: Game, plan: Plan, weights: Weights) -> None:
        self.plan = plan
        self.per_packed, self.per_region, self.per_join = weights[:3]
        self.per_stranded, self.per_hotspot, self.per_push, self.per_spread = weights[3:]
        self.cells = (plan.length + 1) * _MOST_REGIONS * (_MOST_STRANDED if weights.stranded else 1)
        self.cell = self.packed = self.stage = self.stranded = 0

    @out_of_line
    def assess(self, game: Game, bound: int) -> int:
        position, plan = game.position, self.plan
        position.label_corrals()
        self.packed = plan.locate(position.state)
        self.stage = plan.stage
        stranded = hotspots = spread = 0
        for box in position.boxes[: position.count]:
            stranded += plan.safety(self.stage, box) == 0
            hotspots += plan.is_hotspot(position, box)
            spread += plan.remoteness[box]
        self.stranded = stranded
        cell = min(stranded, _MOST_STRANDED - 1) * _MOST_REGIONS if self.per_stranded else 0
        cell += min(position.corrals, _MOST_REGIONS - 1)
        self.cell = cell * (plan.length + 1) + self.packed
        return (
            _BASE_SCORE
            + self.per_packed * (plan.length - self.packed)
            + self.per_region * position.corrals
            + self.per_join * position.join_islands()
            + self.per_stranded * stranded
            + self.per_hotspot * hotspots
            + self.per_push * bound
            - self.per_spread * spread
        )

    def offer_moves(self, game: Game, moved: int, shortlist: Shortlist) -> None:
        position, live, index = game.position, game.live(), 0
        for box in game.movable():
            # The parent's moves took the box that has just moved everywhere already.
            if box != moved and position.first_steps(box, live):
                while position.boxes[index] != box:
                    index += 1
                game.mover.lift(position, box, live, False)
                self._offer_lifted(game, index, shortlist)
                position.replace(box)
        if shortlist.has_advice(_PACK):
            shortlist.dismiss(_OPEN)

    def _offer_lifted(self, game: Game, index: int, shortlist: Shortlist) -> None:
        position, mover, plan, stage = game.position, game.mover, self.plan, self.stage
        box = position.boxes[index]
        here, was_hot = mover.survey[box], plan.is_hotspot(position, box)
        safety, nearness = plan.safety(stage, box), plan.from_next(stage, box)
        elsewhere, by_corral = plan.progress(position.state), position.borders_corral(box)
        for stance in mover.stances[1 : mover.count]:
            cell, side = stance >> 2, stance & 3
            if is_mid_tunnel(position, cell, side):
                continue
            pushes = game.matching.change(game.distances, index, cell, side) if self.per_push else 0
            packed = elsewhere
            if plan.is_used[cell]:
                toggle_box(position.state, position.number[cell])
                packed = plan.progress(position.state)
                toggle_box(position.state, position.number[cell])
            packed -= self.packed
            regions = splits(mover.survey[cell]) - splits(here)
            joined = joins(mover.survey[cell]) - joins(here)
            stranded = (plan.safety(stage, cell) == 0) - (safety == 0)
            hotspots = plan.is_hotspot(position, cell) - was_hot
            change = (
                self.per_region * regions
                - self.per_packed * packed
                + self.per_join * joined
                + self.per_stranded * stranded
                + self.per_hotspot * hotspots
                + self.per_push * pushes
                - self.per_spread * (plan.remoteness[cell] - plan.remoteness[box])
            )
            move = make_move(change, box, stance)
            shortlist.offer(move)
            if not shortlist.takes_advice:
                continue
            if change < 0:
                shortlist.advise(_IMPROVE, move, move)
            if packed < 0:
                continue
            if packed > 0:
                shortlist.advise(_PACK, move, move)
            if regions < 0:
                shortlist.advise(_CONNECT, move, move)
            if joined < 0:
                shortlist.advise(_UNJOIN, move, move)
            if hotspots < 0:
                shortlist.advise(_COOL, move, move)
            if stranded < 0:
                shortlist.advise(_RESCUE, move, move)
            if by_corral:
                shortlist.advise(_EXPLORE, move, move)
            if regions <= 0 and joined <= 0:
                # Take the nearest box as far as may be from trouble, and from the next target.
                if self.stranded and plan.safety(stage, cell) > safety:
                    shortlist.advise(_CLEAR, move, (safety << 16) - plan.safety(stage, cell))
                if plan.from_next(stage, cell) > nearness:
                    shortlist.advise(_OPEN, move, (nearness << 16) - plan.from_next(stage, cell))
