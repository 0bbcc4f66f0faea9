import numpy as np
import pandas as pd
import pytest

from nsad.errors import NsadError
from nsad.log.merging import Changes, doubt, merge
from nsad.log.read.reader import read_log
from tests.logs import log_of


def log(text, **options):
    """Rows such as `1 A 3 ann`: case, activity, day and perhaps resource."""
    rows = [[*row.split(), "ann"][:4] for row in text.split(",")]
    events = pd.DataFrame(rows, columns=["case", "activity", "timestamp", "resource"])
    events["timestamp"] = pd.to_datetime(events["timestamp"].astype(int), unit="D")
    return read_log(events, **options)


def cases(log):
    rows = {}
    for case, *event in log.events.astype(str).to_numpy().tolist():
        rows.setdefault(case, []).append(event)
    return rows


@pytest.fixture
def events():
    """Daily times, so that many events tie, and some repeat in every column."""
    chance = np.random.default_rng(1)
    days = chance.integers(0, 30, (150, 1)) + chance.integers(0, 3, (150, 6)).cumsum(axis=1)
    return pd.DataFrame(
        {
            "case": np.repeat(np.arange(150), 6).astype(str),
            "activity": chance.choice(list("ABC"), 900),
            "timestamp": pd.to_datetime(days.ravel(), unit="D"),
            "resource": chance.choice(["ann", "bo"], 900),
        }
    )


@pytest.mark.parametrize("seed", range(6))
def test_any_periods_in_any_order_add_up_to_the_whole(events, seed):
    chance, day = np.random.default_rng(seed), events["timestamp"].dt.day_of_year
    periods = [(1, 12), (13, 20), (21, 60), *np.sort(chance.integers(1, 36, (4, 2)))]
    exports = [events[day.between(*period)] for period in periods]
    exports.append(events[events["case"].astype(int) % 5 == 0])
    history, *later = (read_log(exports[index]) for index in chance.permutation(len(exports)))
    for export in later:
        merged, before = merge(history, export), cases(history)
        history, after = merged.log, cases(merged.log)
        assert set(history.case_ids[merged.changed]) == {
            case for case in after if after[case] != before.get(case)
        }
    assert cases(history) == cases(read_log(events))


def test_an_export_that_comes_twice_changes_nothing(events):
    merged = merge(read_log(events), read_log(events))
    assert merged.changes == Changes(known_events=900)
    assert merged.changes.sentence == "The history held all of it already."
    pd.testing.assert_frame_equal(merged.log.events, read_log(events).events)


KNOWN = "1 A 1, 1 B 3, 1 C 5, 2 A 2, 2 B 4, 2 C 6"


@pytest.mark.parametrize(
    "corrected",
    [
        "1 A 1, 1 B 3 bo, 1 C 5, 2 A 2, 2 B 4, 2 C 6",
        "1 A 1, 1 B 4, 1 C 5, 2 A 2, 2 B 4, 2 C 6",
        "1 A 1, 1 X 3, 1 C 5, 2 A 2, 2 B 4, 2 C 6",
        "1 A 1, 1 B 7, 1 C 5, 2 A 2, 2 B 4, 2 C 6",
        "1 A 2, 1 B 3, 1 C 5, 2 A 2, 2 B 4, 2 C 6",
    ],
    ids=["person", "time", "activity", "order", "first time of all"],
)
def test_a_later_export_corrects_a_row(corrected):
    merged = merge(log(KNOWN), log(corrected))
    assert cases(merged.log) == cases(log(corrected))
    assert merged.changes == Changes(changed_cases=1, known_events=5, corrected_events=1)
    assert merged.changed.tolist() == [True, False]


def test_a_mistyped_year_is_corrected():
    merged = merge(log(KNOWN.replace("C 5", "C 370")), log(KNOWN))
    assert cases(merged.log) == cases(log(KNOWN))


def test_a_row_is_withdrawn_by_a_newer_export_but_not_by_an_older():
    newer, older = KNOWN.replace("1 B 3,", ""), "1 A 1, 1 C 5, 2 A 2, 2 B 4"
    assert cases(merge(log(KNOWN), log(newer)).log) == cases(log(newer))
    assert not merge(log(KNOWN), log(older)).changes


def test_a_file_of_only_the_corrected_rows_takes_nothing_away():
    merged = merge(log(KNOWN), log("1 A 1 bo, 2 C 6 bo"))
    assert cases(merged.log) == cases(log(KNOWN.replace("A 1", "A 1 bo") + " bo"))


def test_a_step_that_really_repeats_is_kept():
    merged = merge(log("1 A 1, 1 B 3, 1 B 3"), log("1 B 3, 1 B 3, 1 B 3, 1 B 9"))
    assert merged.log.trace(0) == list("ABBBB")
    assert merged.changes.sentence == (
        "New events: 2. Known already: 2. Earlier cases that changed: 1."
    )


@pytest.mark.parametrize("first_row", [0, 3], ids=["cumulative", "only new rows"])
def test_work_that_spans_two_exports_is_one_event(first_row):
    steps = ["start", "complete"] * 3
    events = pd.DataFrame({"case": "1", "activity": "A", "lifecycle:transition": steps})
    events["timestamp"] = pd.date_range("2024-01-01", periods=6)
    merged = merge(read_log(events[:3]), read_log(events[first_row:]))
    assert cases(merged.log) == cases(read_log(events))


def test_columns_may_come_go_and_change_type(read):
    history = read("case,activity,time,cost,team\n1,A,2024-01-01,5,x")
    export = pd.DataFrame({"case": 1, "activity": ["A", "B"], "cost": [5.0, 7.5], "room": "r"})
    merged = merge(history, read_log(export.assign(time=["2024-01-01", "2024-01-02"])))
    assert merged.changes == Changes(changed_cases=1, new_events=1, known_events=1)
    assert merged.log.numbers("cost").tolist() == [5, 7.5]
    assert merged.log.events["team"].dropna().tolist() == ["x"]
    assert merged.log.events["room"].tolist() == ["r", "r"]


def test_without_times_a_case_is_told_anew_or_continued():
    history = log_of({"1": "AB", "2": "AB", "3": "ABC", "4": "ABC"})
    merged = merge(history, log_of({"1": "ABC", "2": "CD", "3": "AB", "4": "AXBC", "5": "A"}))
    traces = ["".join(merged.log.trace(index)) for index in range(5)]
    assert traces == ["ABC", "ABCD", "ABC", "AXBC", "A"]
    assert merged.changed.tolist() == [True, True, False, True, True]


def test_an_export_without_times_cannot_join_one_with():
    with pytest.raises(NsadError, match="earlier exports have times"):
        merge(log(KNOWN), log_of(["AB"]))


def test_another_process_and_reused_ids_are_questioned():
    def twelve(steps, day):
        rows = (f"{case} {step} {day + at}" for case in range(12) for at, step in enumerate(steps))
        return log(",".join(rows))

    def question(export):
        return doubt(export, list("ABC"), merge(twelve("AB", 1), export))

    assert "another process: 67%" in question(twelve("XYC", 9))
    assert "old ids for new cases: 12" in question(twelve("AB", 9))
    assert question(twelve("CX", 9)) is None
