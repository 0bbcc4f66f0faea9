"""The noise that the networks learn to point out. Each edit is made to all cases at once."""

import numpy as np

from nsad.log.eventlog import Integers, Mask, Traces
from nsad.neural.encoding import FIRST_NAME, OPEN, event_rows, row_positions

SKIP, INSERT, REPEAT, MOVE, REPLACE = range(5)
KIND_SHARES = (0.24, 0.2, 0.16, 0.32, 0.08)
STRETCH_SHARES = (0.5, 0.4, 0.1)  # of one, two and three events
FARTHEST_MOVE = 5
LONG_SHARE = 0.12  # of stretches that may be as long as their case
TWICE_SHARE = 0.15  # of corrupted cases that get a second deviation
BORROWED_SHARE = 0.35  # of random events that are copied from other cases


def corrupt_flow(
    cases: Traces, chosen: Mask, sizes: list[int], rng: np.random.Generator
) -> tuple[Traces, Mask]:
    """Give each chosen case a deviation or two, and mark the rows that are extra or follow a gap.

    The noise is broad because a network learns as normal what it sees only in the log.
    """
    faults = np.zeros(len(cases.values), bool)
    for edited in (chosen, chosen & (rng.random(len(cases)) < TWICE_SHARE)):
        cases, faults = _edit(cases, faults, edited, sizes, rng)
    return cases, faults


def _edit(
    cases: Traces, faults: Mask, chosen: Mask, sizes: list[int], rng: np.random.Generator
) -> tuple[Traces, Mask]:
    owners, positions, lengths = cases.owners, row_positions(cases), cases.lengths - 2
    kinds = np.where(chosen, rng.choice(len(KIND_SHARES), len(cases), p=KIND_SHARES), -1)
    kinds[np.isin(kinds, (SKIP, MOVE)) & (lengths < 2)] = INSERT

    widths = 1 + rng.choice(len(STRETCH_SHARES), len(cases), p=STRETCH_SHARES)
    widths[kinds == REPEAT] = 1 + rng.choice(len(STRETCH_SHARES), np.sum(kinds == REPEAT))
    widths = np.where(rng.random(len(cases)) < LONG_SHARE, rng.integers(1, lengths + 1), widths)
    widths[kinds == REPLACE] = 1
    widths = np.clip(widths, 1, np.maximum(lengths - (kinds != REPEAT), 1))
    firsts = rng.integers(1, lengths - widths + 2)
    lasts = firsts + widths - 1
    in_stretch = (positions >= firsts[owners]) & (positions <= lasts[owners])
    stays = ~(in_stretch & np.isin(kinds, (SKIP, MOVE, REPLACE))[owners])
    lands = in_stretch & np.isin(kinds, (REPEAT, MOVE))[owners]

    room_before = np.where(kinds == MOVE, np.minimum(firsts - 1, FARTHEST_MOVE), 0)
    room_after = np.minimum(lengths - lasts, FARTHEST_MOVE)
    shifts = rng.integers(-room_before, room_after + (kinds != MOVE))
    shifts += (kinds == MOVE) & (shifts >= 0)
    lands_after = np.where(shifts < 0, firsts - 1, lasts) + shifts
    landings = lands_after[owners] + positions / cases.lengths[owners]

    replaced = np.flatnonzero(in_stretch & (kinds == REPLACE)[owners])
    hosts = np.append(_some_rows(cases, kinds == INSERT, 2, rng), replaced)
    beside_hosts = positions[hosts] + rng.choice((-0.5, 0.5), len(hosts))
    strangers = _random_rows(cases, len(hosts), sizes, rng)

    new_owners = np.concatenate([owners[stays], owners[lands], owners[hosts]])
    places = np.concatenate([positions[stays], landings[lands], beside_hosts])
    values = np.concatenate([cases.values[stays], cases.values[lands], strangers])
    after_gap = np.isin(kinds, (SKIP, MOVE))[owners] & (positions == lasts[owners] + 1)
    faults = np.append((faults | after_gap)[stays], np.ones(lands.sum() + len(hosts), bool))
    order = np.lexsort((places, new_owners))
    return Traces.from_lengths(values[order], np.bincount(new_owners)), faults[order]


def corrupt_values(
    cases: Traces, chosen: Mask, sizes: list[int], rng: np.random.Generator
) -> tuple[Traces, Mask]:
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


def _some_rows(cases: Traces, chosen: Mask, most: int, rng: np.random.Generator) -> Integers:
    indices = np.repeat(np.flatnonzero(chosen), rng.integers(1, most + 1, chosen.sum()))
    return cases.offsets[indices] + rng.integers(1, cases.lengths[indices] - 1)


def _random_rows(cases: Traces, count: int, sizes: list[int], rng: np.random.Generator) -> Integers:
    """Some are events of other cases; the rest are any names at all, however rare."""
    borrowed = cases.values[rng.choice(np.flatnonzero(event_rows(cases)), count)]
    highest = np.array(sizes)
    invented = rng.integers(np.minimum(FIRST_NAME, highest - 1), highest, (count, len(sizes)))
    is_borrowed = rng.random((count, 1)) < BORROWED_SHARE
    return np.where(is_borrowed, borrowed, invented).astype(borrowed.dtype)
