"""The options that every searching command shares."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NamedTuple, cast

import click

from goalward.cli.views import Views, limit_option, steps_option, trace_option
from goalward.core.driver import ENGINES, Run, RunOptions


class Settings(NamedTuple):
    """The shared options: `run` holds the keywords for a verb or a `Run`."""

    algorithm: str
    as_json: bool
    run: RunOptions
    views: Views = Views()


Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def add_options(options: Sequence[Decorator], command: Callable[..., None]) -> Callable[..., None]:
    """Apply click's options to a command, so that --help lists them in the order given."""
    for option in reversed(options):
        command = option(command)
    return command


def search_options(algorithms: Sequence[str] = ()) -> Decorator:
    """Add the shared options to a command, which receives them together as `settings`."""
    options = [
        click.option(
            "--algorithm",
            type=click.Choice(list(dict.fromkeys(["auto", *algorithms])), case_sensitive=False),
            default="auto",
            hidden=not algorithms,
            help="The search algorithm.",
        ),
        click.option(
            "--engine",
            type=click.Choice(ENGINES, case_sensitive=False),
            default="auto",
            help="Interpret, compile, or compile when the work repays it.",
        ),
        click.option("--time-limit", type=float, metavar="SECONDS", help="For each instance."),
        click.option(
            "--memory-limit", metavar="SIZE", help="Such as 2GB; by default what is free."
        ),
        click.option("--node-limit", type=int, metavar="N", help="The most nodes to expand."),
        click.option(
            "--compile-after", type=int, metavar="N", help="Expansions to interpret first."
        ),
        click.option("--seed", type=int, metavar="N", help="For algorithms that use chance."),
        click.option("--jobs", type=int, default=1, metavar="N", help="The cores to use."),
        click.option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster."),
        click.option("--progress/--no-progress", default=None, help="By default, on a terminal."),
        trace_option,
        steps_option,
        limit_option,
        click.option("--json", "as_json", is_flag=True, help="Print one JSON object an instance."),
    ]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_settings(
            algorithm: str, as_json: bool, scheduler: str | None, **given: Any
        ) -> None:
            run = {name: given.pop(name) for name in RunOptions.__annotations__ if name in given}
            Run(**run)  # refuses a bad limit once, before any instance
            views = Views(given.pop("trace_files"), given.pop("show_steps"))
            limit = given.pop("trace_limit")
            if views:
                views.check(given.values())
                run["trace"] = limit
            if scheduler is not None:
                from goalward.core.cluster import connected

                run["executor"] = click.get_current_context().with_resource(connected(scheduler))
            command(settings=Settings(algorithm, as_json, cast(RunOptions, run), views), **given)

        return add_options(options, with_settings)

    return decorate
