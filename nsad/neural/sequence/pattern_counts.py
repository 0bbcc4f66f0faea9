"""How many cases show each of many patterns, and the hashing that names a pattern."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor, nn

from nsad.log.eventlog import Floats, Integers, Traces
from nsad.neural.encoding import row_positions

Hashes = NDArray[np.int64]

_GOLDEN_RATIO_64 = np.int64(-7046029254386353131)


class Query(NamedTuple):
    """Rows to describe, and for each of them the counts to read it against."""

    cases: Traces
    rows: Integers
    views: Integers  # 0 is all counted cases; in training, each further view leaves a fold out
    extra: Floats  # cases like its own to add to them, or to take away


class PatternCounts(nn.Module):
    """Saved models hold the hashes: changing a pattern needs a new format version."""

    keys: Tensor
    counts: Tensor  # by view and key, with a last column of zeros for all other patterns

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("keys", torch.zeros(0, dtype=torch.int64))
        self.register_buffer("counts", torch.zeros(1, 1))

    def count(self, patterns: Hashes, owners: Integers, weights: Floats) -> None:
        """`owners` are the cases of the `patterns`, and `weights` are by view and case."""
        codes, keys = pd.factorize(patterns.ravel())
        cells = (np.broadcast_to(owners, patterns.shape).ravel(), codes)
        shown = csr_array((np.ones(len(codes), bool), cells), (weights.shape[1], len(keys) + 1))
        self.keys = torch.from_numpy(keys)
        self.counts = torch.from_numpy(np.ascontiguousarray(weights @ shown, np.float32))
        vars(self).pop("_index", None)

    def drop_folds(self) -> None:
        counted = self.counts[0] > 0
        self.keys = self.keys[counted[:-1]]
        self.counts = torch.cat([self.counts[0, counted], torch.zeros(1)])[None]
        vars(self).pop("_index", None)

    def look_up(self, patterns: Hashes, views: Integers | int = 0) -> Floats:
        places = self._index.get_indexer(patterns.ravel()).reshape(patterns.shape)
        return self.counts.numpy()[views, places]

    @cached_property
    def _index(self) -> pd.Index:
        index = pd.Index(self.keys.numpy())
        index.get_indexer(index[:1])  # fills its hash table, which two threads must not do at once
        return index


def log_count(counts: Floats) -> Floats:
    """Never is not infinitely rarer than once."""
    return np.log(np.maximum(counts, 0) + np.float32(0.3))


def hashed(*parts: Integers | np.integer | int) -> Hashes:
    mixed = np.zeros(1, np.int64)
    for part in parts:
        mixed = (mixed + part + 1) * _GOLDEN_RATIO_64
        mixed ^= mixed >> 29
    return mixed


def identities(cases: Traces) -> Hashes:
    return np.add.reduceat(hashed(row_positions(cases), *cases.values.T), cases.offsets[:-1])


def neighbours(cases: Traces, rows: Integers, *shifts: int) -> list[Integers]:
    """The rows so far away. Beyond the ends of a case, its markers go on."""
    owners = cases.owners[rows]
    first, last = cases.offsets[owners], cases.offsets[owners + 1] - 1
    return [np.clip(rows + shift, first, last) for shift in shifts]


class Recurrences(NamedTuple):
    """By row, how its code recurs within its case."""

    earlier: Integers  # how often
    later: Integers
    previous: Integers  # the row, or its own where there is none
    following: Integers

    @classmethod
    def of(cls, codes: Integers, owners: Integers) -> "Recurrences":
        keys = owners * (int(codes.max()) + 1) + codes
        order = np.argsort(keys, kind="stable")
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        sizes = np.diff(starts, append=len(keys))
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        earlier = places - np.repeat(starts, sizes)[places]
        later = np.repeat(sizes, sizes)[places] - 1 - earlier
        return cls(earlier, later, order[places - (earlier > 0)], order[places + (later > 0)])
