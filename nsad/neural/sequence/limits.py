"""Where to draw the line between ordinary and anomalous cases, without a label.

A case's *ratio* says how much more likely it is among corrupted copies than in the log.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from nsad.log.eventlog import Floats

MARKS = np.linspace(0.25, 0.6, 6)  # quantiles of the copies that few ordinary cases reach
DOUBT = 0.5  # the odds of an anomaly from which a case is set aside
MILDER = 20  # anomalies that are common look milder than copies: by this times their share
CLEAR_OF_MEDIAN = 15  # but in a loose process, ordinary cases reach so many times the median
FULLEST_GAP = 0.25  # its cases in each unit of log ratio, as a share of the cases above it
BLUR, BINS_PER_BLUR = 0.35, 10  # in log ratio
ORDINARY = 3  # most cases are ordinary, so every limit is at least so many times the median
MOST_LIFTED = 0.01  # the share of cases that may be flagged only by the sum of both judges
VOID = 4  # a factor in ratio; around the lowest limit it must hold next to no case
PULL = 0.1  # back towards Bayes' limit, so that only a clear gap moves it far


@dataclass(frozen=True)
class Policy:
    """What differs between steps and values. Rare staff is usual, and a rare path is not."""

    recurring: float  # the share of cases that one deviation may recur in
    suspect: float  # the ratio that is suspect even in a log that seems clean
    tolerated: float  # the share of a clean log that may be flagged
    floor: float  # the lowest ratio that is flagged, or taken for a gap
    rare_paths: float = 0  # the share of cases that a void below them may add to the flags


@dataclass(frozen=True)
class Ratios:
    values: Floats
    weights: Floats

    def quantile(self, level: float) -> float:
        return float(np.quantile(self.values, level, weights=self.weights, method="inverted_cdf"))

    def limit_for(self, share: float) -> float:
        """Just above a case's ratio, so that rounding cannot change that case's flag."""
        return 1.01 * self.quantile(max(1 - share, 0.5))

    def share_above(self, limit: float) -> float:
        return float(np.average(self.values > limit, weights=self.weights))


def anomalous_share(log: Ratios, copies: Floats) -> float:
    """Above the ordinary cases, the log has that share of what the copies have."""
    marks = np.quantile(copies, MARKS)
    return min(0.5, float(np.mean([log.share_above(mark) for mark in marks] / (1 - MARKS))))


def first_limit(log: Ratios, copies: Floats, policy: Policy) -> float:
    """A clear gap below the limit that Bayes' rule gives or, if there is none, near that limit."""
    eased, bayes = _bayes_limits(anomalous_share(log, copies), policy)
    median, tolerated = log.quantile(0.5), max(policy.suspect, log.quantile(1 - policy.tolerated))
    gap = _gap(log, _lowest(log, policy), min(bayes, tolerated), policy)
    near = min(max(CLEAR_OF_MEDIAN * median, eased), bayes, tolerated)
    limit = gap or max(near, ORDINARY * median)
    # In a strict process, rare paths lie between the ordinary cases and the anomalies. The gap
    # above them may be the nearer one, but it is the expert who says that they are legitimate.
    lowest = _lowest(log, policy)
    void = log.share_above(lowest / VOID) - log.share_above(lowest * VOID**0.5) <= policy.tolerated
    few = log.share_above(lowest) - log.share_above(limit) < policy.rare_paths
    return min(limit, lowest * VOID**0.5) if void and few else limit


def last_limit(log: Ratios, set_aside: float, highest: float, policy: Policy) -> float:
    """Flags the share that was set aside, and more in a noisy log: some noise got through."""
    share = max(set_aside * (1 + set_aside), policy.tolerated)
    return max(_lowest(log, policy), min(log.limit_for(share), highest))


def highest_after_recount(first: float, set_aside: float, policy: Policy) -> float:
    """Odd cases look odder once they leave the counts, which is no reason to spare milder ones."""
    return min(first, max(1, _bayes_limits(set_aside, policy)[0]))


def joint_limit(odds: Floats, weights: Floats) -> float:
    """By judge and case. A crowd just below one judge's limit must not be lifted by the other."""
    singly = Ratios(odds.max(0), weights).share_above(1)
    return max(1, Ratios(odds.sum(0), weights).limit_for(singly + MOST_LIFTED))


def _bayes_limits(share: float, policy: Policy) -> tuple[float, float]:
    """For anomalies that are milder than the copies, and for those that are like them."""
    share = max(share, policy.tolerated)
    bayes = DOUBT * (1 - share) / share
    return bayes / (1 + MILDER * share), bayes


def _lowest(log: Ratios, policy: Policy) -> float:
    return max(policy.floor, ORDINARY * log.quantile(0.5))


def _gap(log: Ratios, lowest: float, highest: float, policy: Policy) -> float | None:
    """Anomalies of kinds that the noise lacks have low ratios, and still stand apart."""
    if highest <= lowest:
        return None
    margin = 4 * BLUR
    edges = np.arange(np.log(lowest) - margin, np.log(highest) + margin, BLUR / BINS_PER_BLUR)
    shares = np.histogram(np.log(log.values), edges, weights=log.weights / log.weights.sum())[0]
    limits = np.exp(edges[1:])
    above = log.share_above(limits[-1]) + shares.sum() - shares.cumsum()
    density = gaussian_filter1d(shares, BINS_PER_BLUR) * BINS_PER_BLUR / BLUR
    fullness = density / (above + policy.tolerated)
    possible = (limits >= lowest) & (limits <= highest)
    best = np.where(possible, fullness + PULL * np.log(highest / limits), np.inf).argmin()
    return float(limits[best]) if possible[best] and fullness[best] <= FULLEST_GAP else None
