"""Which cases go through a network together."""

from collections.abc import Iterator

import numpy as np

from nsad.log.eventlog import Floats, Integers, Traces


def draw(population: int, count: int, rng: np.random.Generator) -> Integers:
    """Indices in random order, each as often as any other."""
    return rng.permutation(np.resize(rng.permutation(population), count))


def sample(cases: Traces, count: int, rng: np.random.Generator) -> Traces:
    return cases.take(draw(len(cases), count, rng))


def batches_of(order: Integers, lengths: Integers, rows: int) -> list[Integers]:
    """Cut `order` into runs of cases with about `rows` rows each."""
    batch_of_case = (np.cumsum(lengths[order]) - 1) // rows
    return np.split(order, np.flatnonzero(np.diff(batch_of_case)) + 1)


def similar_batches(indices: Integers, lengths: Integers, rows: int) -> Iterator[Integers]:
    """Batches in which padding at most doubles the work."""
    by_length = indices[np.argsort(lengths[indices], kind="stable")]
    octaves = np.log2(lengths[by_length]).astype(int)
    for octave in np.unique(octaves):
        yield from batches_of(by_length[octaves == octave], lengths, rows)


def draw_weighted(weights: Floats, count: int, rng: np.random.Generator) -> Integers:
    """Indices in random order, each as nearly in proportion to its weight as whole numbers can."""
    totals = np.cumsum(weights)
    marks = (np.arange(count) + rng.random()) / count * totals[-1]
    return rng.permutation(np.searchsorted(totals, marks))
