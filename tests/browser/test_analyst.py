"""The threshold, the queue, verdicts and downloads."""

import io
import re

import pandas as pd
from playwright.sync_api import expect

from nsad.evaluation.samples import SAMPLES
from nsad.log.read.reader import read_log
from nsad.log.read.source import Upload

SAMPLE = SAMPLES["purchasing"]
LABELS = pd.read_csv(SAMPLE.labels_path)


def test_the_threshold_moves_and_a_selection_in_the_histogram_lists_its_cases(analyst):
    user, flagged = analyst, analyst.number("Flagged now")
    user.page.get_by_role("slider").press("Home")
    expect(user.metric("Flagged now")).not_to_have_text(str(flagged))
    assert user.number("Flagged now") > flagged
    user.click("Back to nsad's threshold")
    expect(user.metric("Flagged now")).to_have_text(str(flagged))
    user.choose("Or set it by a heuristic", "elbow")
    expect(user.page.get_by_role("combobox", name="heuristic")).to_have_value(re.compile("Elbow"))
    user.click("Back to nsad's threshold")

    area = user.page.locator(".js-plotly-plot .nsewdrag").first.bounding_box()
    middle = area["y"] + area["height"] / 2
    user.page.mouse.move(area["x"] + area["width"] * 0.6, middle)
    user.page.mouse.down()
    user.page.mouse.move(area["x"] + area["width"] - 1, middle, steps=8)
    user.page.mouse.up()
    selected = re.search(r"\d+", user.page.get_by_text("Selected: ").inner_text())[0]
    assert 0 < int(selected) <= flagged
    user.click(f"Review {selected} case")
    user.sees(re.compile(rf"^{selected} cases?, {selected} to judge"))


def test_verdicts_singly_and_by_cause_with_next_undo_and_downloads(analyst):
    user, flagged = analyst, analyst.number("Flagged now")
    user.go("Review")
    title = user.part("case").locator(".title")
    first = title.inner_text().removeprefix("Case ")
    expect(user.part("case").locator(".deviation").first).to_be_visible()
    user.part("case").get_by_role("textbox", name="Comment").fill("Paid without a check")
    user.page.keyboard.type(" at all")  # letters in a text box are no shortcuts
    user.click("Anomaly", user.part("case"))
    user.sees(f"{flagged} cases, {flagged - 1} to judge")
    user.page.keyboard.press("n")
    expect(user.part("row-1").locator(".nsad-open")).to_be_visible()
    user.part("row-0").click()
    expect(title).to_have_text(f"Case {first}")

    user.tab("By cause")
    size = int(user.part("row-cause-0").locator("b").inner_text().split()[0])
    user.part("row-cause-0").click()
    user.sees(re.compile(rf"^{size} cases, \d+ to judge"))
    user.click("Judge all")
    user.click("All unsure")
    user.sees(f"{size} cases, 0 to judge")
    user.click("Undo")
    expect(user.page.get_by_text("? Unsure")).to_have_count(0)
    user.choose("Verdict", "unsure")
    user.sees("No case passes these filters")

    user.tab("Download")
    for table in (
        pd.read_csv(io.BytesIO(user.download("CSV"))),
        pd.read_excel(io.BytesIO(user.download("Excel"))),
    ):
        judged = table.dropna(subset="verdict")[["case", "verdict", "comment"]]
        assert judged.to_numpy().tolist() == [[first, "anomaly", "Paid without a check at all"]]
    exported = read_log(Upload("flags.xes", user.download("XES with flags")))
    flags = exported.events.groupby("case")["case:nsad:flagged"].first()
    assert flags.astype(str).str.lower().eq("true").sum() == flagged


def test_a_legitimate_verdict_offers_the_tick_that_clears_the_case_at_once(analyst):
    user = analyst
    case = LABELS.query("path == 'Returned goods' and kind == 'normal'")["case"].iloc[0]
    user.go("Review")
    user.click("Legitimate", user.open_case(case))
    expect(user.part("suggestion")).to_contain_text("Return goods")
    user.tick(user.part("suggestion"), "Tick this rule")
    user.type("Approved by", "Head of purchasing", user.part("suggestion"))
    expect(user.part("case")).to_contain_text("Not flagged")
    expect(user.part("findings")).to_contain_text("Allowed by Head of purchasing")
    user.fine_tune()
    user.go("Review")
    expect(user.open_case(case)).to_contain_text("Not flagged")
    expect(user.part("case")).to_contain_text("✓ Legitimate")


def test_the_overview_says_why_and_leads_to_a_causes_cases(analyst):
    user, flagged = analyst, analyst.number("Flagged now")
    user.go("Overview")
    assert user.number("Unusual cases") == flagged
    size = user.main.locator(".nsad-badge").first.inner_text().removesuffix(" flagged")
    user.click("Why?")
    user.sees(re.compile(rf"^Happens in ({size} of|.* in {size} of them)"))
    user.page.keyboard.press("Escape")
    assert f"Flagged: {flagged} of 2,000 cases" in user.download("Report").decode()
    user.click("Review", user.main)
    user.sees(f"{size} cases, {size} to judge")


def test_another_method_is_trained_compared_with_the_first_and_measured(analyst):
    user, flagged = analyst, analyst.number("Flagged now")
    user.go("Fine-tune")
    user.expand("Advanced")
    user.choose("Method", "As in the paper")
    user.click("Learn the log")
    user.click("Next: see the results")
    expect(user.metric("Flagged before")).to_have_text(str(flagged))
    user.expand("All runs")
    user.sees("Run 2: no decisions, paper method")

    user.expand("Labels: measure")
    user.upload("other.csv", b"case,kind\nnobody,normal\n")
    user.sees("The labels name no case of this log")
    user.click("Close", user.page.get_by_role("dialog"))
    user.upload("all-normal.csv", LABELS.assign(kind="normal").to_csv(index=False).encode())
    expect(user.page.get_by_role("row", name=re.compile("^Before"))).to_contain_text("0%0%0.000")


def test_a_click_on_a_bar_lists_its_cases_and_next_still_reviews_the_flags(analyst):
    user, flagged = analyst, analyst.number("Flagged now")
    bar = user.page.locator(".js-plotly-plot .point").first.bounding_box()
    size = user.page.evaluate("document.querySelector('.js-plotly-plot').data[0].y[0]")
    user.page.mouse.move(bar["x"] + bar["width"] / 2, bar["y"] + 20)
    user.page.mouse.click(bar["x"] + bar["width"] / 2, bar["y"] + 21)
    user.sees(f"Selected: {size:,} case")
    user.click(f"Review {size:,} case")
    user.go("Results")
    user.click("Next: review the flagged cases")
    user.sees(f"{flagged} cases, {flagged} to judge")


def test_quick_keys_land_on_the_right_cases_and_reach_the_comment(analyst):
    user, flagged = analyst, analyst.number("Flagged now")
    user.go("Review")
    user.page.keyboard.type("anlnnuncall fine")
    box = user.part("case").get_by_role("textbox", name="Comment")
    expect(box).to_have_value("all fine")
    user.page.keyboard.press("Enter")
    expect(box).not_to_be_focused()
    user.page.keyboard.press("l")
    user.sees(f"{flagged} cases, {flagged - 4} to judge")
    user.settle()
    badges = [user.part(f"row-{row}").locator(".nsad-badge").all_inner_texts() for row in range(5)]
    assert badges == [["✕ Anomaly"], ["✓ Legitimate"], [], ["? Unsure"], ["✓ Legitimate"]]
    expect(box).to_have_value("all fine")
    user.tab("Time line")
    expect(user.part("case").locator(".nsad-track").first).to_be_visible()


def test_a_comment_outlasts_a_reload_but_not_an_undo_or_its_group(analyst):
    user = analyst
    user.go("Review")
    box = user.part("case").get_by_role("textbox", name="Comment")
    box.fill("Ask the buyer")
    expect(user.part("row-0")).to_contain_text("Comment")
    user.page.reload()
    expect(box).to_have_value("Ask the buyer")
    user.click("Anomaly", user.part("case"))
    user.click("Undo")
    expect(box).to_have_value("")
    user.click("Judge all")
    user.type("Comment for all", "One batch")
    user.click("All unsure")
    expect(box).to_have_value("One batch")
    user.click("Judge all")
    expect(user.page.get_by_role("textbox", name="Comment for all")).to_have_value("")


def test_readable_names_are_shown_beside_codes_once_chosen(user):
    names = {"A_1": "open the file", "A_2": "check it", "A_3": "close the file"}
    events = pd.DataFrame([(n, *step) for n in range(60) for step in names.items()])
    events.columns = ["case", "activity", "task"]
    user.load_file("codes.csv", events.drop(index=1).to_csv(index=False).encode())
    user.wait_for_results()
    user.go("Review")
    user.choose("Name the steps by", "task")
    expect(user.open_case("1")).to_contain_text("check it (A_2)")
