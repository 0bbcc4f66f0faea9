"""What a case can be known by: its attributes, and who or what stood at its steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nsad.detection.perspectives.steps import run_starts
from nsad.log.attributes import amount_candidates, attribute_candidates
from nsad.log.eventlog import RESOURCE, EventLog, Floats, Integers, Mask
from nsad.log.read.raw_table import as_categories

_BANDS = [0.1, 0.25, 0.5, 0.75, 0.9]  # finer at the ends, where limits tend to lie
_STEPS = 3  # at most so many activities are looked at for one column
_CONSTANT = 0.99  # a column with one value in this share of cases is about the case


@dataclass(frozen=True, eq=False)
class Trait:
    column: str
    step: str  # the activity at which the column is read; empty if it holds for the whole case
    cases: Integers  # those that have a value; a case stands once for each of its values
    values: pd.Categorical
    numbers: Floats | None = None  # the amounts, if `values` are their bands


def traits(log: EventLog, cases: Mask, steps: Sequence[str]) -> Iterator[Trait]:
    """Of these cases, without ids, times and labels.

    A column that changes within cases is read at one activity at a time, first at `steps`. Merely
    having some person in a case would say more about the case's path than about the person.
    """
    amounts = amount_candidates(log)
    people = [RESOURCE] if RESOURCE in log.events else []
    owners = log.traces.owners
    for column in dict.fromkeys([*people, *attribute_candidates(log), *amounts]):
        numbers = log.numbers(column) if column in amounts else None
        names = as_categories(log.events[column]).array if numbers is None else None
        codes = pd.factorize(numbers)[0] if names is None else names.codes
        filled = np.flatnonzero((codes >= 0) & cases[owners])
        for step, events in _readings(log, filled, codes, steps).items():
            if names is not None:
                pairs = pd.Index(owners[events] * len(names.categories) + codes[events])
                events = events[~pairs.duplicated()]
                yield Trait(column, step, owners[events], names[events])
            elif numbers is not None:
                events = events[run_starts(owners[events])]
                yield Trait(column, step, owners[events], _bands(numbers[events]), numbers[events])


def _readings(
    log: EventLog, filled: Integers, codes: Integers, steps: Sequence[str]
) -> dict[str, Integers]:
    """The events at which to read a column, by step."""
    if not len(filled):
        return {}
    owners, activities = log.traces.owners[filled], log.traces.values[filled]
    changing = owners[1:][(np.diff(owners) == 0) & (np.diff(codes[filled]) != 0)]
    if run_starts(changing).sum() <= (1 - _CONSTANT) * run_starts(owners).sum():
        return {"": filled}
    commonest = [log.activities[code] for code in pd.Series(activities).value_counts().index]
    opening = log.activities[np.bincount(log.traces.values[log.traces.offsets[:-1]]).argmax()]
    wanted = [step for step in dict.fromkeys([*steps, opening, *commonest]) if step in commonest]
    return {step: filled[activities == log.activities.index(step)] for step in wanted[:_STEPS]}


def _bands(numbers: Floats) -> pd.Categorical:
    limits = np.unique(np.quantile(numbers, _BANDS, method="lower"))
    codes = np.searchsorted(limits, numbers)
    ranges = pd.Series(numbers).groupby(codes).agg(["min", "max"])
    digits = 2 if np.all(np.diff(ranges["min"]) > 0.01) else 15
    names = [
        " to ".join(dict.fromkeys(f"{round(end, digits):,.15g}" for end in ends))
        for ends in ranges.to_numpy()
    ]
    return pd.Categorical.from_codes(ranges.index.get_indexer(codes), names)
