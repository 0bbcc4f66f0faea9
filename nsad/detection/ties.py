"""Events with the same time have no order, so a case is read in the order that suits it best."""

from collections.abc import Callable

import numpy as np

from nsad.log.boundaries import tied_with_previous
from nsad.log.eventlog import EventLog, Floats, Integers, Mask, Traces
from nsad.neural.batching import batches_of
from nsad.neural.encoding import event_rows

MOST_MOVES, FARTHEST = 8, 12
ROWS_TRIED = 5000  # for one move in one case, so that a long case costs little more than once
ROWS_AT_ONCE = 20_000  # of cases that are searched together

# From where to where an event may be moved, relative to the oddest row; the shortest moves first.
_MOVES = np.array(
    sorted(
        (
            (start, end)
            for start in range(-FARTHEST, FARTHEST + 1)
            for end in range(-FARTHEST, FARTHEST + 1)
            if end - start not in (0, -1) and min(abs(start), abs(end)) <= 1
        ),
        key=lambda move: abs(move[0]) + abs(move[1]),
    )
)

Measure = Callable[[Traces], Floats]
Pool = Callable[[Floats, Integers], Floats]


def tied_rows(log: EventLog, cases: Traces) -> Mask:
    """The encoded rows that have the time of the row before."""
    tied = np.zeros(len(cases.values), bool)
    tied[event_rows(cases)] = tied_with_previous(log)
    return tied


def lowest_errors(
    cases: Traces, tied: Mask, order: Integers, measure: Measure, pool: Pool, threshold: float
) -> Floats:
    """By row, the errors in the best order found.

    From `order`, events are moved among their ties while a case is above the threshold.
    """
    errors = measure(Traces(cases.values[order], cases.offsets))
    moments: Integers = np.cumsum(~tied)
    odd = (pool(errors, cases.offsets) > threshold) & np.logical_or.reduceat(
        tied, cases.offsets[:-1]
    )
    for batch in batches_of(np.flatnonzero(odd), cases.lengths, ROWS_AT_ONCE):
        for _ in range(MOST_MOVES):
            rows = cases.events_of(batch)
            now = Traces.from_lengths(errors[rows], cases.lengths[batch])
            owners, tried = _moved(Traces(rows, now.offsets), _oddest(now), moments)
            if not len(owners):
                break
            found = measure(Traces(cases.values[order[tried.values]], tried.offsets))
            scores = pool(found, tried.offsets)
            ranked = np.lexsort((scores.round(4), owners))
            best = ranked[np.diff(owners[ranked], prepend=-1) > 0]
            best = best[scores[best] < pool(now.values, now.offsets)[owners[best]] - 1e-3]
            old, new = cases.events_of(batch[owners[best]]), tried.events_of(best)
            order[old], errors[old] = order[tried.values[new]], found[new]
            batch = batch[owners[best][scores[best] > threshold]]
    restored = np.empty_like(errors)
    restored[order] = errors
    return restored


def _oddest(errors: Traces) -> Integers:
    """By case, the position of its largest error."""
    ranked = np.lexsort((-errors.values.sum(1).round(4), errors.owners))
    return ranked[errors.offsets[:-1]] - errors.offsets[:-1]


def _moved(rows: Traces, around: Integers, moments: Integers) -> tuple[Integers, Traces]:
    """Each case's rows with one event moved, in each way that its ties allow, and their cases."""
    ends = np.clip(around[:, None, None] + _MOVES, 0, rows.lengths[:, None, None] - 1)
    times = moments[rows.values[rows.offsets[:-1, None, None] + ends]]
    allowed = (times[..., 0] == times[..., 1]) & (ends[..., 0] != ends[..., 1])
    allowed &= allowed.cumsum(1) <= np.maximum(ROWS_TRIED // rows.lengths, 2)[:, None]
    owners = np.nonzero(allowed)[0]
    tried = rows.take(owners)
    start, end = (ends[allowed] + tried.offsets[:-1, None])[tried.owners].T
    places = np.arange(len(tried.values))
    between = (places >= np.minimum(start, end)) & (places <= np.maximum(start, end))
    sources = np.where(places == end, start, places + between * np.sign(end - start))
    return owners, Traces(tried.values[sources], tried.offsets)
