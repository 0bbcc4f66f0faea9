from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest

from nsad.declare.checking import check
from nsad.declare.decl import parse_rule
from nsad.declare.mining.grouping import behaviours, suggest_rule
from nsad.evaluation.samples import SAMPLES
from nsad.log.read.reader import read_log
from tests.logs import log_of

ORDINARY = ["sabcde"] * 1000


def rules_of(found):
    return [str(behaviour.rule) for behaviour in found]


@pytest.mark.parametrize("with_flags", [False, True])
@pytest.mark.parametrize("sample", SAMPLES.values(), ids=list(SAMPLES))
def test_the_rare_paths_of_a_sample_lead_and_are_safe_to_tick(sample, with_flags):
    log, labels = read_log(sample.log_path), pd.read_csv(sample.labels_path, index_col="case")
    labels = labels.loc[log.case_ids]
    normal = (labels["kind"] == "normal").to_numpy()
    paths = labels["path"].dropna().unique()
    # The hardest flags: every anomaly, and none of the rare paths.
    leading = behaviours(log, flagged=~normal if with_flags else None)[: len(paths)]
    for path in paths:
        legitimate = np.flatnonzero(normal & (labels["path"] == path))
        assert any(np.isin(legitimate, behaviour.cases).all() for behaviour in leading)
    assert not any(normal[behaviour.violating].any() for behaviour in leading)


def test_steps_of_one_path_share_a_card_though_anomalies_drop_some():
    (found,) = behaviours(log_of(ORDINARY + ["saxybcde"] * 6 + ["saxbcde", "saybcde"]))
    assert (found.activities, str(found.rule)) == (("x", "y"), "Response[x, y]")
    assert (found.cases.tolist(), found.violating.tolist()) == ([*range(1000, 1006)], [1006])


def test_the_rule_names_the_step_that_the_path_moves():
    assert rules_of(behaviours(log_of(ORDINARY + ["sxbcdae"] * 4))) == ["Response[x, a]"]


def test_a_rule_that_part_of_the_path_would_violate_is_not_offered():
    (found,) = behaviours(log_of(ORDINARY + ["sxbcdae"] * 30 + ["sxbcde"] * 5))
    assert found.fulfilled == found.activated == 35


def test_an_optional_second_step_leaves_no_case_of_the_path_out():
    (found,) = behaviours(log_of(ORDINARY + ["saxbcyde"] * 7 + ["saxbcde"] * 3))
    assert (found.activities, found.fulfilled) == (("x", "y"), 10)


def test_a_small_path_outranks_plenty_of_noise_and_one_offs():
    noise = ["sabcde"[:n] + "n" + "sabcde"[n:] for n in range(7)] * 5
    log = log_of(ORDINARY + noise + ["saobcde", "s" + "l" * 50 + "e"] + ["sabxde"] * 3)
    for flagged in (None, np.arange(len(log)) >= 1000):
        found = behaviours(log, flagged=flagged)
        assert [behaviour.activities for behaviour in found[:2]] == [("x",), ("n",)]


def test_flags_change_the_order_but_not_the_rules():
    log = log_of(ORDINARY + ["sxbcde"] * 20 + ["sabcye"] * 5)
    blind, informed = behaviours(log), behaviours(log, flagged=np.arange(len(log)) >= 1020)
    assert [(b.activities, b.flagged) for b in informed] == [(("y",), 5), (("x",), 0)]
    assert rules_of(informed) == rules_of(blind)[::-1]


def test_no_equivalent_follows_from_another_rule_of_its_card():
    (found,) = behaviours(log_of(ORDINARY + ["saxybcde"] * 5))
    rules = [found.rule, *found.equivalents]
    assert parse_rule("Chain Succession[x, y]") in rules
    for strong, weak in permutations(rules, 2):
        if weak != found.rule and set(strong.activities) == set(weak.activities):
            traces = [t for n in range(1, 5) for t in product([*weak.activities, "z"], repeat=n)]
            violated = check(log_of(traces), [strong, weak]).violated
            assert (violated[1] & ~violated[0]).any(), (strong, weak)


def test_cases_are_those_that_checking_finds():
    rng = np.random.default_rng(0)
    log = log_of(rng.choice(list("abcdefghijkl"), rng.integers(1, 6)) for _ in range(60))
    found = behaviours(log, max_support=1, min_confidence=0)
    verdicts = check(log, [behaviour.rule for behaviour in found])
    assert len(found) == 12
    for behaviour, good, bad in zip(found, verdicts.covered, verdicts.violated, strict=True):
        assert behaviour.cases.tolist() == np.flatnonzero(good).tolist()
        assert behaviour.violating.tolist() == np.flatnonzero(bad).tolist()


@pytest.mark.parametrize("traces", [["a"], ["ab"], ["aaa", "a"]])
def test_tiny_logs_have_nothing_rare(traces):
    assert behaviours(log_of(traces)) == []


def test_a_suggestion_is_a_rule_that_the_case_fulfils():
    log = log_of(ORDINARY + ["sxbcdae"] * 9 + ["sxbcde", "sbacde"])
    assert suggest_rule(log, 1000) == parse_rule("Response[x, a]")
    for_the_violator = suggest_rule(log, 1009)
    assert for_the_violator.triggers == ("x",)
    assert check(log, [for_the_violator]).fulfilled[0, 1009]
    assert suggest_rule(log, 0) is None
    assert suggest_rule(log, 1010) is None
