"""One function a command: check the output, read, call the library, write."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nsad
from nsad.cli.console import PlainErrors, progress_bar, read_and_report, say
from nsad.cli.options import INPUT, OUTPUT, SHARE, reads_log, takes_labels, writes, writes_findings
from nsad.detection.settings import METHODS, Settings

if TYPE_CHECKING:
    import pandas as pd

    from nsad.detection.detector import Detector
    from nsad.log.eventlog import EventLog

Reading = dict[str, Any]


@click.group(cls=PlainErrors, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="nsad", prog_name="nsad")
def main() -> None:
    """Find anomalous cases in process event logs.

    Start with `nsad app`, or with `nsad detect LOG --out cases.csv`.
    """


@main.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 serves a room.")
@click.option("--port", default=8501, show_default=True, type=click.IntRange(1, 65535))
@click.option(
    "--workspace", type=click.Path(file_okay=False, path_type=Path), help="Folder for projects."
)
def app(host: str, port: int, workspace: Path | None) -> None:
    """Start the web app. Any host but this machine's own needs a passcode."""
    from nsad.ui.launch import launch

    launch(host, port, workspace)


@main.command()
@reads_log
@writes(".csv, .xlsx, .parquet or .xes")
def convert(source: str, reading: Reading, out: Path) -> None:
    """Write the log as it was read, in order."""
    from nsad.cli import outputs
    from nsad.log.writing import write_log

    outputs.check(out, outputs.LOGS, source)
    write_log(read_and_report(source, reading), out)
    say(f"Wrote {out}.")


@main.command()
@reads_log
@click.option("--max-support", type=SHARE, help="Largest share of cases that activate a rule.")
@click.option("--min-confidence", type=SHARE, help="Smallest share of those that fulfil it.")
@writes(".csv, .xlsx, .parquet or .decl")
def mine(source: str, reading: Reading, out: Path, **filters: float | None) -> None:
    """List the rules that rare behaviour follows, most useful first."""
    from nsad.cli import outputs

    outputs.check(out, outputs.RULES, source)
    given = {name: share for name, share in filters.items() if share is not None}
    rules = nsad.mine(read_and_report(source, reading), **given)
    outputs.write_rules(rules, out)
    say(f"Rules found: {len(rules):,}. Wrote {out}.")
    if rules.empty:
        say("A higher --max-support or a lower --min-confidence may find some.")
    if left_out := rules.attrs["left_out"]:
        say(f"Less useful rules left out: {left_out:,}. Narrow the filters to get a whole list.")


@main.command()
@reads_log
@click.option("--rules", "decl", required=True, type=INPUT, help="A .decl file.")
@writes(".csv, .xlsx or .parquet")
def check(source: str, reading: Reading, decl: Path, out: Path) -> None:
    """Say which cases fulfil, violate or never activate each rule."""
    from nsad.cli import outputs
    from nsad.declare.decl import read_decl
    from nsad.log.options import quoted
    from nsad.log.writing import write_table

    outputs.check(out, outputs.TABLES, source, decl)
    rules = read_decl(decl)
    log = read_and_report(source, reading)
    if unknown := {name for rule in rules for name in rule.activities} - set(log.activities):
        say(f"The rules name activities that never happen in this log: {quoted(sorted(unknown))}.")
    verdicts = nsad.check(log, rules)
    write_table(verdicts, out)
    violating = verdicts.loc[verdicts["verdict"] == "violated", "case"].nunique()
    say(f"Cases that violate a rule: {violating:,} of {len(log):,}. Wrote {out}.")


@main.command()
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


@main.command()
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
