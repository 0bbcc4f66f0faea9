"""Amounts that are extreme for their step, or break a relation that nearly always holds."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import pandas as pd

from nsad.detection.findings import findings_table, join_findings
from nsad.detection.perspectives.amounts.bounds import Bound, bounds_of
from nsad.detection.perspectives.amounts.places import AmountColumns, Place
from nsad.detection.perspectives.amounts.relations import Relation, relations_of
from nsad.detection.perspectives.base import summed
from nsad.detection.perspectives.steps import Steps, gravest
from nsad.log.eventlog import EventLog
from nsad.log.window import Cuts


@dataclass(frozen=True)
class Amounts:
    columns: list[str]
    bounds: list[Bound]
    relations: list[Relation]

    @classmethod
    def fit(cls, log: EventLog, amounts: Sequence[str]) -> Self:
        ledger = AmountColumns(Steps(log), amounts)
        if not ledger.places:
            return cls([], [], [])
        bounds = [*bounds_of(ledger, high=True), *bounds_of(ledger, high=False)]
        return cls(list(amounts), bounds, list(relations_of(ledger)))

    def findings(self, log: EventLog, cuts: Cuts) -> pd.DataFrame:
        ledger = AmountColumns(Steps(log), self.columns)
        checks: list[Bound | Relation] = [*self.bounds, *self.relations]
        tables = [table for each in checks if (table := each.findings(ledger)) is not None]
        if not tables:
            return findings_table()
        # A value that stands on many events of its case is named once, where it is first odd.
        found = join_findings(tables).sort_values("position", kind="stable")
        return gravest(found.drop_duplicates(["index", "column", "value", "related"]))

    def recount(self, log: EventLog) -> Self:
        ledger = AmountColumns(Steps(log), self.columns)
        bounds = [bound.recount(ledger) for bound in self.bounds]
        return type(self)(self.columns, bounds, [each.recount(ledger) for each in self.relations])

    @classmethod
    def total(cls, parts: Sequence[Self]) -> Self:
        bounds = summed((part.bounds for part in parts), "cases", "breaches")
        relations = summed((part.relations for part in parts), "cases", "breaches")
        return cls(parts[0].columns, bounds, relations)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        def placed(check: dict[str, Any]) -> dict[str, Any]:
            return check | {key: Place(**check[key]) for key in ("place", "source") if key in check}

        bounds = [Bound(**placed(each)) for each in saved["bounds"]]
        relations = [Relation(**placed(each)) for each in saved["relations"]]
        return cls(saved["columns"], bounds, relations)
