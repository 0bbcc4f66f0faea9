"""The five pages from end to end, as an expert walks them."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from nsad.declare.decl import parse_decl
from nsad.declare.rule import Rule
from nsad.evaluation.samples import SAMPLES

LABELS = pd.read_csv(SAMPLES["purchasing"].labels_path)
EMERGENCIES = LABELS[LABELS["path"] == "Emergency order"]
LEGITIMATE = set(EMERGENCIES.loc[EMERGENCIES["kind"] == "normal", "case"])
PAID_TWICE = EMERGENCIES.loc[EMERGENCIES["kind"] == "rework", "case"].iloc[0]


def flagged_cases(user):
    user.go("Review")
    user.tab("Download")
    cases = pd.read_csv(io.BytesIO(user.download("CSV")))
    user.tab("Cases")
    return set(cases.loc[cases["flagged"], "case"])


def test_a_rare_legitimate_case_is_flagged_before_the_tick_and_cleared_after_it(user):
    user.load_sample()
    assert user.number("Cases") == len(LABELS)
    expect(user.page.locator(".stGraphVizChart svg")).to_contain_text("Pay invoice")
    user.wait_for_results()
    false_alarms = flagged_cases(user) & LEGITIMATE
    case = min(false_alarms)
    expect(user.open_case(case)).to_contain_text("⚑ Flagged")

    user.go("Rules")
    card = user.card("Emergency order")
    expect(card).to_contain_text(f"Covers {len(EMERGENCIES)} cases")
    card.get_by_text("Which cases").click()
    expect(card).to_contain_text(case)
    expect(card).to_contain_text("have other problems")
    card.get_by_text("On the process map").click()
    expect(card.locator(".stGraphVizChart svg")).to_contain_text("Emergency order")
    user.tick(card)
    user.type("Approved by", "Head of purchasing", card)
    card.get_by_role("textbox", name="Reason").fill("Allowed when a line stands still")
    user.go("Results")  # without pressing Enter
    user.sees("do not reflect your latest ticks")

    user.fine_tune()
    user.sees("How well each rule is learnt")
    user.click("Next: see the results")
    cleared = user.part("list-cleared").inner_text()
    expect(user.page.locator(".js-plotly-plot")).to_contain_text("Before")
    user.sees("What each rule changed")
    user.sees("Anomalies found (recall)")

    flagged = flagged_cases(user)
    assert PAID_TWICE in flagged
    assert len(flagged & LEGITIMATE) < len(false_alarms) / 2
    case = min(false_alarms - flagged)
    assert case in cleared
    expect(user.open_case(case)).to_contain_text("Not flagged")
    user.tab("Download")
    report = user.download("Report").decode()
    assert "Head of purchasing" in report and "Allowed when a line stands still" in report


def test_each_page_opened_too_early_points_to_the_missing_step(user):
    for path in ["Rules", "Fine-tune", "Results", "Review", "Next_month"]:
        user.visit(path)
        user.sees("There is no log yet")
    user.click("Go to Load")
    user.sees("Your own log")


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_a_samples_rare_paths_are_among_its_first_ten_cards(user, sample):
    user.load_sample(sample.title)
    user.go("Rules")
    marked = user.page.locator("[class*=st-key-card-] .marked")
    for rule in sample.rules:
        expect(marked.get_by_text(rule.triggers[0], exact=True).first).to_be_visible()
    assert user.page.locator("[class*=st-key-card-]").count() <= 10


def test_ticks_survive_filtering_sorting_and_page_changes(analyst):
    user = analyst
    user.go("Rules")
    user.tab("All rules")
    expect(user.page.locator(".js-plotly-plot")).to_contain_text("Confidence")
    user.choose("Activity", "Return goods")
    row = user.part("rule-0")
    expect(row).to_contain_text("Return goods")
    name = row.locator(".code").inner_text()
    user.tick(row)
    user.sees("1 rule ticked")
    user.choose("Order", "Most reliable")
    user.choose("Activity", "Split order")
    expect(row).to_contain_text("Split order")
    expect(row.get_by_role("checkbox")).not_to_be_checked()
    user.go("Load")
    user.go("Rules")
    user.tab("Ticked rules")
    expect(user.part("ticked-0")).to_contain_text(name)
    expect(user.part("ticked-0").get_by_role("checkbox")).to_be_checked()
    user.tab("All rules")
    user.choose("Activity", "Return goods")
    expect(row.get_by_role("checkbox")).to_be_checked()


def test_rules_are_written_imported_refused_and_exported(analyst):
    user = analyst
    user.go("Rules")
    user.tab("Write a rule")
    user.choose("Activity A", "Emergency order")
    user.choose("Activity B", "Approve order")
    expect(user.part("written")).to_contain_text(f"Holds in {len(EMERGENCIES)} cases")
    user.tick(user.part("written"))
    user.tab("Ticked rules")
    user.upload("more.decl", b"Init[Create requisition] | |\n")
    user.sees("2 rules ticked")
    user.upload("wrong.decl", b"Not Response[Emergency order, Approve order] | | |\n")
    expect(user.page.get_by_role("dialog")).to_contain_text("contradict each other")
    user.click("Close", user.page.get_by_role("dialog"))
    assert parse_decl(user.download("Export as .decl").decode()) == [
        Rule("Response", ("Emergency order", "Approve order")),
        Rule("Init", ("Create requisition",)),
    ]
