"""One query from start to finish, by the grid's own methods."""

from __future__ import annotations

from array import array
from math import inf

from goalward.core.driver import Run
from goalward.domains.grid.coordinates import Cell, Coordinates
from goalward.domains.grid.planner import Planner
from goalward.domains.grid.regions import nearest_reachable
from goalward.domains.grid.results import Route
from goalward.domains.grid.search import CellSearch
from goalward.errors import InputError
from goalward.native.memory import buffer_of

HEURISTICS = ("auto", "octile", "manhattan", "euclidean", "chebyshev", "zero")


def find_route(
    planner: Planner,
    coordinates: Coordinates,
    start: Cell,
    goals: list[Cell],
    run: Run,
    algorithm: str = "auto",
    nearest: bool = False,
    explored: bool = False,
) -> Route:
    """The route from an open cell to the cheapest of some goals."""
    route = Route(coordinates, "stopped")
    with run:
        if nearest:
            goals, route.reached = reachable_goals(planner, start, goals, run)
        if explored and algorithm == "subgoals":
            raise InputError("subgoals explores no cells; choose jumps or cells to see them")
        if explored and algorithm == "auto":
            algorithm = planner.unprepared_method
        searcher = planner.borrow(planner.choose(algorithm, len(goals), run))
        queries = searcher.queries
        ends = buffer_of("q", start + goals[0] if len(goals) == 1 else _flat(start, *goals))
        queries.may_go_direct = not explored
        searcher.answer(ends[:2], ends[2:], run, planner.announced)
        queries.may_go_direct = True
        if queries.costs[0] < inf:
            route.status, route.optimal = "solved", True
            route.cost = route.lower_bound = queries.costs[0] * coordinates.scale
            route.corners = queries.trail.points[: queries.ends[1]].tolist()
            route.steps = array("i", queries.steps[: queries.steps_used].tobytes())
        else:
            route.status = "unsolvable"
        if explored and isinstance(searcher.method, CellSearch):
            closed = searcher.method.visited.closed_cells()
            route.explored_cells = list(map(planner.board.point, closed))
        planner.give_back(searcher, run.stats.expanded)
    # `run.finish` would copy the statistics, which takes a tenth of a short query's time.
    run.stats.seconds = run.seconds
    route.stats, route.stopped_by = run.stats, run.stopped_by
    return route


def reachable_goals(
    planner: Planner, start: Cell, goals: list[Cell], run: Run
) -> tuple[list[Cell], bool]:
    """The goals that can be reached and True, or else the cell nearest to one of them and False."""
    found = [nearest_reachable(planner.board, start, goal, run) for goal in goals]
    least = min(squared for _, _, squared in found)
    return [(x, y) for x, y, squared in found if squared == least], least == 0


def _flat(*cells: Cell) -> list[int]:
    return [number for cell in cells for number in cell]
