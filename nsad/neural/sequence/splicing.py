"""More cases of a rare path, made from the few that a log holds."""

import numpy as np
import pandas as pd

from nsad.log.eventlog import Integers, Traces
from nsad.neural.encoding import row_positions


def splice(rare: Traces, ordinary: Traces, rng: np.random.Generator) -> Traces:
    """Give rare cases the beginnings and endings of ordinary ones, keeping all that is rare.

    A few cases cannot show every ordinary way into and out of their path.
    """
    for _ in range(2):
        rare = _reversed(_with_other_endings(rare, ordinary, rng))
        ordinary = _reversed(ordinary)
    return rare


def _with_other_endings(rare: Traces, ordinary: Traces, rng: np.random.Generator) -> Traces:
    """Each case goes on like an ordinary one from the first point where it could be one."""
    endings, known = _ending_hashes(rare), _ending_hashes(ordinary)
    could_be = pd.Index(endings).isin(known) & (row_positions(rare) > 0)
    joints = np.maximum.reduceat(np.arange(len(endings)) * ~could_be, rare.offsets[:-1]) + 1
    joints = np.minimum(joints, rare.offsets[1:] - 1)
    shuffled = rng.permutation(np.flatnonzero(row_positions(ordinary) > 0))
    donors = shuffled[np.argsort(ordinary.values[shuffled, 0], kind="stable")]
    steps = ordinary.values[donors, 0]
    low, high = (np.searchsorted(steps, rare.values[joints, 0], side) for side in ("left", "right"))
    donated = donors[np.minimum(rng.integers(low, np.maximum(high, low + 1)), len(donors) - 1)]
    ends = ordinary.offsets[ordinary.owners[donated] + 1]
    cases = [
        np.concatenate([rare.values[start : joint + 1], ordinary.values[row + 1 : end]])
        if joint < own_end - 1
        else rare.values[start:own_end]
        for start, own_end, joint, row, end in zip(
            rare.offsets, rare.offsets[1:], joints, donated, ends, strict=False
        )
    ]
    return Traces.from_lengths(np.concatenate(cases), np.array([len(case) for case in cases]))


def _ending_hashes(cases: Traces) -> Integers:
    """For each row, a hash of the activities from it to the end of its case."""
    until_end = cases.lengths[cases.owners] - row_positions(cases)
    totals = pd.util.hash_array(cases.values[:, 0] + (until_end << 32))[::-1].cumsum()[::-1]
    return totals - np.append(totals, np.uint64(0))[cases.offsets[cases.owners + 1]]


def _reversed(cases: Traces) -> Traces:
    return Traces.from_lengths(cases.values[::-1], cases.lengths[::-1])
