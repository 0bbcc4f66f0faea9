"""Amounts that are extreme for their step."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nsad.declare.conditions import activation
from nsad.declare.rule import Rule
from nsad.detection.findings import AMOUNT
from nsad.detection.perspectives.amounts.places import (
    TRIFLE,
    AmountColumns,
    Place,
    figure,
    past,
    past_condition,
    past_in_words,
)
from nsad.detection.perspectives.steps import in_cases
from nsad.detection.perspectives.tails import Sample, fences_of, round_limit
from nsad.log.eventlog import Floats

_POSITIVE = np.array([float(f"{digit}e{power}") for power in range(-9, 19) for digit in (1, 2, 5)])
_ROUND_AMOUNTS = np.concatenate([-_POSITIVE[::-1], [0], _POSITIVE])
_HIGH_FACTOR, _LOW_FACTOR = 4, 20  # small amounts are common, and seldom matter
_KEPT_OUT = 0.05
_USUAL_ZEROS = 0.01  # from this share on, zero means that nothing was due


@dataclass(frozen=True)
class Bound:
    """One side of the amounts at a place. A finding passes both the fence and the round limit."""

    place: Place
    high: bool
    trifle: float
    fence: float
    limit: float
    usual: float
    cases: int = 0
    breaches: int = 0

    def recount(self, ledger: AmountColumns) -> "Bound":
        rows, count = ledger.rows(self.place), ledger.steps.count_cases
        beyond = past(ledger.numbers[self.place.column][rows], self.limit, self.high)
        return replace(self, cases=count(rows), breaches=count(rows[beyond]))

    def findings(self, ledger: AmountColumns) -> pd.DataFrame | None:
        column, step, rows = self.place.column, self.place.step, ledger.rows(self.place)
        values = ledger.numbers[column][rows]
        excess = _sizes(values, self.trifle, self.high) - self.fence
        if not (found := (excess > 0) & past(values, self.limit, self.high)).any():
            return None
        condition = past_condition(activation(column), self.limit, self.high)
        cause = str(Rule("Absence", (step,), activation=condition))
        evidence = (
            f"The usual value is {figure(self.usual)}, and it is "
            f"{past_in_words(self.limit, self.high)} in {in_cases(self.breaches, self.cases)}."
        )
        reasons = [f"At '{step}', {column} was {figure(x)}. {evidence}" for x in values[found]]
        table = ledger.steps.findings(AMOUNT, rows[found], None, cause, reasons, excess[found])
        return table.assign(column=column, value=values[found], related=False)


def bounds_of(ledger: AmountColumns, high: bool) -> Iterator[Bound]:
    steps, measured, samples = ledger.steps, [], []
    for place in ledger.places:
        values = ledger.numbers[place.column][rows := ledger.rows(place)]
        trifle = TRIFLE * float(np.median(np.abs(values[values != 0])) if values.any() else 1)
        measured.append((place, values, trifle))
        samples.append(Sample(_sizes(values, trifle, high), steps.owners[rows]))
    fences = fences_of(samples, steps.ordinary_cases, _HIGH_FACTOR if high else _LOW_FACTOR)
    at_origins = {column: np.empty(0) for column in ledger.columns}
    for place, values, _ in measured:
        if place in ledger.origins:
            at_origins[place.column] = np.append(at_origins[place.column], values)
    for (place, values, trifle), sample, fence in zip(measured, samples, fences, strict=True):
        if (values == 0).mean() >= _USUAL_ZEROS:
            fence = max(fence, 0)
        at_fence = np.sinh(min(fence, 100)) * trifle * (1 if high else -1)
        limit = round_limit(_ROUND_AMOUNTS, at_fence, values[sample.values <= fence], high)
        # A step that only repeats an amount has a limit of its own if it keeps out usual ones.
        every = at_origins[place.column]
        if place in ledger.origins or past(every, limit, high).sum() >= _KEPT_OUT * len(every):
            yield Bound(place, high, trifle, fence, limit, float(np.median(values))).recount(ledger)


def _sizes(values: Floats, trifle: float, high: bool) -> Floats:
    """Like a logarithm, but also of zero and below. The odd side is the high one."""
    return np.arcsinh(values / trifle) * (1 if high else -1)
