"""A detector's view of one log."""

import io
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from nsad.detection.archive import open_archive, pack
from nsad.log.eventlog import Floats

VERSION = 1
STILL_RUNNING, ALREADY_BEGUN = "still running", "already begun"
_CUT_REASONS = {
    STILL_RUNNING: "Probably still running when the log was exported.",
    ALREADY_BEGUN: "Probably already begun when the export starts.",
}


@dataclass(frozen=True, eq=False)
class Findings:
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

    def at_threshold(self, threshold: float) -> "Findings":
        return replace(self, threshold=threshold)


def dump_findings(findings: Findings) -> bytes:
    return pack(
        "findings",
        VERSION,
        {"threshold": findings.threshold, "normal_traces": findings.normal_traces},
        {
            "cases.parquet": findings.assessments.to_parquet(),
            "errors.f32": findings.event_errors.astype("<f4").tobytes(),
        },
    )


def restore_findings(data: bytes) -> Findings:
    with open_archive(data, "findings", VERSION) as (header, read):
        return Findings(
            pd.read_parquet(io.BytesIO(read("cases.parquet"))),
            np.frombuffer(read("errors.f32"), "<f4"),
            header["normal_traces"],
            header["threshold"],
        )
