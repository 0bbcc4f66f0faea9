"""What holds of every perspective."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from nsad.declare.checking import check
from nsad.declare.decl import parse_rule
from nsad.detection.findings import COLUMNS
from nsad.detection.perspectives.catalogue import PERSPECTIVES
from nsad.evaluation import processes, tampering
from nsad.evaluation.injection import inject
from nsad.evaluation.samples import SAMPLES
from nsad.evaluation.simulation import simulate
from nsad.log.boundaries import export_cuts
from tests.logs import log_of

AMOUNTS = ["claimed", "paid"]
KINDS = {
    "slow": tampering.slow("Approve claim"),
    "rushed": tampering.rushed(),
    "inflated": tampering.inflated(AMOUNTS),
    "overpaid": tampering.exceeding("paid", "claimed"),
    "same person": tampering.same_person("Assess damage", "Approve claim"),
    "ping-pong": tampering.ping_pong,
}
each_perspective = pytest.mark.parametrize("perspective", PERSPECTIVES.values(), ids=PERSPECTIVES)


@pytest.fixture(scope="module")
def claims():
    log, _ = simulate(processes.claims(), 2000)
    return tampering.tamper(inject(log, 0.03), KINDS, 10)


def judge(model, log):
    return model.findings(log, export_cuts(log))


def flags(log, amounts):
    tables = (judge(each.fit(log, amounts), log) for each in PERSPECTIVES.values())
    return pd.Series(np.isin(range(len(log)), pd.concat(tables)["index"]))


def test_planted_anomalies_are_found_among_those_of_flow(claims):
    shares = flags(claims.log, AMOUNTS).groupby(claims.labels["kind"]).mean()
    assert shares[list(KINDS)].min() >= 0.9
    assert shares["normal"] <= 0.003


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=list(SAMPLES))
def test_a_sample_shows_its_tampered_cases_and_spares_its_rare_paths(sample):
    log, labels = sample.generate()
    flagged = flags(log, sample.amounts)
    assert flagged[labels["kind"].isin(sample.tamperings)].all()
    assert not flagged[(labels["kind"] == "normal") & (labels["path"] != "")].any()


@each_perspective
def test_check_confirms_each_rule_and_the_count_in_its_reason(perspective, claims):
    table = judge(perspective.fit(claims.log, AMOUNTS), claims.log)
    assert list(table) == list(COLUMNS) and (table["weight"] > 0).all()
    ruled = table[table["cause"].str.endswith(("|", ",s", ",m", ",h", ",d"))]
    assert len(ruled) > len(table) / 3
    for cause, rows in ruled.groupby("cause"):
        violated = check(claims.log, [rule := parse_rule(cause)]).violated[0]
        assert str(rule) == cause and violated[rows["index"]].all()
        if rule.template != "Precedence":  # which a case without the first step breaks too
            count = re.search(r"(\d+) of [\d,]+ cases", rows["reason"].iloc[0])[1]
            assert int(count) == violated.sum()


@each_perspective
def test_a_saved_model_judges_a_case_alone_as_it_does_among_others(perspective, claims):
    model = perspective.fit(claims.log, AMOUNTS)
    saved = perspective.from_json(json.loads(json.dumps(model.to_json(), allow_nan=False)))
    whole = judge(model, claims.log)
    for case in whole["index"].unique()[::7]:
        alone = judge(saved, claims.log.take(np.array([case]))).assign(index=case)
        pd.testing.assert_frame_equal(alone, whole[whole["index"] == case].reset_index(drop=True))


@each_perspective
def test_a_log_without_the_columns_or_with_one_case_gives_nothing(perspective, claims):
    bare, single = log_of(["ab", "a"]), claims.log.take(np.arange(1))
    assert judge(perspective.fit(claims.log, AMOUNTS), bare).empty
    for learnt in (bare, single):
        assert judge(perspective.fit(learnt, AMOUNTS), claims.log).empty


@each_perspective
def test_the_recounts_of_parts_add_up_to_what_was_learnt_from_the_whole(perspective, claims):
    model, cases = perspective.fit(claims.log, AMOUNTS), np.arange(len(claims.log))
    parts = [model.recount(claims.log.take(some)) for some in np.split(cases, [1, 700])]
    assert model not in parts
    assert perspective.total(parts) == model
