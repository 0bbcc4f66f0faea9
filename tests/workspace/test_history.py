"""A project that grows export by export, on a small simulated process."""

import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nsad
from nsad.cli import main
from nsad.declare.decl import parse_rule
from nsad.feedback.decisions import Allowance, Requirement
from nsad.feedback.verdicts import ANOMALY, LEGITIMATE
from nsad.progress import ignore_progress
from nsad.workspace.history import case_store
from nsad.workspace.history.history import History
from nsad.workspace.history.relearning import learn_again
from nsad.workspace.history.scorer import HistoryScorer
from nsad.workspace.project_store import ProjectStore
from nsad.workspace.runs import score
from nsad.workspace.views.outcome import outcome_of

STEPS = ["Order", "Check", "Ship", "Bill", "Pay"]
START, TRAINED = pd.Timestamp("2024-01-01"), 60
PLANTED = {  # by case number; ten cases begin each day
    650: ["Order", "Ship", "Bill", "Pay"],
    700: ["Order", "Check", "Ship", "Bill", "Pay", "Pay"],
    720: ["Order", "Check", "Ship"],
    800: ["Check", "Ship", "Bill", "Pay"],
}


def simulate(steps_of=lambda case: PLANTED.get(case, STEPS)):
    rows = []
    for case in range(1100):
        waits = np.random.default_rng(case).uniform(0.5, 2, 8).cumsum()
        times = (case / 10 + waits - waits[0]).round(3)
        rows += [(f"c{case}", *event) for event in zip(steps_of(case), times, strict=False)]
    events = pd.DataFrame(rows, columns=["case", "activity", "day"]).assign(resource="ann")
    return events.assign(timestamp=(START + pd.to_timedelta(events["day"], "D")).dt.round("s"))


EVENTS = simulate()


def days(first, last, events=EVENTS):
    return events[(events["day"] >= first) & (events["day"] < last)].drop(columns="day")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    assert nsad.update("Orders", days(0, TRAINED), folder).empty
    return folder


@pytest.fixture
def workspace(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(case_store, "PAGE_EVENTS", 1000)
    return Path(shutil.copytree(trained, tmp_path / "workspace"))


@pytest.fixture
def project(workspace):
    return ProjectStore(workspace / "projects").named("Orders")


@pytest.fixture
def update(workspace):
    return lambda events, **options: nsad.update("Orders", events, workspace, **options)


def standing(project):
    findings = History(project).findings().query("state == 'open'")
    return set(zip(findings["case"], findings["cause"], strict=True))


def on_review_page(project):
    run, entry = project.latest_run(), project.reviewable()[-1]
    score(project, run, entry, ignore_progress)
    outcome = outcome_of(project, run, entry)
    findings = outcome.result.open_findings
    return set(zip(outcome.log.case_ids[findings["index"]], findings["cause"], strict=True))


def rows(events):
    table = events[["case", "activity", "timestamp"]].astype(str)
    return sorted(table.itertuples(index=False))


@pytest.mark.parametrize(
    "periods",
    [
        [(day, day + 5) for day in range(60, 110, 5)],
        [(0, 71), (0, 72), (65, 90), (65, 90), (80, 110)],
        [(60, 70), (80, 90), (70, 80), (90, 110)],
    ],
    ids=["only new events", "cumulative, overlapping and twice", "out of order"],
)
def test_each_anomaly_is_reported_once_and_no_open_case(update, project, periods):
    reported = [case for period in periods for case in set(update(days(*period))["case"])]
    assert sorted(reported) == [f"c{case}" for case in PLANTED]
    assert rows(project.history.log.events) == rows(days(0, 110))
    assert standing(project) == on_review_page(project)


def test_an_update_scores_only_what_it_touches(update, project, monkeypatch):
    scored, findings = [], HistoryScorer.findings
    monkeypatch.setattr(
        HistoryScorer,
        "findings",
        lambda *given: scored.extend(given[1].case_ids) or findings(*given),
    )
    project.decisions.decide(Allowance("Absence[Scan]"))
    update(days(0, 61))
    assert sorted(scored) == sorted(set(days(60, 61)["case"]))


def test_a_finding_recurs_or_is_resolved_by_what_its_case_does(update, project):
    update(days(60, 66.9))
    assert set(update(days(66.9, 90))["case"]) == {"c700", "c720", "c800"}
    late = pd.DataFrame({"case": "c720", "activity": ["Bill", "Pay"], "resource": "ann"})
    notes = update(late.assign(timestamp=START + pd.Timedelta(days=90))).attrs["notes"]
    history = History(project)
    second, third = (history.findings_of(export) for export in history.exports()[-2:])
    assert set(second["recurring"]["case"]) == {"c650"}
    assert set(third["resolved"]["case"]) == {"c720"}
    assert "New events: 2. Earlier cases that changed: 1." in notes


def test_a_late_step_is_reported_once_and_a_second_slip_by_itself(update):
    slips = {610: ["Order", "Ship", "Bill", "Check", "Pay"], 620: [*PLANTED[650], "Pay"]}
    events = simulate(lambda case: slips.get(case, STEPS))
    reported = [set(update(days(day, day + 1, events))["case"]) for day in range(60, 70)]
    assert sorted(case for cases in reported for case in cases) == ["c610", "c620", "c620"]


def test_a_new_colleague_is_news_for_a_while_and_then_routine(update, project):
    events = simulate(lambda case: STEPS)
    number = events["case"].str[1:].astype(int)
    hired = (number >= 600) & (number % 10 < 8) & (events["activity"] == "Order")
    events.loc[hired, "resource"] = "bo"
    reported = []
    for period in (60, 61), (61, 62), (62, 63), (63, 100):
        reported += update(days(*period, events))["kind"].tolist()
        assert standing(project) == on_review_page(project)
    assert reported == ["people"] * 10 + ["change"]
    assert not standing(project)


def test_a_moved_threshold_resolves_nothing(update, project):
    update(days(60, 90))
    project.move_threshold(project.latest_run(), 1e9)
    update(days(90, 91))
    assert set(History(project).findings()["state"]) == {"lapsed"}
    project.move_threshold(project.latest_run(), None)
    assert update(days(91, 92)).empty
    assert len({case for case, _ in standing(project)}) == 4


def test_any_export_can_be_taken_back(update, project):
    update(days(60, 75))
    wrong = days(60, 75).replace("Ship", "Lose")
    assert len(update(wrong))
    update(days(75, 90))
    history = History(project)
    history.take_back(history.exports()[2])
    assert rows(project.history.log.events) == rows(days(0, 90))
    assert {case for case, _ in standing(project)} == {f"c{case}" for case in PLANTED}
    assert update(days(90, 91)).empty
    with pytest.raises(nsad.NsadError, match="first log"):
        history.take_back(history.exports()[0])


def test_the_apps_decisions_and_verdicts_hold(update, project):
    History(project).add("from the app", nsad.read_log(days(60, 90)))
    causes, log = dict(standing(project)), project.history.log
    project.decisions.decide(
        *(Allowance(cause) for case, cause in standing(project) if case == "c650")
    )
    project.verdicts.record(log, log.case_ids.get_indexer(["c720"]), ANOMALY)
    project.verdicts.record(log, log.case_ids.get_indexer(["c700"]), LEGITIMATE)
    assert len(causes) == 4
    assert set(update(days(90, 91))["case"]) == {"c720", "c800"}
    project.verdicts.undo(project.verdicts.in_force(log).undoable())
    assert set(update(days(91, 92))["case"]) == {"c700"}


def test_a_required_deadline_runs_out_without_any_new_event_in_the_case(update, project):
    project.decisions.decide(Requirement(parse_rule("Response[Ship, Bill] | | |0,50,h")))
    due = EVENTS.query("case == 'c720'")["day"].max() + 50 / 24
    assert "c720" not in set(update(days(60, due - 0.1))["case"])
    found = update(days(due - 0.1, due + 0.2))
    assert found[["case", "kind"]].to_numpy().tolist() == [["c720", "rule"]]


def test_a_failed_update_changes_nothing(update, project, workspace, tmp_path):
    before = project.path.read_bytes()
    with pytest.raises(nsad.NsadError, match="another process"):
        update(days(60, 70).replace(dict(zip(STEPS, "VWXYZ", strict=True))))
    with pytest.raises(nsad.NsadError):
        update(days(60, 70), out=tmp_path / "no folder" / "new.csv")
    with pytest.raises(nsad.NsadError):
        nsad.update("Tiny", days(0, 0.2), workspace)
    assert project.path.read_bytes() == before
    assert list(project.path.parent.iterdir()) == [project.path]


def test_a_kill_just_before_the_end_changes_nothing(update, project, workspace, tmp_path):
    days(60, 70).to_csv(source := tmp_path / "export.csv", index=False)
    program = f"""
import os, nsad, nsad.workspace.history.nightly as nightly
nightly.write_table = lambda *_: os._exit(9)
nsad.update("Orders", {str(source)!r}, {str(workspace)!r}, out="never.csv")"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 9
    assert len(History(project).exports()) == 1
    assert set(update(source)["case"]) == {"c650"}


def test_an_update_that_is_overtaken_is_done_again(update, project):
    others = [days(70, 90)]

    def meanwhile(progress):
        if others:
            History(project).add("from the app", nsad.read_log(others.pop()))

    assert len(set(update(days(60, 70), on_progress=meanwhile)["case"])) == 4
    assert rows(project.history.log.events) == rows(days(0, 90))


def test_a_new_step_is_said_once_and_can_be_allowed(update, project):
    events = simulate(
        lambda case: [*STEPS[:2], "Scan", *STEPS[2:]] if case >= 700 and case % 5 < 2 else STEPS
    )
    (notice,) = update(days(60, 90, events)).itertuples()
    assert notice.kind == "change"
    assert "begun since 11 March 2024" in notice.reason
    assert update(days(90, 100, events)).empty
    history = History(project)
    project.decisions.decide(*map(Allowance, history.shifts()[0].causes))
    history.refresh()
    assert not history.shifts() and not standing(project)


def test_learning_again_keeps_decisions_and_verdicts_and_spares_the_old_way(update, project):
    events = simulate(lambda case: [*STEPS[:2], "Scan", *STEPS[2:]] if case >= 700 else STEPS)
    update(days(60, 100, events))
    log, rule = project.history.log, Requirement(parse_rule("Precedence[Bill, Pay]"))
    project.decisions.decide(rule)
    project.verdicts.record(log, log.case_ids.get_indexer(["c5"]), LEGITIMATE)
    with pytest.raises(nsad.NsadError):
        learn_again(project, date(2030, 1, 1), date(2030, 2, 1))
    learn_again(project, date(2024, 3, 11), date(2024, 12, 31))
    skipped = events.drop(events.query("case == 'c1010' and activity == 'Scan'").index)
    assert set(update(days(100, 110, skipped))["case"]) == {"c1010"}
    assert {case for case, _ in on_review_page(project)} == {"c1010"}
    assert project.decisions.register().required_rules == [rule.rule]
    assert project.verdicts.in_force(project.history.log).judgements() == {"c5": LEGITIMATE}


def test_a_log_without_times_grows_too(tmp_path):
    events = EVENTS[["case", "activity"]]
    nsad.update("Plain", events[:1500], tmp_path)
    assert set(nsad.update("Plain", events[3000 : 3400 - 1], tmp_path)["case"]) == {"c650"}


def test_the_command_writes_what_is_new_and_can_set_the_status(workspace, tmp_path):
    source, out = tmp_path / "export.csv", tmp_path / "new.csv"
    days(60, 69).to_csv(source, index=False)
    command = [
        "update",
        "Orders",
        str(source),
        f"--workspace={workspace}",
        f"--out={out}",
        "--exit-code",
    ]
    first = CliRunner().invoke(main, command)
    assert first.exit_code == 3, first.output
    assert list(pd.read_csv(out)) == ["case", "cause", "kind", "position", "reason"]
    assert set(pd.read_csv(out)["case"]) == {"c650"}
    again = CliRunner().invoke(main, command)
    assert (again.exit_code, len(pd.read_csv(out))) == (0, 0)
    assert "added before, as 'export.csv'" in again.output
