"""Amounts that break a relation which nearly always holds, such as paid at most claimed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nsad.declare.conditions import activation, target
from nsad.declare.rule import Rule
from nsad.detection.findings import AMOUNT
from nsad.detection.perspectives.amounts.places import (
    OFTEN,
    TRIFLE,
    AmountColumns,
    Place,
    figure,
    past,
    past_condition,
    past_in_words,
)
from nsad.detection.perspectives.steps import in_cases, run_starts
from nsad.detection.perspectives.tails import FEWEST_CASES
from nsad.log.eventlog import Integers, Mask

_MOST_BREACHES = 0.02  # of a relation's cases
_SAMPLED_CASES = 3_000


@dataclass(frozen=True)
class Relation:
    """The amount at `place` is nearly never above (`high`), or below, the latest at `source`."""

    place: Place
    source: Place
    high: bool
    cases: int = 0
    breaches: int = 0

    @property
    def rule(self) -> Rule:
        place, source = self.place, self.source
        if place.step == source.step:
            broken = past_condition(activation(place.column), activation(source.column), self.high)
            return Rule("Absence", (place.step,), activation=broken)
        broken = past_condition(target(place.column), activation(source.column), self.high)
        return Rule("Not Response", (source.step, place.step), target=broken)

    def compare(self, ledger: AmountColumns) -> tuple[Integers, Integers, Mask]:
        """The rows of the two amounts, and where the relation is broken."""
        earlier, later = ledger.rows(self.source), ledger.rows(self.place)
        if self.place.step == self.source.step:
            earlier = later = np.intersect1d(earlier, later, assume_unique=True)
        else:
            earlier, later = ledger.steps.latest(earlier, later)
        values, limits = ledger.numbers[self.place.column], ledger.numbers[self.source.column]
        return earlier, later, past(values[later], limits[earlier], self.high)

    def recount(self, ledger: AmountColumns) -> "Relation":
        _, rows, broken = self.compare(ledger)
        cases, breaches = map(ledger.steps.count_cases, (rows, rows[broken]))
        return replace(self, cases=cases, breaches=breaches)

    def findings(self, ledger: AmountColumns) -> pd.DataFrame | None:
        earlier, later, broken = self.compare(ledger)
        if not broken.any():
            return None
        place, source, earlier, later = self.place, self.source, earlier[broken], later[broken]
        values, limits = ledger.numbers[place.column][later], ledger.numbers[source.column][earlier]
        other = source.column + ("" if place.step == source.step else f" at '{source.step}'")
        reasons = [
            f"At '{place.step}', {place.column} was {figure(value)}, "
            f"{past_in_words(limit, self.high)} ({other}). "
            f"That happens in {in_cases(self.breaches, self.cases)}."
            for value, limit in zip(values, limits, strict=True)
        ]
        smaller, larger = np.sort(np.abs([values, limits]), axis=0)
        weights = np.log1p(np.abs(values - limits) / np.maximum(smaller, TRIFLE * larger))
        table = ledger.steps.findings(AMOUNT, later, earlier, str(self.rule), reasons, weights)
        return table.assign(column=place.column, value=values, related=True)


def relations_of(ledger: AmountColumns) -> Iterator[Relation]:
    """Those between the closest amounts first."""
    sample = AmountColumns(ledger.steps.sample(_SAMPLED_CASES), ledger.columns)
    for _, relation in sorted(_likely(sample), key=lambda pair: pair[0]):
        counted = relation.recount(ledger)
        if counted.cases >= FEWEST_CASES and counted.breaches <= _MOST_BREACHES * counted.cases:
            yield counted


def _likely(ledger: AmountColumns) -> Iterator[tuple[float, Relation]]:
    """Those that hold within cases but not across them, where sizes alone would explain it."""
    places, owners = ledger.places, ledger.steps.owners
    values, rows = np.full((2, len(places), len(ledger.steps.log)), np.nan)
    for at, place in enumerate(places):
        own = ledger.rows(place)
        own = own[run_starts(owners[own])]
        rows[at, owners[own]], values[at, owners[own]] = own, ledger.numbers[place.column][own]
    for at, source in ((at, place) for at, place in enumerate(places) if place in ledger.origins):
        shared = rows >= rows[at]
        for other in np.flatnonzero(shared.sum(axis=1) >= FEWEST_CASES):
            place = places[other]
            if other == at or not (place in ledger.origins or place.column == source.column):
                continue
            value, limit = values[other, shared[other]], values[at, shared[other]]
            foreign = np.roll(limit, len(limit) // 2)
            for high in (True, False):
                holds = past(value, limit, high).mean() <= 2 * _MOST_BREACHES
                if holds and past(value, foreign, high).mean() >= OFTEN:
                    yield float(np.median(np.abs(value - limit))), Relation(place, source, high)
