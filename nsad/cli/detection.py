"""`nsad detect` and `nsad score`."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nsad
from nsad.cli.console import lasting_imports, progress_bar, read_and_report, say
from nsad.cli.options import INPUT, OUTPUT, Command, Reading, reads_log, takes_labels
from nsad.detection.settings import METHODS, Settings
from nsad.errors import NsadError
from nsad.log.read.options import ReadOptions

if TYPE_CHECKING:
    from nsad.detection.detector import Detector
    from nsad.distributed.jobs import Job

takes_decisions = [
    click.option("--allow", type=INPUT, help="Table of causes to allow, or an exported register."),
    click.option("--require", type=INPUT, help="A .decl file of rules that must hold."),
    click.option("--findings", type=OUTPUT, help="A table to write, with each open finding."),
]
takes_scheduler = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="The Dask cluster for a LOG that is a folder of Parquet files. Default: this machine.",
)
writes_cases = click.option(
    "--out",
    required=True,
    type=click.Path(writable=True, readable=False, path_type=Path),
    help="File to write: .csv, .xlsx, .parquet, .xes (the log with flags) or .html (a report). "
    "A folder, if LOG is one.",
)


def flags_cases(command: Command) -> Command:
    """Adds the options that `detect` and `score` share."""
    for option in (writes_cases, takes_scheduler, takes_labels, *reversed(takes_decisions)):
        command = option(command)
    return command


@click.command()
@reads_log
@click.option("--rules", "decl", type=INPUT, help="A .decl file of rules for legitimate cases.")
@click.option("--verdicts", type=INPUT, help="Table of cases and your verdicts, to learn from.")
@click.option("--method", type=click.Choice(METHODS), default=Settings.method, show_default=True)
@click.option(
    "--attribute", "attributes", multiple=True, help="A further column to learn; may be repeated."
)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=Settings.seed, show_default=True)
@click.option("--save-model", type=OUTPUT, help="A .nsad file to write, for `nsad score`.")
@flags_cases
def detect(
    source: str,
    reading: Reading,
    decl: Path | None,
    verdicts: Path | None,
    save_model: Path | None,
    allow: Path | None,
    require: Path | None,
    findings: Path | None,
    labels: Path | None,
    scheduler: str | None,
    out: Path,
    **settings: Any,
) -> None:
    """Learn the process from the log, and flag the cases that deviate."""
    with lasting_imports():
        from nsad.api import result_of
        from nsad.cli import outputs
        from nsad.cli.report import Report
        from nsad.cores import meanwhile
        from nsad.feedback.arguments import as_register
        from nsad.feedback.verdict_file import read_verdicts

    inputs = (source, decl, verdicts, allow, require, labels)
    is_folder = _is_folder(source, scheduler)
    report = Report(source, out, findings, labels, inputs, is_folder)
    if save_model:
        outputs.check(save_model, outputs.MODELS, *inputs)
    register = as_register(decl or (), allow or (), require or ())
    judged = read_verdicts(verdicts) if verdicts else None

    def keep(model: "Detector") -> None:
        if save_model:
            nsad.save_model(model, save_model)
            say(f"Wrote {save_model}.")

    if is_folder:
        with _folder_job(source, reading, out, findings, scheduler) as job:
            job.check_places(save_model)
            outcome = job.detect(Settings(**settings), register, judged or {})
        keep(outcome.model)
        report.tell_of_folder(outcome, register)
        return
    with meanwhile(_load_torch):
        log = read_and_report(source, reading)
    with progress_bar() as on_progress:
        model = nsad.train(
            log, allow=register, verdicts=judged, on_progress=on_progress, **settings
        )
        result = result_of(log, model, verdicts=judged, on_progress=on_progress)
    keep(model)
    report.write(result, model)


@click.command()
@reads_log
@click.option("--model", "saved", required=True, type=INPUT, help="A file from --save-model.")
@flags_cases
def score(
    source: str,
    reading: Reading,
    saved: Path,
    allow: Path | None,
    require: Path | None,
    findings: Path | None,
    labels: Path | None,
    scheduler: str | None,
    out: Path,
) -> None:
    """Flag cases with a saved model and its decisions, without training."""
    with lasting_imports():
        from nsad.api import result_of
        from nsad.cli.report import Report
        from nsad.feedback.arguments import as_register

    inputs, is_folder = (source, saved, allow, require, labels), _is_folder(source, scheduler)
    report = Report(source, out, findings, labels, inputs, is_folder)
    register = as_register((), allow or (), require or ())
    with lasting_imports():
        model = nsad.load_model(saved)
    if is_folder:
        with _folder_job(source, reading, out, findings, scheduler) as job:
            outcome = job.score(model, register, {})
        report.tell_of_folder(outcome, register)
        return
    log = read_and_report(source, reading, model.reading)
    with progress_bar() as on_progress:
        result = result_of(log, model, allow=register, on_progress=on_progress)
    report.write(result, model)


@lasting_imports()
def _load_torch() -> None:
    import_module("torch")


def _is_folder(source: str, scheduler: str | None) -> bool:
    is_folder = bool(source) and Path(source).expanduser().is_dir()
    if scheduler and not is_folder:
        raise NsadError(f"--scheduler takes a folder of Parquet files, and '{source}' is none.")
    return is_folder


@contextmanager
def _folder_job(
    source: str, reading: Reading, out: Path, findings: Path | None, scheduler: str | None
) -> Iterator["Job"]:
    from nsad.distributed.jobs import Job

    with progress_bar() as on_progress:
        yield Job(source, out, findings, scheduler, ReadOptions(**reading), on_progress, say)
