"""Attributes that arrive one by one, gathered into columns that take little memory."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from nsad.log import limits
from nsad.log.eventlog import Integers
from nsad.log.read.raw_table import trimmed


class _Part(NamedTuple):
    first_row: int
    rows: Integers  # counted from the first
    codes: Integers
    values: pa.Array


class SparseColumns:
    def __init__(self) -> None:
        self._parts: dict[str, list[_Part]] = {}

    def add(self, rows: Integers, pairs: Integers, keys: pd.Categorical, values: pa.Array) -> None:
        """Row `rows[i]`, which ascend, has the key and the value at place `pairs[i]`."""
        by_key = pd.Series(rows).groupby(keys.codes[pairs], sort=False).indices
        for key, places in sorted(by_key.items(), key=lambda group: group[1][0]):
            codes, used = pd.factorize(pairs[places])
            first = int(rows[places[0]])
            part = _Part(first, _small(rows[places] - first), _small(codes), values.take(used))
            self._parts.setdefault(keys.categories[key], []).append(part)
        limits.enforce(len(self._parts), limits.MAX_COLUMNS, "attributes")

    def frame(self, length: int, defaults: dict[str, str]) -> pd.DataFrame:
        """Hands the columns over. Where a row lacks a key that others have, its default stands."""
        columns = {
            key: _column(self._parts.pop(key), length, defaults.get(key))
            for key in list(self._parts)
        }
        return pd.DataFrame(columns, pd.RangeIndex(length), copy=False)


def _small(numbers: Integers) -> Integers:
    return numbers.astype(np.min_scalar_type(numbers.max()))


def _column(parts: list[_Part], length: int, default: str | None) -> pd.Series:
    """Text where most values differ, as times do, and otherwise a categorical."""
    varied = sum(len(part.values) for part in parts) > length / 4
    places, count = np.zeros(length, np.int32), 1
    chunks = [pa.array([default], pa.large_string())]
    while parts:  # each part is let go as soon as it is used
        first_row, rows, codes, values = parts.pop(0)
        if varied:
            codes, values = np.arange(len(codes)), values.take(codes)
        places[rows.astype(int) + first_row] = codes.astype(int) + count
        count += len(values)
        chunks.append(trimmed(values))
    text = pa.chunked_array(chunks)
    if not varied:
        return text.combine_chunks().dictionary_encode().take(places).to_pandas()
    one_for_each_row = count == length + 1 and places.all()
    return (text[1:] if one_for_each_row else text.take(places)).to_pandas()
