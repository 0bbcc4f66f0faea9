"""Numbers as people spell them. One decimal mark holds for a whole column."""

import pandas as pd
import pyarrow as pa

_CURRENCY = r"^([+-]?)\s*[$€£¥₹]\s*|\s*[$€£¥₹]$"
_NEGATIVE = r"^\((.+)\)$|^(.+)-$"  # as accountants and SAP write it
_GAPS = "'’ "  # these set thousands apart under either mark


def _pattern(decimal: str, grouping: str) -> str:
    gap = f"[{grouping}{_GAPS}]"
    thousands = rf"[1-9][0-9]{{0,2}}({gap}[0-9]{{3}})+"
    lakhs = rf"[1-9][0-9]?([{grouping}][0-9]{{2}})+[{grouping}][0-9]{{3}}"
    whole = f"[0-9]+|{thousands}|{lakhs}"
    return rf"[+-]?(({whole})([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][+-]?[0-9]+)?"


_SPELLINGS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def as_numbers(column: pd.Series) -> pd.Series:
    """Missing where a value is no number. A column that is not text comes back as it is."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        numbers = as_numbers(column.cat.categories.to_series().astype(str))
        return pd.Series(numbers.array.take(column.cat.codes, allow_fill=True), column.index)
    if not pd.api.types.is_string_dtype(column.dtype):
        return column
    text = column.astype(str)
    if not text.dropna().str.fullmatch(r"-?[0-9]+").all():
        text = _plainly(text)
    whole = text.dropna().str.fullmatch(r"-?\d{1,18}|1\d{18}").all()
    numbers = pa.array(text).cast(pa.int64() if whole else pa.float64())
    return pd.Series(pd.array(numbers, "Int64" if whole else "Float64"), column.index)


def without_zero_decimals(names: pd.Index) -> pd.Index:
    """`6.0` as `6`, since the tools that a log passes through turn the one into the other."""
    return names.astype(str).str.replace(r"^(-?[0-9]+)\.0+$", r"\1", regex=True)


def _plainly(text: pd.Series) -> pd.Series:
    if not text.str.isascii().all():  # full-width digits, thin spaces, a typeset minus
        text = text.str.normalize("NFKC").str.replace("\u2212", "-")
    text = text.str.replace(_NEGATIVE, r"-\1\2", regex=True)
    text = text.str.replace(_CURRENCY, r"\1", regex=True)
    fits = {mark: text.str.fullmatch(pattern) for mark, pattern in _SPELLINGS.items()}
    mark = _decimal_mark(text, fits)
    digits = text.where(fits[mark]).str.replace(rf"^\+|[^0-9eE+\-{mark}]", "", regex=True)
    return digits.str.replace(",", ".")


def _decimal_mark(text: pd.Series, fits: dict[str, pd.Series]) -> str:
    """The one that reads more values. If both read all, `1,200` and `1.200` beside `900` group."""
    lead = fits["."].sum() - fits[","].sum()
    if lead:
        return "." if lead > 0 else ","
    numbers = text[fits[","]]
    groups = numbers.str.contains(".", regex=False).any() and numbers.str.isdigit().any()
    return "," if groups and not numbers.str.contains(r"\d{4}").any() else "."
