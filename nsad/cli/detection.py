"""`nsad detect` and `nsad score`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nsad
from nsad.cli.console import progress_bar, read_and_report, say
from nsad.cli.options import (
    INPUT,
    OUTPUT,
    Command,
    Reading,
    reads_log,
    takes_labels,
    writes_findings,
)
from nsad.detection.settings import METHODS, Settings
from nsad.errors import NsadError
from nsad.log.read.options import quoted

if TYPE_CHECKING:
    from nsad.detection.detector import Detector
    from nsad.detection.result import Result


takes_decisions = [
    click.option("--allow", type=INPUT, help="Table of causes to allow, or an exported register."),
    click.option("--require", type=INPUT, help="A .decl file of rules that must hold."),
    click.option("--findings", type=OUTPUT, help="A table to write, with each open finding."),
]


def flags_cases(command: Command) -> Command:
    """Adds the options that `detect` and `score` share."""
    for option in (writes_findings, takes_labels, *reversed(takes_decisions)):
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
    out: Path,
    **settings: Any,
) -> None:
    """Learn the process from the log, and flag the cases that deviate."""
    from nsad.api import result_of
    from nsad.cli import outputs
    from nsad.feedback.arguments import as_register
    from nsad.feedback.verdict_file import read_verdicts

    inputs = (source, decl, verdicts, allow, require, labels)
    report = _Report(source, out, findings, labels, inputs)
    if save_model:
        outputs.check(save_model, outputs.MODELS, *inputs)
    register = as_register(decl or (), allow or (), require or ())
    judged = read_verdicts(verdicts) if verdicts else None
    log = read_and_report(source, reading)
    with progress_bar() as on_progress:
        model = nsad.train(
            log, allow=register, verdicts=judged, on_progress=on_progress, **settings
        )
        result = result_of(log, model, verdicts=judged, on_progress=on_progress)
    if save_model:
        nsad.save_model(model, save_model)
        say(f"Wrote {save_model}.")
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
    out: Path,
) -> None:
    """Flag cases with a saved model and its decisions, without training."""
    from nsad.api import result_of
    from nsad.feedback.arguments import as_register

    report = _Report(source, out, findings, labels, (source, saved, allow, require, labels))
    register, model = as_register((), allow or (), require or ()), nsad.load_model(saved)
    log = read_and_report(source, reading, model.reading)
    with progress_bar() as on_progress:
        result = result_of(log, model, allow=register, on_progress=on_progress)
    report.write(result, model)


class _Report:
    """Checks the outputs and reads the labels before the long work, and writes after it."""

    def __init__(
        self,
        source: str,
        out: Path,
        findings: Path | None,
        labels: Path | None,
        inputs: tuple[Path | str | None, ...],
    ) -> None:
        from nsad.cli import outputs
        from nsad.evaluation.metrics import read_labels

        outputs.check(out, outputs.FINDINGS, *inputs)
        if findings:
            outputs.check(findings, outputs.TABLES, *inputs)
            if findings.resolve() == out.resolve():
                raise NsadError("--findings and --out name the same file. Choose two names.")
        self.title, self.out, self.findings = Path(source).name, out, findings
        self.labels = read_labels(labels) if labels else None

    def write(self, result: "Result", model: "Detector") -> None:
        from nsad.cli.outputs import write_findings
        from nsad.evaluation.metrics import measure
        from nsad.log.write.writer import write_table
        from nsad.report.tables import findings_rows

        write_findings(self.title, result.log, result, model, self.out)
        named = {name for rule in result.register.required_rules for name in rule.activities}
        if unknown := sorted(named - {*result.log.activities, *model.model.vocabulary.activities}):
            say(f"The rules name activities that neither log nor model has: {quoted(unknown)}.")
        for rule in result.assessment.lessons.wrong:
            say(f"Learnt from the verdicts to be wrong, and worth requiring: {rule}")
        for cause in result.assessment.lessons.harmless:
            say(f"Learnt from the verdicts to be harmless: {cause}")
        if self.findings:
            write_table(findings_rows(result), self.findings)
            counts = f"{len(result.open_findings):,}. Causes: {len(result.causes):,}"
            say(f"Open findings: {counts}. Wrote {self.findings}.")
        say(f"Cases flagged: {result.flagged.sum():,} of {len(result.log):,}. Wrote {self.out}.")
        if allowed := result.allowed.sum():
            say(f"Cases that decisions or verdicts clear: {allowed:,}.")
        if excused := (~result.assessment.cuts.whole & ~result.flagged).sum():
            say(f"Cases probably cut short by the export, and not flagged for that: {excused:,}.")
        if self.labels is not None:
            found = measure(result.cases, self.labels)
            say(
                f"Precision {found.precision:.3f}, recall {found.recall:.3f}, F1 {found.f1:.3f} "
                f"on {found.cases:,} labelled cases."
            )
