"""What `detect` and `score` write, and say at the end."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from nsad.cli import outputs
from nsad.cli.console import say
from nsad.errors import NsadError
from nsad.evaluation.metrics import measure, read_labels
from nsad.feedback.decisions import Register
from nsad.log.eventlog import CASE
from nsad.log.read.options import quoted
from nsad.log.write.writer import write_table
from nsad.report.tables import findings_rows
from nsad.report.totals import Totals

if TYPE_CHECKING:
    from nsad.detection.detector import Detector
    from nsad.detection.result import Result
    from nsad.distributed.jobs import Outcome


class Report:
    """Checks the outputs and reads the labels before the long work, and writes after it."""

    def __init__(
        self,
        source: str,
        out: Path,
        findings: Path | None,
        labels: Path | None,
        inputs: tuple[Path | str | None, ...],
        of_folder: bool,
    ) -> None:
        if not of_folder:
            if out.is_dir():
                raise NsadError(f"Cannot write '{out}': it is a folder, and the result is a file.")
            outputs.check(out, outputs.FINDINGS, *inputs)
        if findings:
            outputs.check(findings, outputs.TABLES, *inputs)
            if findings.resolve() == out.resolve():
                raise NsadError("--findings and --out name the same file. Choose two names.")
        self.title, self.out, self.findings = Path(source).name, out, findings
        self.labels = read_labels(labels) if labels else None

    def write(self, result: "Result", model: "Detector") -> None:
        outputs.write_findings(self.title, result.log, result, model, self.out)
        if self.findings:
            write_table(findings_rows(result), self.findings)
        self._sum_up(Totals.of(result), model, result.register, result.log.activities)
        if self.labels is not None:
            self._measure(result.cases, self.labels)

    def tell_of_folder(self, outcome: "Outcome", register: Register) -> None:
        register = outcome.model.register.adding(*register.decisions)
        self._sum_up(outcome.totals, outcome.model, register, outcome.activities)
        if self.labels is not None:
            labelled = [(CASE, "in", set(self.labels[CASE]))]
            cases = pd.read_parquet(self.out, columns=[CASE, "flagged"], filters=labelled)
            self._measure(cases, self.labels)

    def _sum_up(
        self, totals: Totals, model: "Detector", register: Register, activities: Collection[str]
    ) -> None:
        named = {name for rule in register.required_rules for name in rule.activities}
        if unknown := sorted(named - {*activities, *model.model.vocabulary.activities}):
            say(f"The rules name activities that neither log nor model has: {quoted(unknown)}.")
        if model.tuning:
            for rule in model.tuning.lessons.wrong:
                say(f"Learnt from the verdicts to be wrong, and worth requiring: {rule}")
            for cause in model.tuning.lessons.harmless:
                say(f"Learnt from the verdicts to be harmless: {cause}")
        if self.findings:
            counts = f"{totals.causes.total():,}. Causes: {len(totals.causes):,}"
            say(f"Open findings: {counts}. Wrote {self.findings}.")
        say(f"Cases flagged: {totals.flagged:,} of {totals.cases:,}. Wrote {self.out}.")
        if totals.allowed:
            say(f"Cases that decisions or verdicts clear: {totals.allowed:,}.")
        if cut := totals.cut:
            say(f"Cases that may reach beyond the export, which alone flags none: {cut:,}.")

    def _measure(self, cases: pd.DataFrame, labels: pd.DataFrame) -> None:
        found = measure(cases, labels)
        say(
            f"Precision {found.precision:.3f}, recall {found.recall:.3f}, F1 {found.f1:.3f} "
            f"on {found.cases:,} labelled cases."
        )
