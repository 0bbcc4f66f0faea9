import json
import sqlite3
from pathlib import Path

import pytest

from nsad.errors import NsadError
from nsad.log.read.reader import read_log
from nsad.storage import project_format
from nsad.workspace.project_store import ProjectStore
from nsad.workspace.views.outcome import outcome_of

FOLDER = Path(__file__).with_name("format-1")
EXPORTED = (FOLDER / "purchasing.nsadproject").read_bytes()
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def store(tmp_path):
    """A workspace as format 1 left it."""
    (tmp_path / "old.sqlite").write_bytes(EXPORTED[:-32])
    return ProjectStore(tmp_path)


def stored_version(project):
    return int.from_bytes(project.path.read_bytes()[60:64])


def verdicts_on(project, log):
    verdicts = project.verdicts.in_force(log).by_case_id()
    return {case: [verdict.judgement, verdict.comment] for case, verdict in verdicts.items()}


def assert_whole(project):
    ticks = project.decisions.register().ticks
    assert [
        (t.rule.activities[0], t.causes, t.sign_off.name, t.sign_off.reason) for t in ticks
    ] == [
        ("Emergency order", None, "Process owner", "Approved afterwards"),
        ("Refer to board", None, "Process owner", "Policy 4.2"),
        ("Return goods", None, "Head of stores", "Policy 4.2"),
    ]
    assert ticks[0].sign_off.time.isoformat() == "2027-01-04T14:47:00.630472+00:00"
    runs, logs = project.runs(), {entry.name: entry for entry in project.logs()}
    assert (runs[-1].recipe.register.ticks, runs[-1].threshold) == (ticks, 7)
    for run, flags in zip(runs, EXPECTED["flags of runs"], strict=True):
        for name, cases in flags.items():
            outcome = outcome_of(project, run, logs[name])
            assert sorted(outcome.log.case_ids[outcome.flagged]) == cases
    assert {name: verdicts_on(project, logs[name].log) for name in logs} == EXPECTED["verdicts"]


def test_format_1_opens_whole_in_the_workspace_and_on_import(store):
    for project in (store.open("old"), store.import_project(EXPORTED)):
        assert stored_version(project) == project_format.FORMAT_VERSION
        assert_whole(project)


def test_a_migrated_verdict_holds_in_a_fresh_reading_until_an_attribute_changes(store):
    project, log = store.open("old"), read_log(FOLDER / "first.csv.gz")
    assert verdicts_on(project, log) == EXPECTED["verdicts"]["first.csv.gz"]
    assert verdicts_on(project, log.with_events(log.events.assign(site="Moved"))) == {}


def test_a_verdict_on_a_log_removed_under_format_1_returns_with_that_log(store):
    with sqlite3.connect(store.folder / "old.sqlite") as connection:
        connection.execute("DELETE FROM logs WHERE id = 2")
    connection.close()
    later = read_log(FOLDER / "later.csv.gz")
    assert verdicts_on(store.open("old"), later) == EXPECTED["verdicts"]["later.csv.gz"]


@pytest.mark.parametrize("limit", ["query_only = ON", "max_page_count = 1"])
def test_a_read_only_or_full_workspace_still_shows_exports_and_deletes(store, monkeypatch, limit):
    def limited(address, connect=sqlite3.connect, **options):
        connection = connect(address, **options)
        if "old.sqlite" in address:
            connection.execute(f"PRAGMA {limit}")
        return connection

    monkeypatch.setattr(sqlite3, "connect", limited)
    (project,), faults = store.survey()
    project.mark_opened()
    assert_whole(project)
    with pytest.raises(NsadError, match="cannot be used"):
        project.rename("Other")
    assert (faults, project.path.read_bytes()) == ({}, EXPORTED[:-32])
    assert_whole(ProjectStore(store.folder / "other").import_project(project.database.export()))
    store.delete(project)
    assert store.survey() == ([], {})
