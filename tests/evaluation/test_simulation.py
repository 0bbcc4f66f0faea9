from collections import Counter

import pandas as pd
import pytest

from nsad.evaluation import processes
from nsad.evaluation.flows import any_order, choice, maybe, sequence
from nsad.evaluation.simulation import Process, Team, simulate


def traces(log):
    return [tuple(log.trace(index)) for index in range(len(log))]


def test_a_flow_gives_each_trace_its_probability():
    flow = sequence(maybe(0.2, "a"), choice((3, any_order("b", "c")), (1, "d")))
    expected = {"abc": 0.075, "acb": 0.075, "ad": 0.05, "bc": 0.3, "cb": 0.3, "d": 0.2}
    assert {"".join(trace): p for trace, p in flow.items()} == pytest.approx(expected)


def test_cases_follow_the_flow_and_steps_stay_with_their_team():
    teams = (Team("Clerk", 2, {"a": 1, "b": 1}), Team("Chief", 1, {"c": 1}))
    log, _ = simulate(Process("X", teams, sequence("a", choice((9, "b"), (1, "c")))), 5000)
    counts = Counter(traces(log))
    assert set(counts) == {("a", "b"), ("a", "c")}
    assert counts["a", "c"] == pytest.approx(500, abs=70)
    assert set(zip(log.events["activity"], log.events["resource"], strict=True)) == {
        *((activity, clerk) for activity in "ab" for clerk in ("Clerk 1", "Clerk 2")),
        ("c", "Chief 1"),
    }


def test_rare_paths_get_the_cases_asked_for():
    log, paths = simulate(processes.purchasing(), 50, {"Emergency order": 7, "Returned goods": 2})
    assert paths.value_counts().to_dict() == {"": 50, "Emergency order": 7, "Returned goods": 2}
    assert ["Emergency order" in trace for trace in traces(log)] == list(paths == "Emergency order")


def test_office_work_moves_forward_within_office_hours():
    events = simulate(processes.purchasing(), 300)[0].events
    assert events.groupby("case")["timestamp"].diff().min() > pd.Timedelta(0)
    assert set(events["timestamp"].dt.hour) == set(range(8, 17))
    assert set(events["timestamp"].dt.day_of_week) == set(range(5))


def test_the_seed_decides_the_log():
    first, again, other = (simulate(processes.hospital(), 40, seed=s)[0].events for s in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)
