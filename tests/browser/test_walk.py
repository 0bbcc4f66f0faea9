"""The five pages from end to end, as an expert walks them."""

import io
import re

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


def test_a_rare_legitimate_case_is_flagged_before_the_tick_and_cleared_after_it(user, pause):
    user.load_sample()
    assert user.number("Cases") == len(LABELS)
    process_map = user.page.locator(".stGraphVizChart svg")
    expect(process_map).to_contain_text("Pay invoice")
    expect(process_map).not_to_contain_text("Emergency order")
    user.wait_for_results()
    user.go("Load")
    user.page.get_by_role("slider").press("End")
    expect(process_map).to_contain_text("Emergency order")
    false_alarms = flagged_cases(user) & LEGITIMATE
    case = min(false_alarms)
    expect(user.open_case(case)).to_contain_text("⚑ Flagged")

    user.go("Rules")
    card = user.card("Emergency order")
    expect(card).to_contain_text(f"Covers {len(EMERGENCIES)} cases")
    expect(card).to_contain_text("A case has 'Emergency order'.")
    forecast = int(re.search(r"Would clear (\d+)", card.inner_text())[1])
    card.get_by_text("similar rules").click()
    expect(card.get_by_role("checkbox", name="Legitimate").nth(1)).to_be_attached()
    card.get_by_text("Which cases").click()
    expect(card).to_contain_text(case)
    expect(card).to_contain_text("Still flagged, for other causes")
    card.get_by_text("On the process map").click()
    expect(card.locator(".stGraphVizChart svg")).to_contain_text("Emergency order")
    user.tick(card)
    user.type("Approved by", "Head of purchasing", card)
    user.tick(card, "Allow cause 1")
    expect(card).not_to_contain_text(f"Clears {forecast} cases")
    user.tick(card, "Allow cause 1")
    user.tick(card)
    user.tick(card)
    expect(card).to_contain_text(f"Clears {forecast} cases")
    card.get_by_role("textbox", name="Reason").fill("Allowed when a line stands still")
    user.go("Results")  # without pressing Enter
    user.sees("Your latest decisions already hold")

    user.go("Fine-tune")
    pause.touch()
    user.click("Fine-tune with 1 decision")
    for live in ("Fine-tuning: ", "How well each rule is learnt", "Training step"):
        user.sees(live)
    pause.unlink()
    user.click("Next: see the results")
    cleared = user.part("list-cleared").inner_text()
    expect(user.page.locator(".js-plotly-plot")).to_contain_text("Before")
    user.sees("What each decision changed")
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
    user.wait_for_results()  # the flags have a say in the order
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
    total = user.page.get_by_text(re.compile(r"^[\d,]+ rules$"))
    unfiltered = total.inner_text()
    user.page.get_by_role("slider", name="Reliable").press("End")
    expect(total).not_to_have_text(unfiltered)
    user.choose("Activity", "Return goods")
    row = user.part("rule-0")
    expect(row).to_contain_text("Return goods")
    name = row.locator(".code").inner_text()
    user.tick(row)
    user.sees("1 rule ticked")
    user.choose("Order", "Most reliable")
    user.choose("Activity", "Split order")
    expect(row).to_contain_text("Split order")
    expect(row.get_by_role("checkbox", name="Legitimate")).not_to_be_checked()
    user.choose("Pattern", "[Precedence]")
    expect(row.locator(".code")).to_contain_text(re.compile(r"^Precedence\["))
    user.page.keyboard.press("Escape")
    user.go("Load")
    user.go("Rules")
    user.tab("Decisions")
    expect(user.part("decision-0")).to_contain_text(name)
    user.tab("All rules")
    user.choose("Activity", "Return goods")
    expect(row.get_by_role("checkbox", name="Legitimate")).to_be_checked()


def test_rules_are_written_imported_refused_and_exported(analyst):
    user = analyst
    user.go("Rules")
    user.tab("Write a rule")
    user.choose("Activity A", "Emergency order")
    user.choose("Activity B", "Approve order")
    expect(user.part("written")).to_contain_text(f"Holds in {len(EMERGENCIES)} cases")
    user.choose("Activity A", "Return goods")
    expect(user.part("written")).to_contain_text("'Approve order' came before")
    user.choose("Activity A", "Emergency order")
    user.tick(user.part("written-tick"))
    user.tab("Decisions")
    user.upload("more.decl", b"Init[Create requisition] | |\n")
    user.sees("2 rules ticked")
    user.settle()
    user.upload("wrong.decl", b"Not Response[Emergency order, Approve order] | | |\n")
    expect(user.page.get_by_role("dialog")).to_contain_text("contradict each other")
    user.click("Close", user.page.get_by_role("dialog"))
    assert parse_decl(user.download("Export as .decl").decode()) == [
        Rule("Response", ("Emergency order", "Approve order")),
        Rule("Init", ("Create requisition",)),
    ]
    table = user.download("Export as CSV")
    user.click("Undo", user.part("decision-0"))
    user.sees("1 rule ticked")
    user.upload("decisions.csv", table)
    user.sees("2 rules ticked")
