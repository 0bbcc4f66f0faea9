from itertools import product

import numpy as np
import pytest

from nsad.declare import validation
from nsad.declare.checking import check
from nsad.declare.decl import parse_decl
from nsad.declare.rule import Rule
from nsad.declare.templates import TEMPLATES
from nsad.declare.validation import validate
from nsad.errors import NsadError
from tests.logs import log_of


def message(log, rules):
    try:
        validate(log, parse_decl(rules.replace("; ", "\n")))
    except NsadError as error:
        return str(error)
    return None


def test_an_unknown_activity_gets_its_near_miss():
    log = log_of([["Emergency order", "Approve order"]])
    assert message(log, "Response[Emergency order, aprove order]") == (
        "Response[Emergency order, aprove order] names 'aprove order', which is not an activity "
        "of this log. Did you mean 'Approve order'?"
    )


def test_a_rule_that_no_case_activates():
    assert message(log_of(["ab"]), "Response[x, a]").endswith("so no case activates the rule.")


def test_many_unknown_activities_are_counted():
    rules = "; ".join(f"Init[{n}]" for n in range(50))
    assert message(log_of(["ab"]), rules).endswith("There are 45 more such activities.")


@pytest.mark.parametrize(
    "conflict",
    [
        "Response[a, b]; Not Response[a, b]",
        "Init[a]; Init[b]",
        "Existence3[a]; Absence2[a]",
        "Response[a, b]; Response[b, a]",
        "Chain Response[a, b]; Chain Response[a, c]",
        "Response[a, b]; Response[b, c]; Not Co-Existence[a, c]",
        "Precedence[a, b]; Precedence[b, c]; Precedence[c, d]; Precedence[d, a]",
    ],
)
def test_a_contradiction_names_the_rules_in_it_and_no_others(conflict):
    found = message(log_of(["abcdxy"]), f"Response[x, y]; {conflict}")
    assert "contradict each other" in found
    assert all(rule in found for rule in conflict.split("; "))
    assert "[x, y]" not in found


def test_a_contradiction_is_told_in_plain_words_with_the_way_out():
    assert message(log_of(["ab"]), "Response[a, b]; Absence[a]") == (
        "These rules contradict each other. A case to which \"After 'a', 'b' follows sooner or "
        'later" (Response[a, b]) applies cannot keep both it and "No case has \'a\'" '
        "(Absence[a]). Withdraw one of them."
    )


def test_rules_need_not_be_fulfilled_by_the_same_case_or_by_any():
    rules = "Response[a, b]; Response[c, d]; Not Co-Existence[a, c]"
    assert message(log_of(["ba", "dc"]), rules) is None


def test_agrees_with_trying_every_short_trace():
    every_trace = log_of(t for n in range(1, 7) for t in product("abcx", repeat=n))
    rng, outcomes = np.random.default_rng(0), []
    for _ in range(150):
        rules = [
            Rule(name, tuple(rng.permutation(list("abc")).tolist()[: TEMPLATES[name].arity]))
            for name in rng.choice(list(TEMPLATES), 3).tolist()
        ]
        verdicts = check(every_trace, rules)
        possible = (verdicts.fulfilled & ~verdicts.violated.any(axis=0)).any(axis=1).all()
        outcomes.append(possible)
        assert (message(log_of(["abc"]), "; ".join(map(str, rules))) is None) == possible, rules
    assert 20 < sum(outcomes) < 130


def test_the_search_ends_with_its_budget(monkeypatch):
    monkeypatch.setattr(validation, "SEARCH_STEPS", 1)
    assert message(log_of(["ab"]), "Init[a]; Init[b]") is None


def test_an_unknown_column_is_named():
    assert "'amount', which is not a column" in message(log_of(["ab"]), "Init[a] |A.amount > 5 |")


@pytest.mark.parametrize(
    ("rules", "clash"),
    [
        ("Response[a, b] |A.case is 1 | |; Not Response[a, b] |A.case is 2 | |", False),
        ("Response[a, b]; Not Response[a, b] | |same activity |", False),
        ("Response[a, b] | |same case |; Not Response[a, b]", True),
    ],
)
def test_rules_with_conditions_contradict_only_if_no_values_could_reconcile_them(rules, clash):
    assert bool(message(log_of(["ba"]), rules)) == clash


def test_a_column_that_is_empty_where_the_rule_reads_it():
    log = log_of(["ab"])
    log.events["amount"] = [5, None]
    assert "'amount' at 'b'" in message(log, "Precedence[a, b] |A.amount > 1 | |")
    assert message(log, "Precedence[a, b] | |T.amount > 1 |") is None
