"""An event log as bytes that keep: Parquet, with how it was read in its metadata."""

import io
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import groupby

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from nsad.errors import NsadError
from nsad.log.eventlog import CASE, EventLog
from nsad.log.read.options import ReadOptions

VERSION = 2
_KEY = b"nsad.log"
_TEXT = pa.dictionary(pa.int32(), pa.large_string())


def dump_log(log: EventLog) -> bytes:
    table = pa.Table.from_pandas(log.events, preserve_index=False)
    header = json.dumps({"version": VERSION, "notes": log.notes, "options": asdict(log.options)})
    table = table.replace_schema_metadata({**table.schema.metadata, _KEY: header})
    buffer = io.BytesIO()
    # One row group keeps each categorical's dictionary, and so its codes, in one piece.
    pq.write_table(
        table, buffer, row_group_size=len(table) + 1, compression="zstd", write_page_checksum=True
    )
    return buffer.getvalue()


def restore_log(data: bytes) -> EventLog:
    try:
        file = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)
        header = json.loads(file.schema_arrow.metadata[_KEY])
        newer = header["version"] > VERSION
        if not newer:
            options = ReadOptions(**header["options"] if header["version"] > 1 else {})
            events = _with_empty_categoricals(file.read().to_pandas())
            return EventLog(events, tuple(header["notes"]), options)
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise NsadError("The stored log is damaged.") from error
    raise NsadError("The log was stored by a newer version of nsad. Upgrade to open it.")


def read_cases(data: bytes, ids: Sequence[str]) -> pa.Table:
    """These cases of a stored log, for `events_of`: quicker than restoring it all."""
    table = pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False)
    cases = table[CASE].combine_chunks()
    wanted = pc.is_in(cases.dictionary, pa.array(ids, cases.dictionary.type))
    return table.filter(wanted.take(cases.indices))


def events_of(tables: Iterable[pa.Table]) -> list[pd.DataFrame]:
    """One frame for each run of tables that are alike, as each frame costs much time."""

    def plain(table: pa.Table) -> pa.Table:
        kinds = [_TEXT if pa.types.is_dictionary(kind) else kind for kind in table.schema.types]
        return table.cast(
            pa.schema(zip(table.column_names, kinds, strict=True), table.schema.metadata)
        )

    runs = groupby(map(plain, tables), lambda table: table.schema)
    return [_with_empty_categoricals(pa.concat_tables(run).to_pandas()) for _, run in runs]


def _with_empty_categoricals(events: pd.DataFrame) -> pd.DataFrame:
    """Parquet forgets that a wholly blank column was categorical."""
    blank = [name for name in events if events[name].dtype == object and not events[name].count()]
    if not blank:
        return events
    return events.astype(dict.fromkeys(blank, pd.CategoricalDtype(pd.Index([], dtype=str))))
