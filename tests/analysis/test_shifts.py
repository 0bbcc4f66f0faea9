from datetime import date

import numpy as np
import pandas as pd
import pytest

from nsad.analysis.shifts import shifts_in
from nsad.log.read.reader import read_log

DAYS = pd.Series(pd.date_range("2024-01-01", "2024-06-30").repeat(10))
LOG = read_log(pd.DataFrame({"case": DAYS.index, "activity": "A", "timestamp": DAYS}))
NUMBER, SINCE_MARCH = np.arange(len(DAYS)), DAYS >= "2024-03-01"


def shifts_of(**causes):
    tables = [
        pd.DataFrame({"index": np.flatnonzero(cases), "cause": cause, "reason": f"{cause} is new."})
        for cause, cases in causes.items()
    ]
    return shifts_in(LOG, pd.concat(tables))


def test_causes_of_the_same_new_cases_make_one_notice():
    new = SINCE_MARCH & (NUMBER % 10 < 4)
    first, second = shifts_of(X=new, Y=new & (NUMBER % 10 > 0), Z=SINCE_MARCH & (NUMBER % 10 > 7))
    assert (first.causes, first.since, second.causes) == (("X", "Y"), date(2024, 3, 1), ("Z",))
    assert first.sentence == (
        "The process seems to have changed. Of the cases begun since 1 March 2024, 40% (488) "
        "deviate in the same way, against 0% before. For example: X is new."
    )


@pytest.mark.parametrize(
    "cases",
    [
        np.random.default_rng(0).random(len(DAYS)) < 0.3,
        SINCE_MARCH & (NUMBER % 25 == 0),
        DAYS == "2024-06-30",
        DAYS.between("2024-01-20", "2024-02-10"),
    ],
    ids=["always common", "still rare", "a few cases", "long over"],
)
def test_these_are_no_change(cases):
    assert shifts_of(X=cases) == []
