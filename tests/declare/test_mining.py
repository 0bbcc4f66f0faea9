from itertools import permutations

import numpy as np
import pytest

from nsad.declare.checking import check
from nsad.declare.decl import parse_rule
from nsad.declare.mining import occurrences
from nsad.declare.mining.rule_table import mine
from nsad.declare.rule import Rule
from nsad.declare.templates import TEMPLATES
from nsad.errors import NsadError
from nsad.evaluation.samples import SAMPLES
from nsad.log.read.reader import read_log
from tests.logs import log_of

SYMMETRIC = {"Choice", "Exclusive Choice", "Co-Existence", "Not Co-Existence"}


def every_rule(activities):
    return [
        Rule(name, chosen, count)
        for name, template in TEMPLATES.items()
        if template.mined
        for chosen in permutations(activities, template.arity)
        for count in ((1, 2, 3) if template.counted else (1,))
        if name not in SYMMETRIC or chosen[0] < chosen[1]
    ]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("max_support", "min_confidence"), [(1, 0), (0.3, 0.5), (0.7, 1)])
def test_finds_what_checking_every_rule_finds(monkeypatch, seed, max_support, min_confidence):
    monkeypatch.setattr(occurrences, "PAIRS_AT_ONCE", 50)
    rng = np.random.default_rng(seed)
    weights = rng.permutation([0.4, 0.3, 0.2, 0.05, 0.03, 0.02])
    log = log_of(rng.choice(list("abcdef"), rng.integers(1, 9), p=weights) for _ in range(80))
    rules = every_rule(log.activities)
    verdicts = check(log, rules)
    fulfilled = verdicts.fulfilled.sum(axis=1)
    activated = fulfilled + verdicts.violated.sum(axis=1)
    expected = [
        (str(rule), n / len(log), good / n, n, good, rule.sentence)
        for rule, n, good in zip(rules, activated, fulfilled, strict=True)
        if n / len(log) <= max_support and good / n >= min_confidence
    ]
    mined = mine(log, max_support, min_confidence)
    assert expected
    assert sorted(mined.itertuples(index=False, name=None)) == sorted(expected)


def test_support_counts_activations_and_confidence_fulfilments():
    mined = mine(log_of(["ab", "aab", "ab", "ba"] + ["b"] * 6), 1, 0).set_index("rule")
    assert mined.loc["Response[a, b]"].tolist()[:4] == [0.4, 0.75, 4, 3]


def test_awkward_names_read_back():
    names = ["PARTNER", 'say "{b}", | then', " ANCHOR]"]
    mined = mine(log_of([names]), 1, 1)
    rules = [parse_rule(text) for text in mined["rule"]]
    assert {name for rule in rules for name in rule.activities} == set(names)
    assert [rule.sentence for rule in rules] == mined["sentence"].tolist()


def test_a_log_without_rare_activities_gives_an_empty_table():
    mined = mine(log_of(["a"]))
    assert mined.empty
    assert list(mined) == ["rule", "support", "confidence", "activated", "fulfilled", "sentence"]


def test_past_the_limit_each_activity_keeps_its_best_rules():
    log = log_of(["sae"] * 100 + ["sqe", "sre"] * 3)
    whole, cut = mine(log), mine(log, limit=4)
    assert mine(log, limit=len(whole)).equals(whole)
    assert cut["rule"].tolist() == whole["rule"].tolist()[:4]
    assert (whole.attrs["left_out"], cut.attrs["left_out"]) == (0, len(whole) - 4)


def test_a_percentage_is_not_mistaken_for_a_share():
    with pytest.raises(NsadError, match="confidence must be a share from 0 to 1, not 90"):
        mine(log_of(["ab"]), min_confidence=90)


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=list(SAMPLES))
def test_the_rare_paths_of_a_sample_come_first(sample):
    first = [parse_rule(text) for text in mine(read_log(sample.log_path))["rule"][:10]]
    assert {rule.triggers for rule in sample.rules} <= {rule.triggers for rule in first}
