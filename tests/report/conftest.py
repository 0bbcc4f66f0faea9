from types import SimpleNamespace

import numpy as np
import pytest

from nsad.detection.findings import findings_table
from nsad.detection.result import OPEN, Result
from nsad.feedback.decisions import Register
from nsad.feedback.lessons import Lessons
from nsad.log.window import Cuts
from tests.logs import log_of


@pytest.fixture
def findings_of():
    """A result from the cause of each case's flag, or "" for none."""

    def build(causes):
        named = np.array(list(causes.values()))
        flagged, whole = np.flatnonzero(named != ""), np.zeros(len(named), bool)
        found = findings_table(
            index=flagged,
            cause=named[flagged],
            kind="missing",
            position=2,
            partner=0,
            reason=named[flagged],
            weight=9.0,
        )
        assessment = SimpleNamespace(
            scores=np.ones(len(named)),
            tuned_scores=None,
            cuts=Cuts(whole, whole.copy()),
            lessons=Lessons(),
        )
        log = log_of(dict.fromkeys(causes, "EF"))
        return Result(log, assessment, 5.0, Register(), found.assign(closed_by=OPEN))

    return build
