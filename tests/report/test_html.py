from datetime import UTC, datetime

from playwright.sync_api import expect

from nsad.declare.rule import Rule
from nsad.detection.settings import Settings
from nsad.feedback.records import Approval, Verdict
from nsad.report import html
from tests.logs import log_of

MARKUP = '</td></script><img src="picture.png"> {{ 7 * 7 }} **&amp;'


def test_the_report_draws_its_chart_shows_text_literally_and_fetches_nothing(
    browser, tmp_path, findings_of
):
    names = {
        role: f"{role} {MARKUP}"
        for role in ["title", "case", "step", "cause", "who", "why", "comment"]
    }
    log = log_of({names["case"]: [names["step"], "Pay", "Pay"], "b": [names["step"], "Pay"]})
    rule = Rule("Response", (names["step"], "Pay"))
    report = html.html_report(
        names["title"],
        log,
        findings_of({names["case"]: names["cause"], "b": ""}),
        Settings(seed=4711),
        [Approval(rule, names["who"], names["why"], datetime(2025, 3, 4, 5, 6, tzinfo=UTC))],
        before=findings_of({names["case"]: "odd", "b": "odd"}),
        verdicts={names["case"]: Verdict("anomaly", names["comment"])},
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


def test_a_shortened_list_says_so(findings_of, monkeypatch):
    monkeypatch.setattr(html, "MOST_CASES", 2)
    cases = dict.fromkeys(["case-1", "case-2", "case-3"], "EF")
    report = html.html_report("Log", log_of(cases), findings_of(cases), Settings())
    assert "the 2 highest errors" in report and "Flagged cases (3)" in report
    assert "case-2" in report and "case-3" not in report
