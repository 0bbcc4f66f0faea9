"""A file's rows and columns, before anything is taken to be a case, an activity or a time."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nsad.log import limits


@dataclass(frozen=True, eq=False)
class RawTable:
    """Text is trimmed and blanks are missing. The index is each row's place in the file."""

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    unit: str = "row"  # what the index counts
    overfull: tuple[int, ...] = ()  # rows with more cells than there are columns
    cut_row: int | None = None  # the last row, if the file broke off in it
    sheets: tuple[str, ...] = ()
    classifiers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)  # those that the format itself fixes
    types: Mapping[str, pa.DataType] = field(default_factory=dict)  # that it states for text
    layout: tuple[str, ...] = ()  # the options that change how this format is cut into cells
    object_types: tuple[str, ...] = ()


def tidy_frame(table: pa.Table) -> pd.DataFrame:
    limits.enforce(table.num_columns, limits.MAX_COLUMNS, "columns")
    names = (name.strip() or f"column {n}" for n, name in enumerate(table.column_names, 1))
    tidy = pa.table([_tidy(column) for column in table.columns], names=numbered_apart(names))
    nullable = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
    return tidy.to_pandas(types_mapper=nullable.get)


def _tidy(column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _tidy(column.cast(kind.value_type))
    if pa.types.is_integer(kind) and kind != pa.uint64():
        return column.cast(pa.int64())
    if pa.types.is_date(kind):
        return column.cast(pa.timestamp("us"))
    if pa.types.is_timestamp(kind):
        return column.cast(pa.timestamp("ns" if kind.unit == "ns" else "us", kind.tz))
    if pa.types.is_floating(kind) or kind == pa.bool_():
        return column
    try:
        text = column.cast(pa.large_string())
    except pa.ArrowException:  # lists, records and raw bytes
        values = [None if value is None else str(value) for value in column.to_pylist()]
        text = pa.chunked_array([values], pa.large_string())
    return pa.chunked_array(map(trimmed, text.chunks), text.type)


def trimmed(text: pa.Array) -> pa.Array:
    """Text that is tidy already is not copied: it may be most of a very large file."""
    bare = pc.utf8_trim_whitespace(text)
    text = text if bare.equals(text) else bare
    blank = pc.equal(text, "")
    return pc.if_else(blank, None, text) if pc.any(blank).as_py() else text


def numbered_apart(names: Iterable[str]) -> list[str]:
    """`a, a, b` becomes `a, a (2), b`."""
    distinct = list(names)
    taken, seen = set(distinct), Counter[str]()
    for index, name in enumerate(distinct):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            distinct[index] = f"{name} ({seen[name]})"
            taken.add(distinct[index])
    return distinct


def is_text(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.StringDtype | pd.CategoricalDtype)


def as_categories(column: pd.Series) -> pd.Series:
    """The values as a categorical of text. A whole number reads `7`, never `7.0`."""
    codes, values = pd.factorize(column)
    names = values.astype(str)
    if values.dtype.kind == "f":
        names = names.str.removesuffix(".0")
    if not pc.all(pc.string_is_ascii(pa.array(names)), min_count=0).as_py():
        # Macs write an accent as a character of its own, and web pages leave no-break spaces.
        merged, names = pd.factorize(names.str.normalize("NFC").str.replace("\xa0", " "))
        codes = np.append(merged, -1)[codes]
    return pd.Series(pd.Categorical.from_codes(codes, names, validate=False), column.index)


def as_type(text: pd.Series, kind: pa.DataType) -> pd.Series:
    """The column as the file says it is, unless some value is not."""
    if isinstance(text.dtype, pd.CategoricalDtype):  # each distinct value is read once
        codes, distinct = pd.factorize(text)
        values = as_type(pd.Series(distinct).astype(str), kind)
        if is_text(values):
            return text
        return pd.Series(values.array.take(codes, allow_fill=True), text.index, copy=False)
    try:
        typed = pa.table({"values": pa.array(text).cast(pa.large_string()).cast(kind)})
    except pa.ArrowInvalid:
        return text
    return tidy_frame(typed)["values"].set_axis(text.index)


def sample_of(column: pd.Series, size: int = 200) -> pd.Series:
    """A few filled cells from all over the column."""
    every = slice(None, None, max(1, len(column) // size))
    if not is_text(column):
        return column.iloc[every].dropna()
    if isinstance(column.dtype, pd.CategoricalDtype) or every.step == 1:
        return column.iloc[every].dropna().astype(str)
    text = pa.array(column)  # slicing with a step would copy all of it
    cells = [text[row].as_py() for row in range(len(column))[every]]
    return pd.Series(cells, column.index[every], str).dropna()
