"""What a project's rows stand for."""

import io
import json
import sqlite3
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from nsad.detection.settings import LossWeights, Settings
from nsad.feedback.decisions import Register
from nsad.feedback.rows import decision_from_row, decision_row
from nsad.log.eventlog import EventLog
from nsad.log.read.options import ReadOptions
from nsad.storage.log_file import restore_log
from nsad.workspace.caching import per_project
from nsad.workspace.database import Blob, Database

# The roles of a log. The history is made of the first two kinds.
SINGLE = "single"  # can be looked at by itself: the first, and the later ones of format 1
EXPORT = "export"
PERIOD = "period"  # a part of the history that was learnt from
LEARNT_FROM = "learnt from"  # the preference that names a log, unless it is the first


@dataclass(frozen=True)
class LogEntry:
    id: int
    name: str
    time: datetime
    options: ReadOptions
    log_blob: Blob
    labels_blob: Blob | None
    role: str = SINGLE
    receipt: str = field(default="{}", compare=False)  # see `history.state.Receipt`

    @property
    def path(self) -> Path:
        return self.log_blob.path

    @property
    def log(self) -> EventLog:
        return _log(self.log_blob)

    @property
    def labels(self) -> pd.DataFrame | None:
        return None if self.labels_blob is None else _labels(self.labels_blob)


@dataclass(frozen=True)
class Recipe:
    """What a model is trained with. Without decisions or verdicts it is the pretrained model."""

    settings: Settings = field(default_factory=Settings)
    register: Register = Register()
    verdicts: str = ""  # the `digest` of those in force on the first log
    weights: LossWeights = field(default_factory=LossWeights)

    @property
    def fine_tunes(self) -> bool:
        return bool(self.register or self.verdicts)

    def trains_like(self, other: "Recipe") -> bool:
        return (
            self.settings == other.settings
            and self.register.unsigned == other.register.unsigned
            and self.verdicts == other.verdicts
            and (not self.fine_tunes or self.weights == other.weights)
        )


@dataclass(frozen=True)
class Run:
    id: int
    time: datetime
    recipe: Recipe
    satisfiability: Mapping[str, float]  # by rule name
    model: Blob
    threshold: float | None  # None until somebody moves it


def log_entries(database: Database, connection: sqlite3.Connection | None = None) -> list[LogEntry]:
    """Every stored log, oldest first."""
    sql = "SELECT id, name, time, options, log, labels, role, receipt FROM logs ORDER BY id"
    rows = connection.execute(sql).fetchall() if connection else database.query(sql)
    return [
        LogEntry(
            id,
            name,
            datetime.fromisoformat(time),
            ReadOptions(**json.loads(options)),
            Blob(log, database),
            Blob(labels, database) if labels else None,
            *rest,
        )
        for id, name, time, options, log, labels, *rest in rows
    ]


def export_entries(
    database: Database, connection: sqlite3.Connection | None = None
) -> list[LogEntry]:
    return [entry for entry in log_entries(database, connection) if entry.role != PERIOD]


def training_entry(database: Database, id: int | None = None) -> LogEntry:
    entries, id = log_entries(database), id or database.preference(LEARNT_FROM)
    return next((entry for entry in entries if entry.id == id), entries[0])


def dump_details(recipe: Recipe, satisfiability: Mapping[str, float]) -> str:
    details = {
        "settings": asdict(recipe.settings),
        "register": [decision_row(decision) for decision in recipe.register.decisions],
        "verdicts": recipe.verdicts,
        "weights": asdict(recipe.weights),
        "satisfiability": dict(satisfiability),
    }
    return json.dumps(details)


def restore_details(text: str) -> tuple[Recipe, dict[str, float]]:
    details: dict[str, Any] = json.loads(text)
    settings: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in details["settings"].items()
    }
    recipe = Recipe(
        Settings(**settings),
        Register(tuple(map(decision_from_row, details["register"]))),
        details["verdicts"],
        LossWeights(**details["weights"]),
    )
    return recipe, details["satisfiability"]


@per_project(8)
def _log(blob: Blob) -> EventLog:
    return restore_log(blob.read())


@per_project(8)
def _labels(blob: Blob) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(blob.read()))
