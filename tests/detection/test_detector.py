import numpy as np
import pandas as pd
import pytest

from nsad.declare.rule import Rule
from nsad.detection.comparison import Step, compare_with_normal
from nsad.detection.detector import Detector
from nsad.detection.settings import Settings
from nsad.errors import NsadError
from nsad.log.read.reader import read_log
from nsad.storage.model_file import dump_model
from tests.detection.shop import (
    BY_POST,
    FAULTS,
    NORMAL,
    RULE,
    RUSH_ORDERS,
    TRACES,
    causes,
    events_of,
    flagged,
    judged,
    log_of,
    ticks,
)


def test_every_odd_case_is_flagged_and_no_other(pretrained):
    assert flagged(pretrained) == set(TRACES) - set(NORMAL)


@pytest.mark.parametrize("case", FAULTS)
def test_a_flag_has_a_kind_a_position_and_a_sentence(pretrained, case):
    kind, position, reason = judged(pretrained).loc[case, ["kind", "position", "reason"]]
    assert (kind, position, reason.partition(" That happens")[0]) == FAULTS[case][1:]


def test_a_case_is_lined_up_with_the_nearest_normal_one(pretrained):
    log = log_of({"unapproved": "Order Pack Collect Invoice Pay"})
    steps = compare_with_normal(log, pretrained.score(log), 0)
    assert steps[:3] == [
        Step("Order", "Order", 1),
        Step(None, "Approve", None),
        Step("Pack", "Pack", 2),
    ]
    assert all(step.observed == step.expected for step in steps[3:])


def test_kinds_that_training_never_simulates_are_flagged(pretrained):
    unseen = {
        "reversed": "Order Invoice Post Pack Approve Pay",
        "both-branches": "Order Approve Pack Post Collect Invoice Pay",
        "merged": "Order Order Approve Pack Approve Post Pack Invoice Post Invoice Pay Pay",
    }
    assert flagged(pretrained, unseen) == set(unseen)


def test_a_score_does_not_depend_on_the_other_cases(tuned):
    together = judged(tuned)["score"]
    for case in ("normal-1", "rush-0", "self-approved", "paid-twice"):
        alone = judged(tuned, {case: TRACES[case]})["score"]
        assert alone[case] == pytest.approx(together[case], abs=1e-4)


def test_an_unknown_activity_is_flagged_by_name_at_any_threshold(pretrained):
    case = judged(pretrained.with_threshold(1e9), {"new": f"{BY_POST} Refund"}).loc["new"]
    assert (case["flagged"], case["position"]) == (True, 7)
    assert "'Refund' is an unknown activity" in case["reason"]


def test_a_new_name_has_one_cause_whatever_it_does_until_it_does_so_routinely(pretrained):
    def by_trainee(count):
        trace = "Order@Trainee Approve@Trainee Pack Post Invoice Pay"
        return log_of({f"new-{number}": trace for number in range(count)})

    assert "New name: Trainee" in causes(pretrained.score(by_trainee(1)))["new-0"]
    assert "New name: Trainee" not in pretrained.score(by_trainee(30)).causes


def timed(traces):
    """A case starts every hour, and takes an hour for each step."""
    events = events_of(traces)
    hours = pd.factorize(events["case"])[0] + events.groupby("case").cumcount()
    return events.assign(timestamp=pd.Timestamp("2025-01-01") + pd.to_timedelta(hours, "h"))


def test_a_case_that_the_export_cut_is_held_only_to_what_it_shows():
    history = read_log(timed(TRACES))
    tuned = Detector.pretrain(history).fine_tune(history, ticks(RULE))
    ends = {"open": "Order Approve", "open-rush": "Order Rush", "open-wrong": "Order Pay Pack"}
    events = timed({"abandoned": "Order Approve"} | RUSH_ORDERS | NORMAL)
    cut = events["timestamp"].iloc[-6]
    last = events_of(ends)
    hours_left = pd.to_timedelta(last.groupby("case").cumcount(ascending=False), "h")
    export = pd.concat(
        [events[events["timestamp"] <= cut], last.assign(timestamp=cut - hours_left)]
    )
    cases = tuned.score(read_log(export)).cases.set_index("case")
    assert set(cases.index[cases["flagged"]]) == {"abandoned", "open-wrong"}
    assert cases.loc[["abandoned", "open"], "cut"].tolist() == ["", "still running"]


@pytest.mark.parametrize("cores", [1, 5])
def test_the_same_seed_gives_the_same_model_on_any_number_of_cores(
    pretrained, shop_log, monkeypatch, cores
):
    monkeypatch.setattr("pyarrow.cpu_count", lambda: cores)
    assert dump_model(Detector.pretrain(shop_log)) == dump_model(pretrained)


def test_a_clean_log_without_resources_has_no_flags():
    log = read_log(events_of(NORMAL).drop(columns="resource"))
    assert not Detector.pretrain(log, Settings(seed=1)).score(log).cases["flagged"].any()


def test_the_paper_method_clears_a_ticked_path_and_flags_a_violation(shop_log):
    before = Detector.pretrain(shop_log, Settings("paper"))
    after = before.fine_tune(shop_log, ticks(RULE))
    errors = [judged(detector, RUSH_ORDERS)["score"].mean() for detector in (before, after)]
    assert errors[1] < errors[0] / 2
    assert flagged(after) >= {"rush-unapproved", "paid-early"}
    assert flagged(after).isdisjoint(RUSH_ORDERS)


def test_one_very_long_case_among_short_ones():
    traces = {f"short-{number}": "Order Pay" for number in range(60)}
    log = log_of(traces | {"long": "Order " + "Remind " * 5000 + "Pay"})
    pretrained = Detector.pretrain(log)
    assert pretrained.score(log).cases["score"].argmax() == 60
    tuned = pretrained.fine_tune(log, ticks(Rule("Response", ("Remind", "Pay"))))
    assert np.isfinite(tuned.score(log).cases["score"]).all()


@pytest.mark.parametrize("method", ["sequence", "paper"])
def test_a_single_activity_gives_no_flags(method):
    log = log_of({f"case-{number}": "Order@Sales1" for number in range(5)})
    assert not Detector.pretrain(log, Settings(method)).score(log).cases["flagged"].any()


@pytest.mark.parametrize(
    ("traces", "settings", "message"),
    [
        ({"only": BY_POST}, Settings(), "at least 5 cases"),
        (NORMAL, Settings(attributes=("region",)), "no column 'region'"),
        (NORMAL, Settings(attributes=("case",)), "cannot learn from"),
    ],
)
def test_what_cannot_be_learnt_is_refused(traces, settings, message):
    with pytest.raises(NsadError, match=message):
        Detector.pretrain(log_of(traces), settings)
