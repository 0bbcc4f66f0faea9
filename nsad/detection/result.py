"""The flags on a log: an assessment with the decisions applied."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from nsad.detection.assessment import Assessment
from nsad.feedback.decisions import Register
from nsad.log.eventlog import CASE, EventLog, Floats, Mask

OPEN = ""
STILL_RUNNING, ALREADY_BEGUN = "still running", "already begun"
_CUT_REASONS = {
    STILL_RUNNING: "It may still have been running when the log was exported.",
    ALREADY_BEGUN: "It may have begun before the export starts.",
}


@dataclass(frozen=True, eq=False)
class Result:
    """A case is flagged while it has an open finding."""

    log: EventLog
    assessment: Assessment
    threshold: float
    register: Register  # in which every tick names its causes
    # Case by case, gravest first: a `findings_table` with `closed_by`, which is `OPEN` or the
    # `label` of a decision, and `overshoot`, by which a required limit is passed.
    findings: pd.DataFrame

    @cached_property
    def open_findings(self) -> pd.DataFrame:
        return self.findings[self.findings["closed_by"] == OPEN]

    @cached_property
    def flagged(self) -> Mask:
        return self.cases_of(self.open_findings)

    @cached_property
    def allowed(self) -> Mask:
        """The cases that would be flagged but for a decision or a verdict."""
        return self.cases_of(self.findings) & ~self.flagged

    @cached_property
    def scores(self) -> Floats:
        """The fine-tuned network speaks only for the cases that were decided on."""
        scores, tuned = self.assessment.scores.astype(float), self.assessment.tuned_scores
        if tuned is not None:
            decided = self.cases_of(self.findings[self.findings["closed_by"] != OPEN])
            scores = np.where(decided & ~np.isnan(tuned), tuned, scores)
        found = self.open_findings[np.isfinite(self.open_findings["weight"])]
        np.maximum.at(scores, found["index"].to_numpy(), found["weight"].to_numpy())
        return scores

    @cached_property
    def cases(self) -> pd.DataFrame:
        """`case, score, flagged, kind, position, reason, cause, cut`: each one's main finding."""
        cuts = self.assessment.cuts
        cut = np.where(cuts.still_running, 1, 2 * cuts.already_begun)
        main = self.open_findings.drop_duplicates("index").set_index("index")
        main = main[["kind", "position", "reason", "cause"]].astype({"position": "Int32"})
        cases = pd.DataFrame(
            {CASE: self.log.case_ids, "score": self.scores, "flagged": self.flagged}
        )
        cases = cases.join(main).fillna({"kind": "", "cause": ""})
        unflagged = pd.Series(pd.Index(["", *_CUT_REASONS.values()]).take(cut))
        cases["reason"] = cases["reason"].fillna(unflagged)
        return cases.assign(cut=pd.Index(["", *_CUT_REASONS]).take(cut))

    @cached_property
    def causes(self) -> pd.Series:
        """How many cases each cause flags, largest first."""
        counts = self.open_findings["cause"].value_counts().sort_index()
        return counts.sort_values(ascending=False, kind="stable")

    @cached_property
    def event_errors(self) -> Floats:
        """For each event of the log. That of a case's end is shown at its last event."""
        errors = self.assessment.errors
        largest, ends = errors.values.max(axis=1), errors.offsets[1:] - 1
        largest[ends - 1] = np.maximum(largest[ends - 1], largest[ends])
        return np.delete(largest, ends)

    def cases_of(self, findings: pd.DataFrame) -> Mask:
        cases = np.zeros(len(self.log), bool)
        cases[findings["index"].to_numpy()] = True
        return cases

    def caused_by(self, cause: str) -> Mask:
        return self.cases_of(self.open_findings[self.open_findings["cause"] == cause])

    def findings_of(self, case: int) -> pd.DataFrame:
        first, last = self.findings["index"].searchsorted([case, case + 1])
        return self.findings.iloc[first:last]
