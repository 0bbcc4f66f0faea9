import numpy as np
import pandas as pd
import pytest

from nsad.detection.assessment import Assessment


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
        return Assessment(cases, np.zeros(0), [[]], threshold=5.0)

    return build
