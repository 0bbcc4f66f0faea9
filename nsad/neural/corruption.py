"""The noise that the denoising networks learn to point out, and edits that are no noise.

Each function edits all its cases at once.
"""

import numpy as np
import pandas as pd

from nsad.log.eventlog import Integers, Traces
from nsad.neural.encoding import FIRST_NAME, OPEN, Booleans, event_rows, row_positions

SKIP, INSERT, REPEAT, MOVE = range(4)
KIND_SHARES = (0.27, 0.17, 0.19, 0.37)
STRETCH_SHARES = (0.5, 0.4, 0.1)  # of one, two and three events
FARTHEST_MOVE = 5


def corrupt_flow(
    cases: Traces, chosen: Booleans, sizes: list[int], rng: np.random.Generator
) -> tuple[Traces, Booleans]:
    """Give each chosen case one deviation, and mark the rows that are extra or follow a gap."""
    owners, positions, lengths = cases.owners, row_positions(cases), cases.lengths - 2
    kinds = np.where(chosen, rng.choice(len(KIND_SHARES), len(cases), p=KIND_SHARES), -1)
    kinds[np.isin(kinds, (SKIP, MOVE)) & (lengths < 2)] = INSERT

    widths = 1 + rng.choice(len(STRETCH_SHARES), len(cases), p=STRETCH_SHARES)
    widths[kinds == REPEAT] = 1 + rng.choice(len(STRETCH_SHARES), np.sum(kinds == REPEAT))
    widths = np.clip(widths, 1, np.maximum(lengths - (kinds != REPEAT), 1))
    firsts = rng.integers(1, lengths - widths + 2)
    lasts = firsts + widths - 1
    in_stretch = (positions >= firsts[owners]) & (positions <= lasts[owners])
    lifted = np.isin(kinds, (SKIP, MOVE))[owners]
    stays = ~(in_stretch & lifted)
    lands = in_stretch & np.isin(kinds, (REPEAT, MOVE))[owners]

    room_before = np.where(kinds == MOVE, np.minimum(firsts - 1, FARTHEST_MOVE), 0)
    room_after = np.minimum(lengths - lasts, FARTHEST_MOVE)
    shifts = rng.integers(-room_before, room_after + (kinds != MOVE))
    shifts += (kinds == MOVE) & (shifts >= 0)
    lands_after = np.where(shifts < 0, firsts - 1, lasts) + shifts
    landings = lands_after[owners] + positions / cases.lengths[owners]

    hosts = _some_rows(cases, kinds == INSERT, 2, rng)
    beside_hosts = positions[hosts] + rng.choice((-0.5, 0.5), len(hosts))
    strangers = _random_rows(cases, len(hosts), sizes, rng)

    new_owners = np.concatenate([owners[stays], owners[lands], owners[hosts]])
    places = np.concatenate([positions[stays], landings[lands], beside_hosts])
    values = np.concatenate([cases.values[stays], cases.values[lands], strangers])
    faults = np.ones(len(values), bool)
    faults[: stays.sum()] = (lifted & (positions == lasts[owners] + 1))[stays]
    order = np.lexsort((places, new_owners))
    return Traces.from_lengths(values[order], np.bincount(new_owners)), faults[order]


def corrupt_values(
    cases: Traces, chosen: Booleans, sizes: list[int], rng: np.random.Generator
) -> tuple[Traces, Booleans]:
    """Redraw values at a few events of each chosen case, and mark them by row and attribute."""
    rows = _some_rows(cases, chosen, 3, rng)
    draws = rng.random((len(rows), len(sizes) - 1))
    wrong = draws <= np.maximum(draws.min(1, keepdims=True), 0.3)
    values = cases.values.copy()
    others = _random_rows(cases, len(rows), sizes, rng)
    values[rows, 1:] = np.where(wrong, others[:, 1:], values[rows, 1:])
    return Traces(values, cases.offsets), (values != cases.values)[:, 1:]


def crop(cases: Traces, share: float, longest: int, rng: np.random.Generator) -> Traces:
    """Hide the start or the end of some cases, as an export does, and of all that are too long."""
    lengths = cases.lengths - 2
    widths = np.where(rng.random(len(cases)) < share, rng.integers(1, lengths + 1), lengths)
    widths = np.minimum(widths, longest)
    spare = lengths - widths
    hidden = np.clip(rng.integers(-2 * spare, 3 * spare + 1), 0, spare)  # mostly at one end
    positions = row_positions(cases) - hidden[cases.owners]
    shown = (positions >= 0) & (positions <= widths[cases.owners] + 1)
    cropped = Traces.from_lengths(cases.values[shown], widths + 2)
    cropped.values[cropped.offsets[:-1][hidden > 0]] = OPEN
    cropped.values[cropped.offsets[1:][hidden < spare] - 1] = OPEN
    return cropped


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


def _some_rows(cases: Traces, chosen: Booleans, most: int, rng: np.random.Generator) -> Integers:
    indices = np.repeat(np.flatnonzero(chosen), rng.integers(1, most + 1, chosen.sum()))
    return cases.offsets[indices] + rng.integers(1, cases.lengths[indices] - 1)


def _random_rows(cases: Traces, count: int, sizes: list[int], rng: np.random.Generator) -> Integers:
    """Half are events of other cases; half are any names at all, however rare."""
    borrowed = cases.values[rng.choice(np.flatnonzero(event_rows(cases)), count)]
    highest = np.array(sizes)
    invented = rng.integers(np.minimum(FIRST_NAME, highest - 1), highest, (count, len(sizes)))
    return np.where(rng.random((count, 1)) < 0.5, borrowed, invented).astype(borrowed.dtype)
