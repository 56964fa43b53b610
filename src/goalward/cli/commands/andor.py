"""`goalward andor`."""

from __future__ import annotations

from functools import partial
from typing import Any

import click

from goalward.andor.problem import COMBINATIONS
from goalward.andor.search import ALGORITHMS
from goalward.cli.options import Settings, search_options
from goalward.cli.reduction_output import show_derivation
from goalward.cli.report import Instance, report
from goalward.domains.andor_graph import AndOrGraph


@click.command()
@click.argument("file")
@click.option(
    "--combine",
    type=click.Choice(COMBINATIONS, case_sensitive=False),
    default="sum",
    help="An AND costs the sum of its parts, or the most.",
)
@click.option("--depth-limit", type=int, metavar="N", help="For bfs, dfs and pns.")
@search_options(ALGORITHMS, chance=False, jobs=False)
def andor(file: str, combine: str, depth_limit: int | None, settings: Settings) -> None:
    """Solve an AND/OR graph that is typed in a file.

    The first node is the start. An arc costs 1, or what follows a colon. Estimates for AO* are
    optional. - reads standard input.

    \b
    echo 'A = B and C or D:4
    B = E or F
    primitive: C D F
    h: B=1' | goalward andor - --algorithm aostar --steps
    """
    graph = AndOrGraph.read(file, combine)
    options: dict[str, Any] = {**settings.run, "depth_limit": depth_limit}
    solve = partial(graph.solve, settings.algorithm, **options)
    report([Instance(file, solve)], settings, show_derivation)
