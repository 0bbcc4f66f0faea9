"""A log's findings on one screen or page. The app and the report show the same one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from nsad.analysis.periods import rate_over_time
from nsad.analysis.shares import percent
from nsad.analysis.shifts import Shift, shifts_in
from nsad.declare.rule import Rule
from nsad.detection.cause_wording import describe_cause
from nsad.detection.findings import RULE
from nsad.detection.resolution import JUDGED_AN_ANOMALY
from nsad.detection.result import Result
from nsad.feedback.verdicts import ANOMALY, LEGITIMATE, UNSURE, Verdict
from nsad.log.eventlog import Mask
from nsad.report.why import Why
from nsad.report.wording import day

MOST_CAUSES = 4
_MOST_SHIFTS = 2


@dataclass(frozen=True, eq=False)
class OpenFindings:
    """In two parts, as one broken deadline can outnumber all that is odd many times over."""

    result: Result

    @cached_property
    def unusual(self) -> pd.DataFrame:
        return self.result.open_findings[~self._required]

    @cached_property
    def breaches(self) -> pd.DataFrame:
        """Of required rules."""
        return self.result.open_findings[self._required]

    @cached_property
    def unusual_cases(self) -> Mask:
        return self.result.cases_of(self.unusual)

    @cached_property
    def breaching_cases(self) -> Mask:
        return self.result.cases_of(self.breaches)

    @cached_property
    def causes(self) -> pd.Series:
        """How many cases each cause of the unusual ones flags, largest first."""
        return self.result.causes.drop(list(self._rules), errors="ignore")

    @cached_property
    def rules(self) -> dict[Rule, int]:
        """How many cases each required rule flags, most first."""
        counts = {rule: int(self.result.causes.get(name, 0)) for name, rule in self._rules.items()}
        return dict(sorted(counts.items(), key=lambda item: -item[1]))

    @cached_property
    def _rules(self) -> dict[str, Rule]:
        return {str(rule): rule for rule in self.result.register.required_rules}

    @cached_property
    def _required(self) -> pd.Series:
        return self.result.open_findings["kind"] == RULE


class Topic(NamedTuple):
    """A cause or a required rule."""

    cause: str
    words: str
    cases: int  # that it flags
    why: Why | None  # None for a rule that flags none

    @property
    def state(self) -> str:
        """Of a required rule."""
        if self.why is None:
            return "No open breach"
        did, could = self.why.exposure.did.sum(), self.why.exposure.could.sum()
        still_open = f", {self.cases:,} still open" if self.cases < did else ""
        return f"Broken in {did:,} of {could:,} cases ({percent(did / could)}){still_open}"


@dataclass(frozen=True, eq=False)
class Overview:
    found: OpenFindings
    verdicts: Mapping[str, Verdict]  # by case id
    why: Callable[[str], Why]  # of a cause; slow enough for the app to keep its answers

    @property
    def figures(self) -> dict[str, int]:
        found, result = self.found, self.found.result
        figures = {"Cases": len(result.log), "Unusual cases": found.unusual_cases.sum()}
        if found.rules:
            figures["Break a rule"] = found.breaching_cases.sum()
            figures["Flagged in all"] = result.flagged.sum()
        figures["Open findings"] = len(result.open_findings)
        figures["Cleared"] = result.allowed.sum()
        figures["Confirmed anomalies"] = self.judged(ANOMALY).sum()
        return figures

    @property
    def summary(self) -> str:
        flagged = self.found.result.flagged
        return f"Flagged: {flagged.sum():,} of {len(flagged):,} cases ({percent(flagged.mean())})."

    @cached_property
    def span(self) -> str:
        times = self.found.result.log.local_times
        if times is None or times.isna().all():
            return ""
        first, last = map(day, (times.min(), times.max()))
        return f"The log runs from {first} to {last}."

    @cached_property
    def trends(self) -> dict[str, pd.DataFrame]:
        """Tables from `rate_over_time`, by title. A log without times has none."""
        found, log = self.found, self.found.result.log
        parts = {"Unusual": found.unusual_cases, "Breaking a rule": found.breaching_cases}
        return {
            f"{title}, among the cases begun in each period": table
            for title, cases in parts.items()
            if cases.any() and len(table := rate_over_time(log, np.ones_like(cases), cases)) > 1
        }

    @cached_property
    def changes(self) -> list[Shift]:
        return shifts_in(self.found.result.log, self.found.result.open_findings)[:_MOST_SHIFTS]

    @cached_property
    def causes(self) -> list[Topic]:
        largest = (
            self.found.causes.drop(JUDGED_AN_ANOMALY, errors="ignore").head(MOST_CAUSES).items()
        )
        return [Topic(one, describe_cause(one), cases, self.why(one)) for one, cases in largest]

    @cached_property
    def rules(self) -> list[Topic]:
        return [
            Topic(str(rule), rule.sentence, cases, self.why(str(rule)) if cases else None)
            for rule, cases in self.found.rules.items()
        ]

    @property
    def progress(self) -> str:
        """How far the review has come."""
        waiting, found = self.judged(""), self.found
        parts = {"unusual cases": found.unusual_cases, "breaching cases": found.breaching_cases}
        done = [
            f"{(cases & ~waiting).sum():,} of {cases.sum():,} {name}"
            for name, cases in parts.items()
            if cases.any()
        ]
        counts = (f"{self.judged(word).sum():,} {word}" for word in (ANOMALY, LEGITIMATE, UNSURE))
        verdicts = "No verdict yet." if waiting.all() else f"All verdicts: {', '.join(counts)}."
        both = (found.unusual_cases & found.breaching_cases).sum()
        overlap = f", with {both:,} in both groups" if both else ""
        return f"Reviewed: {' and '.join(done)}{overlap}. {verdicts}" if done else verdicts

    def judged(self, judgement: str) -> Mask:
        """With "", the cases that have no verdict."""
        return np.asarray(self._judgements == judgement)

    @cached_property
    def _judgements(self) -> np.ndarray:
        ids = self.found.result.log.case_ids
        words = np.full(len(ids), "", object)
        words[ids.get_indexer(list(self.verdicts))] = [v.judgement for v in self.verdicts.values()]
        return words
