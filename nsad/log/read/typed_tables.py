"""Tables whose columns have types already: Parquet files and data frames."""

from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from nsad.errors import NsadError
from nsad.log import limits
from nsad.log.read.raw_table import RawTable, tidy_frame


def read_parquet(stream: IO[bytes]) -> RawTable:
    try:
        file = pq.ParquetFile(stream)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        limits.enforce(file.metadata.num_rows, limits.MAX_EVENTS, "events")
        limits.enforce(sum(g.total_byte_size for g in groups), limits.MAX_BYTES, "bytes unpacked")
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        table = file.read(names)
        table.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise NsadError("The Parquet file is incomplete or damaged.") from error
    return _numbered(table)


def as_frame(source: object) -> pd.DataFrame:
    """A data frame as it is, or the events of one of pm4py's logs."""
    if isinstance(source, pd.DataFrame):
        return source
    from pm4py import convert_to_dataframe  # slow to import
    from pm4py.objects.log.obj import EventStream

    if not isinstance(source, EventStream):
        kind = type(source).__name__
        raise NsadError(f"A log is a path, a data frame or a pm4py EventLog, and not a {kind}.")
    return convert_to_dataframe(source)


def read_frame(frame: pd.DataFrame) -> RawTable:
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(levels) if levels else frame
    columns = [_arrow(column) for _, column in frame.items()]
    return _numbered(pa.table(columns, names=[str(name) for name in frame]))


def _arrow(column: pd.Series) -> pa.Array:
    try:
        return pa.array(column)
    except (pa.ArrowException, OverflowError):  # objects of mixed types
        return pa.array(column.astype(str))


def _numbered(table: pa.Table) -> RawTable:
    frame = tidy_frame(table)
    frame.index += 1
    return RawTable(frame)
