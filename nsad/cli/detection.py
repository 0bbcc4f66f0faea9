"""`nsad detect` and `nsad score`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nsad
from nsad.cli.console import progress_bar, read_and_report, say
from nsad.cli.options import (
    INPUT,
    OUTPUT,
    Reading,
    reads_log,
    takes_labels,
    writes_findings,
)
from nsad.detection.settings import METHODS, Settings

if TYPE_CHECKING:
    import pandas as pd

    from nsad.detection.detector import Detector
    from nsad.log.eventlog import EventLog


@click.command()
@reads_log
@click.option("--rules", "decl", type=INPUT, help="A .decl file of rules for legitimate cases.")
@click.option("--method", type=click.Choice(METHODS), default=Settings.method, show_default=True)
@click.option(
    "--attribute", "attributes", multiple=True, help="A further column to learn; may be repeated."
)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=Settings.seed, show_default=True)
@click.option("--save-model", type=OUTPUT, help="A .nsad file to write, for `nsad score`.")
@takes_labels
@writes_findings
def detect(
    source: str,
    reading: Reading,
    decl: Path | None,
    save_model: Path | None,
    labels: Path | None,
    out: Path,
    **settings: Any,
) -> None:
    """Learn the process from the log, and flag the cases that deviate."""
    from nsad.cli import outputs
    from nsad.declare.decl import read_decl
    from nsad.evaluation.metrics import read_labels

    outputs.check(out, outputs.FINDINGS, source, decl, labels)
    if save_model:
        outputs.check(save_model, outputs.MODELS, source, decl, labels)
    rules = read_decl(decl) if decl else []
    known = read_labels(labels) if labels else None
    log = read_and_report(source, reading)
    with progress_bar() as on_progress:
        model = nsad.train(log, rules, on_progress=on_progress, **settings)
    if save_model:
        nsad.save_model(model, save_model)
        say(f"Wrote {save_model}.")
    _score_and_write(source, log, model, known, out)


@click.command()
@reads_log
@click.option("--model", "saved", required=True, type=INPUT, help="A file from --save-model.")
@takes_labels
@writes_findings
def score(source: str, reading: Reading, saved: Path, labels: Path | None, out: Path) -> None:
    """Flag cases with a saved model and its rules, without training."""
    from nsad.cli import outputs
    from nsad.evaluation.metrics import read_labels

    outputs.check(out, outputs.FINDINGS, source, saved, labels)
    known = read_labels(labels) if labels else None
    model = nsad.load_model(saved)
    _score_and_write(source, read_and_report(source, reading), model, known, out)


def _score_and_write(
    source: str, log: "EventLog", model: "Detector", labels: "pd.DataFrame | None", out: Path
) -> None:
    from nsad.cli.outputs import write_findings
    from nsad.evaluation.metrics import measure

    with progress_bar() as on_progress:
        findings = model.score(log, on_progress=on_progress)
    write_findings(Path(source).name, log, findings, model, out)
    flagged, cut = findings.cases["flagged"], findings.cases["cut"] != ""
    say(f"Cases flagged: {flagged.sum():,} of {len(log):,}. Wrote {out}.")
    if excused := (cut & ~flagged).sum():
        say(f"Cases probably cut short by the export, and not flagged for that: {excused:,}.")
    if labels is not None:
        found = measure(findings.cases, labels)
        say(
            f"Precision {found.precision:.3f}, recall {found.recall:.3f}, F1 {found.f1:.3f} "
            f"on {found.cases:,} labelled cases."
        )
