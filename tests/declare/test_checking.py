import numpy as np
import pandas as pd
import pytest

from nsad.declare import checking
from nsad.declare.checking import check
from nsad.declare.decl import parse_rule
from nsad.errors import NsadError
from tests.logs import log_of


def test_the_table_has_a_verdict_for_each_case_and_rule():
    rules = [parse_rule("Response[a, b]"), parse_rule("Init[c]")]
    assert check(log_of(["ab", "ca", "c"]), rules).to_frame().values.tolist() == [
        ["0", "Response[a, b]", "fulfilled"],
        ["0", "Init[c]", "violated"],
        ["1", "Response[a, b]", "violated"],
        ["1", "Init[c]", "fulfilled"],
        ["2", "Response[a, b]", "vacuous"],
        ["2", "Init[c]", "fulfilled"],
    ]


def test_no_rules_give_an_empty_table():
    assert check(log_of(["ab"]), []).to_frame().shape == (0, 3)


def test_an_activity_that_the_log_lacks_never_happens():
    verdicts = check(log_of(["ab"]), [parse_rule("Response[x, a]"), parse_rule("Response[a, x]")])
    assert verdicts.to_frame()["verdict"].tolist() == ["vacuous", "violated"]


@pytest.mark.parametrize(
    ("rule", "covered"),
    [
        ("Response[r, e]", {"sre", "srre"}),
        ("Response[s, e]", {"sae", "sre", "srre", "sqe"}),
        ("Existence[r]", {"sre", "srre"}),
        ("Existence[e]", set()),
        ("Absence2[r]", {"sre"}),
        ("Absence[a]", {"sre", "srre", "sqe"}),
        ("Choice[a, r]", {"sre", "srre"}),
        ("Choice[q, r]", {"sre", "srre", "sqe"}),
        ("Not Co-Existence[a, r]", {"sre", "srre"}),
        ("Succession[r, e]", {"sre", "srre"}),
        ("Succession[s, e]", set()),
    ],
)
def test_a_rule_covers_the_rare_cases_that_it_singles_out(rule, covered):
    traces = np.array(["sae"] * 97 + ["sre", "srre", "sqe"])
    assert set(traces[check(log_of(traces), [parse_rule(rule)]).covered[0]]) == covered


def test_batches_of_rules_do_not_change_the_verdicts(monkeypatch):
    log = log_of(["abc", "cba", "abc", "b", "acca"])
    rules = [parse_rule(f"Chain Response[{a}, {b}]") for a in "abc" for b in "abc" if a != b]
    whole = check(log, rules)
    monkeypatch.setattr(checking, "RULES_AT_ONCE", 4)
    batched = check(log, rules)
    assert batched.to_frame().equals(whole.to_frame())
    assert (batched.positions == whole.positions).all()


def test_too_many_verdicts_are_refused():
    with pytest.raises(NsadError, match="Keep at most 200,000 rules"):
        check(log_of(["a"] * 1000), [parse_rule("Init[a]")] * 200_001)


def test_the_table_is_the_same_a_few_cases_at_a_time(monkeypatch):
    monkeypatch.setattr(checking, "ROWS_AT_ONCE", 4)
    verdicts = check(log_of(["ab", "ca", "c"]), [parse_rule("Response[a, b]")] * 2)
    frames = list(verdicts.to_frames())
    assert [len(frame) for frame in frames] == [4, 2]
    assert pd.concat(frames, ignore_index=True).astype(str).equals(verdicts.to_frame())
