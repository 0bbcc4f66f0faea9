import numpy as np
import pandas as pd
import pytest

from nsad.detection.findings import Findings
from nsad.log.reading import read_log


@pytest.fixture
def log_of():
    """A log from the activities of each case."""

    def build(cases):
        rows = [(case, activity) for case, trace in cases.items() for activity in trace]
        return read_log(pd.DataFrame(rows, columns=["case", "activity"]))

    return build


@pytest.fixture
def findings_of():
    """Findings from the cause of each case's flag, or "" for none."""

    def build(causes):
        cases = pd.DataFrame({"case": list(causes), "cause": list(causes.values())})
        cases = cases.assign(
            score=np.where(cases["cause"] != "", 9.0, 1.0),
            kind="missing",
            position=2,
            reason=cases["cause"],
            cut="",
            certain=False,
            nearest=0,
        )
        return Findings(cases, np.zeros(0), [[]], threshold=5.0)

    return build
