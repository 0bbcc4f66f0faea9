"""The noise that the networks learn to point out. Each edit is made to all cases at once."""

import numpy as np

from nsad.log.eventlog import Integers, Mask, Traces
from nsad.neural.encoding import FIRST_NAME, OPEN, event_rows, row_positions

KINDS = SKIP, INSERT, REPEAT, MOVE, REPLACE, DETOUR = range(6)
KIND_SHARES = (0.24, 0.18, 0.14, 0.28, 0.07, 0.09)
ANY_SIZE = 0.15  # the share of stretches and distances that are as likely long as short


def corrupt_flow(cases: Traces, sizes: list[int], rng: np.random.Generator) -> tuple[Traces, Mask]:
    """Give each case one deviation, and mark the rows that are extra or follow a gap."""
    owners, positions, lengths = cases.owners, row_positions(cases), cases.lengths - 2
    kinds = rng.choice(KINDS, len(cases), p=KIND_SHARES)
    kinds[np.isin(kinds, (SKIP, MOVE)) & (lengths < 2)] = INSERT
    takes, puts = (
        np.isin(kinds, (SKIP, MOVE, REPLACE, DETOUR)),
        np.isin(kinds, (REPEAT, MOVE, DETOUR)),
    )

    widths = np.where(kinds == REPLACE, 1, _mostly_small(lengths - takes, rng))
    firsts = rng.integers(1, lengths - widths + 2)
    lasts = firsts + widths - 1
    in_stretch = (positions >= firsts[owners]) & (positions <= lasts[owners])
    stays, lands = ~(in_stretch & takes[owners]), in_stretch & puts[owners]

    back = (kinds == MOVE) & (firsts > 1) & ((rng.random(len(cases)) < 0.5) | (lasts == lengths))
    at_once = kinds == REPEAT  # a repetition may follow without any distance
    distances = _mostly_small(np.where(back, firsts - 1, lengths - lasts + at_once), rng) - at_once
    lands_after = np.where(back, firsts - 1 - distances, lasts + distances * (kinds != DETOUR))
    landings = lands_after[owners] + positions / cases.lengths[owners]

    hosts = np.flatnonzero(np.isin(kinds, (INSERT, REPLACE)))
    slots = np.where(kinds == INSERT, rng.integers(lengths + 1) + 0.5, firsts)[hosts]
    strangers = _random_rows(cases, len(hosts), sizes, rng)

    new_owners = np.concatenate([owners[stays], owners[lands], hosts])
    places = np.concatenate([positions[stays], landings[lands], slots])
    unheard_of = sizes[0] * (kinds == DETOUR)[owners[lands], None].astype(cases.values.dtype)
    values = np.concatenate([cases.values[stays], cases.values[lands] + unheard_of, strangers])
    after_gap = np.isin(kinds, (SKIP, MOVE))[owners] & (positions == lasts[owners] + 1)
    at_seam = (positions == firsts[owners]) | (positions == lasts[owners])
    faults = np.concatenate([after_gap[stays], at_seam[lands], np.ones(len(hosts), bool)])
    order = np.argsort(cases.offsets[new_owners] + places, kind="stable")
    return Traces.from_lengths(values[order], np.bincount(new_owners)), faults[order, None]


def corrupt_values(
    cases: Traces, sizes: list[int], rng: np.random.Generator
) -> tuple[Traces, Mask]:
    """Redraw a few values of each case, and mark them by row and attribute."""
    owners = np.repeat(np.arange(len(cases)), _mostly_small(np.full(len(cases), 3), rng))
    rows = cases.offsets[owners] + rng.integers(1, cases.lengths[owners] - 1)
    columns = rng.integers(1, len(sizes), len(rows))
    values = cases.values.copy()
    values[rows, columns] = _random_rows(cases, len(rows), sizes, rng)[range(len(rows)), columns]
    return Traces(values, cases.offsets), (values != cases.values)[:, 1:]


def crop(cases: Traces, share: float, rng: np.random.Generator) -> Traces:
    """Hide the start or the end of some cases, or both, as an export does."""
    lengths = cases.lengths - 2
    widths = np.where(rng.random(len(cases)) < share, rng.integers(1, lengths + 1), lengths)
    spare = lengths - widths
    hidden = np.clip(rng.integers(-2 * spare, 3 * spare + 1), 0, spare)  # mostly at one end
    positions = row_positions(cases) - hidden[cases.owners]
    shown = (positions >= 0) & (positions <= widths[cases.owners] + 1)
    cropped = Traces.from_lengths(cases.values[shown], widths + 2)
    cropped.values[cropped.offsets[:-1][hidden > 0]] = OPEN
    cropped.values[cropped.offsets[1:][hidden < spare] - 1] = OPEN
    return cropped


def _mostly_small(limits: Integers, rng: np.random.Generator) -> Integers:
    """From one up to each limit, each half as likely as the last."""
    limits = np.maximum(limits, 1)
    small = (rng.geometric(0.5, len(limits)) - 1) % limits + 1
    return np.where(rng.random(len(limits)) < ANY_SIZE, rng.integers(limits) + 1, small)


def _random_rows(cases: Traces, count: int, sizes: list[int], rng: np.random.Generator) -> Integers:
    """Half are events of other cases. The rest are any names, however rare, or new ones."""
    borrowed = cases.values[rng.choice(np.flatnonzero(event_rows(cases)), count)]
    invented = rng.integers(FIRST_NAME, np.array(sizes) + 1, (count, len(sizes)))
    return np.where(rng.random((count, 1)) < 0.5, borrowed, invented).astype(borrowed.dtype)
