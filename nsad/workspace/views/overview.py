"""An outcome's overview and its whys, kept from one click to the next."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from nsad.log.window import Cuts
from nsad.report.overview import OpenFindings, Overview
from nsad.report.why import Why
from nsad.workspace.caching import per_project
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry
from nsad.workspace.verdicts import LogVerdicts
from nsad.workspace.views.outcome import Outcome


def open_findings(outcome: Outcome) -> OpenFindings:
    return _open_findings(outcome.entry, outcome)


def overview_of(project: Project, outcome: Outcome) -> Overview:
    return _overview(outcome.entry, outcome, project.verdicts.in_force(outcome.log))


def why_of(outcome: Outcome, cause: str) -> Why:
    """Outlasts verdicts and the decisions on other causes, as it takes a second on a large log."""
    result, found = outcome.result, outcome.result.findings
    cases = found["index"][found["cause"] == cause].to_numpy().tobytes()
    question = _Question(cause, cases, result.assessment.cuts, partial(Why.of, result, cause))
    return _answers(outcome.entry, question)


@per_project(4)
def _open_findings(entry: LogEntry, outcome: Outcome) -> OpenFindings:
    return OpenFindings(outcome.result)


@per_project(2)
def _overview(entry: LogEntry, outcome: Outcome, verdicts: LogVerdicts) -> Overview:
    return Overview(open_findings(outcome), verdicts.by_case_id(), partial(why_of, outcome))


@dataclass(frozen=True)
class _Question:
    cause: str
    cases: bytes
    cuts: Cuts
    ask: Callable[[], Why] = field(compare=False)


@per_project(32)
def _answers(entry: LogEntry, question: _Question) -> Why:
    return question.ask()
