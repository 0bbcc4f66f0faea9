"""Results, Review and Overview, without a browser."""

import io
import weakref
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup
from streamlit import config
from streamlit.testing.v1 import AppTest

from nsad.bundle import BUNDLE
from nsad.declare.decl import parse_rule
from nsad.detection.settings import LossWeights, Settings
from nsad.feedback.decisions import Allowance, Requirement, SignOff, Tick
from nsad.progress import ignore_progress
from nsad.ui.review.state import TAB
from nsad.ui.shared import steps
from nsad.workspace.home import Home
from nsad.workspace.project_store import ProjectStore
from nsad.workspace.runs import score, train
from nsad.workspace.views.exports import Export
from nsad.workspace.views.outcome import scored_outcome
from tests.ui.claims import DEADLINE, RUSHED, TWICE, UNCHECKED, claims_log, make_project

SIGNED = SignOff("Head of claims", "Paid in parts")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    return make_project(ProjectStore(tmp_path_factory.mktemp("claims"))).database.export()


@pytest.fixture
def project(exported, tmp_path, monkeypatch):
    """As the only one of the person at this computer."""
    monkeypatch.setenv("NSAD_WORKSPACE", str(tmp_path))
    monkeypatch.delenv("NSAD_PASSCODE", raising=False)
    options = config.get_option
    monkeypatch.setattr(
        "streamlit.get_option", lambda key: "127.0.0.1" if key == "server.address" else options(key)
    )
    request = SimpleNamespace(headers={"Host": "localhost"}, cookies={})
    monkeypatch.setattr("streamlit.context", request)
    monkeypatch.setattr("nsad.ui.review.keys.listen", lambda actions: None)  # needs a browser
    return ProjectStore(Home.from_environment().folder_of(None)).import_project(exported)


class Page:
    def __init__(self, step):
        self.app = AppTest.from_file(BUNDLE / "app.py", default_timeout=120)
        self.go(step)

    def go(self, step):
        self._run(self.app.switch_page(step.script))

    @property
    def text(self):
        parts = [Markup(html.proto.body).striptags() for html in self.app.get("html")]
        return " ".join([*parts, *(caption.value for caption in self.app.caption)])

    @property
    def figures(self):
        return {metric.label: int(metric.value.replace(",", "")) for metric in self.app.metric}

    @property
    def queue(self):
        bodies = (html.proto.body for html in self.app.get("html"))
        return [Markup(body).striptags().split()[0] for body in bodies if body[:9] == "<b class="]

    def click(self, label):
        self._run(next(one for one in self.app.button if label in (one.label, one.key)).click())

    def choose(self, label, value):
        self._run(next(box for box in self.app.selectbox if box.label == label).set_value(value))

    def open_case(self, case):
        self._run(self.app.text_input("queue-search").set_value(case))

    def set(self, key, value):
        self.app.session_state[key] = value
        self._run(self.app)

    def _run(self, target):
        target.run()
        assert not self.app.exception


def outcome(project):
    return scored_outcome(project, project.latest_run())


def flagged(project):
    return set(project.first_log.log.case_ids[outcome(project).flagged])


def judge(project, judgement, *cases):
    log = project.first_log.log
    project.verdicts.record(log, np.flatnonzero(log.case_ids.isin(cases)), judgement)


def fine_tune(project):
    train(project, project.recipe(Settings(), LossWeights()), ignore_progress)


def test_causes_take_turns_and_a_case_shows_each_finding_at_its_events(project):
    page = Page(steps.REVIEW)
    assert page.queue[:4] == ["twice-0", "unchecked", "rush-0", "twice-1"]
    page.open_case("both")
    for said in ("⚑1 Never checked.", "⚑2 Paid again.", "⚑1 Check (missing)", "↔2 Pay", "⚑2 Pay"):
        assert said in page.text
    page.set("case-tab", "Time line")
    assert "⚑1 ↔2 Pay" in page.text and "⚑2 Pay" in page.text


def test_legitimate_leads_to_clearing_exactly_the_forecast_cases(project):
    page, before = Page(steps.REVIEW), flagged(project)
    page.open_case("both")
    page.click("Legitimate `L`")
    assert "'Pay' happens more than once." in page.text and "Would clear 5 cases" in page.text
    page.click("Allow these 2 causes")
    assert before - flagged(project) == {"both", "unchecked", "twice-0", "twice-1", "twice-2"}
    assert "Not flagged" in page.text and "✓1 Never checked." in page.text


def test_an_auditor_sees_what_each_decision_hides_and_who_took_it(project):
    project.decisions.decide(Allowance(TWICE, sign_off=SIGNED), Allowance(RUSHED))
    page = Page(steps.REVIEW)
    page.set(TAB, "Allowed")
    assert "4 cases: Allowed: 'Pay' happens more than once. 1 flagged for more" in page.text
    page.click("open-allowed-0")
    assert page.queue == ["both", "twice-0", "twice-1", "twice-2"]
    assert "Allowed by Head of claims on " in page.text and "“Paid in parts”" in page.text


def test_breaches_are_queued_apart_by_overshoot_or_amount(project):
    project.decisions.decide(Requirement(DEADLINE))
    page = Page(steps.REVIEW)
    assert len(page.queue) == 7 and "late" not in page.queue
    page.set(TAB, "Required rules")
    page.click("open-cause-0")
    assert page.queue == ["latest", "later", "late"]
    assert DEADLINE.sentence in page.text and str(DEADLINE) not in page.text
    page.choose("Largest first", "amount")
    assert page.queue == ["later", "latest", "late"]
    page.click("Next `N`")
    assert "Case latest" in page.text


def test_the_cases_that_teach_most_are_unjudged_and_have_one_cause(project):
    page = Page(steps.REVIEW)
    page.choose("Show", "Would teach most")
    first = page.queue[0]
    assert first.startswith("twice") and "both" not in page.queue
    page.click("Unsure `U`")
    assert first not in page.queue


def test_results_show_decisions_at_once_each_with_its_own_cases(project):
    idle = Tick(parse_rule("Precedence[Claim, Pay]"), causes=())
    project.decisions.decide(Allowance(TWICE), idle, Requirement(DEADLINE))
    page = Page(steps.RESULTS)
    counts = [page.figures[name] for name in ("Flagged before", "Cleared", "Newly flagged")]
    assert counts == [7, 3, 3] and page.figures["Flagged now"] == 7
    table = next(h.proto.body for h in page.app.get("html") if "<th>Clears" in h.proto.body)
    rows = [row.split("<td>")[2:4] for row in table.split("<tr>")[2:]]
    assert [[Markup(cell).striptags() for cell in row] for row in rows] == [
        ["3", ""],
        ["0", "0"],
        ["", "3"],
    ]
    assert "decisions already hold" in page.text and "latest verdicts" not in page.text


def test_verdicts_date_a_run_until_fine_tuning_and_are_then_credited_apart(project):
    judge(project, "legitimate", "twice-0", "twice-1", "twice-2")
    page = Page(steps.RESULTS)
    assert "learn from your latest verdicts" in page.text and page.figures["Flagged now"] == 7
    fine_tune(project)
    page = Page(steps.RESULTS)
    assert "3 cases cleared Learnt to be harmless: 'Pay' happens more than once." in page.text
    assert "latest verdicts" not in page.text
    page.click("Allow it")
    assert project.decisions.register().unsigned == {Allowance(TWICE)}


def test_the_overview_and_the_report_tell_the_same(project):
    project.decisions.decide(Requirement(DEADLINE), Allowance(RUSHED))
    judge(project, "anomaly", "unchecked")
    page = Page(steps.OVERVIEW)
    assert page.figures == {
        "Cases": 210,
        "Unusual cases": 5,
        "Break a rule": 3,
        "Flagged in all": 8,
        "Open findings": 9,
        "Cleared": 2,
        "Confirmed anomalies": 1,
    }
    report = Export(project, project.latest_run(), outcome(project)).report().decode()
    first_page = Markup(report.partition("</section>")[0]).striptags()
    for said in (
        "Reviewed: 1 of 5 unusual cases and 0 of 3 breaching cases.",
        "'Pay' happens without 'Check' before it.",
        "Broken in 3 of 210 cases",
    ):
        assert said in page.text and said in first_page
    page.click(f"review-{UNCHECKED}")
    assert page.queue == ["unchecked", "both"]


def test_the_findings_table_has_a_row_for_each_open_finding(project):
    project.decisions.decide(Allowance(RUSHED))
    table = pd.read_csv(
        io.BytesIO(Export(project, project.latest_run(), outcome(project)).findings())
    )
    assert table["cause"].value_counts().to_dict() == {TWICE: 4, UNCHECKED: 2}


def test_a_later_log_says_whose_cases_the_reasons_count(project):
    assert "“learnt cases”" not in Page(steps.REVIEW).text
    project.add_log("june.csv", claims_log().take(np.arange(190, 210)))
    for entry in project.reviewable()[1:]:
        score(project, project.latest_run(), entry, ignore_progress)
    assert "“learnt cases” in reasons are those of claims.csv" in Page(steps.REVIEW).text


def test_a_deleted_project_is_not_kept_in_memory_by_the_pages_that_showed_it(project):
    page = Page(steps.RESULTS)
    log = weakref.ref(project.first_log.log)
    for step in (steps.RULES, steps.REVIEW, steps.OVERVIEW, steps.PROJECTS):
        page.go(step)
    assert log() is not None
    page.click("Delete for good")
    assert log() is None
