import pandas as pd
import pm4py
import pytest

import nsad
from nsad.declare.rule import Rule

EVENTS = pd.DataFrame(
    {
        "case": [7, 7, 8],
        "activity": ["Pay", "Order", "Order"],
        "timestamp": pd.to_datetime(["2025-01-02", "2025-01-01", "2025-01-03"]),
    }
)
RULE = "Response[Order, Pay]"
VERDICTS = [["7", RULE, "fulfilled"], ["8", RULE, "violated"]]


def test_every_form_of_a_log_gives_the_same_verdicts(tmp_path):
    untouched = EVENTS.copy()
    path = tmp_path / "log.csv"
    EVENTS.to_csv(path, index=False)
    of_pm4py = pm4py.format_dataframe(EVENTS.copy(), "case", "activity", "timestamp")
    for log in (EVENTS, of_pm4py, path, str(path), nsad.read_log(path)):
        assert nsad.check(log, [RULE]).to_numpy().tolist() == VERDICTS
    assert EVENTS.equals(untouched)


def test_every_form_of_rules_gives_the_same_verdicts(tmp_path):
    path = tmp_path / "rules.decl"
    path.write_text(f"{RULE} | | |\n")
    for rules in (path, str(path), [Rule("Response", ("Order", "Pay"))], pd.Series([RULE])):
        assert nsad.check(EVENTS, rules).to_numpy().tolist() == VERDICTS


def test_a_wrong_rule_is_refused_before_any_training():
    reports = []
    many = pd.DataFrame({"case": range(50), "activity": "Order"})
    with pytest.raises(nsad.NsadError, match="'Pay'"):
        nsad.detect(many, [RULE], on_progress=reports.append)
    assert reports == []
