"""Where the amounts of a log stand, and how they are compared and written."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nsad.declare.conditions import Condition, Field
from nsad.detection.perspectives.steps import Steps
from nsad.detection.perspectives.tails import FEWEST_CASES
from nsad.log.eventlog import Floats, Integers, Mask

TRIFLE = 0.01  # of the usual size: amounts nearer to zero are all alike
OFTEN = 0.1
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Place:
    """A column at a step."""

    column: str
    step: str


@dataclass(frozen=True, eq=False)
class AmountColumns:
    steps: Steps
    columns: Sequence[str]

    @cached_property
    def numbers(self) -> dict[str, Floats]:
        return {column: self.steps.numbers(column) for column in self.columns}

    def rows(self, place: Place) -> Integers:
        rows = self.steps.rows(place.step)
        return rows[~np.isnan(self.numbers[place.column][rows])]

    @cached_property
    def places(self) -> list[Place]:
        """Those with amounts in enough cases."""
        every = (
            Place(column, step) for column in self.columns for step in self.steps.log.activities
        )
        return [each for each in every if self.steps.count_cases(self.rows(each)) >= FEWEST_CASES]

    @cached_property
    def origins(self) -> set[Place]:
        """The places where a column often gets its value, and does not merely repeat it."""
        new = {
            column: (values != np.roll(self.steps.so_far(values), 1)) | (self.steps.previous < 0)
            for column, values in self.numbers.items()
        }
        return {each for each in self.places if new[each.column][self.rows(each)].mean() > OFTEN}


def past(values: Floats, limits: Floats | float, high: bool) -> Mask:
    return np.asarray((values - limits if high else limits - values) > _ROUNDING * np.abs(limits))


def past_condition(field: Field, limit: Field | float, high: bool) -> Condition:
    return field.above(limit) if high else field.below(limit)


def past_in_words(limit: float, high: bool) -> str:
    return f"{'above' if high else 'below'} {figure(limit)}"


def figure(number: float) -> str:
    return f"{number:,.12g}"
