"""Working out a plan's tables: where it strands boxes, and which cells are in the way of which."""

from __future__ import annotations

from goalward.domains.sokoban.board import FREE, has_box, toggle_box
from goalward.domains.sokoban.game import Game
from goalward.domains.sokoban.moves import EVERYWHERE
from goalward.domains.sokoban.plan import Plan
from goalward.domains.sokoban.position import Position
from goalward.native.memory import Buffer, zeros
from goalward.native.structs import Struct, out_of_line

# Hotspots take time that grows with the square of this.
_MOST_FLOOR_FOR_HOTSPOTS = 2000
# A box is in the way of another if it makes that one's route longer by more than this.
_LONGEST_DETOUR = 2
_NO_WAY = 0xF000


class Chart(Struct):
    """Working storage: three states for each stage."""

    def __init__(self, plan: Plan) -> None:
        self.words = plan.words
        self.states = zeros("Q", 3 * (plan.last + 1) * plan.words)
        self.chosen = zeros("Q", plan.words)
        self.distance = zeros("H", plan.cells)

    def settled(self, stage: int) -> Buffer:
        """The boxes of a stage that never move again."""
        return self._state(3 * stage)

    def to_fill(self, stage: int) -> Buffer:
        """The other cells that this or a later stage uses."""
        return self._state(3 * stage + 1)

    def cut_off(self, stage: int) -> Buffer:
        """The cells from which the settled boxes keep a box from all of those."""
        return self._state(3 * stage + 2)

    def _state(self, index: int) -> Buffer:
        return self.states[index * self.words : (index + 1) * self.words]


def chart_plan(chart: Chart, plan: Plan, game: Game) -> None:
    """The kernel: fill in the plan's tables."""
    game.prepare()
    _find_cut_off(chart, plan, game)
    _measure_stages(chart, plan, game.position)
    game.position.load(plan.state(0))
    _count_moves(plan.remoteness, game, plan.state(plan.last))
    if not plan.has_hotspots and len(game.position.floor) <= _MOST_FLOOR_FOR_HOTSPOTS:
        _find_hotspots(chart, plan, game)


def _find_cut_off(chart: Chart, plan: Plan, game: Game) -> None:
    position, words, live = game.position, plan.words, game.distances.live(0)
    chart.settled(plan.last)[:] = plan.state(plan.last)
    for stage in range(plan.last - 1, -1, -1):
        settled, later = chart.settled(stage), chart.settled(stage + 1)
        for index in range(words):
            settled[index] = plan.state(stage)[index] & later[index]
            used = plan.state(stage)[index] | later[index] | chart.to_fill(stage + 1)[index]
            chart.to_fill(stage)[index] = used & ~settled[index]
        position.load(settled)
        _count_moves(chart.distance, game, chart.to_fill(stage))
        for cell in position.floor:
            if live[cell] and position.grid[cell] == FREE and chart.distance[cell] == _NO_WAY:
                toggle_box(chart.cut_off(stage), position.number[cell])


def _measure_stages(chart: Chart, plan: Plan, position: Position) -> None:
    words, chosen = plan.words, chart.chosen
    for stage in range(plan.last):
        position.load(chart.settled(stage))
        # Boxes are cleared in good time: from the next cells to be cut off, however far ahead.
        chosen[:] = chart.cut_off(stage)
        grown = 0
        for ahead in range(stage + 1, plan.last):
            for index in range(words):
                grown |= chart.cut_off(ahead)[index] & ~chosen[index]
                chosen[index] |= chart.cut_off(ahead)[index]
            if grown:
                break
        for index in range(words):
            chosen[index] &= ~plan.state(stage)[index]
        start, stop = stage * plan.cells, (stage + 1) * plan.cells
        _count_steps(plan.safeties[start:stop], position, chosen)
        for index in range(words):
            chosen[index] = plan.state(stage + 1)[index] & ~plan.state(stage)[index]
        _count_steps(plan.next_distances[start:stop], position, chosen)


def _find_hotspots(chart: Chart, plan: Plan, game: Game) -> None:
    position, words, live = game.position, plan.words, game.distances.live(0)
    plan.has_hotspots = True
    for blocker in position.floor:
        if live[blocker] and not position.is_target[blocker]:
            position.toggle(blocker)
            position.load(position.state)
            _count_moves(chart.distance, game, plan.state(plan.last))
            position.toggle(blocker)
            blocked = plan.blocked[position.number[blocker] * words :]
            for cell in position.floor:
                if (
                    cell != blocker
                    and chart.distance[cell] > plan.remoteness[cell] + _LONGEST_DETOUR
                ):
                    toggle_box(blocked, position.number[cell])


@out_of_line
def _count_moves(distance: Buffer, game: Game, ends: Buffer) -> None:
    """How many steps take a box from each cell to one of `ends`, among the position's boxes."""
    position, mover = game.position, game.mover
    position.join_islands()
    mover.begin()
    for cell in position.floor:
        distance[cell] = _NO_WAY
        if has_box(ends, position.number[cell]):
            distance[cell] = 0
            mover.start_from(position, cell, 15)
    mover.explore(position, -position.sign, game.distances.anywhere, EVERYWHERE)
    for index in range(mover.count):
        cell = mover.stances[index] >> 2
        distance[cell] = min(distance[cell], mover.distance[index])


@out_of_line
def _count_steps(distance: Buffer, position: Position, ends: Buffer) -> None:
    """How far the walk is from each cell to one of `ends`; `distance` starts as OUT_OF_SIGHT."""
    count = 0
    for cell in position.floor:
        position.queue[count] = cell
        count += has_box(ends, position.number[cell])
    position.measure_walks(distance, count)
