"""A project: its logs, decisions and runs. Every change is on disk when the call returns."""

import json
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path

import pandas as pd

from nsad.detection.settings import LossWeights, Settings
from nsad.errors import NsadError
from nsad.log.eventlog import EventLog
from nsad.storage.log_file import dump_log
from nsad.workspace.database import Blob, Database, drop_unused_blobs, now, store_blob
from nsad.workspace.decision_store import DecisionStore
from nsad.workspace.history.entry import HistoryEntry
from nsad.workspace.records import (
    LEARNT_FROM,
    PERIOD,
    SINGLE,
    LogEntry,
    Recipe,
    Run,
    dump_details,
    export_entries,
    log_entries,
    restore_details,
    training_entry,
)
from nsad.workspace.verdicts import VerdictStore


@dataclass(frozen=True)
class Project:
    database: Database
    learning: int | None = None  # a log to train on that is not yet the one in force

    @property
    def path(self) -> Path:
        return self.database.path

    @property
    def decisions(self) -> DecisionStore:
        return DecisionStore(self.database)

    @property
    def verdicts(self) -> VerdictStore:
        return VerdictStore(self.database)

    @property
    def id(self) -> str:
        return self.database.path.stem

    @property
    def name(self) -> str:
        return self.database.query("SELECT name FROM project")[0][0]

    @property
    def story(self) -> str:
        return self.database.query("SELECT story FROM project")[0][0]

    @property
    def opened(self) -> datetime:
        return datetime.fromisoformat(self.database.query("SELECT opened FROM project")[0][0])

    def mark_opened(self) -> None:
        with suppress(NsadError):  # a full or read-only workspace must still show its projects
            self.database.change("UPDATE project SET opened = ?", now())

    def rename(self, name: str) -> None:
        if not name.strip():
            raise NsadError("A project needs a name.")
        self.database.change("UPDATE project SET name = ?", name.strip())

    def logs(self) -> list[LogEntry]:
        """The log that is trained on, then any that stand by themselves."""
        first, entries = self.first_log, log_entries(self.database)
        return [first, *(one for one in entries if one.role == SINGLE and one != first)]

    def reviewable(self) -> list[LogEntry]:
        """The `logs`, and last the history, if it is more than the first of them."""
        logs, exports = self.logs(), export_entries(self.database)
        if len(exports) > 1:
            logs.append(HistoryEntry.of(exports))
        if logs[0].role == PERIOD:
            logs.append(HistoryEntry.of(exports, logs[0]))
        return logs

    @property
    def first_log(self) -> LogEntry:
        """The log that is trained on: the project's first, until it learns from another period."""
        return training_entry(self.database, self.learning)

    @property
    def history(self) -> LogEntry:
        """All exports as one log."""
        exports = export_entries(self.database)
        return HistoryEntry.of(exports) if len(exports) > 1 else exports[0]

    def add_log(self, name: str, log: EventLog) -> None:
        data = dump_log(log)
        with self.database.transaction(write=True) as connection:
            insert_log(connection, name, log, data, SINGLE)

    def with_period(self, name: str, log: EventLog) -> "Project":
        """The project as it would be with this log to train on. Its runs show only there."""
        data = dump_log(log)
        with self.database.transaction(write=True) as connection:
            return replace(self, learning=insert_log(connection, name, log, data, PERIOD))

    def learn_from(self, entry: LogEntry) -> None:
        """Puts this log and its runs in force."""
        self.database.prefer(LEARNT_FROM, entry.id)

    def drop_other_periods(self) -> None:
        kept = self.first_log.id
        with self.database.transaction(write=True) as connection:
            connection.execute("DELETE FROM logs WHERE role = ? AND id != ?", [PERIOD, kept])
            connection.execute("DELETE FROM runs WHERE log_id NOT IN (SELECT id FROM logs)")
            connection.execute("DELETE FROM findings WHERE run_id NOT IN (SELECT id FROM runs)")
            drop_stale_findings(connection)

    def set_labels(self, entry: LogEntry, labels: pd.DataFrame) -> None:
        with self.database.transaction(write=True) as connection:
            digest = store_blob(connection, labels.to_parquet())
            connection.execute("UPDATE logs SET labels = ? WHERE id = ?", [digest, entry.id])
            drop_unused_blobs(connection)

    def recipe(self, settings: Settings, weights: LossWeights) -> Recipe:
        """With the decisions and verdicts now in force."""
        verdicts = self.verdicts.in_force(self.first_log.log)
        return Recipe(settings, self.decisions.register(), verdicts.digest, weights)

    def runs(self) -> list[Run]:
        """Oldest first. The last one is in force."""
        rows = self.database.query(
            "SELECT id, time, details, model, threshold FROM runs WHERE log_id = ? ORDER BY id",
            self.first_log.id,
        )
        return [
            Run(
                id,
                datetime.fromisoformat(time),
                *restore_details(details),
                Blob(model, self.database),
                threshold,
            )
            for id, time, details, model, threshold in rows
        ]

    def latest_run(self) -> Run | None:
        runs = self.runs()
        return runs[-1] if runs else None

    def pretrained_run(self, recipe: Recipe) -> Run | None:
        """The run that fine-tuning with this recipe starts from."""
        wanted = Recipe(recipe.settings)
        return next((run for run in self.runs()[::-1] if run.recipe.trains_like(wanted)), None)

    def add_run(
        self, recipe: Recipe, satisfiability: Mapping[str, float], model: bytes, findings: bytes
    ) -> None:
        """`findings` are the first log's. A moved threshold holds until the settings change."""
        last = self.latest_run()
        threshold = last.threshold if last and last.recipe.settings == recipe.settings else None
        details, log_id = dump_details(recipe, satisfiability), self.first_log.id
        with self.database.transaction(write=True) as connection:
            run_id = connection.execute(
                "INSERT INTO runs (time, details, model, threshold, log_id) VALUES (?, ?, ?, ?, ?)",
                [now(), details, store_blob(connection, model), threshold, log_id],
            ).lastrowid
            connection.execute(
                "INSERT INTO findings VALUES (?, ?, ?)",
                [run_id, log_id, store_blob(connection, findings)],
            )

    def move_threshold(self, run: Run, threshold: float | None) -> None:
        """None gives the run its own threshold back."""
        self.database.change("UPDATE runs SET threshold = ? WHERE id = ?", threshold, run.id)

    def findings_blob(self, run: Run, entry: LogEntry) -> Blob | None:
        sql = "SELECT findings FROM findings WHERE run_id = ? AND log_id = ?"
        rows = self.database.query(sql, run.id, entry.id)
        return Blob(rows[0][0], self.database) if rows else None

    def add_findings(self, run: Run, entry: LogEntry, findings: bytes) -> None:
        if entry.id not in [log.id for log in self.reviewable()]:  # it is gone, or has grown
            return
        with self.database.transaction(write=True) as connection:
            sql = "INSERT OR REPLACE INTO findings VALUES (?, ?, ?)"
            connection.execute(sql, [run.id, entry.id, store_blob(connection, findings)])
            drop_unused_blobs(connection)


def insert_log(
    connection: sqlite3.Connection,
    name: str,
    log: EventLog,
    data: bytes,
    role: str,
    receipt: str = "{}",
) -> int | None:
    return connection.execute(
        "INSERT INTO logs (name, time, options, log, role, receipt) VALUES (?, ?, ?, ?, ?, ?)",
        [name, now(), json.dumps(asdict(log.options)), store_blob(connection, data), role, receipt],
    ).lastrowid


def drop_stale_findings(connection: sqlite3.Connection) -> None:
    """Those on removed logs, and on the history, which is then scored when a page next shows it."""
    connection.execute("DELETE FROM findings WHERE log_id NOT IN (SELECT id FROM logs)")
    drop_unused_blobs(connection)
