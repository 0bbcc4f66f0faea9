import pandas as pd
import pytest

from nsad.log.gaps import gaps_between
from nsad.log.read.reader import read_log
from nsad.log.window import Window

WORKDAYS = pd.bdate_range("2024-01-01", "2024-06-28")


def gaps(*periods):
    exports = [WORKDAYS[WORKDAYS.slice_indexer(f"2024-{a}", f"2024-{b}")] for a, b in periods]
    logs = [read_log(pd.DataFrame({"case": 1, "activity": "A", "time": days})) for days in exports]
    windows, whole = [Window.of(log) for log in logs], Window()
    for window in windows:
        whole |= window
    return gaps_between([(window.first, window.last) for window in windows], whole)


MARCH, WEEK_1, WEEK_2, WEEK_3 = (
    ("01-01", "03-31"),
    ("04-01", "04-07"),
    ("04-08", "04-14"),
    ("04-15", "04-21"),
)


def test_a_missed_week_is_a_gap_that_ages():
    (gap,) = gaps(MARCH, WEEK_2, WEEK_3)
    assert (str(gap), gap.age, gap.long) == ("between 29 March 2024 and 8 April 2024", 1, True)


@pytest.mark.parametrize(
    "periods",
    [(MARCH, WEEK_2, WEEK_1), (MARCH, ("04-03", "04-07"), WEEK_2, WEEK_3)],
    ids=["weekends, and a week that came late", "two holidays"],
)
def test_these_are_no_gap(periods):
    assert gaps(*periods) == []
