"""Logs and tables as files. A file appears whole or not at all, and text stays text."""

import gzip
import io
import uuid
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nsad.errors import NsadError
from nsad.log.eventlog import EventLog

TABLE_SUFFIXES = (".csv", ".xlsx", ".parquet")
LOG_SUFFIXES = (*TABLE_SUFFIXES, ".xes")
_EXCEL_ROWS = 2**20 - 1
_EXCEL_OPTIONS = {
    "constant_memory": True,
    "default_date_format": "yyyy-mm-dd hh:mm:ss",
    "nan_inf_to_errors": True,
    "remove_timezone": True,
}


def write_log(log: EventLog, path: Path | str) -> None:
    write_bytes(log_bytes(log, _suffix(path)), path)


def write_table(frame: pd.DataFrame, path: Path | str) -> None:
    write_bytes(table_bytes(frame, _suffix(path)), path)


def log_bytes(log: EventLog, suffix: str) -> bytes:
    """`suffix` is one of `LOG_SUFFIXES`, with or without `.gz` after it."""
    if _kind(suffix, LOG_SUFFIXES) != ".xes":
        return table_bytes(log.events, suffix)
    from nsad.log.write.xes import xes_bytes  # pm4py is slow to import

    return _packed(xes_bytes(log), suffix)


def table_bytes(frame: pd.DataFrame, suffix: str) -> bytes:
    """`suffix` is one of `TABLE_SUFFIXES`, with or without `.gz` after it."""
    writers = {".csv": _csv, ".xlsx": _excel, ".parquet": _parquet}
    return _packed(writers[_kind(suffix, TABLE_SUFFIXES)](frame), suffix)


def write_bytes(data: bytes, path: Path | str) -> None:
    """Replaces `path` in one step, so that a failure leaves what was there."""
    target = Path(path).expanduser().resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        try:
            draft.write_bytes(data)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise NsadError(f"Cannot write '{path}': {error.strerror}.") from error


def _suffix(path: Path | str) -> str:
    suffixes = Path(str(path).lower()).suffixes
    return "".join(suffixes[-2:] if suffixes[-1:] == [".gz"] else suffixes[-1:])


def _kind(suffix: str, known: tuple[str, ...]) -> str:
    kind = "." + suffix.lower().removesuffix(".gz").lstrip(".")
    if kind not in known:
        raise NsadError(f"Cannot write a '{suffix}' file. End the name in {', '.join(known)}.")
    return kind


def _packed(data: bytes, suffix: str) -> bytes:
    return gzip.compress(data, compresslevel=6, mtime=0) if suffix.endswith(".gz") else data


def _csv(frame: pd.DataFrame) -> bytes:
    """Joined by Arrow, as pandas is far slower and Arrow's own writer quotes every text."""
    header = _csv_cells(pd.Series(frame.columns, dtype=str)).to_pylist()
    comma, newline, nothing = (pa.scalar(text, pa.large_string()) for text in (",", "\n", ""))
    cells = [_csv_cells(column) for _, column in frame.items()]
    rows = pc.binary_join_element_wise(*cells, comma, null_handling="replace")
    lines = pa.chunked_array(pc.binary_join_element_wise(rows, nothing, newline)).combine_chunks()
    body = pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), nothing)
    return b"".join([",".join(header).encode(), b"\n", body[0].as_buffer()])


def _csv_cells(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return _csv_cells(pd.Series(column.cat.categories)).take(pa.array(codes, mask=codes < 0))
    if column.dtype.kind == "M":
        return _iso(column)
    column = column.infer_objects()
    if column.dtype.kind in "biuf":
        return pa.array(column).cast(pa.large_string())
    text = column.astype(str)
    formula = text.str.match(r"\s*'*[=+\-@]") & ~text.str.fullmatch(r"[+-]?[\d.]*")
    text = text.mask(formula, "'" + text)
    # Semicolons and tabs split cells in some locales, and could start a formula there.
    text = text.mask(text.str.contains('[",;\t\r\n]'), '"' + text.str.replace('"', '""') + '"')
    return pa.array(text, pa.large_string())


def _iso(times: pd.Series) -> pa.Array:
    aware = times.dt.tz is not None
    plain = times.dt.tz_convert(None) if aware else times
    unit = next(u for u in ("s", "ms", "us", "ns") if plain.dt.floor(u).equals(plain))
    text = pa.array(plain.dt.as_unit(unit)).cast(pa.large_string())
    return pa.array(text.to_pandas() + "+00:00") if aware else text


def _excel(frame: pd.DataFrame) -> bytes:
    if len(frame) > _EXCEL_ROWS:
        raise NsadError(f"An Excel sheet holds {_EXCEL_ROWS:,} rows at most. Write CSV instead.")
    import xlsxwriter  # only this needs it

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, _EXCEL_OPTIONS) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, frame.shape[1], 20)
        sheet.write_row(0, 0, [str(name) for name in frame])
        rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
        for number, row in enumerate(rows, 1):
            sheet.write_row(number, 0, row)
    return buffer.getvalue()


def _parquet(frame: pd.DataFrame) -> bytes:
    return frame.astype(dict.fromkeys(frame.select_dtypes("category"), str)).to_parquet(index=False)
