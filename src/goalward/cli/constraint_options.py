"""The options of the constraint algorithms, and what their commands print."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from goalward.cli.options import Decorator, search_options
from goalward.constraints import Satisfaction
from goalward.constraints.options import ALGORITHMS, CHOICE_ALGORITHMS, CHOICES

_HELP = {
    "inference": "How much to propagate at each node.",
    "variable_order": "Which variable to decide next.",
    "value_order": "Which value to try first.",
    "max_steps": "The repairs before min-conflicts gives up.",
    "discrepancies": "The most that lds allows.",
}
count_option = click.option("--count", is_flag=True, help="Count all the solutions.")


def _with_options(algorithms: list[str], names: list[str], chance: bool = True) -> Decorator:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_options(**given: Any) -> None:
            chosen = {name: given.pop(name) for name in names}
            given["settings"].run.update({k: v for k, v in chosen.items() if v is not None})
            command(**given)

        decorated: Callable[..., None] = with_options
        for name in reversed(names):
            kind = click.Choice(CHOICES[name], case_sensitive=False) if name in CHOICES else int
            flag = f"--{name.replace('_', '-')}"
            decorated = click.option(flag, type=kind, help=_HELP[name])(decorated)
        return search_options(algorithms, chance=chance)(decorated)

    return decorate


# `search_options` with those for a model; `**settings.run` passes them all on.
model_options = _with_options(list(ALGORITHMS), list(_HELP))


def choice_options(*, chance: bool = False) -> Decorator:
    """`search_options` with those for a sequence of choices."""
    return _with_options(list(CHOICE_ALGORITHMS), ["discrepancies"], chance)


def counted(result: Satisfaction, noun: str = "solution") -> str:
    """How many solutions there are, if they were counted."""
    if result.count is None:
        return ""
    hedge = "" if result.complete else "at least "
    return f"{hedge}{result.count:,} {noun}{'s' * (result.count != 1)}"


def show_lines(*lines: str) -> None:
    """Print those that are not empty."""
    click.echo("\n".join(filter(None, lines)))


def show_solution(result: Satisfaction) -> None:
    """Print a user's solution: each variable's value, or the complete state."""
    if result.values is None:
        show_lines(repr(result.solution), counted(result))
    else:
        show_lines(*(f"{name} = {one!r}" for name, one in result.solution.items()), counted(result))
