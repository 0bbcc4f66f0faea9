"""Allowing and requiring change what they name, and nothing else."""

from datetime import date

import pandas as pd
import pytest

from nsad.declare.checking import check
from nsad.declare.decl import parse_rule
from nsad.detection.resolution import Resolver
from nsad.feedback.decisions import Allowance, Register, Requirement, Tick
from nsad.log.read.reader import read_log
from tests.detection.shop import BY_POST, RULE, TRACES, causes, events_of, log_of, ticks

TWICE = "Absence2[Pay]"


@pytest.fixture(scope="module")
def resolver(pretrained, shop_log):
    return Resolver(shop_log, pretrained.assess(shop_log))


def test_every_cause_is_a_rule_that_its_case_violates_as_often_as_it_says(resolver, shop_log):
    for finding in resolver.resolve().findings.itertuples():
        violated = check(shop_log, [parse_rule(finding.cause)]).violated[0]
        assert violated[finding.index]
        assert f" in {violated.sum()} of " in finding.reason


def test_allowing_a_cause_closes_its_findings_and_no_other(resolver):
    before = causes(resolver.resolve())
    after = resolver.resolve(Register((Allowance(TWICE),)))
    assert causes(after) == {case: own - {TWICE} for case, own in before.items() if own != {TWICE}}
    assert after.log.case_ids[after.allowed].tolist() == ["paid-twice"]


def test_an_allowance_ends_with_its_last_day(pretrained):
    events = events_of(dict.fromkeys(["in-time", "after"], f"{BY_POST} Pay"))
    days = events["case"].map({"in-time": "2025-06-30 20:00", "after": "2025-07-01 00:10"})
    times = pd.to_datetime(days) + pd.to_timedelta(events.index, "min")
    log = read_log(events.assign(timestamp=times.dt.strftime("%Y-%m-%dT%H:%M:%S+02:00")))
    register = Register((Allowance(TWICE, date(2025, 6, 30)),))
    assert causes(pretrained.score(log, register)) == {"after": {TWICE}}


def test_requiring_a_rule_gives_each_breach_a_finding_and_excuses_nothing(resolver):
    rule = parse_rule("Absence[Collect]")
    before, after = (causes(resolver.resolve(Register(d))) for d in ((), (Requirement(rule),)))
    collected = {case: {str(rule)} for case, trace in TRACES.items() if "Collect" in trace}
    assert after == before | collected


def test_a_case_judged_an_anomaly_is_never_cleared(resolver, shop_log):
    result = resolver.resolve(ticks(RULE), anomalies=shop_log.case_ids == "rush-0")
    assert {"rush-0", "rush-1"} & causes(result).keys() == {"rush-0"}


def test_a_new_activity_can_be_allowed(pretrained):
    log = log_of({"new": "Order Approve Pack Label Post Invoice Pay"})
    assert causes(pretrained.score(log)) == {"new": {"Absence[Label]"}}
    assert causes(pretrained.score(log, Register((Allowance("Absence[Label]"),)))) == {}


def test_a_lower_threshold_explains_the_further_cases(resolver, shop_log):
    threshold = float(resolver.assessment.scores.min())
    result = Resolver(shop_log, resolver.assessment, threshold).resolve()
    assert (result.flagged == (resolver.assessment.scores > threshold)).all()
    assert result.flagged.sum() > resolver.resolve().flagged.sum()


def test_a_tick_without_one_trigger_closes_the_same_in_any_part_of_a_log(pretrained, resolver):
    """Alone, rush orders are no minority. And the rule says nothing of orders without 'Rush'."""
    causes_allowed = (*causes(resolver.resolve())["rush-0"], TWICE)
    register = Register((Tick(parse_rule("Not Co-Existence[Rush, Collect]"), causes_allowed),))
    whole = causes(resolver.resolve(register))
    for case, expected in {"rush-0": None, "paid-twice": {TWICE}}.items():
        alone = causes(pretrained.score(log_of({case: TRACES[case]}), register))
        assert whole.get(case) == alone.get(case) == expected


def test_judging_a_flagged_case_an_anomaly_keeps_its_reason(tuned, shop_log):
    resolver = Resolver(shop_log, tuned.assess(shop_log))
    judged = shop_log.case_ids.isin(["rush-paid-twice", "rush-0"])
    found = causes(resolver.resolve(tuned.register, judged))
    assert found["rush-paid-twice"] == {"Absence2[Pay]"}
    assert "Absence[Rush]" in found["rush-0"]
