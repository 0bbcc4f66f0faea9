import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nsad
from nsad.analysis.why import Exposure, sentence
from nsad.cli import main
from nsad.declare.decl import parse_rule
from nsad.log.boundaries import export_cuts
from nsad.log.window import Cuts
from nsad.report.why import Why
from tests.logs import log_of

RULE = "Precedence[Check, Pay]"
SIZE = 3000


def some_cases(seed=0):
    chance = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "case": np.arange(SIZE).astype(str),
            "begun": pd.to_datetime(chance.integers(0, 3650, SIZE), unit="D", origin="2000-01-01"),
            "team": chance.choice(list("nesw"), SIZE),
            "amount": chance.integers(1, 1000, SIZE),
            "payer": chance.choice([f"p{n}" for n in range(30)], SIZE),
            "reference": chance.permutation(SIZE).astype(str),
            "luck": chance.random(SIZE),
        }
    )


def log_where(cases, broken):
    """A broken case pays without a check."""
    steps = [
        cases.assign(activity="Open", resource="desk", timestamp=cases["begun"]),
        cases[~broken].assign(activity="Check", resource="checker", timestamp=cases["begun"]),
        cases.assign(activity="Pay", resource=cases["payer"], timestamp=cases["begun"]),
    ]
    return nsad.read_log(pd.concat(steps).drop(columns=["begun", "payer", "luck"]))


def named(cases, broken):
    table = nsad.why(log_where(cases, broken), [RULE])
    return list(zip(table["factor"], table["value"], strict=True))


def test_a_person_and_a_team_are_named_with_their_counts():
    cases = some_cases()
    broken = cases["luck"] < 0.03 + 0.6 * (cases["payer"] == "p7") + 0.08 * (cases["team"] == "w")
    table = nsad.why(log_where(cases, broken), [RULE])
    own, others = broken[cases["payer"] == "p7"], broken[cases["payer"] != "p7"]
    assert table.iloc[0].tolist() == pytest.approx(
        [RULE, "resource", "p7", len(own), own.sum(), own.mean(), others.mean()]
    )
    assert table[["factor", "value"]][1:].to_numpy().tolist() == [["team", "w"]]


def test_amounts_are_named_in_bands():
    cases = some_cases()
    (factor, value), *_ = named(cases, cases["luck"] < 0.05 + 0.4 * (cases["amount"] > 900))
    assert factor == "amount"
    assert value.endswith(" to 999")


def test_a_sentence_leaves_out_the_mark_of_a_cases_column():
    cases = some_cases().rename(columns={"team": "(case)_team"})
    log = log_where(cases, cases["luck"] < 0.05 + 0.3 * (cases["(case)_team"] == "w"))
    factors = Exposure.of_rule(log, parse_rule(RULE), export_cuts(log)).factors()
    assert "cases where team is w " in sentence(next(factors.itertuples()))


@pytest.mark.parametrize("seed", range(5))
def test_nothing_is_named_by_chance(seed):
    cases = some_cases(seed)
    assert named(cases, cases["luck"] < 0.2) == []


def test_columns_that_restate_the_outcome_are_not_named():
    cases = some_cases()
    broken = cases["luck"] < 0.2
    cases["status"] = np.where(broken, "unchecked", "checked " + cases["team"])
    cases["risk"] = 1 - cases["luck"]
    cases["checked on floor"] = cases["team"].mask(broken)
    assert named(cases, broken) == []


def test_a_person_is_not_named_for_having_worked_in_a_bad_year():
    cases = some_cases()
    bad_year = cases["begun"].dt.year == 2005
    cases.loc[bad_year & (cases["team"] == "n"), "payer"] = "temp"
    broken = cases["luck"] < np.where(bad_year, 0.9, 0.1)
    found = named(cases, broken)
    assert found[0] == ("period", "2005")
    assert {factor for factor, _ in found} == {"period"}


def test_a_cause_has_its_rate_over_time_and_its_words():
    cases = some_cases()
    broken = cases["luck"] < np.where(cases["begun"].dt.year == 2005, 0.9, 0.1)
    log = log_where(cases, broken)
    indices = log.case_ids.get_indexer(cases["case"][broken])
    by_year = broken.groupby(cases["begun"].dt.year.astype(str))
    for cause in RULE, "a key that is no rule":
        exposure = Exposure.of_cause(log, cause, indices, export_cuts(log))
        assert exposure.over_time().set_index("period")["share"].equals(by_year.mean())
    assert sentence(next(exposure.factors().itertuples())) == (
        f"Seen in {by_year.sum()['2005']} of the {by_year.size()['2005']} cases begun in 2005 "
        f"({by_year.mean()['2005']:.0%}), against 10% elsewhere."
    )


def test_every_case_that_breaks_a_causes_rule_counts_though_few_have_the_finding():
    cases = some_cases()
    broken = (cases["begun"].dt.year == 2005) & (cases["luck"] < 0.2)
    log = log_where(cases, broken)
    found = log.case_ids.get_indexer(cases["case"][broken][:2])
    exposure = Exposure.of_cause(log, RULE, found, export_cuts(log))
    assert exposure.did.sum() == broken.sum()
    assert exposure.factors()["value"][0] == "2005"
    assert Why(exposure, found=2).extent == (
        f"Happens in {broken.sum()} of the 3,000 cases where it could ({broken.mean():.1%}). "
        "It is a finding in 2 of them."
    )


def test_a_running_case_counts_just_if_a_required_rule_would_flag_it():
    log = log_of(["ab", "ab", "a"])
    log.events["amount"] = [1, 1, 1, 2, 1]
    cuts = Cuts(np.array([False, True, False]), np.zeros(3, bool))
    exposure = Exposure.of_rule(log, parse_rule("Response[a, b] | |same amount |"), cuts)
    assert (exposure.could.tolist(), exposure.did.tolist()) == ([1, 0, 1], [0, 0, 1])


def test_cases_that_are_still_open_make_no_period_stand_out():
    cases = some_cases()
    closed = cases[cases["luck"] > 0.05].assign(activity="Close")
    closed["begun"] += pd.to_timedelta(closed["amount"] // 2, "D")
    events = pd.concat([cases.assign(activity="Open"), closed]).query("begun < '2009-12-30'")
    log = nsad.read_log(events[["case", "activity", "begun"]])
    assert nsad.why(log, ["Response[Open, Close]"]).empty


def test_a_bare_log_has_no_factors():
    assert nsad.why(log_of(["AB", "B"] * 50), ["Precedence[A, B]", "Init[X]"]).empty


def test_the_command_writes_the_table(tmp_path):
    cases = some_cases()
    log = log_where(cases, cases["luck"] < 0.05 + 0.3 * (cases["team"] == "w"))
    source, rules, out = (tmp_path / name for name in ("log.csv", "rules.decl", "out.csv"))
    log.events.to_csv(source, index=False)
    rules.write_text(RULE)
    result = CliRunner().invoke(main, ["why", str(source), f"--rules={rules}", f"--out={out}"])
    assert result.exit_code == 0, result.output
    header, row = out.read_text("utf-8-sig").splitlines()
    assert header == "rule,factor,value,cases,broken,share,share_elsewhere"
    assert row.startswith(f'"{RULE}",team,w,')
