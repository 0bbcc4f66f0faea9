import json

import numpy as np
import pandas as pd
import pytest

from nsad.log.boundaries import export_cuts, tied_with_previous
from nsad.log.read.reader import read_log
from nsad.log.window import DAY, Waits, Window

STEPS = list("ABCDE")


@pytest.fixture
def events():
    """A thousand simulated cases over 100 days, with about a day between steps."""
    chance = np.random.default_rng(0)
    days = chance.uniform(0, 100, (1000, 1)) + chance.exponential(1, (1000, 5)).cumsum(axis=1)
    cases = np.repeat(np.arange(1000), 5).astype(str)
    return pd.DataFrame({"case": cases, "activity": STEPS * 1000, "day": days.ravel()})


def timed(events):
    return read_log(events.assign(timestamp=pd.to_datetime(events["day"], unit="D")))


def marked(events, waits=None):
    log = timed(events)
    cuts = waits.cuts(log, Window.of(log)) if waits else export_cuts(log)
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


@pytest.fixture
def waits(events):
    """Learnt from a log that is cut itself, and stored as in a model."""
    learnt = Waits.learn(timed(events.query("day < 40")))
    return Waits.from_json(json.loads(json.dumps(learnt.to_json())))


def test_a_one_day_export_is_judged_by_the_waits_that_were_learnt(events, waits):
    day = events[events["day"].between(60, 61)]
    assert marked(day, waits) == (lacking(day, "E"), lacking(day, "A"))


def test_a_skipped_first_step_is_not_taken_for_an_unseen_one(events, waits):
    skipped = events["case"][(events["activity"] == "A") & (events["day"] > 70)].head(30)
    _, begun = marked(events.drop(skipped.index).query("day > 50"), waits)
    assert begun
    assert not begun & set(skipped)


def test_sound_cases_are_hardly_ever_overdue_and_stopped_ones_are_in_the_end(events, waits):
    stopped = events["case"][(events["activity"] == "E") & events["day"].between(50, 70)].head(30)
    events, overdue = events.drop(stopped.index), set()
    for today in range(45, 100, 2):
        so_far = events[events["day"] < today]
        overdue |= lacking(so_far, "E") - marked(so_far, waits)[0]
    assert overdue >= set(stopped)
    assert len(overdue - set(stopped)) <= 6  # 1% of the cases of that time


def test_a_case_is_judged_alike_without_its_neighbours(events, waits):
    log = timed(events[events["day"].between(50, 60)])
    window, some = Window.of(log), np.arange(0, len(log), 7)
    together, alone = waits.cuts(log, window), waits.cuts(log.take(some), window)
    assert alone.still_running.tolist() == together.still_running[some].tolist()
    assert alone.already_begun.tolist() == together.already_begun[some].tolist()
    assert 0 < alone.whole.sum() < len(some)


def test_what_a_case_did_earlier_decides_whether_it_may_end_here():
    starts = np.linspace(0, 100, 2000)
    rows = [
        (str(case), activity, start + step)
        for case, start in enumerate(starts)
        for step, activity in enumerate("ABC" if case % 25 else "AXBCD")
    ]
    events = pd.DataFrame(rows, columns=["case", "activity", "day"]).query("day < 79.9")
    unfinished = lacking(events, "C") | (lacking(events, "D") - lacking(events, "X"))
    assert marked(events)[0] == unfinished


def test_windows_of_parts_add_up_to_the_whole_despite_mistyped_years(events):
    true = events["day"].drop([2, 9])
    events.loc[[2, 9], "day"] += [-365, 365]
    parts = [Window.of(timed(part)) for part in (events[:5], events[5:10], events[10:])]
    for window in Window.of(timed(events)), parts[0] | parts[1] | Window() | parts[2]:
        assert [window.first / DAY, window.last / DAY] == pytest.approx([true.min(), true.max()])
