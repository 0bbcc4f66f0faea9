"""Answering causes, writing rules with conditions, and learning from verdicts."""

import io
import re
from pathlib import Path
from urllib.parse import parse_qs, urlparse

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from nsad.declare.checking import check
from nsad.detection.cause_wording import describe_cause
from nsad.detection.findings import rule_in
from nsad.evaluation.samples import SAMPLES
from nsad.feedback.verdicts import ANOMALY
from nsad.log.read.reader import read_log
from nsad.progress import ignore_progress
from nsad.workspace.project_store import ProjectStore
from nsad.workspace.runs import score
from nsad.workspace.views.evidence import causes_found
from nsad.workspace.views.outcome import outcome_of
from tests.detection.shop import BY_POST, events_of

SEPSIS = Path(__file__).parents[3] / "shared" / "logs" / "real" / "sepsis.csv"
PREPAID, UNAPPROVED = "Order Approve Pack Post Pay Invoice", "Order Pack Post Invoice Pay"


def project_of(user):
    [id] = parse_qs(urlparse(user.page.url).query)["project"]
    return ProjectStore(next(user.server.workspace.rglob(f"{id}.sqlite")).parent).open(id)


def shop_months():
    def month(name):
        traces = {f"{name}-{number}": BY_POST for number in range(600)}
        traces |= {f"{name}-prepaid-{number}": PREPAID for number in range(4)}
        return events_of(traces | {f"{name}-unapproved": UNAPPROVED})

    return month("may"), month("june")


def sepsis_months():
    if not SEPSIS.exists():
        pytest.skip("The real logs are not beside this checkout.")
    log = read_log(SEPSIS)
    first = log.traces.owners < 0.6 * len(log)
    events = log.events[["case", "activity", "timestamp", "resource"]]
    return events[first], events[~first]


def sole_causes(outcome):
    """By case id, the cause of each flagged case that has only one."""
    found = outcome.result.open_findings.drop_duplicates("index", keep=False)
    return pd.Series(found["cause"].to_numpy(), outcome.log.case_ids[found["index"]])


def is_of_common_steps(log, cause):
    rule, having = rule_in(cause), log.events.groupby("activity", observed=True)["case"].nunique()
    return rule and not rule.conditioned and having[list(rule.activities)].min() > len(log) / 2


def flagged_in(user, project, entry):
    user.visit(f"Review?project={project.id}&log={entry.id}")
    user.tab("Download")
    cases = pd.read_csv(io.BytesIO(user.download("CSV")), dtype={"case": str}, na_filter=False)
    return set(cases.loc[cases["flagged"], "case"])


@pytest.mark.parametrize("months", [shop_months, sepsis_months], ids=["simulated", "real"])
def test_allowing_a_cause_of_common_steps_clears_just_the_forecast_cases(user, months):
    first, later = months()
    user.load_file("first.csv", first.to_csv(index=False).encode())
    user.wait_for_results()
    project = project_of(user)
    project.add_log("later.csv", read_log(later))
    score(project, project.latest_run(), project.logs()[1], ignore_progress)
    before = [outcome_of(project, project.latest_run(), entry) for entry in project.logs()]
    sole = list(map(sole_causes, before))
    cause = next(
        cause
        for cause in causes_found(before[0]).index
        if is_of_common_steps(before[0].log, cause) and all(cause in set(one) for one in sole)
    )
    expected = [set(one.index[one == cause]) for one in sole]

    user.go("Rules")
    user.tab("Causes of the flags")
    card = user.cause(describe_cause(cause))
    while not card.count():
        user.click("Next page")
    expect(card).to_contain_text(f"Would clear {len(expected[0])} case")
    expect(card.locator(".marked").first).to_be_visible()
    user.click("This is allowed", card)
    expect(card).to_contain_text(f"Clears {len(expected[0])} case")
    user.sees(f"⚑ {before[0].flagged.sum() - len(expected[0])} case")
    user.type("Approved by", "Process owner", card)
    card.get_by_role("spinbutton").first.click()
    user.page.keyboard.type("19990101", delay=100)
    user.page.keyboard.press("Escape")
    user.main.get_by_role("heading").first.click()
    expect(card).to_contain_text("Clears 0 cases")
    user.click("No end date", card)
    expect(card).to_contain_text(f"Clears {len(expected[0])} case")
    assert project.decisions.register().allowances[0].sign_off.name == "Process owner"

    for outcome, cleared in zip(before, expected, strict=True):
        ids = outcome.log.case_ids
        assert cleared <= set(ids[check(outcome.log, [rule_in(cause)]).violated[0]])
        assert flagged_in(user, project, outcome.entry) == set(ids[outcome.flagged]) - cleared
        if months is shop_months:
            assert cleared == set(ids[ids.str.contains("prepaid")])


def test_controls_are_written_in_plain_words_with_true_counts(analyst):
    user, written = analyst, analyst.part("written")
    events = pd.read_csv(SAMPLES["purchasing"].log_path)
    approvals = events[events["activity"] == "Approve order"]
    user.go("Rules")
    user.tab("Write a rule")
    user.main.get_by_text("Never by").click()
    user.choose("This step", "Approve order")
    person = approvals["resource"].mode()[0]
    user.choose("Is never done by", f"{person} (")
    user.page.keyboard.press("Escape")
    cases = approvals.loc[approvals["resource"] == person, "case"].nunique()
    expect(written).to_contain_text(f"Broken by {cases:,} cases")

    user.main.get_by_text("Only when an amount is above").click()
    user.main.get_by_role("spinbutton", name="This limit").fill("1000")
    user.page.keyboard.press("Enter")
    small = approvals.loc[approvals["amount"] <= 1000]
    expect(written).to_contain_text(f"Broken by {small['case'].nunique():,} cases")
    expect(written.locator(".js-plotly-plot")).to_contain_text("amount")
    smallest = small.loc[small["amount"].idxmin(), "case"]
    expect(written.locator("tbody tr").first).to_contain_text(smallest)
    user.tick(written, "Required")
    user.sees("1 rule required")
    user.tab("Required rules")
    expect(user.part("required-0")).to_contain_text("its amount is at most 1,000")
    user.tab("Proposed rules")
    user.tick(user.part("proposed-0"), "Required")
    user.sees("2 rules required")


def test_verdicts_teach_a_rule_that_can_then_be_required(user):
    traces = {f"usual-{number}": BY_POST for number in range(500)}
    traces |= {f"unapproved-{number}": UNAPPROVED for number in range(100)}
    user.load_file("habit.csv", events_of(traces).to_csv(index=False).encode())
    user.wait_for_results()
    project = project_of(user)
    log = project.first_log.log
    project.verdicts.record(log, np.flatnonzero(log.case_ids.str.match("unapp"))[:5], ANOMALY)
    user.go("Fine-tune")
    user.click("Fine-tune with 5 verdicts")
    user.sees("What nsad learnt from 5 verdicts")
    expect(user.part("lesson-0")).to_contain_text(re.compile("'Approve'.*Broken by 100 cases"))
    user.tick(user.part("lesson-0"), "Required")
    user.sees("Fine-tune with 1 decision and 5 verdicts")
