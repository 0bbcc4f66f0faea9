"""How long to wait for a case's next event, and where no more is to be expected."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from nsad.log.eventlog import Floats, Integers, Traces

_OUTWAITING = 0.005  # the share of cases that may ever wait past the usual: half of the 1% promised
_SLACK = 1.5  # on the usual wait, since next year's waits are not this year's
_BORROWED = 3  # waits, from all activities: an activity's own few say little about its longest
_LEAST_VISIBLE = 0.1  # so that no wait counts for more than ten
_ENOUGH = 20  # waits after an activity, or visits to a state, to speak for it
NO_WAIT = -1


@dataclass(frozen=True)
class Patience:
    """The longest silences that are still waits, in microseconds; `NO_WAIT` at an end.

    A *state* is a hash of what a case has done, finer than its last activity: a payment may end
    a fine that was never sent, and not one with a penalty. With time running backwards, all this
    speaks of starts.
    """

    by_state: dict[int, int]  # only where many cases were seen, and it differs
    by_activity: dict[str, int]
    otherwise: int

    @classmethod
    def learn(
        cls, traces: Traces, names: list[str], states: Integers, ages: Integers, odds: float
    ) -> Self:
        """`ages` tell for each event how long before the end of the export it happened.

        A case has stopped once that is `odds` times likelier than that it goes on, and at the
        latest once it has outlasted nearly every wait.
        """
        silent = np.zeros(len(ages), bool)
        silent[traces.offsets[1:] - 1] = True
        following = np.roll(ages, -1)
        waits = np.where(silent | (following < 0), NO_WAIT, ages - following)
        rarity = _OUTWAITING / traces.lengths.mean()
        pooled = _SeenWaits(waits, ages)
        by_state: dict[int, int] = {}
        by_activity = {}
        for code, events in pd.Series(traces.values).groupby(traces.values).indices.items():
            own = _SeenWaits(waits[events], ages[events])
            borrowed = pooled.outlasted_by(rarity * (1 + len(own) / _BORROWED))
            longest = np.maximum(own.outlasted_by(rarity), borrowed)
            seen = own if len(own) >= _ENOUGH else pooled
            # A silent case counts as stopped as far as it would have gone on by now.
            stopped = silent[events] * seen.share_within(ages[events])
            went_on = ~silent[events]
            # Where the minority stops, what they did before tells them apart. So wait it out.
            usual = longest
            if stopped.sum() > went_on.sum():
                usual = np.minimum(longest, seen.until_stopped(stopped.sum(), went_on.sum(), odds))
            by_activity[names[code]] = int(usual)
            distinct, state = np.unique(states[events], return_inverse=True)
            stops, goes = np.bincount(state, stopped), np.bincount(state, went_on)
            limits = np.minimum(longest, seen.until_stopped(stops, goes, odds))
            telling = (stops + goes >= _ENOUGH) & (limits != usual)
            by_state |= zip(distinct[telling].tolist(), limits[telling].tolist(), strict=True)
        return cls(by_state, by_activity, int(pooled.outlasted_by(rarity)))

    def after(self, codes: Integers, names: list[str], states: Integers) -> Integers:
        """How long to wait after these activities in these states."""
        usual = np.array([self.by_activity.get(name, self.otherwise) for name in names], np.int64)
        known = pd.Index(list(self.by_state), np.int64).get_indexer(states)
        return np.where(known >= 0, np.array([*self.by_state.values(), 0])[known], usual[codes])

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        by_state = {int(state): int(wait) for state, wait in saved["by_state"].items()}
        by_activity = {name: int(wait) for name, wait in saved["by_activity"].items()}
        return cls(by_state, by_activity, int(saved["otherwise"]))


class _SeenWaits:
    """The distribution of waits, allowing for those that the end of the export hid.

    A wait shows only after an event that is at least that old. So each counts for one over the
    share of events that are.
    """

    def __init__(self, waits: Integers, ages: Integers) -> None:
        self._waits = np.sort(waits[waits >= 0])
        visible = 1 - np.searchsorted(np.sort(ages), self._waits) / len(ages)
        weights = 1 / np.maximum(visible, _LEAST_VISIBLE)
        self._shares = np.append(0, np.cumsum(weights / weights.sum()))
        self._with_slack = (np.append(0, self._waits) * _SLACK).astype(np.int64)

    def __len__(self) -> int:
        return len(self._waits)

    def share_within(self, silences: Integers) -> Floats:
        return self._shares[np.searchsorted(self._waits, silences, side="right")]

    def outlasted_by(self, share: ArrayLike) -> Integers:
        """The wait that only this share of waits outlasts, with slack."""
        place = np.minimum(np.searchsorted(self._shares, np.subtract(1, share)), len(self))
        return self._with_slack[place]

    def until_stopped(self, stopped: ArrayLike, went_on: ArrayLike, odds: float) -> Integers:
        """The silence after which a case has most likely stopped, where so many did and did not."""
        share = np.divide(stopped, odds * np.add(went_on, 1))
        return np.where(share >= 1, NO_WAIT, self.outlasted_by(share))
