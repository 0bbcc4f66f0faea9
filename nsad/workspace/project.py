"""A project: its logs, decisions and runs. Every change is on disk when the call returns."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path

import pandas as pd

from nsad.declare.rule import Rule
from nsad.detection.settings import LossWeights, Settings
from nsad.errors import NsadError
from nsad.feedback.decisions import SignOff, Tick
from nsad.feedback.records import Approval
from nsad.log.eventlog import EventLog
from nsad.log.read.options import ReadOptions
from nsad.storage.log_file import dump_log
from nsad.workspace.database import Blob, Database, drop_unused_blobs, now, store_blob
from nsad.workspace.decision_store import DecisionStore
from nsad.workspace.records import (
    LogEntry,
    Recipe,
    Run,
    approval_of,
    dump_details,
    log_entries,
    restore_details,
)
from nsad.workspace.verdicts import VerdictStore


@dataclass(frozen=True)
class Project:
    database: Database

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
        """The log that is trained on, then the later ones."""
        return log_entries(self.database)

    @property
    def first_log(self) -> LogEntry:
        return self.logs()[0]

    def add_log(self, name: str, log: EventLog, options: ReadOptions | None = None) -> None:
        data, options = dump_log(log), log.options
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
        return {tick.rule: approval_of(tick) for tick in self.decisions.register().ticks}

    def tick(self, rules: Iterable[Rule], reason: str = "") -> None:
        ticked, signed = self.approvals(), SignOff(reason=reason)
        self.decisions.decide(*(Tick(rule, None, signed) for rule in rules if rule not in ticked))

    def untick(self, rule: Rule) -> None:
        self.decisions.withdraw(Tick(rule))

    def sign(self, rule: Rule, name: str) -> None:
        if tick := self.decisions.stored(Tick(rule)):
            self.decisions.amend(replace(tick, sign_off=replace(tick.sign_off, name=name)))

    def give_reason(self, rule: Rule, reason: str) -> None:
        if tick := self.decisions.stored(Tick(rule)):
            self.decisions.amend(replace(tick, sign_off=replace(tick.sign_off, reason=reason)))

    def recipe(self, settings: Settings, weights: LossWeights) -> Recipe:
        """With the decisions and verdicts now in force."""
        verdicts = self.verdicts.in_force(self.first_log.log)
        return Recipe(settings, self.decisions.register(), verdicts.digest, weights)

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
        return next((run for run in self.runs()[::-1] if run.recipe.trains_like(wanted)), None)

    def add_run(
        self, recipe: Recipe, satisfiability: Mapping[str, float], model: bytes, findings: bytes
    ) -> None:
        """`findings` are the first log's. A moved threshold holds until the settings change."""
        last = self.latest_run()
        threshold = last.threshold if last and last.recipe.settings == recipe.settings else None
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
