"""A run's findings on a log, with the project's verdicts and decisions, as files."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from nsad.feedback.verdicts import Verdict
from nsad.log.write.writer import log_bytes, spreadsheet_csv, table_bytes
from nsad.report.html import html_report
from nsad.report.tables import cases_table, findings_rows, log_with_flags
from nsad.workspace.answers import Answers, Confirmation
from nsad.workspace.project import Project
from nsad.workspace.records import Run
from nsad.workspace.runs import model_file
from nsad.workspace.views.naming import names_of
from nsad.workspace.views.outcome import Outcome, outcome_before
from nsad.workspace.views.overview import overview_of


@dataclass(frozen=True)
class Export:
    project: Project
    run: Run
    outcome: Outcome

    @property
    def title(self) -> str:
        return ", ".join(dict.fromkeys([self.project.name, self.outcome.entry.name]))

    def csv(self) -> bytes:
        return spreadsheet_csv(cases_table(self.outcome.result, self._verdicts()))

    def excel(self) -> bytes:
        return table_bytes(cases_table(self.outcome.result, self._verdicts()), ".xlsx")

    def xes(self) -> bytes:
        flagged = log_with_flags(self.outcome.log, self.outcome.result, self._verdicts())
        return log_bytes(flagged, ".xes")

    def findings(self) -> bytes:
        return spreadsheet_csv(findings_rows(self.outcome.result))

    def report(self) -> bytes:
        project, run, outcome = self.project, self.run, self.outcome
        learnt, answers = project.first_log, Answers(project).in_force()
        same_log = outcome.entry.id == learnt.id
        decided = outcome.result.register or run.recipe.fine_tunes
        start = project.pretrained_run(run.recipe) if same_log and decided else None
        return html_report(
            self.title,
            overview_of(project, outcome),
            run.recipe.settings,
            before=outcome_before(project, run, start).result if start else None,
            wrong_causes={a.cause: a.sign_off for a in answers if isinstance(a, Confirmation)},
            satisfiability=run.satisfiability,
            weights=run.recipe.weights,
            learnt_from="" if same_log else learnt.name,
            reword=names_of(project).rewrite,
        ).encode()

    def model(self) -> bytes:
        return model_file(self.project, self.run)

    def _verdicts(self) -> Mapping[str, Verdict]:
        return self.project.verdicts.in_force(self.outcome.log).by_case_id()


# By the end of the file's name: the name, what it holds, and how it is made.
EXPORTS: dict[str, tuple[str, str, Callable[[Export], bytes]]] = {
    ".csv": ("CSV", "Every case with its error, flag, reason, verdict and comment.", Export.csv),
    ".xlsx": ("Excel", "The same table as a workbook, for up to a million cases.", Export.excel),
    "-findings.csv": ("Findings", "A row for each open finding, with its cause.", Export.findings),
    ".xes": ("XES with flags", "The log itself, for other process mining tools.", Export.xes),
    ".html": (
        "Report",
        "To pass on or print: the overview, the confirmed anomalies and every decision.",
        Export.report,
    ),
    ".nsad": (
        "Model",
        "The model with its decisions and threshold, for `nsad score`.",
        Export.model,
    ),
}
