"""The five promises of a tick."""

import pytest

from nsad.declare.rule import Rule
from nsad.detection import tuning
from nsad.detection.excuses import find_excuse, unexcused_cases
from nsad.detection.settings import LossWeights
from nsad.errors import NsadError
from nsad.storage.model_file import dump_model
from tests.detection.shop import (
    BY_POST,
    FAULTY_RUSH_ORDERS,
    NORMAL,
    RULE,
    RUSH,
    RUSH_ORDERS,
    flagged,
    judged,
    log_of,
)


def test_1_the_approved_cases_are_cleared(pretrained, tuned):
    assert flagged(pretrained, RUSH_ORDERS) == set(RUSH_ORDERS)
    assert flagged(tuned, RUSH_ORDERS) == set()


def test_1_next_months_cases_are_cleared_too(pretrained, tuned):
    later = {f"later-{number}": RUSH for number in range(20)}
    assert flagged(pretrained, later) == set(later)
    assert flagged(tuned, later) == set()


def test_2_anything_else_wrong_in_them_is_still_flagged_for_that(tuned):
    cases = judged(tuned).loc[list(FAULTY_RUSH_ORDERS)]
    assert cases["kind"].tolist() == ["repeated", "missing", "attribute"]
    assert cases["position"].tolist() == [8, 6, 7]


def test_2_learning_from_all_of_t_plus_would_excuse_those_too(pretrained, shop_log, monkeypatch):
    def without_the_vote(log, covered, *evidence):
        return find_excuse(log, covered, *evidence)[0], covered

    monkeypatch.setattr(tuning, "find_excuse", without_the_vote)
    naive = pretrained.fine_tune(shop_log, [RULE])
    assert flagged(naive, FAULTY_RUSH_ORDERS) < set(FAULTY_RUSH_ORDERS)


@pytest.mark.parametrize(("usual", "expected"), [(6, {"by-Store2", "by-Sales1"}), (0, set())])
def test_2_odd_staff_are_excused_only_if_most_cases_have_them(pretrained, usual, expected):
    odd = {f"by-{name}": f"{RUSH}@{name}" for name in ("Store2", "Sales1")}
    log = log_of(NORMAL | dict(list(RUSH_ORDERS.items())[:usual]) | odd)
    assert flagged(pretrained.fine_tune(log, [RULE]), odd) == expected


@pytest.mark.parametrize("legitimate", [2, 3, 10])
def test_2_the_vote_needs_only_two_legitimate_cases(legitimate):
    traces = {f"normal-{number}": BY_POST for number in range(50)}
    traces |= {f"rush-{number}": RUSH for number in range(legitimate)} | {"twice": f"{RUSH} Pay"}
    log = log_of(traces)
    others = unexcused_cases(log, RULE, ~log.case_ids.str.startswith("normal"))
    assert log.case_ids[others].tolist() == ["twice"]


def test_2_many_cases_make_a_second_way_through_the_path_but_no_other_fault_legitimate():
    kinds = {
        "normal": (BY_POST, 300),
        "rush": ("Order Approve Rush Pack Post Invoice Pay", 30),
        "packed-first": ("Order Approve Pack Rush Post Invoice Pay", 6),
        "unpacked": ("Order Approve Rush Post Invoice Pay", 6),
        "twice": ("Order Approve Rush Pack Post Invoice Pay Pay", 6),
    }
    log = log_of({f"{n} {name}": one for name, (one, many) in kinds.items() for n in range(many)})
    names = log.case_ids.str.split().str[1]
    others = unexcused_cases(log, Rule("Response", ("Rush", "Pay")), names != "normal")
    assert set(names[others]) == {"unpacked", "twice"}


def test_3_a_violation_is_flagged_by_name_at_any_threshold(tuned):
    lenient = tuned.with_threshold(1e9)
    assert flagged(lenient) == {"rush-unapproved"}
    case = judged(lenient).loc["rush-unapproved"]
    assert case["kind"] == "rule"
    assert "Response[Rush, Approve]" in case["reason"]


def test_4_other_cases_keep_their_scores_exactly(pretrained, tuned):
    before, after = judged(pretrained), judged(tuned)
    others = ~before.index.str.startswith("rush")
    assert after[others][["score", "flagged"]].equals(before[others][["score", "flagged"]])


def test_4_the_approved_order_of_steps_stays_wrong_elsewhere(tuned):
    assert flagged(tuned, {"late": "Order Pack Post Approve Invoice Pay"}) == {"late"}


def test_5_unticking_undoes_a_tick_exactly(pretrained, tuned, shop_log):
    untouched = dump_model(pretrained)
    other = tuned.fine_tune(shop_log, [Rule("Precedence", ("Order", "Discount"))])
    assert dump_model(other.fine_tune(shop_log, [RULE])) == dump_model(tuned)
    assert dump_model(other.fine_tune(shop_log, [])) == untouched
    assert flagged(other, RUSH_ORDERS) == set(RUSH_ORDERS)


def test_the_logic_term_raises_satisfiability(pretrained, shop_log):
    def reached(weight):
        detector = pretrained.fine_tune(shop_log, [RULE], LossWeights(satisfiability=weight))
        return detector.satisfiability[str(RULE)]

    assert reached(5) > reached(0) + 0.05


def test_a_rule_that_every_case_fulfils_excuses_nothing(pretrained, shop_log):
    demanding = pretrained.fine_tune(shop_log, [Rule("Init", ("Order",))])
    assert flagged(demanding) == flagged(pretrained)


def test_contradicting_rules_are_refused(pretrained, shop_log):
    with pytest.raises(NsadError, match="contradict"):
        pretrained.fine_tune(shop_log, [Rule("Existence", ("Pay",)), Rule("Absence", ("Pay",))])
