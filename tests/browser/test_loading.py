"""Uploads: the reader's questions, bad files, and names that look like markup."""

import io

import openpyxl
import pandas as pd
from playwright.sync_api import expect

from nsad.declare.decl import parse_decl
from tests.browser.driver import Server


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


MIDNIGHTS = b"""case\tactivity\ttimestamp
1\tOpen\t2024-03-01T00:00:00+01:00
1\tClose\t2024-07-01T00:00:00+02:00
"""


def test_the_reader_judges_every_upload_and_times_are_those_of_the_file(user):
    user.upload("log.tab", MIDNIGHTS)
    user.sees("separated by tabs")
    user.upload("report.pdf", b"%PDF-1.7 ...")
    user.sees("This is a database or a document")
    expect(user.main.get_by_text("The first rows of your file")).to_have_count(0)
    user.load_file("log.tab", MIDNIGHTS)
    user.sees("from 01 Mar 2024 to 01 Jul 2024")


def test_clock_separator_and_header_row_can_be_named(user):
    rows = [
        "case;activity;date;Plan;Real",
        "1;A;25.03.2024;9:00;11:00",
        "1;B;25.03.2024;10:00;8:00",
    ]
    user.upload("log.csv", "\n".join(["Report", *rows, ""]).encode())
    user.choose("Your answer", "Plan")
    user.expand("More ways to read the file")
    user.choose("Clock", "Real")
    user.sees("The time of day comes from 'Real'")
    user.choose("Separator", "Comma")
    user.sees("Which column holds")
    user.choose("Separator", "Semicolon")
    header = user.page.get_by_role("spinbutton", name="Header row")
    for row, outcome in (("9", "The file has no row 9"), ("2", "Which column holds the time of")):
        header.fill(row)
        header.press("Enter")
        user.sees(outcome)


def test_a_double_click_makes_one_project(user):
    user.page.get_by_role("button", name="Try “Purchasing”").dblclick(delay=60)
    expect(user.metric("Cases")).to_be_visible()
    user.settle()
    user.go("Projects")
    expect(user.main.get_by_role("button", name="Rename")).to_have_count(1)


def test_a_page_left_open_over_a_restart_says_that_the_file_is_gone(new_user, tmp_path):
    with Server(tmp_path / "workspace") as server:
        user = new_user(server)
        user.enter()
        user.upload("log.tab", MIDNIGHTS)
        user.sees("How the file was read")
        # The preview's script loads late, and could not be fetched from a stopped server.
        expect(user.page.get_by_test_id("stDataFrame").locator("canvas").first).to_be_visible()
        user.sit_through_restart()
        user.click("Use this log")
        user.sees("Please choose the file again")
        user.load_file("log.tab", MIDNIGHTS)


MARKUP = [
    "![x](http://127.0.0.1:9/markdown.png) **bold** $a$ :smile:",
    "<img src='http://127.0.0.1:9/html.png'><b>tag</b>",
    'say "hi" \\N &amp; \\',
    '"]; evil [label="x"] -> {a}',
]
RARE, FORMULA = "<i>rare</i> *step*", "=1+1"


def names_on_map(within):
    """A long name stands on several lines."""
    nodes = within.locator(".stGraphVizChart .node")
    expect(nodes.first).to_be_visible()
    return {" ".join(node.locator("text").all_text_contents()) for node in nodes.all()}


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
    assert names_on_map(user.page) >= set(MARKUP)

    user.wait_for_results()
    user.go("Rules")
    card = user.card(RARE)
    assert card.locator(".nsad-step").all_inner_texts() == traces["*r0*"]
    card.get_by_text("On the process map").click()
    assert RARE in names_on_map(card)
    card.get_by_text("Which cases").click()
    expect(card).to_contain_text("*r0*")
    user.tick(card)
    user.type("Approved by", second, card)
    user.type("Reason", first, card)
    user.tab("All rules")
    user.choose("Activity", first)
    expect(user.part("rule-0")).to_contain_text(first)
    user.tab("Decisions")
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
    user.click("Add this export")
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
