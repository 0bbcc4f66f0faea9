"""Uploads: the reader's questions, bad files, and names that look like markup."""

import io

import openpyxl
import pandas as pd
from playwright.sync_api import expect

from nsad.declare.decl import parse_decl


def test_the_page_asks_what_the_reader_cannot_tell_and_a_bad_file_loses_nothing(user):
    rows = [
        "case id,activity,other,time",
        "1,Open,x,01/02/2024 10:00",
        "1,Close,y,02/01/2024 10:00",
        "2,,z,03/01/2024 10:00",
    ]
    user.upload("small.csv", "\n".join(rows).encode())
    user.choose("Your answer", "day-first")
    user.sees("1 of 3 events cannot be read")
    user.choose("Activity", "other")
    user.sees("activity from 'other'")
    user.choose("Activity", "activity")
    user.click("Leave those rows out")
    user.click("Use this log")
    assert (user.number("Cases"), user.number("Events")) == (1, 2)
    user.sees("Skipped 1 of 3 events")
    user.sees("from 02 Jan 2024 to 01 Feb 2024")

    user.expand("Start a new project")
    user.upload("cut.xes", b'<?xml version="1.0"?><log><trace><event>')
    expect(user.main.get_by_role("alert")).to_be_visible()
    assert user.number("Events") == 2


MARKUP = [
    "![x](http://127.0.0.1:9/markdown.png) **bold** $a$ :smile:",
    "<img src='http://127.0.0.1:9/html.png'><b>tag</b>",
    'say "hi" \\N &amp; \\',
    '"]; evil [label="x"] -> {a}',
]
RARE, FORMULA = "<i>rare</i> *step*", "=1+1"


def test_names_show_literally_everywhere_and_fetch_nothing(user):
    """The `new_user` fixture fails the test on any request that leaves the app."""
    first, second, third, last = MARKUP
    traces = {f"n{number}": MARKUP for number in range(150)}
    traces |= {f"*r{number}*": [first, second, RARE, third, last] for number in range(4)}
    traces[FORMULA] = [first, third, last]
    rows = [(case, step, second) for case, trace in traces.items() for step in trace]
    log = pd.DataFrame(rows, columns=["case", "activity", "resource"])
    user.load_file("**name**.csv", log.to_csv(index=False).encode())
    expect(user.page.get_by_test_id("stSidebar")).to_contain_text("**name**.csv")
    nodes = user.page.locator(".stGraphVizChart .node text")
    expect(nodes.first).to_be_visible()
    assert set(nodes.all_text_contents()) >= set(MARKUP)

    user.wait_for_results()
    user.go("Rules")
    card = user.card(RARE)
    assert card.locator(".nsad-step").all_inner_texts() == traces["*r0*"]
    card.get_by_text("On the process map").click()
    expect(card.locator(".stGraphVizChart svg")).to_contain_text(RARE)
    card.get_by_text("Which cases").click()
    expect(card).to_contain_text("*r0*")
    user.tick(card)
    user.type("Approved by", second, card)
    user.type("Reason", first, card)
    user.tab("All rules")
    user.choose("Activity", first)
    expect(user.part("rule-0")).to_contain_text(first)
    user.tab("Ticked rules")
    assert RARE in parse_decl(user.download("Export as .decl").decode())[0].activities
    user.fine_tune()
    user.sees(RARE)
    user.go("Results")
    user.sees(RARE)
    user.go("Review")
    case = user.open_case(FORMULA)
    expect(case.locator(".strong")).to_contain_text(second)
    for name in MARKUP:
        expect(case.locator("table")).to_contain_text(name)
    user.type("Comment", "=2+2", case)
    user.click("Anomaly", case)
    user.tab("By cause")
    user.sees(second)

    user.tab("Download")
    sheet = openpyxl.load_workbook(io.BytesIO(user.download("Excel"))).active
    types = {cell.value: cell.data_type for row in sheet.rows for cell in row}
    assert (types[FORMULA], types["=2+2"]) == ("s", "s")
    cells = pd.read_csv(io.BytesIO(user.download("CSV")), dtype=str).stack().dropna()
    assert cells.str.endswith("=2+2").any() and not cells.str.startswith("=").any()
    report = user.download("Report").decode()

    user.go("Next month")
    user.upload("![a](b.png).csv", log.replace(RARE, f"{first}!").to_csv(index=False).encode())
    user.click("Score this log")
    user.sees(f"'{first}!' is an unknown activity")
    user.go("Projects")
    user.click("Rename")
    user.type("New name", first + second)
    expect(user.page.get_by_test_id("stSidebar")).to_contain_text(first + second)
    expect(user.page.locator("img")).to_have_count(0)

    user.page.goto("about:blank")
    user.page.set_content(report)
    for name in (first, second, RARE, FORMULA):
        user.sees(name)
