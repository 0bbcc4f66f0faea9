"""The five promises of a tick."""

from nsad.declare.rule import Rule
from nsad.detection.detector import Detector
from nsad.detection.resolution import Resolver
from nsad.detection.settings import LossWeights
from nsad.feedback.decisions import Register, Tick
from nsad.storage.model_file import dump_model
from tests.detection.shop import (
    BY_POST,
    FAULTY_RUSH_ORDERS,
    NORMAL,
    RULE,
    RUSH,
    RUSH_ORDERS,
    causes,
    flagged,
    judged,
    log_of,
    ticks,
)


def test_1_the_approved_cases_are_cleared(pretrained, tuned):
    assert flagged(pretrained, RUSH_ORDERS) == set(RUSH_ORDERS)
    assert flagged(tuned, RUSH_ORDERS) == set()


def test_1_next_months_cases_are_cleared_too(pretrained, tuned):
    later = {f"later-{number}": RUSH for number in range(20)}
    assert flagged(pretrained, later) == set(later)
    assert flagged(tuned, later) == set()


def test_1_the_tick_holds_without_fine_tuning_which_only_lowers_the_errors(
    pretrained, tuned, shop_log
):
    at_once, trained = pretrained.score(shop_log, ticks(RULE)), tuned.score(shop_log)
    assert trained.findings.equals(at_once.findings)
    assert set(shop_log.case_ids[trained.allowed]) == set(RUSH_ORDERS)
    assert (trained.scores[trained.allowed] < tuned.threshold).all()
    assert (at_once.scores[trained.allowed] > tuned.threshold).all()


def test_2_anything_else_wrong_in_them_is_still_flagged_for_that(tuned):
    found = causes(tuned.score(log_of(FAULTY_RUSH_ORDERS)))
    assert {case: {one for one in own if "|same" not in one} for case, own in found.items()} == {
        "rush-paid-twice": {"Absence2[Pay]"},
        "rush-no-invoice": {"Precedence[Invoice, Pay]"},
        "rush-paid-by-store": {"Absence[Pay] |A.resource is Store1 |"},
    }


def test_2_a_tick_allows_only_the_causes_that_it_lists(pretrained, tuned, shop_log):
    assert tuned.register.ticks[0].causes == ("Absence[Rush]", "Precedence[Approve, Pack]")
    partly = Register((Tick(RULE, ("Absence[Rush]",)),))
    found = causes(pretrained.score(shop_log, partly))
    assert found["rush-0"] == {"Precedence[Approve, Pack]"}


def test_2_a_repetition_needs_the_majority(pretrained):
    def shared(twice):
        rush = {f"rush-{number}": RUSH + " Pay" * (number < twice) for number in range(6)}
        log = log_of(rush)
        return Resolver(log, pretrained.assess(log)).shared_causes(RULE)

    assert "Absence2[Pay]" not in shared(3)
    assert "Absence2[Pay]" in shared(4)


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
    other = tuned.fine_tune(shop_log, ticks(Rule("Precedence", ("Order", "Discount"))))
    assert dump_model(other.fine_tune(shop_log, ticks(RULE))) == dump_model(tuned)
    assert dump_model(other.fine_tune(shop_log)) == untouched
    assert flagged(other, RUSH_ORDERS) == set(RUSH_ORDERS)


def test_the_logic_term_raises_satisfiability(pretrained, shop_log):
    def reached(weight):
        detector = pretrained.fine_tune(
            shop_log, ticks(RULE), weights=LossWeights(satisfiability=weight)
        )
        return detector.satisfiability[str(RULE)]

    assert reached(5) > reached(0) + 0.05


def test_a_rule_that_every_case_fulfils_excuses_nothing(pretrained, shop_log):
    demanding = pretrained.fine_tune(shop_log, ticks(Rule("Init", ("Order",))))
    assert flagged(demanding) == flagged(pretrained)


def test_a_path_with_people_of_its_own_at_a_step_may_have_anyone_there_but_only_there():
    def approved_by(*names):
        return {f"by-{name}": RUSH.replace("Approve", f"Approve@{name}") for name in names}

    log = log_of(NORMAL | approved_by("Sales1", "Sales2", "Books1", "Books2"))
    tuned = Detector.pretrain(log).fine_tune(log, ticks(RULE))
    assert "Any resource for Approve" in tuned.register.ticks[0].causes
    elsewhere = {"elsewhere": BY_POST.replace("Approve", "Approve@Store1")}
    found = causes(tuned.score(log_of(approved_by("Store1") | elsewhere)))
    cause = "Absence[Approve] |A.resource is Store1 |"
    assert [case for case, own in found.items() if cause in own] == ["elsewhere"]
