"""What the network must get right on processes of other shapes, on tied times and on cut cases."""

from random import Random

import numpy as np
import pandas as pd
import pytest

from nsad.detection.detector import Detector
from nsad.evaluation.shapes import SHAPES, parallel, series, simulate_shape
from nsad.log.eventlog import EventLog
from nsad.log.window import Cuts
from tests.logs import log_of


def traces_of(shape, count, seed=0):
    log = simulate_shape(shape, count, seed)
    return [log.trace(case) for case in range(count)]


def errors_of(model, log, begun=False, running=False):
    return model.errors(log, Cuts(np.full(len(log), running), np.full(len(log), begun)))


def flags(model, log, **cuts):
    errors = errors_of(model, log, **cuts)
    return model.autoencoder.pool(errors.values, errors.offsets) > model.threshold


@pytest.fixture(scope="module")
def models():
    return {
        name: Detector.pretrain(simulate_shape(shape, 1500)).model for name, shape in SHAPES.items()
    }


@pytest.mark.parametrize("name", SHAPES)
def test_new_cases_of_a_clean_process_pass_and_any_skipped_step_does_not(models, name):
    traces, rng = traces_of(SHAPES[name], 1000, seed=1), Random(0)
    assert flags(models[name], log_of(traces)).mean() <= 0.01
    for trace in traces:
        del trace[rng.randrange(len(trace))]
    assert flags(models[name], log_of(traces)).mean() > 0.95


def test_a_choice_that_contradicts_an_earlier_one_is_flagged(models):
    start = "Open Web Card Pick Label Pack Bill Ship"
    ends = ("Charge Mail", "Collect Mail", "Charge Call")
    log = log_of([f"{start} {end} Close".split() for end in ends])
    assert flags(models["linked choices"], log).tolist() == [False, True, True]


@pytest.mark.parametrize("name", SHAPES)
def test_a_cut_case_is_not_flagged_for_what_was_not_seen(models, name):
    cuts = [(trace, at) for trace in traces_of(SHAPES[name], 60) for at in range(1, len(trace))]
    assert flags(models[name], log_of([t[:at] for t, at in cuts]), running=True).mean() < 0.01
    assert flags(models[name], log_of([t[at:] for t, at in cuts]), begun=True).mean() < 0.01


def test_a_cut_case_is_flagged_for_what_it_did(models):
    log = log_of([["Open", "Web", "Ship"], ["Open", "Web", "Card", "Card"]])
    assert flags(models["linked choices"], log, running=True).all()


def test_one_skipped_parallel_step_among_thousands_is_flagged_alone():
    traces = traces_of(series("Order", parallel("Receive", "Invoice"), "Pay"), 5000)
    log = log_of([*traces, ["Order", "Invoice", "Pay"]])
    assert np.flatnonzero(flags(Detector.pretrain(log).model, log)).tolist() == [5000]


def test_an_optional_step_is_a_variant_and_a_rare_path_is_not():
    log = log_of(["abcdef"] * 1900 + ["abdef"] * 60 + ["abcxyf"] * 10 + ["azcdef"] * 3)
    assert flags(Detector.pretrain(log).model, log).tolist() == [False] * 1960 + [True] * 13


def test_a_clean_log_in_which_every_transition_is_rare_is_not_flagged():
    rng = np.random.default_rng(0)
    steps = (rng.integers(1, 5, (4000, 20)).cumsum(1) + rng.integers(1000, size=(4000, 1))) % 1000
    log = log_of(steps.astype(str).tolist())
    model = Detector.pretrain(log).model
    assert flags(model, log).mean() <= 0.005
    assert flags(model, log_of([[*map(str, trace[::-1])] for trace in steps[:50]])).all()


def by_day(traces, seed):
    """Two steps in three fall on the day of the one before, and the file has them in any order."""
    events = log_of(traces).events
    days = (np.random.default_rng(0).random(len(events)) < 1 / 3).cumsum()
    events = events.assign(timestamp=pd.Timestamp(0, tz="UTC") + pd.to_timedelta(days, "D"))
    shuffled = np.random.default_rng(seed).random(len(events))
    order = np.lexsort((shuffled, days, pd.factorize(events["case"])[0]))
    return EventLog(events.iloc[order].reset_index(drop=True))


@pytest.mark.parametrize("name", SHAPES)
def test_the_order_of_tied_events_in_the_file_changes_nothing(name):
    traces = traces_of(SHAPES[name], 800)
    for trace in traces[:3]:
        trace.remove("Open")
    logs = [by_day(traces, seed) for seed in (1, 2)]
    first, second = (flags(Detector.pretrain(log).model, log) for log in logs)
    assert first.tolist() == second.tolist()
    assert first[:3].all() and first[3:].mean() <= 0.005


def test_a_case_is_odd_only_if_every_order_of_its_ties_is(models):
    traces = traces_of(SHAPES["long loop"], 200, seed=1)
    assert flags(models["long loop"], by_day(traces, 1)).mean() <= 0.05


def test_a_value_is_the_same_with_or_without_a_decimal_zero():
    events = log_of(["abc"] * 200 + ["abc"]).events
    staff = ["1", "2", "3"] * 200 + ["1", "3", "3"]
    whole = EventLog(events.assign(resource=staff))
    decimal = EventLog(events.assign(resource=[f"{name}.0" for name in staff]))
    model = Detector.pretrain(whole).model
    assert np.flatnonzero(flags(model, decimal)).tolist() == [200]
    assert np.array_equal(errors_of(model, decimal).values, errors_of(model, whole).values)


@pytest.mark.parametrize("traces", [["a"] * 5, ["ab", "ba", "c", "abc", "aaaa"]])
def test_the_smallest_logs_give_finite_errors(traces):
    log = EventLog(log_of(traces).events.assign(resource="Ann"))
    assert np.isfinite(errors_of(Detector.pretrain(log).model, log).values).all()
