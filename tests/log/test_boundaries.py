import numpy as np
import pandas as pd
import pytest

from nsad.log.boundaries import export_cuts, tied_with_previous
from nsad.log.read.reader import read_log

STEPS = list("ABCDE")


@pytest.fixture
def events():
    """A thousand simulated cases over 100 days, with about a day between steps."""
    chance = np.random.default_rng(0)
    days = chance.uniform(0, 100, (1000, 1)) + chance.exponential(1, (1000, 5)).cumsum(axis=1)
    cases = np.repeat(np.arange(1000), 5).astype(str)
    return pd.DataFrame({"case": cases, "activity": STEPS * 1000, "day": days.ravel()})


def marked(events):
    log = read_log(events.assign(timestamp=pd.to_datetime(events["day"], unit="D")))
    cuts = export_cuts(log)
    return set(log.case_ids[cuts.still_running]), set(log.case_ids[cuts.already_begun])


def lacking(events, activity):
    return set(events["case"]) - set(events["case"][events["activity"] == activity])


@pytest.mark.parametrize(("first", "last"), [(20, 80), (40, 48)])
def test_cases_cut_by_the_window_are_found(events, first, last):
    window = events[events["day"].between(first, last)]
    for found, cut in zip(
        marked(window), (lacking(window, "E"), lacking(window, "A")), strict=True
    ):
        assert found <= cut
        assert len(found) >= 0.95 * len(cut) > 20


def test_a_case_that_stopped_long_before_the_cut_is_not_running(events):
    stopped = events["case"][(events["activity"] == "E") & events["day"].between(10, 70)].head(30)
    window = events.drop(stopped.index).query("day < 80")
    running, _ = marked(window)
    assert running
    assert not running & set(stopped)


def test_whole_cases_are_not_marked(events):
    assert marked(events) == (set(), set())


def test_a_mistyped_year_does_not_hide_the_cut(events):
    window = events.query("day < 80").copy()
    window.loc[window.index[window["activity"] == "E"][0], "day"] = 30_000
    assert len(marked(window)[0]) >= 0.95 * len(lacking(window, "E"))


@pytest.mark.parametrize("content", ["case,activity\n1,A\n1,B\n2,A", "case,activity,time\n1,A,5"])
def test_nothing_is_cut_or_tied_without_evidence(read, content):
    log = read(content)
    cuts = export_cuts(log)
    assert not (
        cuts.still_running.any() or cuts.already_begun.any() or tied_with_previous(log).any()
    )


def test_ties_stay_within_a_case(read):
    log = read("case,activity,time\n1,A,1\n1,B,2\n1,C,2\n2,A,2")
    assert tied_with_previous(log).tolist() == [False, False, True, False]
