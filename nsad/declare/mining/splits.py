"""The limit or the values of a column that best set apart the cases with an activity."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from rapidfuzz import fuzz
from rapidfuzz.utils import default_process
from scipy.special import rel_entr

from nsad.declare.conditions import Comparison, Condition, Field
from nsad.declare.values import MISSING, Values
from nsad.log.eventlog import Floats, Integers, Mask

MOST_VALUES = 3  # a longer list is no explanation
ROUNDING_COST = 2  # in nats: a limit that fits no worse than this may win by being rounder
_OUTCOMES = {
    "status", "outcome", "result", "decision", "final", "last", "phase", "closed", "duration",
}  # fmt: skip
_RESTATING_SIMILARITY, _RESTATING_CORRELATION = 80, 0.9


@dataclass(frozen=True)
class Split:
    operator: str  # of a comparison, or "in"
    operands: tuple[float, ...] | tuple[str, ...]
    hits: int  # cases that pass it and have the activity
    cases: int  # that pass it
    alternatives: int  # that it was picked from

    def on(self, field: Field) -> Condition:
        if self.operator == "in":
            return field.is_(*self.operands)
        return Comparison(field, self.operator, float(self.operands[0]))


class Column:
    """The first value that each case has in a column, sorted into bins."""

    bins: Integers  # by case, or MISSING
    totals: Integers  # cases by bin

    def __init__(self, values: Values, name: str, by_event: Floats) -> None:
        self.log, self.name = values.log, name
        traces, known = self.log.traces, np.flatnonzero(~np.isnan(by_event))
        firsts = known[np.diff(traces.owners[known], prepend=-1) > 0]
        self.events = np.full(len(traces), MISSING)
        self.events[traces.owners[firsts]] = firsts
        self.firsts = np.where(self.events == MISSING, np.nan, by_event[self.events])
        self.known: Mask = self.events != MISSING
        self.of_the_case = np.array_equal(self.firsts[traces.owners], by_event, equal_nan=True)

    @property
    def tells_the_end(self) -> bool:
        """An attribute of the whole case may have been written when the case was over."""
        return self.of_the_case and not _OUTCOMES.isdisjoint(_words(self.name))

    def best_split(self, hits: Integers) -> Split:
        """`hits` are the cases with the activity, by bin."""
        raise NotImplementedError

    def restates(self, activity: str, split: Split) -> bool:
        raise NotImplementedError

    def _sort_into(self, bins: Floats | Integers, size: int) -> None:
        self.bins = np.where(self.known, bins, MISSING).astype(np.int64)
        self.totals = np.bincount(self.bins[self.known], minlength=size)


class Amounts(Column):
    """Bins alternate: the values between two round numbers, then those equal to the next."""

    def __init__(self, values: Values, name: str) -> None:
        super().__init__(values, name, values.numbers(name))
        self.limits = _round_numbers_around(self.firsts[self.known])
        sides = (np.searchsorted(self.limits, self.firsts, side) for side in ("left", "right"))
        self._sort_into(np.add(*sides), 2 * len(self.limits) + 1)
        self._plainness = np.repeat([_plainness(limit) for limit in self.limits], 2)

    @property
    def tells_the_end(self) -> bool:
        if not self.of_the_case:
            return False
        ends = {"events": self.log.traces.lengths}
        if (times := self.log.local_times) is not None:
            offsets, clock = self.log.traces.offsets, times.to_numpy().view(np.int64)
            ends["time"] = clock[offsets[1:] - 1] - clock[offsets[:-1]]
            ends["start"] = clock[offsets[:-1]]  # a serial number tells only when it was
        related = pd.DataFrame({"value": self.firsts, **ends}).corr().iloc[0, 1:].abs()
        return super().tells_the_end or bool((related > _RESTATING_CORRELATION).any())

    def best_split(self, hits: Integers) -> Split:
        # Cut c parts the bins up to c from the rest. Odd cuts lie just above a round number.
        hits_below, below = np.cumsum(hits)[:-1], np.cumsum(self.totals)[:-1]
        fits = fit_of(hits_below, below, hits.sum(), self.totals.sum())
        best = int(fits.argmax())
        near = (fits >= fits[best] - ROUNDING_COST) & (hits_below == hits_below[best])
        cuts = np.flatnonzero(near)
        low = hits_below[best] * self.totals.sum() > hits.sum() * below[best]
        strict = cuts % 2 != low
        cut = cuts[np.lexsort((strict, fits[cuts], self._plainness[cuts]))[-1]]
        limit = (self.limits[cut // 2],)
        if low:
            return Split(("<", "<=")[cut % 2], limit, hits_below[cut], below[cut], len(fits))
        above = (hits.sum() - hits_below[cut], self.totals.sum() - below[cut])
        return Split((">=", ">")[cut % 2], limit, *above, len(fits))

    def restates(self, activity: str, split: Split) -> bool:
        """Such as a fee for the activity, which is nil in all other cases."""
        failing = self.totals.sum() - split.cases
        return self.of_the_case and (self.firsts == 0).sum() == failing


class Categories(Column):
    def __init__(self, values: Values, name: str) -> None:
        codes, self.names = values.names(name)
        super().__init__(values, name, np.where(codes == MISSING, np.nan, codes))
        self._sort_into(self.firsts, len(self.names))

    def best_split(self, hits: Integers) -> Split:
        # The one in the divisor keeps a value that was seen once from coming first.
        order = np.argsort(-hits / (self.totals + 1), kind="stable")[:MOST_VALUES]
        passing, cases = np.cumsum(hits[order]), np.cumsum(self.totals[order])
        fits = fit_of(passing, cases, hits.sum(), self.totals.sum())
        last = int((fits - np.arange(len(order)) * np.log(len(self.names))).argmax())
        chosen = tuple(self.names[order[: last + 1]])
        return Split("in", chosen, passing[last], cases[last], len(self.names) ** len(chosen))

    def restates(self, activity: str, split: Split) -> bool:
        """Such as `appealed` or `kind: appeal` for 'Appeal', with no other case in the category."""
        words = [word for text in (self.name, *split.operands) for word in _words(str(text))]
        alike = any(
            fuzz.ratio(word[:6], own[:6]) >= _RESTATING_SIMILARITY
            for word in words
            for own in _words(activity)
        )
        return self.of_the_case and alike and split.hits >= _RESTATING_CORRELATION * split.cases


def fit_of(hits: Integers, cases: Integers, all_hits: int, all_cases: int) -> Floats:
    """The log of how much likelier the log is if the two sides of a split differ in their rates."""
    rate, others, other_hits = all_hits / all_cases, all_cases - cases, all_hits - hits
    sides = ((hits, cases), (other_hits, others))
    return np.add(*(rel_entr(k, n * rate) + rel_entr(n - k, n * (1 - rate)) for k, n in sides))


def _round_numbers_around(numbers: Floats) -> Floats:
    """Zero, and every number of two significant digits in the decades that these reach."""
    decades = np.unique(np.floor(np.log10(np.abs(numbers[numbers != 0])))).astype(int)
    sizes = [float(f"{digits}e{decade - 1}") for decade in decades for digits in range(10, 101)]
    limits = np.array([0, *sizes])
    return np.unique(np.concatenate([limits, -limits]) if (numbers < 0).any() else limits)


def _plainness(limit: float) -> int:
    """Zero comes first, then 1,000 and 5,000, then 3,000, then 3,500, then 3,400."""
    digits = round(float(f"{abs(limit):.1e}"[:3]) * 10)
    return (digits == 0) + (digits in (0, 10, 50)) + (digits % 10 == 0) + (digits % 5 == 0)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]{4,}", default_process(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)))
