"""How a wait grows or shrinks with an amount: large claims may rightly take longer."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from nsad.log.eventlog import Floats

_GROUP = 15  # waits to a median, so that no single one bends the curve
_MOST_GROUPS = 400
_LEAST_EXPLAINED = 0.05  # of the variance
_STRONG = 0.25  # a curve that explains less may excuse a wait, but not accuse one


@dataclass(frozen=True)
class Pace:
    """A monotone curve from an amount to the logarithm of a factor on the wait."""

    column: str
    amounts: list[float]
    shifts: list[float]

    def shift(self, amounts: Floats) -> Floats:
        """Without an amount, a wait gets the benefit of the doubt."""
        lenient = max(self.shifts)
        return np.where(np.isnan(amounts), lenient, np.interp(amounts, self.amounts, self.shifts))


def pace_of(waits: Floats, amounts: Mapping[str, Floats]) -> Pace | None:
    """By the column that best explains the logarithms of these waits, if any does."""
    best, most = None, _LEAST_EXPLAINED
    for column, values in amounts.items():
        known = np.flatnonzero(~np.isnan(values))
        size = max(_GROUP, len(known) // _MOST_GROUPS)
        if len(known) < max(_GROUP * size, len(values) / 2) or not np.ptp(waits[known]):
            continue
        groups = known[np.argsort(values[known])][len(known) % size :].reshape(-1, size)
        middles, first = np.unique(np.median(values[groups], axis=1), return_inverse=True)
        weights = np.bincount(first)
        usual = np.bincount(first, np.median(waits[groups], axis=1)) / weights
        from scipy.optimize import isotonic_regression  # it would slow every scoring

        for rising in (True, False):
            fit = isotonic_regression(usual, weights=weights, increasing=rising)
            knots = np.union1d(fit.blocks[:-1], fit.blocks[1:] - 1)
            shifts = fit.x[knots] - np.median(waits[known])
            pace = Pace(column, middles[knots].tolist(), shifts.tolist())
            left = waits[known] - pace.shift(values[known])
            if (explained := 1 - left.var() / waits[known].var()) > most:
                best, most = pace, float(explained)
    if best and most < _STRONG:
        return replace(best, shifts=[max(shift, 0) for shift in best.shifts])
    return best
