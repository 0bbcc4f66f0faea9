import pandas as pd
import pytest

from nsad.declare.breaches import breaches
from nsad.log.read.reader import read_log
from nsad.workspace.views import controls
from nsad.workspace.views.evidence import worst_breaches

START = pd.Timestamp("2030-01-01")
LOG = read_log(
    pd.DataFrame(
        [
            (case, step, START + pd.Timedelta(days=day), person, amount)
            for case, step, day, person, amount in [
                ("quick", "Claim", 0, "Ann", 900),
                ("quick", "Pay", 2, "Ann", None),
                ("late", "Claim", 0, "Ann", 500),
                ("late", "Pay", 3, "Bo", None),
                ("later", "Claim", 0, "Bo", 100),
                ("later", "Pay", 9, "Cy", None),
                ("unpaid", "Claim", 0, "Cy", 50),
            ]
        ],
        columns=["case", "activity", "timestamp", "resource", "amount"],
    )
)


@pytest.mark.parametrize(
    ("rule", "breaking"),
    [
        (controls.deadline("Claim", "Pay", 2, "d", must_come=False), "late later"),
        (controls.deadline("Claim", "Pay", 2, "d", must_come=True), "late later unpaid"),
        (controls.by_different_people("Claim", "Pay"), "quick"),
        (controls.only_by("Pay", ["Ann", "Bo"]), "later"),
        (controls.never_by("Pay", ["Ann", "Bo"]), "quick late"),
        (controls.only_when(LOG, "Claim", "amount", 100, above=True), "later unpaid"),
        (controls.only_when(LOG, "Claim", "amount", 500, above=False), "quick"),
        (controls.only_when(LOG, "Pay", "amount", 500, above=True), "late later"),
        (controls.only_when(LOG, "Pay", "amount", 500, above=False), "quick"),
    ],
    ids=str,
)
def test_a_control_is_broken_by_the_cases_that_its_words_say(rule, breaking):
    assert set(LOG.case_ids[breaches(LOG, rule)["index"]]) == set(breaking.split())


@pytest.mark.parametrize(
    ("amount", "worst"), [(None, {"later": 7, "late": 1}), ("amount", {"late": 500, "later": 100})]
)
def test_breaches_sort_by_overshoot_or_by_an_amount(amount, worst):
    found = breaches(LOG, controls.deadline("Claim", "Pay", 2, "d", must_come=False))
    found = worst_breaches(LOG, found, amount)
    assert [*zip(LOG.case_ids[found["index"]], found["measure"], strict=True)] == [*worst.items()]
