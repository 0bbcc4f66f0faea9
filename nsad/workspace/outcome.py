"""A run's findings on one log, and the analyst's queue through them."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from nsad.detection.assessment import Assessment
from nsad.log.eventlog import ACTIVITY, RESOURCE, EventLog, Floats, Integers, Mask
from nsad.storage.assessment_file import restore_assessment
from nsad.workspace.database import Blob, damaged
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry, Run


@dataclass(frozen=True, eq=False)
class Outcome:
    entry: LogEntry
    findings: Assessment

    @cached_property
    def log(self) -> EventLog:
        return self.entry.log

    @property
    def threshold(self) -> float:
        return float(self.findings.threshold)

    @cached_property
    def flagged(self) -> Mask:
        return self.findings.cases["flagged"].to_numpy(bool)

    @cached_property
    def scores(self) -> Floats:
        return self.findings.cases["score"].to_numpy()

    @cached_property
    def cut(self) -> Mask:
        """The cases that the export caught only in part."""
        return (self.findings.cases["cut"] != "").to_numpy()

    @cached_property
    def ranking(self) -> Integers:
        """Every case: the flagged ones first, and the most unusual first."""
        return np.lexsort([-self.scores, ~self.flagged])

    def ranked(self, cases: Mask) -> Integers:
        return self.ranking[cases[self.ranking]]

    def scoring_between(self, low: float, high: float) -> Mask:
        return (self.scores >= low) & (self.scores <= high)

    def caused_by(self, cause: str) -> Mask:
        return self.flagged & (self.findings.cases["cause"] == cause).to_numpy()

    def search(self, text: str, among: Mask) -> Integers:
        """The cases whose id, steps, staff or reason hold the text, ranked.

        A case with exactly that id comes first, even if it is not `among` those searched.
        """
        text = text.strip()
        if not text:
            return self.ranked(among)
        found = _holds(self.log.case_ids, text) | _holds(self.findings.cases["reason"], text)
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
    """At the run's threshold. None if the run has yet to score this log."""
    blob = project.findings_blob(run, entry)
    return None if blob is None else _outcome(entry, blob, run.threshold)


def scored_outcome(project: Project, run: Run) -> Outcome:
    """On the first log, which every run has scored."""
    outcome = outcome_of(project, run, project.first_log)
    if outcome is None:
        raise damaged("a run has no findings")
    return outcome


def baseline_outcome(project: Project) -> Outcome | None:
    """The first run's, at its own threshold: the flags before anybody had a say."""
    runs = project.runs()
    return scored_outcome(project, replace(runs[0], threshold=None)) if runs else None


def outcome_before(project: Project, run: Run, earlier: Run) -> Outcome:
    """An earlier run's. A moved threshold holds for both runs, or it would seem a change."""
    if earlier.recipe.settings == run.recipe.settings:
        earlier = replace(earlier, threshold=run.threshold)
    return scored_outcome(project, earlier)


@lru_cache(maxsize=32)
def _outcome(entry: LogEntry, blob: Blob, threshold: float | None) -> Outcome:
    findings = _findings(blob)
    return Outcome(entry, findings if threshold is None else findings.at_threshold(threshold))


@lru_cache(maxsize=32)
def _findings(blob: Blob) -> Assessment:
    return restore_assessment(blob.read())


def _holds(values: pd.Series | pd.Index, text: str) -> Mask:
    return np.array(values.str.contains(text, case=False, regex=False, na=False), dtype=bool)
