"""What the commands tell the user. It all goes to stderr, since results go to files."""

import gc
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nsad
from nsad.cli.options import flag_for
from nsad.errors import NsadError
from nsad.log.read.options import GUESS, WITHOUT, ChoiceNeeded, ReadOptions, quoted
from nsad.progress import OnProgress, Progress

if TYPE_CHECKING:
    from nsad.declare.rule import Rule
    from nsad.log.eventlog import EventLog


class PlainErrors(click.Group):
    """Turns bad input into one message and exit status 1."""

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except ChoiceNeeded as error:
            flag, without = flag_for(error.option), WITHOUT.get(error.option)
            advice = f"Use {flag}, or {flag} '' {without}." if without else f"Use {flag}."
            raise click.ClickException(f"{error} {advice}") from error
        except NsadError as error:
            raise click.ClickException(str(error)) from error


def say(message: str) -> None:
    click.echo(message, err=True)


def read_and_report(source: str, reading: dict[str, Any], like: ReadOptions = GUESS) -> "EventLog":
    log = nsad.read_log(source, like=like, **reading)
    say("\n".join(log.notes))
    return log


def read_with_rules(
    source: str, reading: dict[str, Any], decl: Path
) -> tuple["EventLog", list["Rule"]]:
    """The rules come first, so that a slip in them shows before the long read."""
    from nsad.declare.decl import read_decl

    rules, log = read_decl(decl), read_and_report(source, reading)
    if unknown := {name for rule in rules for name in rule.activities} - set(log.activities):
        say(f"The rules name activities that never happen in this log: {quoted(sorted(unknown))}.")
    return log, rules


@contextmanager
def lasting_imports() -> Iterator[None]:
    """Spares the garbage collector the million objects that torch brings: nearly a second."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """One bar that starts anew with each stage. It shows only on a terminal."""
    from tqdm import tqdm

    with closing(tqdm(leave=False, disable=None, unit=" steps")) as bar:
        stage = None

        def show(progress: Progress) -> None:
            nonlocal stage
            if progress.stage != stage:
                stage = progress.stage
                bar.set_description(stage, refresh=False)
                bar.reset(progress.total)
            if progress.loss is not None:
                bar.set_postfix(loss=f"{progress.loss:.3f}", refresh=False)
            bar.update(progress.done - bar.n)

        yield show
