"""A run's findings on a log, with the project's verdicts and approvals, as files."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from nsad.feedback.records import Verdict
from nsad.log.write.writer import log_bytes, spreadsheet_csv, table_bytes
from nsad.report.html import html_report
from nsad.report.tables import cases_table, log_with_flags
from nsad.workspace.outcome import Outcome, outcome_before
from nsad.workspace.project import Project
from nsad.workspace.records import Run
from nsad.workspace.runs import model_file
from nsad.workspace.verdicts import VerdictStore


@dataclass(frozen=True)
class Export:
    project: Project
    run: Run
    outcome: Outcome

    def csv(self) -> bytes:
        return spreadsheet_csv(cases_table(self.outcome.findings, self._verdicts()))

    def excel(self) -> bytes:
        return table_bytes(cases_table(self.outcome.findings, self._verdicts()), ".xlsx")

    def xes(self) -> bytes:
        flagged = log_with_flags(self.outcome.log, self.outcome.findings, self._verdicts())
        return log_bytes(flagged, ".xes")

    def report(self) -> bytes:
        project, recipe, entry = self.project, self.run.recipe, self.outcome.entry
        # A name or reason is often written after fine-tuning.
        signed = project.approvals()
        compared = recipe.rules and entry.id == project.first_log.id
        start = project.pretrained_run(recipe) if compared else None
        return html_report(
            f"{project.name}, {entry.name}" if entry.name != project.name else entry.name,
            self.outcome.log,
            self.outcome.findings,
            recipe.settings,
            approvals=[signed.get(approval.rule, approval) for approval in recipe.approvals],
            before=outcome_before(project, self.run, start).findings if start else None,
            verdicts=self._verdicts(),
            satisfiability=self.run.satisfiability,
            weights=recipe.weights,
        ).encode()

    def model(self) -> bytes:
        return model_file(self.project, self.run)

    def _verdicts(self) -> Mapping[str, Verdict]:
        return VerdictStore(self.project.database).in_force(self.outcome.log).by_case_id()


# By suffix: the name, what it holds, and how it is made.
EXPORTS: dict[str, tuple[str, str, Callable[[Export], bytes]]] = {
    ".csv": ("CSV", "Every case with its error, flag, reason, verdict and comment.", Export.csv),
    ".xlsx": ("Excel", "The same table as a workbook, for up to a million cases.", Export.excel),
    ".xes": ("XES with flags", "The log itself, for other process mining tools.", Export.xes),
    ".html": (
        "Report",
        "One page to pass on: findings, charts, rules and settings.",
        Export.report,
    ),
    ".nsad": ("Model", "The model with its rules and threshold, for `nsad score`.", Export.model),
}
