"""Arguments that several commands share."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from nsad.log.read.options import ReadOptions

Command = Callable[..., None]
Reading = dict[str, Any]

INPUT = click.Path(dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, writable=True, readable=False, path_type=Path)
SHARE = click.FloatRange(0, 1)


def flag_for(option: str) -> str:
    return "--" + option.replace("_", "-")


def reads_log(command: Command) -> Command:
    """Adds LOG as `source`, and a flag for each field of `ReadOptions`, gathered as `reading`."""

    @wraps(command)
    def gathering(**arguments: Any) -> None:
        reading = {field.name: arguments.pop(field.name) for field in fields(ReadOptions)}
        command(reading=reading, **arguments)

    decorated: Command = gathering
    for field in reversed(fields(ReadOptions)):
        choices = field.metadata.get("choices")
        decorated = click.option(
            flag_for(field.name),
            is_flag=field.default is False,
            type=click.Choice(choices) if choices else field.metadata.get("type"),
            help=field.metadata["help"],
        )(decorated)
    return click.argument("source", metavar="LOG")(decorated)


def writes(formats: str) -> Callable[[Command], Command]:
    return click.option("--out", required=True, type=OUTPUT, help=f"File to write: {formats}.")


takes_labels = click.option(
    "--labels", type=INPUT, help="Table of known anomalies, only to print precision and recall."
)
