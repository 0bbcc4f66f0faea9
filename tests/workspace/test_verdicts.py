import numpy as np
import pandas as pd
import pytest

from nsad.feedback.fingerprints import FORMAT_1, fingerprints
from nsad.log.read.reader import read_log
from tests.logs import log_of

EVENTS = pd.DataFrame(
    [
        ("x", "Order", "2025-01-01 10:00", "Buyer 1", "6", "North", 0),
        ("x", "Pay", "2025-01-02 10:00", None, None, "North", 1),
        ("y", "Ask", "2025-01-03 10:00", "Buyer 2", "7", "South", 2),
    ],
    columns=["case", "activity", "timestamp", "resource", "amount", "site", "Row index"],
)


@pytest.fixture
def verdicts(store):
    """With x and y judged."""
    project = store.create("first.csv", read_log(EVENTS))
    project.verdicts.record(project.first_log.log, np.array([0, 1]), "legitimate")
    return project.verdicts


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("activity", "Ask"),
        ("resource", "Buyer 2"),
        ("timestamp", "2025-01-02 11:00"),
        ("amount", "60"),
        ("site", "South"),
        ("site", None),
    ],
)
def test_a_verdict_ends_when_its_case_changes(verdicts, column, value):
    changed = EVENTS.copy()
    changed.loc[1, column] = value
    assert list(verdicts.in_force(read_log(changed)).by_case_id()) == ["y"]


@pytest.mark.parametrize(
    "later",
    [
        EVENTS.assign(supplier="Acme"),
        EVENTS.drop(columns=["site", "resource"]),
        EVENTS.assign(amount=[6.0, None, 7.0]),
        EVENTS.assign(amount=["6.00", None, "7.0"]),
        EVENTS.assign(**{"Row index": [5, 6, 7]}),
        EVENTS.rename(columns={"site": "case:site"})[::-1],
        EVENTS.astype({"timestamp": "datetime64[ns]"}),
    ],
)
def test_a_verdict_holds_in_another_export_of_the_same_case(verdicts, later):
    assert set(verdicts.in_force(read_log(later)).by_case_id()) == {"x", "y"}


def test_no_release_changes_a_fingerprint():
    for log in (read_log(EVENTS), read_log(EVENTS[:2])):
        columns = (FORMAT_1, "activity", "timestamp", "amount")
        assert [fingerprints(log, column)[0] for column in columns] == [
            -3060281363394420346,
            -434174423860592765,
            -5889159125310267037,
            3507020995906572191,
        ]


def test_undo_offers_nothing_that_this_log_does_not_show(verdicts):
    first, later = read_log(EVENTS), log_of({"z": "AB"})
    assert verdicts.in_force(later).undoable() is None
    assert verdicts.in_force(read_log(EVENTS[:2])).undoable() is None
    verdicts.record(later, np.array([0]), "anomaly")
    verdicts.undo(verdicts.in_force(first).undoable())
    assert verdicts.in_force(first).waiting.all()
    assert verdicts.in_force(later).judgements() == {"z": "anomaly"}


def test_a_comment_is_kept_without_a_verdict(verdicts):
    log = log_of({"z": "AB"})
    verdicts.comment(log, 0, "Ask the buyer")
    kept = verdicts.in_force(log)
    assert (kept.of(0).comment, kept.waiting.tolist(), kept.digest) == ("Ask the buyer", [True], "")


def test_a_verdict_changes_the_digest_but_a_comment_does_not(verdicts):
    log = read_log(EVENTS)
    before = verdicts.in_force(log).digest
    verdicts.comment(log, 0, "Agreed")
    assert verdicts.in_force(log).digest == before
    verdicts.record(log, np.array([0]), "anomaly")
    assert verdicts.in_force(log).digest != before


def test_a_group_verdict_without_a_comment_leaves_each_case_its_own(verdicts):
    log = read_log(EVENTS)
    verdicts.comment(log, 0, "Agreed")
    verdicts.record(log, np.array([0, 1]), "unsure")
    kept = verdicts.in_force(log).by_case_id().values()
    assert [(one.judgement, one.comment) for one in kept] == [("unsure", "Agreed"), ("unsure", "")]


def test_a_comment_as_it_is_typed_and_its_verdict_are_one_step_to_undo(verdicts):
    log = read_log(EVENTS)
    before = verdicts.in_force(log).by_case_id()
    for typed in ("Paid", "Paid twice"):
        verdicts.comment(log, 0, typed)
    verdicts.record(log, np.array([0]), "anomaly")
    assert verdicts.in_force(log).of(0).comment == "Paid twice"
    verdicts.undo(verdicts.in_force(log).undoable())
    assert verdicts.in_force(log).by_case_id() == before
