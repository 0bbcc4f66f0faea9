"""Plants anomalies of time, amount and staff, which leave the steps of a case as they are."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from nsad.evaluation.injection import NORMAL, LabelledLog
from nsad.log.eventlog import ACTIVITY, CASE, RESOURCE, TIMESTAMP, EventLog, Floats, Integers

_HOUR, _DAY = 3600, 86400
_COMMON = 100  # events: with fewer, nobody knows what is usual for a step


class Sheet:
    """The times, amounts and names of a log, open to change."""

    def __init__(self, log: EventLog, rng: np.random.Generator) -> None:
        self.log, self.rng = log, rng
        self.steps = log.events[ACTIVITY].to_numpy(object)
        self._shifts = np.zeros(len(log.events))
        self._changed: dict[str, np.ndarray] = {}
        self._high_values: dict[str, float] = {}

    def numbers(self, column: str) -> Floats:
        if column not in self._changed:
            self._changed[column] = self.log.numbers(column).copy()
        return self._changed[column]

    @property
    def staff(self) -> np.ndarray:
        if RESOURCE not in self._changed:
            self._changed[RESOURCE] = self.log.events[RESOURCE].to_numpy(object, copy=True)
        return self._changed[RESOURCE]

    @cached_property
    def waits(self) -> pd.Series:
        """For each event, the seconds since the one before it."""
        return self.log.events.groupby(CASE)[TIMESTAMP].diff().dt.total_seconds()

    @cached_property
    def usual_waits(self) -> pd.DataFrame:
        """For each event of a common step, the `mean` and the `median` wait for that step."""
        usual = self.waits.groupby(self.steps).agg(["mean", "median", "count"])
        return usual.where(usual["count"] >= _COMMON).loc[self.steps].reset_index(drop=True)

    @cached_property
    def long_case(self) -> float:
        """The seconds within which nineteen cases in twenty end."""
        return float(self.waits.groupby(self.log.traces.owners).sum().quantile(0.95))

    def high_value(self, column: str) -> float:
        """The 99th percentile before any change."""
        if column not in self._high_values:
            self._high_values[column] = float(np.nanquantile(self.log.numbers(column), 0.99))
        return self._high_values[column]

    @cached_property
    def grain(self) -> int:
        times = self.log.local_times
        return _DAY if times is not None and (times == times.dt.normalize()).all() else 1

    def pick(self, rows: Integers, step: str | None = None) -> int | None:
        rows = rows[self.steps[rows] == step] if step else rows
        return int(self.rng.choice(rows)) if len(rows) else None

    def pick_wait(self, rows: Integers, step: str | None, least: float = 0) -> int | None:
        """An event after the first, of a step whose median wait is at least this."""
        return self.pick(rows[1:][self.usual_waits["median"].to_numpy()[rows[1:]] >= least], step)

    def factor(self, least: float, most: float) -> float:
        return float(np.exp(self.rng.uniform(np.log(least), np.log(most))))

    def set_wait(self, rows: Integers, row: int, seconds: float) -> None:
        """The rest of the case moves along."""
        shift = round((seconds - self.waits[row]) / self.grain) * self.grain
        self._shifts[row : rows[-1] + 1] += max(shift, -self.waits[row])

    def result(self) -> EventLog:
        events = self.log.events.assign(**self._changed)
        if RESOURCE in self._changed:
            events[RESOURCE] = events[RESOURCE].astype("category")
        if self._shifts.any():
            times = events[TIMESTAMP] + pd.to_timedelta(self._shifts, "s")
            events[TIMESTAMP] = times.dt.as_unit(events[TIMESTAMP].dt.unit)
        return self.log.with_events(events)


# Changes the case at these rows, and gives the row where it shows. None if it does not fit.
Tampering = Callable[[Sheet, Integers], int | None]


def slow(step: str | None = None) -> Tampering:
    """A wait of 20 to 100 times the step's mean, and at least an hour."""

    def change(sheet: Sheet, rows: Integers) -> int | None:
        if row := sheet.pick_wait(rows, step):
            wait = sheet.usual_waits["mean"][row] * sheet.factor(20, 100)
            sheet.set_wait(rows, row, max(wait, _HOUR, sheet.grain))
        return row

    return change


def forgotten(step: str | None = None) -> Tampering:
    """The case lies for two to five times as long as nearly any case takes in all."""

    def change(sheet: Sheet, rows: Integers) -> int | None:
        if row := sheet.pick_wait(rows, step):
            sheet.set_wait(rows, row, sheet.waits[row] + sheet.long_case * sheet.factor(2, 5))
        return row

    return change


def rushed(step: str | None = None) -> Tampering:
    """A step that usually takes an hour or more comes within seconds."""

    def change(sheet: Sheet, rows: Integers) -> int | None:
        row = sheet.pick_wait(rows, step, _HOUR)
        if not row or sheet.waits[row] < _HOUR / 10:
            return None
        sheet.set_wait(rows, row, sheet.factor(2, 30))
        return row

    return change


def inflated(columns: Sequence[str]) -> Tampering:
    """The first column reaches 10 to 100 times its 99th percentile, and the others follow."""

    def change(sheet: Sheet, rows: Integers) -> int | None:
        leading = sheet.numbers(columns[0])
        if not len(known := rows[leading[rows] > 0]):
            return None
        factor = sheet.high_value(columns[0]) * sheet.factor(10, 100) / leading[known[0]]
        for column in columns:
            sheet.numbers(column)[rows] = (sheet.numbers(column)[rows] * factor).round(2)
        return int(known[0])

    return change


def exceeding(column: str, limit: str) -> Tampering:
    """The last value of `column` is 2% to 50% above that of `limit`."""

    def change(sheet: Sheet, rows: Integers) -> int | None:
        known, limits = (rows[sheet.numbers(name)[rows] > 0] for name in (column, limit))
        if not (len(known) and len(limits)):
            return None
        value = sheet.numbers(limit)[limits[-1]] * (1 + sheet.factor(0.02, 0.5))
        sheet.numbers(column)[known[-1]] = round(value, 2)
        return int(known[-1])

    return change


def same_person(first: str, second: str) -> Tampering:
    """Whoever did `second` also did `first`."""

    def change(sheet: Sheet, rows: Integers) -> int | None:
        one, other = sheet.pick(rows, first), sheet.pick(rows, second)
        if one is None or other is None or pd.isna(sheet.staff[other]):
            return None
        sheet.staff[one] = sheet.staff[other]
        return other

    return change


def ping_pong(sheet: Sheet, rows: Integers) -> int | None:
    """Two people hand the case to each other for three or four round trips."""
    length = int(sheet.rng.choice([7, 9]))
    if len(rows) < length:
        return None
    rally = rows[sheet.rng.integers(len(rows) - length + 1) :][:length]
    two = sheet.staff[rally[:2]]
    if pd.isna(two).any() or two[0] == two[1]:
        return None
    sheet.staff[rally] = np.resize(two, length)
    return int(rally[-1])


def stranger(step: str) -> Tampering:
    """Someone does the step who does nothing else in the log."""

    def change(sheet: Sheet, rows: Integers) -> int | None:
        if (row := sheet.pick(rows, step)) is not None:
            sheet.staff[row] = f"Stranger {row}"
        return row

    return change


def tamper(
    labelled: LabelledLog,
    kinds: Mapping[str, Tampering],
    each: int,
    seed: int = 0,
    among: Integers | None = None,
) -> LabelledLog:
    """Gives `each` normal cases an anomaly of each kind, or as many as it fits."""
    log, labels = labelled.log, labelled.labels.copy()
    sheet = Sheet(log, np.random.default_rng(seed))
    candidates = np.arange(len(log)) if among is None else among
    for kind, change in kinds.items():
        normal = candidates[labels["kind"].to_numpy()[candidates] == NORMAL]
        planted: dict[int, str] = {}
        for case in sheet.rng.permutation(normal):
            if len(planted) == each:
                break
            rows = np.arange(*log.traces.offsets[case : case + 2])
            if (row := change(sheet, rows)) is not None:
                planted[case] = str(row - rows[0] + 1)
        labels.loc[list(planted), "kind"] = kind
        labels.loc[list(planted), "positions"] = list(planted.values())
    return LabelledLog(sheet.result(), labels)
