"""A first look, by counting alone, for cases that should not be learnt from.

A denoising network calls normal whatever it meets in the log but never in its noise. So deviations
of a kind that the noise does not imitate must be set aside before it sees them.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from nsad.log.eventlog import Integers, Mask, Traces
from nsad.neural.encoding import FIRST_NAME, OPEN, flows_of, row_positions

RECURRENT_COPIES = 10
USUAL_QUANTILE = 0.75
LOWEST_LIMIT, LIMIT_BASE, LIMIT_SLOPE = 1.2, -0.7, 3.0  # of rarity, which is a log ratio
# A transition is part of the process once this share of the cases has it, or this share of those
# with a scarce, odd one: the noisier a log, the more often one deviation recurs.
ESTABLISHED, ESTABLISHED_AMONG_NOISY, SCARCE = 0.01, 0.4, 0.004


class Screening(NamedTuple):
    looseness: float  # how rare the rarest transition of a recurrent trace usually is
    odd: Mask  # the cases with a transition far rarer than that


def screen(cases: Traces) -> Screening:
    step = cases.values[:, 0].astype(np.int64)
    before = np.roll(step, 1)
    seen = (row_positions(cases) > 0) & (step != OPEN) & (before != OPEN)
    pairs, exits, entries = (
        _occurrences(np.where(seen, key, -1)) for key in ((before << 32) + step, before, step)
    )
    # From both sides: the way into a rare branch is rare only for the step before it.
    rarity = np.log(np.minimum(exits, entries) / pairs)

    starts = cases.offsets[:-1]
    variants = flows_of(cases).variants
    recurrence = np.minimum(variants.counts, RECURRENT_COPIES)[variants.of_case]
    rarest = np.maximum.reduceat(rarity, starts)
    looseness = np.quantile(rarest, USUAL_QUANTILE, weights=recurrence, method="inverted_cdf")
    limit = max(LOWEST_LIMIT, LIMIT_BASE + LIMIT_SLOPE * looseness)
    noisy = np.logical_or.reduceat((rarity > limit) & (pairs < max(2, SCARCE * len(cases))), starts)
    established = max(ESTABLISHED * len(cases), ESTABLISHED_AMONG_NOISY * noisy.sum())
    odd = (rarity > limit) & (pairs < established)
    # An activity that is mostly out of place is so too where chance has put it more than once.
    misplaced = np.bincount(step, odd | np.roll(odd, -1))
    odd |= (2 * misplaced > np.bincount(step))[step] & (step >= FIRST_NAME)
    return Screening(float(looseness), np.logical_or.reduceat(odd, starts))


def _occurrences(keys: Integers) -> Integers:
    codes = pd.factorize(keys)[0]
    return np.bincount(codes)[codes]
