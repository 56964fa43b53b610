"""What the commands of local search share: the files that they write."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

import click

from goalward.errors import InputError

plot_option = click.option("--plot", metavar="FILE.svg", help="Plot the cost over time.")


def check_outputs(files: Sequence[str], *outputs: str | None, also_read: str | None = None) -> None:
    """Refuse before the search what could not be written after it, or would replace an input."""
    taken = {os.path.realpath(path) for path in (*files, also_read) if path}
    for output in filter(None, outputs):
        if len(files) > 1:
            raise InputError("files are written for one instance at a time", output)
        path = os.path.realpath(output)
        if path in taken:
            raise InputError("it is the input, or another output; choose another name", output)
        taken.add(path)
        if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path)):
            raise InputError("name a file in a folder that exists", output)
        if not os.access(path if os.path.exists(path) else os.path.dirname(path), os.W_OK):
            raise InputError("it cannot be written", output)


def write(path: str, text: str) -> None:
    """A failure is only a warning, so that the answer is still printed."""
    try:
        Path(path).write_text(text, encoding="utf-8", newline="")
    except OSError as error:
        click.echo(f"goalward: warning: {path} was not written: {error.strerror}", err=True)
