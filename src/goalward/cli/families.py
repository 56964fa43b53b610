"""Telling which family a user's problem belongs to, and handing it to that family's verb."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

import click

import goalward
from goalward.core.driver import RunOptions
from goalward.core.result import Result
from goalward.errors import InputError
from goalward.games.game import is_game


class Family(NamedTuple):
    """`shower` is the "module:function" of `cli` that prints a result. `keywords` are its own."""

    noun: str
    verb: str
    shower: str
    keywords: tuple[str, ...]

    def check_options(self, options: dict[str, Any]) -> None:
        for name in options:
            if name not in self.keywords and name not in RunOptions.__annotations__:
                raise InputError(
                    f"{self.noun} has no option {name}; it has {', '.join(self.keywords)}"
                )

    def solve(self, problem: Any, algorithm: str, options: dict[str, Any]) -> Result:
        self.check_options(options)
        result: Result = getattr(goalward, self.verb)(problem, algorithm, **options)
        return result

    def show(self) -> Callable[[Any], None]:
        module, function = self.shower.split(":")
        shower: Callable[[Any], None] = getattr(import_module(f"goalward.cli.{module}"), function)
        return shower


GAME = Family("a game", "play", "game_options:show_game", ("depth", "move_values", "strategy"))
REDUCTION = Family(
    "an AND/OR problem", "reduce", "reduction_output:show_derivation", ("combine", "depth_limit")
)
CONSTRAINTS = Family(
    "a constraint problem",
    "satisfy",
    "constraint_options:show_solution",
    ("count", "limit", "inference", "variable_order", "value_order", "max_steps", "discrepancies"),
)
LOCAL = Family(
    "a problem for local search",
    "optimize",
    "families:show_best",
    ("target", "sideways", "restarts", "temperature", "tenure", "kick", "sample"),
)


def show_best(result: Any) -> None:
    """Print the state that local search found."""
    click.echo(repr(result.solution))


def family_of(problem: Any) -> Family | None:
    """The family of a problem, or None for a path problem."""

    def has(*names: str) -> bool:
        return any(getattr(problem, name, None) is not None for name in names)

    if has("cost"):
        from goalward.local.problem import is_optimization

        if is_optimization(problem):
            return LOCAL
    has_steps = has("neighbors", "successors")
    if has_steps and (has("goals", "is_goal") or hasattr(problem, "goal")):
        return GAME if has("max_to_move", "alternating") else None
    if is_game(problem):
        return GAME
    if has_steps:
        return None
    from goalward.andor.problem import is_reduction
    from goalward.constraints import ChoiceCursor, Model

    if isinstance(problem, Model | ChoiceCursor) or (
        has("choices") and has("is_complete", "length")
    ):
        return CONSTRAINTS
    return REDUCTION if is_reduction(problem) else None
