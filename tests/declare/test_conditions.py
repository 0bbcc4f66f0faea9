from datetime import timedelta
from itertools import product

import pandas as pd
import pytest

from nsad.declare import offences
from nsad.declare.checking import check
from nsad.declare.decl import parse_rule
from nsad.declare.templates import TEMPLATES
from nsad.errors import NsadError
from nsad.log.read.reader import read_log
from tests.declare import brute_force
from tests.declare.brute_force import ACTIVATIONS, START, TARGETS, WINDOWS
from tests.logs import log_of

CASES = brute_force.random_cases(80)
LOG = brute_force.log_from(CASES)
UNTIL = 9


def verdicts(log, rule, **options):
    return check(log, [parse_rule(rule)], **options).to_frame()["verdict"].tolist()


def read(*rows, columns="case activity timestamp"):
    return read_log(pd.DataFrame(rows, columns=columns.split()))


@pytest.mark.parametrize("name", TEMPLATES)
def test_agrees_with_plain_loops(name, monkeypatch):
    monkeypatch.setattr(offences, "PAIRS_AT_ONCE", 64)
    template = TEMPLATES[name]
    pairs = ["a"] if template.arity == 1 else ["ab", "aa"] if template.links else ["ab"]
    counts, targets = (1, 2) if template.counted else (1,), TARGETS if template.links else [""]
    settings = list(product(pairs, counts, ACTIVATIONS, targets, WINDOWS))
    rules = [
        parse_rule(f"{name}{count}[{', '.join(names)}] |{'|'.join(conditions)}")
        for names, count, *conditions in settings
    ]
    found = check(LOG, rules, until=START + timedelta(hours=UNTIL)).to_frame()["verdict"]
    expected = [brute_force.verdict(case, name, *one, UNTIL) for case in CASES for one in settings]
    assert found.tolist() == expected


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_condition_that_always_holds_changes_neither_verdicts_nor_positions(name):
    log = log_of(t for n in range(1, 6) for t in product("abc", repeat=n))
    plain = f"{name}[{'a' if TEMPLATES[name].arity == 1 else 'a, b'}]"
    both = check(log, [parse_rule(plain), parse_rule(f"{plain} |A.activity is not z")])
    for table in (both.fulfilled, both.violated, both.positions):
        assert (table[0] == table[1]).all()


def test_days_go_by_the_clock_of_the_log_and_hours_do_not():
    log = read(("1", "a", "2024-10-26T00:00+02:00"), ("1", "b", "2024-10-28T00:00+01:00"))
    assert verdicts(log, "Response[a, b] | | |0,2,d") == ["fulfilled"]
    assert verdicts(log, "Response[a, b] | | |0,48,h") == ["violated"]


def test_a_deadline_is_pending_until_the_export_passes_it():
    log = read(("old", "a", "2024-01-01"), ("new", "a", "2024-01-08"), ("x", "b", "2024-01-10"))
    rule = "Response[a, b] | | |0,5,d"
    assert sorted(verdicts(log, rule)) == ["pending", "vacuous", "violated"]
    assert "pending" not in verdicts(log, rule, until=pd.Timestamp("2024-01-14"))


@pytest.mark.parametrize(
    ("condition", "matching"),
    [
        ("A.v is 6", ["6", "6.0"]),
        ("A.v is 6.0", ["6", "6.0"]),
        ("A.v is 006", ["006"]),
        ("A.v = 6", ["6", "6.0", "006"]),
        ("A.v is True", ["true"]),
        ("A.v is not 6", ["006", "true", "two words"]),
        ("A.v != 7", ["6", "6.0", "006"]),
        ("not A.v < 6", ["6", "6.0", "006"]),
        ("A.V in (two words, 9)", ["two words"]),
    ],
)
def test_how_values_match_and_that_a_missing_one_matches_nothing(condition, matching):
    values = ["6", "6.0", "006", "true", "two words", None]
    log = log_of(["a"] * len(values))
    log.events["case:v"] = pd.Series(values, dtype="category")
    found = verdicts(log, f"Existence[a] |{condition} |")
    assert [v for v, said in zip(values, found, strict=True) if said == "fulfilled"] == matching


def test_waiting_and_working_are_told_apart():
    log = read(
        ("1", "a", "2024-01-01 08:00", "complete"),
        ("1", "b", "2024-01-01 11:00", "start"),
        ("1", "b", "2024-01-01 11:30", "complete"),
        columns="case activity timestamp lifecycle:transition",
    )
    rule = "Existence[b] |A.time:waiting = 3 h and A.time:working = 30m |"
    assert verdicts(log, rule) == ["fulfilled"]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("Absence[a] |A.amuont > 1 |", "'amuont', which is not a column.*Did you mean 'amount'"),
        ("Absence[a] |A.resource > 1 |", "'resource' as a number"),
        ("Absence[a] |A.time:working > 1 h |", "no start times"),
    ],
)
def test_a_condition_that_the_log_cannot_answer_is_refused(rule, message):
    with pytest.raises(NsadError, match=message):
        verdicts(LOG, rule)


def test_a_time_window_needs_times():
    with pytest.raises(NsadError, match="no times"):
        verdicts(log_of(["ab"]), "Response[a, b] | | |0,1,d")
