"""A detector's view of one log, before any decision is applied."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from nsad.detection.explanation import Explainer
from nsad.detection.findings import join_findings
from nsad.feedback.lessons import Lessons
from nsad.log.eventlog import EventLog, Floats, Integers, Traces
from nsad.log.window import Cuts


@dataclass(frozen=True, eq=False)
class Assessment:
    scores: Floats  # by case, from the pretrained network
    errors: Traces  # a row for each event and one for the case's end; the flow, then each attribute
    cuts: Cuts
    end: pd.Timestamp | None  # of the export
    threshold: float  # the model's own
    explainer: Explainer
    normal_traces: list[list[str]]  # commonest first
    findings: pd.DataFrame  # at that threshold. One counts while its weight is above the threshold.
    # What fine-tuning adds: its lessons, the verdicts on this log that it took in (by case index),
    # and the scores of the cases that it rescored (NaN for the others).
    lessons: Lessons = Lessons()
    verdicts: Mapping[int, str] = field(default_factory=dict)
    tuned_scores: Floats | None = None
    excused: tuple[str, ...] = ()  # ticks that a model of format 1 has worked into the errors

    def findings_at(self, log: EventLog, threshold: float) -> pd.DataFrame:
        """Cases are explained only once they are flagged, so a lower threshold takes work."""
        further = np.flatnonzero((self.scores > threshold) & (self.scores <= self.threshold))
        findings = join_findings([self.findings, self.explain(log, further)])
        return findings[findings["weight"] > threshold].drop_duplicates(["index", "cause"])

    def explain(self, log: EventLog, cases: Integers) -> pd.DataFrame:
        """A case's gravest finding weighs as much as the whole case."""
        found = self.explainer.findings(log, self.cuts, self.errors, self.threshold, cases)
        scores = self.scores[found["index"]]
        gravest = ~found["index"].duplicated()
        return found.assign(weight=np.where(gravest, scores, np.minimum(found["weight"], scores)))
