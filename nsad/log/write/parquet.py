"""Parquet with plain columns, which any reader takes."""

from collections.abc import Iterable
from itertools import chain
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq


def write_parquet(frames: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    tables = map(_plain, frames)
    first = next(tables)
    # A column of the first batch that holds nothing yet may hold text later.
    fields = [f.with_type(pa.large_string()) if f.type == pa.null() else f for f in first.schema]
    with pq.ParquetWriter(file, pa.schema(fields, first.schema.metadata)) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(writer.schema))


def _plain(frame: pd.DataFrame) -> pa.Table:
    texts = frame.astype(dict.fromkeys(frame.select_dtypes("category"), str))
    return pa.Table.from_pandas(texts, preserve_index=False)
