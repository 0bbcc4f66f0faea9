"""Changes of the process: causes that were rare, and have been common since some day."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from nsad.analysis.follow_up import FLOW
from nsad.analysis.periods import begun
from nsad.analysis.shares import fit, percent
from nsad.detection.findings import RULE
from nsad.log.eventlog import EventLog

_LEAST_CASES = 20  # fewer are quickly reviewed one by one
_LEAST_SHARE = 0.1  # of the cases since: more than anomalies usually make up
_LEAST_RISE = 5  # times the share before
_LEAST_EVIDENCE = 15  # log-likelihood that the change gains; chance gives about 5 at the best day


@dataclass(frozen=True)
class Shift:
    causes: tuple[str, ...]  # the largest first; the others are mostly found in the same cases
    since: date
    cases: int  # begun since then, with a finding of the first cause
    share: float  # of all cases begun since then
    share_before: float
    example: str  # the reason of the latest of its findings

    @property
    def sentence(self) -> str:
        return (
            f"The process seems to have changed. Of the cases begun since {self.since.day} "
            f"{self.since:%B %Y}, {percent(self.share)} ({self.cases:,}) deviate in the same way, "
            f"against {percent(self.share_before)} before. For example: {self.example}"
        )


def part_of(findings: pd.DataFrame, shifts: Sequence[Shift]) -> pd.Series:
    """Which findings (`case, cause, kind, position, day`) only tell of these changes once more.

    That is theirs, and what a new step does to the flow beside it. Never a required rule's.
    """
    own = pd.Series(False, findings.index)
    for shift in shifts:
        own |= findings["cause"].isin(shift.causes) & (findings["day"] >= pd.Timestamp(shift.since))
    at = findings["position"].where(own).groupby(findings["case"]).transform("first")
    beside = findings["kind"].isin(FLOW) & ((findings["position"] - at).abs() <= 1)
    return (own | beside) & (findings["kind"] != RULE)


def shifts_in(log: EventLog, findings: pd.DataFrame) -> list[Shift]:
    """From a `findings_table` of this log, largest first. A log without times has none."""
    times = begun(log)
    if times is None:
        return []
    days = times.dt.normalize()
    dated = findings.assign(case=findings["index"], day=days.to_numpy()[findings["index"]])
    return shifts(dated, days.value_counts())


def shifts(findings: pd.DataFrame, cases_by_day: pd.Series) -> list[Shift]:
    """From `case, cause, reason` and the `day` on which the case began, and all cases' days."""
    findings = findings.drop_duplicates(["case", "cause"]).sort_values("day", kind="stable")
    sizes, cases_by_day = findings["cause"].value_counts(), cases_by_day.sort_index()
    found: list[tuple[Shift, pd.Series]] = []
    for cause in sizes.index[sizes >= _LEAST_CASES]:
        own = findings[findings["cause"] == cause]
        if (shift := _shift(own, cases_by_day)) is None:
            continue
        cases = own["case"][own["day"] >= pd.Timestamp(shift.since)]
        for place, (larger, its_cases) in enumerate(found):
            if cases.isin(its_cases).mean() > 0.5:
                found[place] = replace(larger, causes=(*larger.causes, cause)), its_cases
                break
        else:
            found.append((shift, cases))
    return [shift for shift, _ in found]


def is_rise(lower: Any, higher: Any, cases: Any) -> Any:
    """Whether two shares lie far apart, with so many `cases` behind the higher."""
    return (cases >= _LEAST_CASES) & (higher >= _LEAST_RISE * lower)


def _shift(findings: pd.DataFrame, cases_by_day: pd.Series) -> Shift | None:
    """At the day that best parts a lower rate from a higher one."""
    hits = findings["day"].value_counts().reindex(cases_by_day.index, fill_value=0).to_numpy()
    cases = cases_by_day.to_numpy()
    hits_before, before = np.cumsum(hits)[:-1], np.cumsum(cases)[:-1]
    hits_since, since = hits.sum() - hits_before, cases.sum() - before
    gain = fit(hits_before, before) + fit(hits_since, since) - fit(hits.sum(), cases.sum())
    if gain.max(initial=0) < _LEAST_EVIDENCE:
        return None
    best = gain.argmax()
    share, share_before = hits_since[best] / since[best], hits_before[best] / before[best]
    if share < _LEAST_SHARE or not is_rise(share_before, share, hits_since[best]):
        return None
    cause, reason = findings[["cause", "reason"]].iloc[-1]
    day = cases_by_day.index[best + 1].date()
    return Shift((cause,), day, int(hits_since[best]), float(share), float(share_before), reason)
