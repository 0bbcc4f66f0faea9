"""Where the extreme values of a log begin.

All values are logarithms, negated where the low side is judged. Only quantiles are used, so
the anomalies in a log hardly move its limits.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from nsad.log.eventlog import Floats, Integers

FEWEST_CASES = 50  # fewer say too little about a tail
_SHOULDER = 0.25
_DEPTHS = np.array([0.05, 0.01, 0.003])  # the shares of a step's values that may all be wrong
_DOUBT = 3  # about the standard error of such an edge, in units of that of a mean
_LEAST_SPREAD = 0.7
_FEWEST_BEYOND = 4
_WORTH_GOING_DEEPER = np.log(1.25)
_RARE, _RAREST = 0.025, 0.003  # shares of cases: one to measure, and one to aim at
_MOST_EXTREME = 0.015  # of the cases: more are a habit of the process
_KEPT_BY = 0.99  # of the ordinary values, so that a limit makes sense to require


class Sample(NamedTuple):
    """The values of one thing, such as the wait for a step."""

    values: Floats
    owners: Integers  # the case of each


def fences_of(samples: Sequence[Sample], cases: Integers, least_factor: float) -> list[float]:
    """For each sample the value beyond which it is extreme, such that few of `cases` have any.

    A fence stands a factor beyond the sample's edge. Where rare slow or large values are the
    nature of a log, edges from deeper in the tails need a smaller factor and give closer fences.
    """
    if not samples:
        return []
    edges = np.array([_edges(sample.values) for sample in samples]).T
    spreads = np.array([_spread(sample.values) for sample in samples])
    weights, options = [len(sample.values) for sample in samples], []
    for depth, each in enumerate(edges):
        reach = _reach(_furthest(samples, each, spreads, cases))
        fences = each + np.maximum(reach * spreads, np.log(least_factor))
        extreme = (_furthest(samples, fences, spreads, cases) > 0).sum()
        noisy = extreme > _MOST_EXTREME * len(cases) + _FEWEST_BEYOND
        height = np.average(fences, weights=weights) + _WORTH_GOING_DEEPER * depth
        options.append((noisy, height, fences.tolist()))
    return list(min(options)[2])


def _edges(values: Floats) -> Floats:
    """The 99th percentile or beyond, read at each depth. A log-normal tail makes up the rest."""
    depths = np.clip(_FEWEST_BEYOND / len(values), _DEPTHS, _DEPTHS[0])
    shoulder, *found = np.quantile(values, 1 - np.append(_SHOULDER, depths))
    sigma = (found[0] - shoulder) / (ndtri(_SHOULDER) - ndtri(depths[0]))
    edges = found + sigma * np.maximum(ndtri(depths) - ndtri(_DEPTHS[1]), 0)
    edges[0] = edges[:2].min()
    return np.asarray(edges + _DOUBT * sigma / np.sqrt(len(values)))


def _spread(values: Floats) -> float:
    """Less for a tail that is seen to be short. One that begins in equal values shows nothing."""
    middle, shoulder, top = np.quantile(values, [0.5, 1 - _SHOULDER, 1 - _DEPTHS[0]])
    return float(np.clip(top - shoulder, _LEAST_SPREAD, 1)) if shoulder > middle else 1


def _furthest(samples: Sequence[Sample], edges: Floats, spreads: Floats, cases: Integers) -> Floats:
    """For each of `cases`, how far beyond its edge any of its values lies."""
    furthest = np.full(max(cases.max(), *(each.owners.max() for each in samples)) + 1, -np.inf)
    for sample, edge, spread in zip(samples, edges, spreads, strict=True):
        np.maximum.at(furthest, sample.owners, (sample.values - edge) / spread)
    return furthest[cases]


def _reach(furthest: Floats) -> float:
    """How far the rarest cases get by nature, going by the less rare ones."""
    furthest = furthest[np.isfinite(furthest)]
    if len(furthest) < FEWEST_CASES // 2:
        return 0
    share = min(max(_RARE, _FEWEST_BEYOND / len(furthest)), _DEPTHS[0])
    near, far = np.quantile(furthest, [1 - 4 * share, 1 - share])
    return float(far + (far - near) * np.log(share / _RAREST) / np.log(4))


def round_limit(rounds: Floats, fence: float, ordinary: Floats, high: bool) -> float:
    """The last round value within the fence, or else the first that nearly all values keep."""
    if not high:
        return 0 - round_limit(-rounds[::-1], -fence, -ordinary, True)
    kept = np.quantile(ordinary, _KEPT_BY)
    at = max(int(np.searchsorted(rounds, fence, "right")) - 1, int(np.searchsorted(rounds, kept)))
    return float(rounds[min(at, len(rounds) - 1)])
