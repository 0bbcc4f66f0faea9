import re
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from playwright.sync_api import expect

from nsad.declare.rule import Rule
from nsad.detection.settings import Settings
from nsad.feedback.decisions import Register, SignOff, Tick
from nsad.feedback.verdicts import Verdict
from nsad.report import html
from nsad.report.overview import OpenFindings, Overview
from nsad.report.why import Why

MARKUP = '</td></script><img src="picture.png"> {{ 7 * 7 }} **&amp;'


def report_of(result, verdicts, title="Log", **details):
    overview = Overview(OpenFindings(result), verdicts, partial(Why.of, result))
    return html.html_report(title, overview, Settings(seed=4711), **details)


def test_the_report_draws_its_chart_shows_text_literally_and_fetches_nothing(
    browser, tmp_path, findings_of
):
    names = {
        role: f"{role} {MARKUP}"
        for role in ["title", "case", "step", "cause", "who", "why", "comment"]
    }
    signed = SignOff(names["who"], names["why"], datetime(2025, 3, 4, 5, 6, tzinfo=UTC))
    register = Register((Tick(Rule("Response", (names["step"], "Pay")), (), signed),))
    report = report_of(
        replace(findings_of({names["case"]: names["cause"], "b": ""}), register=register),
        {names["case"]: Verdict("anomaly", names["comment"])},
        names["title"],
        before=findings_of({names["case"]: "odd", "b": "odd"}),
    )
    path = tmp_path / "report.html"
    path.write_text(report, encoding="utf-8")
    requests = []
    with browser.new_page() as page:
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        expect(page.locator(".bars")).to_have_count(4)
        for text in [*names.values(), "2025-03-04 05:06 UTC", "4711", "1 of 2", "cleared 1"]:
            expect(page.locator("body")).to_contain_text(text)
    assert requests == [path.as_uri()]


def test_every_confirmed_anomaly_is_listed_and_a_shortened_list_says_so(findings_of, monkeypatch):
    monkeypatch.setattr(html, "MOST_CASES", 2)
    result = findings_of({f"case-{n}": "odd" if n < 7 else "" for n in range(9)})
    result.assessment.cuts.still_running[8] = True
    report = report_of(result, {f"case-{n}": Verdict("anomaly") for n in range(3, 8)})
    assert re.findall(r">case-(\d)", report) == list("3456701")
    assert "Confirmed anomalies (5)" in report and "These are 2 of 3" in report
