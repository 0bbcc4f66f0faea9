"""What a project's rows stand for."""

import io
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any

import pandas as pd

from nsad.declare.decl import parse_rule
from nsad.declare.rule import Rule
from nsad.detection.settings import LossWeights, Settings
from nsad.feedback.records import Approval
from nsad.log.eventlog import EventLog
from nsad.log.read.options import ReadOptions
from nsad.storage.log_file import restore_log
from nsad.workspace.database import Blob


@dataclass(frozen=True)
class LogEntry:
    id: int
    name: str
    time: datetime
    options: ReadOptions
    log_blob: Blob
    labels_blob: Blob | None

    @property
    def log(self) -> EventLog:
        return _log(self.log_blob)

    @property
    def labels(self) -> pd.DataFrame | None:
        return None if self.labels_blob is None else _labels(self.labels_blob)


@dataclass(frozen=True)
class Recipe:
    """What a model is trained with. Without approvals it is the pretrained model."""

    settings: Settings = field(default_factory=Settings)
    approvals: tuple[Approval, ...] = ()
    weights: LossWeights = field(default_factory=LossWeights)

    @property
    def rules(self) -> list[Rule]:
        return [approval.rule for approval in self.approvals]

    def trains_like(self, other: "Recipe") -> bool:
        same_rules = self.settings == other.settings and set(self.rules) == set(other.rules)
        return same_rules and (not self.rules or self.weights == other.weights)


@dataclass(frozen=True)
class Run:
    id: int
    time: datetime
    recipe: Recipe
    satisfiability: Mapping[str, float]  # by rule name
    model: Blob
    threshold: float | None  # None until somebody moves it


def approval_row(approval: Approval) -> tuple[str, str, str, str | None]:
    time = approval.time.isoformat() if approval.time else None
    return str(approval.rule), approval.name, approval.reason, time


def approval_from_row(rule: str, name: str, reason: str, time: str | None) -> Approval:
    return Approval(parse_rule(rule), name, reason, datetime.fromisoformat(time) if time else None)


def dump_details(recipe: Recipe, satisfiability: Mapping[str, float]) -> str:
    details = {
        "settings": asdict(recipe.settings),
        "approvals": [approval_row(approval) for approval in recipe.approvals],
        "weights": asdict(recipe.weights),
        "satisfiability": dict(satisfiability),
    }
    return json.dumps(details)


def restore_details(text: str) -> tuple[Recipe, dict[str, float]]:
    details: dict[str, Any] = json.loads(text)
    settings = details["settings"] | {"attributes": tuple(details["settings"]["attributes"])}
    approvals = tuple(approval_from_row(*row) for row in details["approvals"])
    recipe = Recipe(Settings(**settings), approvals, LossWeights(**details["weights"]))
    return recipe, details["satisfiability"]


@lru_cache(maxsize=16)
def _log(blob: Blob) -> EventLog:
    return restore_log(blob.read())


@lru_cache(maxsize=16)
def _labels(blob: Blob) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(blob.read()))
