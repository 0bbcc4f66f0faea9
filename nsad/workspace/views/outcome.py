"""A run's findings on one log, and the analyst's queue through them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from nsad.detection.findings import RULE
from nsad.detection.questions import NEAR
from nsad.detection.resolution import Resolver
from nsad.detection.result import Result
from nsad.feedback.decisions import Decision, Register
from nsad.feedback.verdicts import ANOMALY
from nsad.log.eventlog import ACTIVITY, RESOURCE, EventLog, Floats, Integers, Mask
from nsad.workspace.caching import per_project
from nsad.workspace.database import Blob, damaged
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry, Run
from nsad.workspace.runs import stored_assessment
from nsad.workspace.verdicts import LogVerdicts

_Scored = TypeVar("_Scored")


@dataclass(frozen=True, eq=False)
class Outcome:
    entry: LogEntry
    result: Result
    resolver: Resolver
    under: Callable[[Register], Result]  # the same log and run with other decisions
    anomalies: bytes  # the indices of the cases judged so

    @cached_property
    def log(self) -> EventLog:
        return self.entry.log

    @property
    def threshold(self) -> float:
        return float(self.result.threshold)

    @cached_property
    def flagged(self) -> Mask:
        return self.result.flagged

    @cached_property
    def scores(self) -> Floats:
        return self.result.scores

    @cached_property
    def cut(self) -> Mask:
        """The cases that the export may have caught only in part."""
        return ~self.result.assessment.cuts.whole

    @cached_property
    def ranking(self) -> Integers:
        """Every case, the flagged ones first. Causes take turns, each with its most unusual case.

        A verdict does not change the turns, so the queue stays put while it is worked through.
        """
        found = self.result.open_findings
        usual_first = (found["kind"] == RULE).argsort(kind="stable")
        main = found.iloc[usual_first].drop_duplicates("index")
        scores = pd.Series(self.scores[main["index"]], main.index)
        turns = np.full(len(self.log), np.inf)
        turns[main["index"]] = scores.groupby(main["cause"]).rank("first", ascending=False)
        return np.lexsort([-self.scores, turns])

    def forecast(self, *decisions: Decision) -> Result:
        return self.under(self.result.register.adding(*decisions))

    def ranked(self, cases: Mask) -> Integers:
        return self.ranking[cases[self.ranking]]

    def scoring_between(self, low: float, high: float) -> Mask:
        return (self.scores >= low) & (self.scores <= high)

    def caused_by(self, cause: str) -> Mask:
        return self.result.caused_by(cause)

    def why_not_flagged(self, case: int) -> str:
        """For a case without findings."""
        assessment = self.result.assessment
        if assessment.scores[case] <= NEAR * self.threshold:
            return "nsad finds nothing unusual in this case."
        reasons = assessment.explain(self.log, np.array([case]))["reason"]
        return f"Not unusual enough for a flag: {reasons.iloc[0]}"

    def search(self, text: str, among: Mask) -> Integers:
        """The cases whose id, steps, staff or reason hold the text, ranked.

        A case with exactly that id comes first, even if it is not `among` those searched.
        """
        text = text.strip()
        if not text:
            return self.ranked(among)
        found = _holds(self.log.case_ids, text) | _holds(self.result.cases["reason"], text)
        for name in self.log.events.columns.intersection([ACTIVITY, RESOURCE]):
            found[self.log.traces.owners[_holds(self.log.events[name], text)]] = True
        exact = self.log.case_ids == text
        return np.concatenate([np.flatnonzero(exact), self.ranked(found & among & ~exact)])

    def next_case(self, queue: Integers, case: int, waiting: Mask) -> int | None:
        """The next in the queue that is waiting, going round; `case` may have left the queue."""
        place = np.argsort(self.ranking)
        others = queue[waiting[queue] & (queue != case)]
        ahead = np.concatenate([others[place[others] > place[case]], others])
        return int(ahead[0]) if len(ahead) else None


def outcome_of(project: Project, run: Run, entry: LogEntry) -> Outcome | None:
    """None if the run has yet to score this log.

    The latest run stands under the decisions now in force, an earlier one under its own.
    """
    if run.id != project.runs()[-1].id:
        return _outcome_under(project, run, entry, run.recipe.register)
    verdicts = project.verdicts.in_force(entry.log)
    return _outcome_under(project, run, entry, project.decisions.register(), verdicts)


def scored_outcome(project: Project, run: Run) -> Outcome:
    """On the first log, which every run has scored."""
    return _certain(outcome_of(project, run, project.first_log))


def undecided_outcome(project: Project, run: Run) -> Outcome:
    return _certain(_outcome_under(project, run, project.first_log, Register()))


def outcome_before(project: Project, run: Run, earlier: Run) -> Outcome:
    """An earlier run's. A moved threshold holds for both runs, or it would seem a change."""
    if earlier.recipe.settings == run.recipe.settings:
        earlier = replace(earlier, threshold=run.threshold)
    return _certain(_outcome_under(project, earlier, project.first_log, earlier.recipe.register))


def _outcome_under(
    project: Project,
    run: Run,
    entry: LogEntry,
    register: Register,
    verdicts: LogVerdicts | None = None,
) -> Outcome | None:
    resolver, first = (_resolver_of(project, run, one) for one in (entry, project.first_log))
    if resolver is None:
        return None
    anomalies = np.flatnonzero(verdicts.judged(ANOMALY)) if verdicts else np.empty(0, int)
    return _outcome(entry, resolver, _certain(first), register, anomalies.tobytes())


def _resolver_of(project: Project, run: Run, entry: LogEntry) -> Resolver | None:
    blob = project.findings_blob(run, entry)
    return None if blob is None else _resolver(entry, blob, run.model, run.threshold)


def _certain(scored: _Scored | None) -> _Scored:
    if scored is None:
        raise damaged("a run has no findings")
    return scored


@per_project(8)
def _outcome(
    entry: LogEntry, resolver: Resolver, first: Resolver, register: Register, anomalies: bytes
) -> Outcome:
    judged = np.zeros(len(entry.log), bool)
    judged[np.frombuffer(anomalies, int)] = True

    def under(decided: Register) -> Result:
        return resolver.resolve(first.pinned(decided), judged)

    return Outcome(entry, under(register), resolver, under, anomalies)


@per_project(8)
def _resolver(entry: LogEntry, blob: Blob, model: Blob, threshold: float | None) -> Resolver:
    return Resolver(entry.log, stored_assessment(entry, blob, model), threshold)


def _holds(values: pd.Series | pd.Index, text: str) -> Mask:
    return np.array(values.str.contains(text, case=False, regex=False, na=False), dtype=bool)
