"""A project: its logs, ticks and training runs. Every change is on disk when the call returns."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

import pandas as pd

from nsad.declare.rule import Rule
from nsad.declare.validation import validate
from nsad.errors import NsadError
from nsad.feedback.records import Approval
from nsad.log.eventlog import EventLog
from nsad.log.read.options import ReadOptions
from nsad.storage.log_file import dump_log
from nsad.workspace.database import Blob, Database, drop_unused_blobs, now, store_blob
from nsad.workspace.records import (
    LogEntry,
    Recipe,
    Run,
    approval_from_row,
    approval_row,
    dump_details,
    restore_details,
)


@dataclass(frozen=True)
class Project:
    database: Database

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
        self.database.change("UPDATE project SET opened = ?", now())

    def rename(self, name: str) -> None:
        if not name.strip():
            raise NsadError("A project needs a name.")
        self.database.change("UPDATE project SET name = ?", name.strip())

    def logs(self) -> list[LogEntry]:
        """The log that is trained on, then the later ones."""
        return [
            LogEntry(
                id,
                name,
                datetime.fromisoformat(time),
                ReadOptions(**json.loads(options)),
                Blob(log, self.database),
                Blob(labels, self.database) if labels else None,
            )
            for id, name, time, options, log, labels in self.database.query(
                "SELECT id, name, time, options, log, labels FROM logs ORDER BY id"
            )
        ]

    @property
    def first_log(self) -> LogEntry:
        return self.logs()[0]

    def add_log(self, name: str, log: EventLog, options: ReadOptions) -> None:
        data = dump_log(log)
        with self.database.transaction(write=True) as connection:
            connection.execute(
                "INSERT INTO logs (name, time, options, log) VALUES (?, ?, ?, ?)",
                [name, now(), json.dumps(asdict(options)), store_blob(connection, data)],
            )

    def remove_later_log(self, entry: LogEntry) -> None:
        with self.database.transaction(write=True) as connection:
            connection.execute("DELETE FROM logs WHERE id = ?", [entry.id])
            connection.execute("DELETE FROM findings WHERE log_id = ?", [entry.id])
            drop_unused_blobs(connection)

    def set_labels(self, entry: LogEntry, labels: pd.DataFrame) -> None:
        with self.database.transaction(write=True) as connection:
            digest = store_blob(connection, labels.to_parquet())
            connection.execute("UPDATE logs SET labels = ? WHERE id = ?", [digest, entry.id])
            drop_unused_blobs(connection)

    def approvals(self) -> dict[Rule, Approval]:
        rows = self.database.query("SELECT rule, name, reason, time FROM approvals ORDER BY rowid")
        return {(approval := approval_from_row(*row)).rule: approval for row in rows}

    def tick(self, rules: Iterable[Rule], reason: str = "") -> None:
        """New ticks go under the name that was given last; a rule ticked already keeps its own."""
        rules = list(rules)
        validate(self.first_log.log, list(dict.fromkeys([*self.approvals(), *rules])))
        names = [approval.name for approval in self.approvals().values() if approval.name]
        name, time = names[-1] if names else "", datetime.now(UTC)
        with self.database.transaction(write=True) as connection:
            connection.executemany(
                "INSERT OR IGNORE INTO approvals VALUES (?, ?, ?, ?)",
                [approval_row(Approval(rule, name, reason, time)) for rule in rules],
            )

    def untick(self, rule: Rule) -> None:
        self.database.change("DELETE FROM approvals WHERE rule = ?", str(rule))

    def sign(self, rule: Rule, name: str) -> None:
        self.database.change("UPDATE approvals SET name = ? WHERE rule = ?", name, str(rule))

    def give_reason(self, rule: Rule, reason: str) -> None:
        self.database.change("UPDATE approvals SET reason = ? WHERE rule = ?", reason, str(rule))

    def runs(self) -> list[Run]:
        """Oldest first. The last one is in force."""
        rows = self.database.query(
            "SELECT id, time, details, model, threshold FROM runs ORDER BY id"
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
        return next((run for run in self.runs() if run.recipe.trains_like(wanted)), None)

    def add_run(
        self, recipe: Recipe, satisfiability: Mapping[str, float], model: bytes, findings: bytes
    ) -> None:
        """`findings` are the first log's. A moved threshold holds while the settings do."""
        alike = [run for run in self.runs() if run.recipe.settings == recipe.settings]
        threshold = alike[-1].threshold if alike else None
        details = dump_details(recipe, satisfiability)
        with self.database.transaction(write=True) as connection:
            run_id = connection.execute(
                "INSERT INTO runs (time, details, model, threshold) VALUES (?, ?, ?, ?)",
                [now(), details, store_blob(connection, model), threshold],
            ).lastrowid
            connection.execute(
                "INSERT INTO findings SELECT ?, min(id), ? FROM logs",
                [run_id, store_blob(connection, findings)],
            )

    def move_threshold(self, run: Run, threshold: float | None) -> None:
        """None gives the run its own threshold back."""
        self.database.change("UPDATE runs SET threshold = ? WHERE id = ?", threshold, run.id)

    def findings_blob(self, run: Run, entry: LogEntry) -> Blob | None:
        sql = "SELECT findings FROM findings WHERE run_id = ? AND log_id = ?"
        rows = self.database.query(sql, run.id, entry.id)
        return Blob(rows[0][0], self.database) if rows else None

    def add_findings(self, run: Run, entry: LogEntry, findings: bytes) -> None:
        with self.database.transaction(write=True) as connection:
            connection.execute(
                "INSERT OR REPLACE INTO findings SELECT ?, id, ? FROM logs WHERE id = ?",
                [run.id, store_blob(connection, findings), entry.id],
            )
            drop_unused_blobs(connection)  # the log may have been removed meanwhile
