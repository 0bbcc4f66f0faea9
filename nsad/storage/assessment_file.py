"""An assessment as it is kept inside a project."""

import io

import numpy as np
import pandas as pd

from nsad.detection.assessment import Assessment
from nsad.storage.archive import open_archive, pack

VERSION = 1


def dump_assessment(findings: Assessment) -> bytes:
    return pack(
        "findings",
        VERSION,
        {"threshold": findings.threshold, "normal_traces": findings.normal_traces},
        {
            "cases.parquet": findings.assessments.to_parquet(),
            "errors.f32": findings.event_errors.astype("<f4").tobytes(),
        },
    )


def restore_assessment(data: bytes) -> Assessment:
    with open_archive(data, "findings", VERSION) as (header, read):
        return Assessment(
            pd.read_parquet(io.BytesIO(read("cases.parquet"))),
            np.frombuffer(read("errors.f32"), "<f4"),
            header["normal_traces"],
            header["threshold"],
        )
