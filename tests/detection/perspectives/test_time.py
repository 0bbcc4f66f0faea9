import numpy as np
import pandas as pd
import pytest

from nsad.declare.checking import check
from nsad.declare.decl import parse_rule
from nsad.detection.perspectives.time.perspective import Time
from nsad.log.eventlog import DURATION
from tests.detection.perspectives.timed_logs import START, found, log_from, timed


@pytest.fixture
def about():
    rng = np.random.default_rng(0)
    return lambda hours, spread=0.4: hours * rng.lognormal(sigma=spread)


def test_a_long_and_a_short_wait_are_named_with_their_evidence():
    waits = [*np.linspace(2, 4, 498), 48, 3 / 3600]
    table = found(Time, log_from(timed(at, {"a": 0, "b": wait}) for at, wait in enumerate(waits)))
    assert table[["cause", "position", "partner"]].T.to_dict("list") == {
        498: ["Precedence[a, b] | | |0,4,h", 2, 1],
        499: ["Not Precedence[a, b] | | |0,15,m", 2, 1],
    }
    assert table["reason"][498] == (
        "'b' came 2 days after 'a'. The usual time is 3 hours, and it is over 4 hours in "
        "1 of 500 cases that have both steps in this order."
    )


@pytest.mark.parametrize(
    ("columns", "counted"),
    [
        (lambda hours: {}, "that go straight from the one step to the other"),
        (lambda hours: {DURATION: pd.Timedelta(hours=hours)}, "in which this work is timed"),
    ],
)
def test_a_reason_says_which_cases_it_counts(columns, counted):
    def case(at, hours):
        *before, (step, own) = timed(at, {"a": 0, "bc"[at % 2]: (500, 1)[at % 2], "d": hours})
        return [*before, (step, own | columns(hours))]

    hours = [*np.linspace(2, 4, 499), 480]
    reasons = found(Time, log_from(map(case, range(500), hours)))["reason"]
    assert any(reason.endswith(f" cases {counted}.") for reason in reasons[[499]])


def test_a_wait_is_found_though_other_steps_lie_between(about):
    def case(at):
        lab, scan, drug = np.sort([about(1, 0.7) for _ in range(3)])
        order = np.random.default_rng(at).permutation(["lab", "scan", "drug"])
        return timed(
            at, {"triage": 0} | dict(zip(order, np.diff([0, lab, scan, drug]), strict=True))
        )

    late = timed(600, {"triage": 0, "lab": 7, "scan": 7, "drug": 12})
    table = found(Time, log_from([*map(case, range(600)), late]))
    assert set(table.index) == {600}


def test_one_delay_is_one_finding_and_a_rare_path_is_none(about):
    def case(at, b=1.0):
        middle = {"b": about(b)} if at % 2 else {}
        return timed(at, {"a": 0} | middle | {"c": about(1)})

    board = timed(0, {"a": 0, "board": 200, "c": 1})
    table = found(Time, log_from([*map(case, range(600)), board, case(1, b=200)]))
    assert list(zip(table.index, table["position"], strict=True)) == [(601, 2)]


def test_nights_and_weekends_are_no_delay_but_idle_working_hours_are(about):
    def at_work(hours):
        days, rest = divmod(hours, 8)
        return START + pd.offsets.BDay(int(days)) + pd.Timedelta(seconds=int((9 + rest) * 3600))

    def case(start, wait):
        return [("a", {"timestamp": at_work(start)}), ("b", {"timestamp": at_work(start + wait)})]

    usual = [case(at * 1.37, about(0.2)) for at in range(1000)]
    table = found(Time, log_from([*usual, case(39.9, 0.2), case(0, 6)]))
    assert list(table.index) == [1001]


def test_large_claims_may_take_longer_and_small_ones_may_not(about):
    def case(at, amount, hours):
        return timed(at, {"claim": 0, "assess": about(hours, 0.3)}, amount=amount)

    usual = [
        case(at, about(500), 2) if at % 30 else case(at, about(90_000), 90) for at in range(1500)
    ]
    log = log_from([*usual, case(0, 400, 90), case(0, 95_000, 90)])
    assert list(found(Time, log, ["amount"]).index) == [1500]


def test_bare_dates_make_neither_the_same_day_nor_the_next_extreme():
    def case(at, days):
        day = START.normalize() + pd.Timedelta(days=at % 200)
        return [("a", {"timestamp": day}), ("b", {"timestamp": day + pd.Timedelta(days=days)})]

    for usual, once in ((0, 1), (2, 0)):
        log = log_from([*(case(at, usual) for at in range(500)), case(0, once), case(0, 40)])
        assert list(found(Time, log).index) == [501]


def test_a_shortcut_that_many_take_is_a_habit(about):
    waits = [about(50) if at % 50 else 0 for at in range(3000)]
    assert found(Time, log_from(timed(at, {"a": 0, "b": w}) for at, w in enumerate(waits))).empty


def test_working_time_is_told_from_waiting(about):
    def case(at, wait, work):
        events = timed(at, {"a": 0, "b": wait + work})
        events[1][1][DURATION] = pd.Timedelta(seconds=round(work * 3600))
        return events

    usual = [case(at, about(5), about(0.5)) for at in range(500)]
    log = log_from([*usual, case(0, 5, 60), case(0, 90, 0.5), case(0, 5, 0.001)])
    table = found(Time, log)
    assert [reason.split(".")[0] for reason in table["reason"]] == [
        "Work on 'b' took 2",
        "'b' began 3",
        "Work on 'b' took only 4 seconds",
    ]
    broken = check(log, [parse_rule(cause) for cause in table["cause"]]).violated
    assert broken[range(3), table.index].all()
