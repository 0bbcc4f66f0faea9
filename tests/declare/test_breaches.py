from itertools import product

import numpy as np
import pandas as pd
import pytest

from nsad.declare.breaches import breaches
from nsad.declare.checking import check
from nsad.declare.decl import parse_rule
from nsad.declare.limits import measured
from nsad.declare.templates import TEMPLATES
from nsad.log.window import Cuts
from tests.declare import brute_force
from tests.declare.test_templates import DEFINITIONS
from tests.logs import log_of


def words(longest, shortest=1):
    return ["".join(t) for n in range(shortest, longest + 1) for t in product("abc", repeat=n)]


def cuts_of(log, running, begun):
    return Cuts(np.full(len(log), running), np.full(len(log), begun))


def case(*events):
    keys = ("activity", "hour", "resource", "amount")
    return brute_force.log_from([[dict(zip(keys, event, strict=True)) for event in events]])


ORDER = case(("Order", 0, "Ann", 900), ("Pay", 26.8, "Ann", 1200.5), ("Pay", 27, None, None))


@pytest.mark.parametrize("rule", DEFINITIONS, ids=str)
def test_a_cut_case_is_spared_just_if_some_unseen_events_would_mend_it(rule):
    traces, holds = words(4), DEFINITIONS[rule][1]
    log, unseen = log_of(traces), [*words(1, 0), "aa", "aaa"]
    for running, begun in product((False, True), repeat=2):
        around = list(product(unseen if begun else [""], unseen if running else [""]))
        broken = [t for t in traces if not any(holds(a + t + z) for a, z in around)]
        found = breaches(log, rule, cuts_of(log, running, begun))
        assert [traces[index] for index in found["index"]] == broken


@pytest.mark.parametrize("name", TEMPLATES)
def test_each_violating_case_has_one_row(name):
    log, template = brute_force.log_from(brute_force.random_cases(60)), TEMPLATES[name]
    target = "T.amount > A.amount or same resource" if template.links else ""
    for names in ["a"] if template.arity == 1 else ["a, b", "a, a", "a, absent"]:
        rule = parse_rule(f"{name}[{names}] |A.time:waiting < 2 h |{target} |0,3,h")
        found = breaches(log, rule)
        assert found["index"].tolist() == np.flatnonzero(check(log, [rule]).violated[0]).tolist()
        assert found["reason"].str.fullmatch(r"\S.*\.").all()
        assert found["position"].between(1, log.traces.lengths[found["index"]] + 1).all()


@pytest.mark.parametrize(
    ("rule", "trace", "position", "partner", "reason"),
    [
        ("Response[a, b]", "cac", 4, 2, "'b' never came after 'a'."),
        ("Response[a, b]", "abac", 5, 3, "'b' never came after 'a'."),
        ("Response[a, b]", "bbac", 5, 2, "'b' came before 'a', and not after it."),
        ("Precedence[a, b]", "cb", 2, 0, "'b' came without 'a' before it."),
        ("Precedence[a, b]", "cbaa", 2, 3, "'a' came after 'b', and not before it."),
        ("Alternate Response[a, b]", "ba", 3, 1, "'b' came before 'a', and not after it."),
        ("Alternate Precedence[a, b]", "ba", 1, 2, "'a' came after 'b', and not before it."),
        ("Co-Existence[a, b]", "b", 2, 1, "The case has 'b' but no 'a'."),
        ("Chain Response[a, b]", "acb", 2, 1, "The step after 'a' was 'c', not 'b'."),
        ("Chain Precedence[a, b]", "acb", 3, 0, "The step before 'b' was 'c', not 'a'."),
        ("Alternate Response[a, b]", "aab", 2, 1, "'a' came again before 'b' had followed."),
        ("Alternate Precedence[a, b]", "abb", 3, 0, "'b' came again without 'a' in between."),
        ("Not Precedence[a, b]", "acb", 3, 1, "'b' came after 'a'."),
        ("Not Chain Succession[a, a]", "baa", 3, 2, "'a' came directly after 'a'."),
        ("Absence[a]", "ba", 2, 0, "The case has 'a'."),
        ("Absence2[a]", "abaa", 3, 0, "The case has 'a' 3 times."),
        ("Existence2[a]", "ab", 3, 0, "The case has 'a' once."),
        ("Init[a]", "ba", 1, 0, "The case starts with 'b', not with 'a'."),
        ("Not End[a]", "ba", 2, 0, "The case ends with 'a'."),
        ("Choice[a, b]", "c", 2, 0, "The case has neither 'a' nor 'b'."),
        ("Exclusive Choice[a, b]", "ba", 2, 0, "The case has both 'a' and 'b'."),
    ],
)
def test_what_happened(rule, trace, position, partner, reason):
    [found] = breaches(log_of([trace]), parse_rule(rule)).itertuples()
    assert (found.position, found.partner, found.reason) == (position, partner, reason)
    assert np.isnan(found.overshoot)


@pytest.mark.parametrize(
    ("rule", "position", "reason", "overshoot"),
    [
        (
            "Response[Order, Pay] |||0,1,h",
            2,
            "'Pay' came 26.8 hours after 'Order'. The limit is 1.",
            25.8,
        ),
        (
            "Precedence[Order, Pay] |||0,1,h",
            3,
            "'Pay' came 27 hours after 'Order'. The limit is 1.",
            26,
        ),
        (
            "Response[Order, Pay] |||0,1.1,d",
            2,
            "'Pay' came 1.12 days after 'Order'. The limit is 1.1.",
            26.8 / 24 - 1.1,
        ),
        (
            "Precedence[Order, Pay] |||27,inf,h",
            2,
            "'Pay' came 26.8 hours after 'Order'. The minimum is 27.",
            0.2,
        ),
        (
            "Response[Order, Ship] |||0,1,d",
            4,
            "'Ship' never came after 'Order'. The limit is 1 day.",
            np.nan,
        ),
        ("Absence[Pay] |A.resource is Ann", 2, "'Pay' was done by Ann.", np.nan),
        ("Absence[Pay] |A.amount > 1000", 2, "The amount of 'Pay' is 1,200.5.", 200.5),
        (
            "Not Response[Order, Pay] ||same resource",
            2,
            "'Pay' came after 'Order'. 'Order' was done by Ann. 'Pay' was done by Ann.",
            np.nan,
        ),
        (
            "Response[Order, Pay] ||T.amount <= A.amount",
            2,
            "'Pay' came after 'Order'. The amount of 'Pay' is 1,200.5. "
            "The amount of 'Order' is 900. "
            "The rule asks that the amount of 'Pay' is at most the amount of 'Order'.",
            300.5,
        ),
    ],
)
def test_a_breach_of_a_condition_gives_the_values(rule, position, reason, overshoot):
    [found] = breaches(ORDER, parse_rule(rule)).itertuples()
    assert (found.position, found.reason) == (position, reason)
    assert found.overshoot == pytest.approx(overshoot, nan_ok=True)


def test_an_event_of_another_case_is_not_taken_for_a_misplaced_one():
    for rule in "Response[a, b]", "Precedence[b, a]":
        found = breaches(log_of(["b", "a", "b"]), parse_rule(rule))
        assert found["reason"].str.contains("never came|came without").tolist() == [True]


@pytest.mark.parametrize(
    ("rule", "ordered", "paid", "said"),
    [
        ("Absence[Pay] |A.amount > 0", 1, 51.927888061112, "is 51.93."),
        ("Absence[Pay] |A.amount != 3", 1, 51.927888061112, "is 51.93."),
        ("Absence[Pay] |A.amount > 50", 1, 50.00012345, "is 50.0001."),
        ("Absence[Pay] |A.amount > 50.001", 1, 50.0042, "is 50.004."),
        ("Absence[Pay] |A.amount < 1", 1, 0.00042, "is 0.0004."),
        ("Absence[Pay] |A.amount > 0.3", 1, 0.1 + 0.2, "is 0.30000000000000004."),
        ("Not Response[Order, Pay] ||T.amount > A.amount", 7.00111, 7.00222, "is 7.002."),
        ("Absence[Pay] |A.time:waiting > 4.14 h", 1, 1, "is 4.1403 hours."),
        ("Response[Order, Pay] |||0,4.12,h", 1, 1, "came 4.14 hours after"),
    ],
)
def test_a_value_is_rounded_but_stays_on_its_side_of_the_limit(rule, ordered, paid, said):
    log = case(("Order", 0, "Ann", ordered), ("Pay", 4 + 505 / 3600, "Ann", paid))
    assert said in breaches(log, parse_rule(rule))["reason"][0]


def test_a_running_case_is_broken_once_its_deadline_has_passed():
    log, rule = case(("a", 0, "x", 1)), parse_rule("Response[a, b] | | |0,5,d")
    running = cuts_of(log, True, False)
    assert breaches(log, rule, running, pd.Timestamp("2024-01-06")).empty
    assert len(breaches(log, rule, running, pd.Timestamp("2024-01-07"))) == 1


def test_an_unseen_start_mends_only_what_lies_within_the_limit():
    begun = cuts_of(ORDER, False, True)
    assert breaches(ORDER, parse_rule("Precedence[Ask, Pay] | | |0,2,d"), begun).empty
    assert len(breaches(ORDER, parse_rule("Precedence[Ask, Pay] | | |0,1,d"), begun)) == 1


@pytest.mark.parametrize(
    ("rule", "label", "values", "limits"),
    [
        ("Precedence[Order, Pay] | | |0,1,h", "hours", [26.8, 27], (1,)),
        ("Existence[Pay] | |1,2,h", "hours", [26.8, 27], (1, 2)),
        ("Absence[Order] |A.amount > 5000 |", "amount", [900], (5000,)),
        ("Response[Order, Pay] | |T.amount <= A.amount |", "amount minus amount", [300.5], (0,)),
    ],
)
def test_what_a_limit_is_compared_with(rule, label, values, limits):
    found = measured(ORDER, parse_rule(rule))
    assert (found.label, found.limits) == (label, limits)
    assert found.values.tolist() == pytest.approx(values)


def test_a_rule_without_a_limit_measures_nothing():
    assert measured(ORDER, parse_rule("Response[Order, Pay] | |same resource |")) is None
