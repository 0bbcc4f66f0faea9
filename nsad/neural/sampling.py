"""A sample of a large log that keeps its rare behaviour."""

import numpy as np
import pandas as pd

from nsad.log.eventlog import Floats, Integers, Traces


def uniform_sample(cases: Traces, rows: int, least: int, rng: np.random.Generator) -> Integers:
    order = rng.permutation(len(cases))
    return np.sort(order[: max(_fitting(cases, order, rows), least)])


def rare_first_sample(
    cases: Traces, rows: int, least: int, rng: np.random.Generator
) -> tuple[Integers, Floats]:
    """Cases of about so many rows, and how many of the log's each stands for.

    The rarer a case's rarest transition, or value at a step, the likelier it is taken. This is
    priority sampling, whose weights keep all counts unbiased.
    """
    if len(cases.values) <= rows or len(cases) <= least:
        return np.arange(len(cases)), np.ones(len(cases))
    importance = rarest_counts(cases) ** -0.5
    priorities = importance / (1 - rng.random(len(cases)))
    order = np.argsort(-priorities)
    taken = max(_fitting(cases, order, rows), least)
    chosen = np.sort(order[:taken])
    return chosen, np.maximum(1, priorities[order[taken]] / importance[chosen])


def rarest_counts(cases: Traces, weights: Floats | None = None) -> Floats:
    """By case, how often its rarest transition, or value at a step, occurs in all of them."""
    steps, rarest = cases.values[:, 0], np.full(len(cases), np.inf)
    for other in (np.roll(steps, 1), *cases.values.T[1:]):
        codes = pd.factorize(other.astype(np.int64) << 32 | steps)[0]
        counts = np.bincount(codes, None if weights is None else weights[cases.owners])
        rarest = np.minimum(rarest, np.minimum.reduceat(counts[codes], cases.offsets[:-1]))
    return rarest


def _fitting(cases: Traces, order: Integers, rows: int) -> int:
    return int(np.searchsorted(np.cumsum(cases.lengths[order]), rows, "right"))
