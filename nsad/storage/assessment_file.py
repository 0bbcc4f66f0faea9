"""An assessment as it is kept inside a project."""

import io

import numpy as np
import pandas as pd

from nsad.detection.assessment import Assessment
from nsad.feedback.lessons import Lessons
from nsad.log.eventlog import Traces
from nsad.log.window import Cuts
from nsad.storage.archive import open_archive, pack
from nsad.storage.explainer_parts import explainer_parts, restore_explainer

VERSION = 2
_KIND = "findings"


def dump_assessment(assessment: Assessment) -> bytes:
    header = {
        "threshold": assessment.threshold,
        "end": assessment.end and assessment.end.isoformat(),
        "normal_traces": assessment.normal_traces,
        "lessons": assessment.lessons.to_json(),
        "verdicts": list(assessment.verdicts.items()),
        "excused": assessment.excused,
    }
    cases = {"score": assessment.scores, "rows": assessment.errors.lengths, **vars(assessment.cuts)}
    if assessment.tuned_scores is not None:
        cases["tuned_score"] = assessment.tuned_scores
    parts = {
        "cases.parquet": pd.DataFrame(cases).to_parquet(),
        "findings.parquet": assessment.findings.to_parquet(index=False),
        "errors.f32": assessment.errors.values.astype("<f4").tobytes(),
    }
    return pack(_KIND, VERSION, header, parts | explainer_parts(assessment.explainer))


def restore_assessment(data: bytes) -> Assessment | None:
    """None for one of format 1, which named no causes. Its model gives the same flags again."""
    with open_archive(data, _KIND, VERSION) as (header, read):
        if header["version"] == 1:
            return None
        cases, findings = (
            pd.read_parquet(io.BytesIO(read(f"{name}.parquet"))) for name in ("cases", "findings")
        )
        errors = np.frombuffer(read("errors.f32"), "<f4").reshape(cases["rows"].sum(), -1)
        return Assessment(
            cases["score"].to_numpy(),
            Traces.from_lengths(errors, cases["rows"].to_numpy()),
            Cuts(cases["still_running"].to_numpy(), cases["already_begun"].to_numpy()),
            header["end"] and pd.Timestamp(header["end"]),
            header["threshold"],
            restore_explainer(read),
            header["normal_traces"],
            findings,
            Lessons.from_json(header["lessons"]),
            dict(header["verdicts"]),
            cases["tuned_score"].to_numpy() if "tuned_score" in cases else None,
            tuple(header["excused"]),
        )
