"""Whole columns as text, in Arrow: going through Python cell by cell is far slower."""

from collections.abc import Callable, Iterator
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

TEXT = pa.large_string()
_BATCH_CELLS = 500_000  # tens of megabytes as text


def batches(frame: pd.DataFrame) -> Iterator[slice]:
    """The rows, as many at a time as are worth making text of."""
    rows = max(1, _BATCH_CELLS // frame.shape[1])
    return (slice(first, first + rows) for first in range(0, len(frame), rows))


def as_text(column: pd.Series, escape: Callable[[pd.Series], pd.Series]) -> pa.Array:
    """Null where a value is missing. Only what is text already goes through `escape`."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, used = pd.factorize(column)  # a batch uses few of a long log's case ids
        values = pd.Series(used.astype(column.cat.categories.dtype))
        return as_text(values, escape).take(pa.array(codes, mask=codes < 0))
    if column.dtype.kind == "M":
        return iso_times(column)
    column = column.infer_objects()
    if column.dtype.kind in "biuf":
        return _whole(pa.array(column).cast(TEXT))
    return _whole(pa.array(escape(column.astype(str)), TEXT))


def iso_times(times: pd.Series, offsets: pd.Series | None = None) -> pa.Array:
    """`2024-03-25 14:05:09`, with the decimals that the column needs.

    Times with a zone end in their offset from UTC, which is the zone's unless it is given.
    """
    if times.dt.tz is None:
        unit = next(u for u in ("s", "ms", "us", "ns") if times.dt.floor(u).equals(times))
        return pa.array(times.dt.as_unit(unit)).cast(TEXT)
    utc = times.dt.tz_convert(None)
    offsets = times.dt.tz_localize(None) - utc if offsets is None else offsets
    minutes = (offsets.dt.total_seconds().fillna(0).to_numpy() // 60).astype(int)
    codes, distinct = pd.factorize(minutes)
    zones = [f"{'-' if m < 0 else '+'}{abs(m) // 60:02}:{abs(m) % 60:02}" for m in distinct]
    local = iso_times(utc + minutes.astype("timedelta64[m]"))
    return joined(local, pa.array(zones, TEXT).take(codes))


def joined(*parts: pa.Array | str, between: str = "", nulls: str = "emit_null") -> pa.Array:
    """The parts side by side in each row. With `nulls="replace"`, a missing part is empty."""
    texts = [pa.scalar(part, TEXT) if isinstance(part, str) else part for part in (*parts, between)]
    return pc.binary_join_element_wise(*texts, null_handling=nulls)


def write_all(texts: pa.Array, file: IO[bytes]) -> None:
    whole = pa.LargeListArray.from_arrays([0, len(texts)], texts)
    file.write(pc.binary_join(whole, pa.scalar("", TEXT))[0].as_buffer())


def _whole(texts: pa.Array | pa.ChunkedArray) -> pa.Array:
    return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
