"""`goalward mark`."""

from __future__ import annotations

import json
import os
from dataclasses import asdict
from typing import Any

import click

from goalward.cli.user_code import load_problem, running
from goalward.core.text import STANDARD_INPUT, naming, read_text, source_name
from goalward.errors import InputError
from goalward.paths.graph_task import TIES
from goalward.view import marking
from goalward.view.film import listed

EXIT_WRONG = 5
MOST_ORDER_BYTES = 1 << 20


@click.command()
@click.argument("instance", metavar="GRAPH|BOARD|FILE.py")
@click.option("--algorithm", required=True, type=click.Choice(list(marking.RULES), False))
@click.option(
    "--order",
    "orders",
    required=True,
    multiple=True,
    metavar="NODES|FILE",
    help="The nodes in the order of expansion; repeatable, for a class.",
)
@click.option("--from", "start", metavar="NODE", help="For a graph.")
@click.option("--to", "goals", metavar="NODE", multiple=True, help="For a graph; repeatable.")
@click.option("--directed/--undirected", default=None, help="Whether a graph's edges are one-way.")
@click.option("--goal", metavar="BOARD|blank-first", help="For a board.")
@click.option("--heuristic", metavar="FILE|NAME", help="A graph's estimates, or a tile heuristic.")
@click.option("--weight", type=float, help="K2 in f = g + K2·h.")
@click.option("--ties", type=click.Choice(TIES), help="Accept only this rule's order.")
@click.option("--goal-test", type=click.Choice(["expanded", "generated"]), help="Accept only this.")
@click.option("--search", type=click.Choice(["graph", "tree"]), help="Whether states are merged.")
@click.option("--reopen/--no-reopen", default=None, help="Whether CLOSED nodes can reopen.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object an order.")
def mark(
    instance: str,
    algorithm: str,
    orders: tuple[str, ...],
    start: str | None,
    goals: tuple[str, ...],
    directed: bool | None,
    goal: str | None,
    heuristic: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Check a hand trace, and explain its first wrong step.

    Any way of breaking ties is accepted. The exit code is 0 if every order is right, and 5 if not.

    \b
    goalward mark roads.txt --from S --to G --algorithm ucs --order "S B A G"
    """
    if start is not None or goals:
        from goalward.domains.graph import Graph

        if start is None or not goals:
            raise InputError("a graph needs both --from and --to")
        graph = Graph(instance, directed=directed)
        problem: Any = graph.problem(start, goals=goals, heuristic=heuristic)
    elif instance == STANDARD_INPUT or instance.lower().endswith(".py"):
        problem = load_problem(instance)
    elif os.path.exists(instance):
        raise InputError("give --from and --to for a graph, or the board itself", instance)
    else:
        from goalward.domains.tiles import Tiles

        if heuristic is None and algorithm not in ("bfs", "dfs", "ucs"):
            raise InputError("say which heuristic the trace used, such as --heuristic misplaced")
        problem = Tiles(instance, goal, heuristic or "misplaced")
    are_right = True
    for order in orders:
        is_file = order == STANDARD_INPUT or order.lower().endswith((".txt", ".csv"))
        source = source_name(order) if is_file or os.path.isfile(order) else None
        text = read_text(order, MOST_ORDER_BYTES) if source else order
        with naming(source), running(instance):
            verdict = marking.mark(problem, algorithm, text, **options)
        are_right &= verdict.correct
        if as_json:
            click.echo(json.dumps({"name": order} | asdict(verdict)))
            continue
        click.echo(f"{order}: " * (len(orders) > 1) + verdict.explanation)
        if verdict.open and len(orders) == 1:
            click.echo(f"OPEN was: {listed(verdict.open, 30)}")
    raise click.exceptions.Exit(0 if are_right else EXIT_WRONG)
