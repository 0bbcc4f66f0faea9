"""Which cases go through a network together."""

from collections.abc import Iterator

import numpy as np

from nsad.log.eventlog import Integers, Mask, Traces


def draw(population: int, count: int, rng: np.random.Generator) -> Integers:
    """Indices in random order, each as often as any other."""
    return rng.permutation(np.resize(rng.permutation(population), count))


def sample(cases: Traces, count: int, rng: np.random.Generator) -> Traces:
    return cases.take(draw(len(cases), count, rng))


def subsample(cases: Traces, among: Mask, most: int, rng: np.random.Generator) -> Traces:
    """At most so many of the marked cases, and none twice."""
    return cases.take(rng.permutation(np.flatnonzero(among))[:most])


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


def training_batches(
    lengths: Integers, steps: int, rows: int, rng: np.random.Generator
) -> tuple[Integers, Integers]:
    """The cases drawn for so many steps, and each step's places among them.

    A batch holds loosely similar lengths: sorted strictly, each step would pull a different way.
    """
    per_batch = max(4, int(rows / lengths.mean()))
    chosen = draw(len(lengths), steps * per_batch, rng)
    chosen = chosen[np.argsort(np.log(lengths[chosen]) + rng.normal(size=len(chosen)))]
    return chosen, rng.permutation(np.arange(len(chosen)).reshape(steps, per_batch))
