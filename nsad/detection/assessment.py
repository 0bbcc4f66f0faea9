"""A detector's view of one log."""

from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from nsad.log.eventlog import Floats

STILL_RUNNING, ALREADY_BEGUN = "still running", "already begun"
_CUT_REASONS = {
    STILL_RUNNING: "Probably still running when the log was exported.",
    ALREADY_BEGUN: "Probably already begun when the export starts.",
}


@dataclass(frozen=True, eq=False)
class Assessment:
    # Each case in log order, explained as if it were flagged, so that the threshold can move:
    # case, score, kind, position, reason, cause, cut, `certain` (flagged at any threshold) and
    # `nearest` (its index in `normal_traces`).
    assessments: pd.DataFrame
    event_errors: Floats  # for each row of the log's events
    normal_traces: list[list[str]]
    threshold: float

    @cached_property
    def cases(self) -> pd.DataFrame:
        """`case, score, flagged, kind, position, reason, cause, cut`, in log order."""
        cases = self.assessments.drop(columns=["certain", "nearest"])
        flagged = self.assessments["certain"] | (cases["score"] > self.threshold)
        cases.insert(2, "flagged", flagged)
        cases["position"] = cases["position"].astype("Int32").where(flagged)
        for column in ("kind", "reason", "cause"):
            cases[column] = cases[column].astype(str).where(flagged, "")
        for cut, reason in _CUT_REASONS.items():
            cases.loc[~flagged & (cases["cut"] == cut), "reason"] = reason
        return cases

    def at_threshold(self, threshold: float) -> "Assessment":
        return replace(self, threshold=threshold)
