"""Every template on every short trace, against definitions that share nothing with the formulas."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from nsad.declare.checking import check
from nsad.declare.rule import Rule
from nsad.declare.templates import TEMPLATES
from tests.logs import log_of

LONGEST = 7
TRACES = ["".join(t) for n in range(1, LONGEST + 1) for t in product("abc", repeat=n)]


def only_ab(pattern):
    return lambda t: bool(re.fullmatch(pattern, t.replace("c", "")))


# By rule: the activities that activate it, and whether a trace satisfies it.
DEFINITIONS = {
    **{Rule("Existence", ("a",), n): ("", lambda t, n=n: t.count("a") >= n) for n in (1, 2, 3)},
    **{Rule("Absence", ("a",), n): ("", lambda t, n=n: t.count("a") < n) for n in (1, 2, 3)},
    **{Rule("Exactly", ("a",), n): ("", lambda t, n=n: t.count("a") == n) for n in (1, 2, 3)},
    Rule("Init", ("a",)): ("", lambda t: t.startswith("a")),
    Rule("End", ("a",)): ("", lambda t: t.endswith("a")),
    Rule("Not Init", ("a",)): ("", lambda t: not t.startswith("a")),
    Rule("Not End", ("a",)): ("", lambda t: not t.endswith("a")),
} | {
    Rule(template, ("a", "b")): definition
    for template, definition in {
        "Choice": ("", lambda t: "a" in t or "b" in t),
        "Exclusive Choice": ("", lambda t: ("a" in t) != ("b" in t)),
        "Responded Existence": ("a", lambda t: "a" not in t or "b" in t),
        "Co-Existence": ("ab", lambda t: ("a" in t) == ("b" in t)),
        "Response": ("a", lambda t: t.rfind("a") <= t.rfind("b")),
        "Alternate Response": ("a", only_ab("(a?b)*")),
        "Chain Response": ("a", lambda t: "a" not in t.replace("ab", "")),
        "Precedence": ("b", lambda t: "b" not in t.partition("a")[0]),
        "Alternate Precedence": ("b", only_ab("(ab?)*")),
        "Chain Precedence": ("b", lambda t: "b" not in t.replace("ab", "")),
        "Succession": ("ab", only_ab("(a.*b)?")),
        "Alternate Succession": ("ab", only_ab("(ab)*")),
        "Chain Succession": ("ab", lambda t: not t.replace("ab", "").strip("c")),
        "Not Responded Existence": ("a", only_ab("a*|b*")),
        "Not Co-Existence": ("ab", only_ab("a*|b*")),
        "Not Response": ("a", only_ab("b*a*")),
        "Not Precedence": ("b", only_ab("b*a*")),
        "Not Succession": ("ab", only_ab("b*a*")),
        "Not Chain Response": ("a", lambda t: "ab" not in t),
        "Not Chain Precedence": ("b", lambda t: "ab" not in t),
        "Not Chain Succession": ("ab", lambda t: "ab" not in t),
    }.items()
}

# pm4py's other two templates wrongly accept aba (non-succession) and aab (non-chain-succession).
PM4PY_NAMES = {
    "Existence": "existence",
    "Absence": "absence",
    "Exactly": "exactly_one",
    "Init": "init",
    "Responded Existence": "responded_existence",
    "Co-Existence": "coexistence",
    "Not Co-Existence": "noncoexistence",
    **{
        f"{ours}{kind.title()}": f"{theirs}{kind}"
        for ours, theirs in (("", ""), ("Alternate ", "alt"), ("Chain ", "chain"))
        for kind in ("response", "precedence", "succession")
    },
}


@pytest.fixture(scope="module")
def log():
    return log_of(TRACES)


def test_every_template_has_an_independent_definition():
    assert {rule.template for rule in DEFINITIONS} == set(TEMPLATES)


@pytest.mark.parametrize("rule", DEFINITIONS, ids=str)
def test_verdicts(log, rule):
    triggers, holds = DEFINITIONS[rule]
    satisfied = np.array([holds(trace) for trace in TRACES])
    activated = np.array([not triggers or bool(set(triggers) & set(trace)) for trace in TRACES])
    verdicts = check(log, [rule])
    assert (verdicts.violated[0] == ~satisfied).all()
    assert (verdicts.fulfilled[0] == (satisfied & activated)).all()
    assert (satisfied | activated).all()


@pytest.mark.parametrize("rule", DEFINITIONS, ids=str)
def test_a_violation_stands_at_the_first_event_after_which_nothing_can_mend_it(log, rule):
    holds = DEFINITIONS[rule][1]
    hopeful = {t[:n] for t in TRACES if holds(t) for n in range(len(t) + 1)}
    verdicts = check(log, [rule])
    for trace, position, at_end in zip(
        TRACES,
        verdicts.positions[0],
        verdicts.positions[0] > verdicts.log.traces.lengths,
        strict=True,
    ):
        if len(trace) <= LONGEST - 3:  # leaves room for any repair
            hopeless = [n for n in range(1, len(trace) + 1) if trace[:n] not in hopeful]
            assert position == (0 if holds(trace) else min(hopeless, default=len(trace) + 1))
            assert at_end == (not holds(trace) and not hopeless)


@pytest.mark.parametrize("template", [name for name, t in TEMPLATES.items() if t.arity == 2])
def test_a_rule_on_one_activity_twice_reads_each_event_as_both(log, template):
    always = ("Responded Existence", "Co-Existence", "Response", "Precedence", "Succession")
    if template in (*always, "Alternate Precedence"):
        pattern = ".*"
    elif template.startswith("Not Chain"):
        pattern = "(?!.*aa).*"
    else:
        pattern = {"Choice": ".*a.*", "Exclusive Choice": ""}.get(template, "[bc]*")
    violated = check(log, [Rule(template, ("a", "a"))]).violated[0]
    assert violated.tolist() == [not re.fullmatch(pattern, trace) for trace in TRACES]


@pytest.mark.parametrize("template", PM4PY_NAMES)
def test_agrees_with_pm4py(log, template):
    from pm4py.algo.conformance.declare.variants.classic import apply_list

    rule = Rule(template, ("a", "b")[: TEMPLATES[template].arity])
    model = {PM4PY_NAMES[template]: {("a", "b") if len(rule.activities) == 2 else "a": {}}}
    theirs = [not case["is_fit"] for case in apply_list([list(t) for t in TRACES], model)]
    assert check(log, [rule]).violated[0].tolist() == theirs


def test_rules_read_differently_and_name_their_activities():
    assert len({rule.sentence for rule in DEFINITIONS}) == len(DEFINITIONS)
    assert all(f"'{name}'" in rule.sentence for rule in DEFINITIONS for name in rule.activities)


def test_the_manual_lists_every_template_as_it_reads():
    manual = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
    for name, template in TEMPLATES.items():
        rule = Rule(name, ("A", "B")[: template.arity])
        triggers = " or ".join(rule.triggers) or "every case"
        assert f"| `{rule}` | {rule.sentence} | {triggers} |" in manual
