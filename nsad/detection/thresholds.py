"""Nolle's threshold heuristics. They read r(τ), the share of cases that score above τ."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

CANDIDATES = 50

Curve = NDArray[np.float64]


def elbow(scores: ArrayLike, pick: Callable[[Curve], np.intp]) -> float:
    thresholds, shares = _shares_above(scores)
    return float(thresholds[1 + pick(np.diff(shares, n=2))])


def lowest_plateau(scores: ArrayLike, along: float) -> float:
    """A point `along` the last stretch where r falls at less than half its mean slope."""
    thresholds, shares = _shares_above(scores)
    falls = -np.diff(shares)
    edges = np.flatnonzero(np.diff(falls < falls.mean() / 2, prepend=False, append=False))
    left, right = thresholds[edges[-2:]] if len(edges) else thresholds[[-1, -1]]
    return float(left + along * (right - left))


def _shares_above(scores: ArrayLike) -> tuple[Curve, Curve]:
    ordered = np.sort(np.asarray(scores, float))
    # The few highest scores would stretch the range until everything else is one step. But in a
    # nearly clean log they are all there is, and the rest is rounding noise.
    highest = max(np.quantile(ordered, 0.995), ordered[-1] / 10)
    thresholds = np.linspace(ordered[0], highest, CANDIDATES)
    return thresholds, 1 - np.searchsorted(ordered, thresholds, "right") / len(ordered)


HEURISTICS: dict[str, Callable[[ArrayLike], float]] = {
    "Lowest plateau, left end": partial(lowest_plateau, along=0),
    "Lowest plateau, middle": partial(lowest_plateau, along=0.5),
    "Lowest plateau, right end": partial(lowest_plateau, along=1),
    "Elbow, sharpest flattening": partial(elbow, pick=np.argmax),
    "Elbow, sharpest drop": partial(elbow, pick=np.argmin),
}


def default_threshold(scores: ArrayLike) -> float:
    """For an autoencoder that has no way of its own."""
    return lowest_plateau(scores, along=0)
