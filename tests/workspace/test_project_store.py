import hashlib
import os
import sqlite3
import subprocess
import sys
import weakref
from contextlib import closing

import pytest

from nsad.detection.settings import Settings
from nsad.errors import NsadError
from nsad.feedback.decisions import Tick
from nsad.progress import ignore_progress
from nsad.workspace import database
from nsad.workspace.history.history import History
from nsad.workspace.project_store import ProjectStore
from nsad.workspace.records import Recipe
from nsad.workspace.runs import score
from nsad.workspace.verdicts import VerdictStore
from nsad.workspace.views.outcome import outcome_of, scored_outcome
from tests.workspace.make_fixture import FIXTURES, NORMAL, RULE, TRACES, log_of


@pytest.mark.parametrize("fixture", sorted(FIXTURES.iterdir()), ids=lambda path: path.stem)
def test_every_format_version_still_opens_and_scores(store, fixture):
    project = store.import_project(fixture.read_bytes())
    first, later = project.logs()
    assert (project.name, first.name, later.name) == ("Orders", "orders.csv", "later.csv")
    assert {case: first.log.trace(at) for at, case in enumerate(first.log.case_ids)} == TRACES
    assert first.labels["anomalous"].sum() == 3
    approval = project.decisions.stored(Tick(RULE)).sign_off
    assert (approval.name, approval.reason[:4]) == ("Process owner", "Rush")
    pretrained, tuned = project.runs()
    assert [run.recipe.register.required_rules for run in (pretrained, tuned)] == [[], [RULE]]
    flagged = first.log.case_ids[scored_outcome(project, tuned).flagged]
    assert set(flagged) == {"paid-first", "rush-unapproved", "unapproved"}
    verdict = VerdictStore(project.database).in_force(later.log).by_case_id()["unapproved"]
    assert (verdict.judgement, verdict.comment) == ("anomaly", "Nobody approved it")
    score(project, pretrained, later, ignore_progress)
    assert outcome_of(project, pretrained, later).flagged.tolist() == [False, True]
    added = History(project).add("third.csv", log_of({"new": NORMAL[::-1], "normal-0": NORMAL}))
    assert added.receipt.cases["new"] == 1
    assert list(project.history.log.case_ids) == [*TRACES, "new"]


def altered(exported, sql):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(exported[:-32])
        connection.executescript(sql)
        data = connection.serialize()
    return data + hashlib.sha256(data).digest()


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("PRAGMA user_version = 99", "newer nsad"),
        ("PRAGMA application_id = 7", "not an nsad project"),
        ("CREATE VIEW extra AS SELECT 1", "tables are not nsad's"),
        ("CREATE TABLE extra (a)", "tables are not nsad's"),
        ("ALTER TABLE logs ADD COLUMN extra", "tables are not nsad's"),
        ("CREATE TRIGGER t AFTER UPDATE ON project BEGIN SELECT 1; END", "tables are not nsad's"),
        ("PRAGMA user_version = 1", "tables are not nsad's"),
        ("UPDATE blobs SET data = x'00'", "checksum"),
        ("DELETE FROM blobs", "checksum"),
        ("UPDATE runs SET details = '{}'", "cannot be read"),
        ("DELETE FROM logs", "cannot be read"),
        ("DELETE FROM project", "cannot be read"),
    ],
)
def test_a_newer_or_inconsistent_file_is_refused_and_leaves_nothing(store, exported, sql, message):
    with pytest.raises(NsadError, match=message):
        store.import_project(altered(exported, sql))
    assert list(store.folder.iterdir()) == []


def test_any_cut_or_flipped_bit_is_refused(store, exported):
    for place in range(0, len(exported), len(exported) // 50):
        flipped = exported[:place] + bytes([exported[place] ^ 1]) + exported[place + 1 :]
        for broken in (exported[:place], flipped):
            with pytest.raises(NsadError, match="damaged|not an nsad project"):
                store.import_project(broken)


def test_a_damaged_project_is_named_and_does_not_hide_the_others(store, project, exported):
    broken = store.import_project(exported)
    assert broken.name == "Orders (2)"
    broken.database.path.write_bytes(b"garbage" * 1000)
    projects, faults = store.survey()
    assert projects == [project]
    assert "damaged" in faults[broken]


def test_a_link_opens_nothing_outside_the_shelf(store, project):
    neighbour = ProjectStore(store.folder.with_name("neighbour"))
    neighbour.create("own.csv", log_of({"1": NORMAL}))
    for id in (project.id, f"../projects/{project.id}", str(store.folder / project.id), "*"):
        with pytest.raises(NsadError, match="not among yours"):
            neighbour.open(id)


def test_a_late_write_does_not_bring_a_deleted_project_back(store, project):
    store.delete(project)
    with pytest.raises(NsadError, match="deleted"):
        project.rename("Again")
    assert list(store.folder.iterdir()) == []


def test_a_draft_that_a_kill_left_behind_goes_but_one_in_use_stays(store, project):
    abandoned, in_use = store.folder / "old.draft", store.folder / "new.draft"
    abandoned.touch()
    in_use.touch()
    os.utime(abandoned, (0, 0))
    store.create("own.csv", log_of({"1": NORMAL}))
    assert list(store.folder.glob("*.draft")) == [in_use]


def test_a_removed_log_is_not_in_the_export(project):
    later = project.logs()[1]
    piece = later.log_blob.read()[20:120]
    assert piece in project.database.export()
    History(project).take_back(later)
    assert piece not in project.database.export()


def test_a_value_may_span_several_rows(project, monkeypatch):
    monkeypatch.setattr(database, "_PART_BYTES", 100)
    project.add_log("parts.csv", log_of({"in parts": NORMAL}))
    assert project.logs()[-1].log.trace(0) == NORMAL


def test_a_kill_in_mid_write_loses_nothing_that_was_saved(store, project):
    path = project.database.path
    saved = path.read_bytes()
    writer = """
import sys, time
from pathlib import Path
from nsad.workspace.database import Database, store_blob
with Database(Path(sys.argv[1])).transaction(write=True) as connection:
    connection.execute("DELETE FROM decisions")
    store_blob(connection, bytes(20_000_000))
    print(flush=True)
    time.sleep(600)
"""
    with subprocess.Popen([sys.executable, "-c", writer, path], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.kill()
    assert path.read_bytes() != saved  # the write had reached the file
    assert store.open(project.id).decisions.register().required_rules == [RULE]
    assert path.read_bytes() == saved


def test_a_deleted_project_leaves_nothing_in_memory_and_can_be_imported_again(store, exported):
    project = store.import_project(exported)
    log = weakref.ref(project.first_log.log)
    project.verdicts.in_force(log())
    store.delete(project)
    assert log() is None
    again = store.import_project(exported)
    assert scored_outcome(again, again.latest_run()).entry.labels["anomalous"].sum() == 3


def test_a_moved_threshold_does_not_return_after_other_settings(project):
    tuned = project.latest_run()
    project.move_threshold(tuned, 1e6)
    for recipe in (Recipe(Settings("paper")), tuned.recipe):
        project.add_run(recipe, {}, b"model", b"findings")
    assert project.latest_run().threshold is None
