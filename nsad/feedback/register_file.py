"""The register as a table, out and in.

`decision` is allow (also if blank), require or tick. `cause` is the allowed cause or the required
rule. A tick has its rule in `within`, and a row for each cause that it allows there.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from nsad.declare.decl import parse_rule
from nsad.errors import NsadError
from nsad.feedback.decisions import (
    KINDS,
    Allowance,
    Decision,
    Register,
    Requirement,
    SignOff,
    Tick,
    subject_of,
)
from nsad.feedback.text_table import read_text_table
from nsad.log.read.options import ChoiceNeeded, quoted
from nsad.log.read.source import Source
from nsad.log.read.time_column import read_times
from nsad.log.write.writer import spreadsheet_csv, table_bytes

COLUMNS = ["decision", "cause", "within", "by", "reason", "time", "until"]
ALL_SHARED = "(all that its cases share)"


def register_table(register: Register) -> pd.DataFrame:
    rows = [row for decision in register.decisions for row in _rows(decision)]
    return pd.DataFrame(rows, columns=COLUMNS, dtype=str)


def register_bytes(register: Register, suffix: str) -> bytes:
    table = register_table(register)
    return spreadsheet_csv(table) if suffix == ".csv" else table_bytes(table, suffix)


def read_register(source: Source | pd.DataFrame) -> Register:
    """Only `cause` is needed, so rows of a findings file allow their causes."""
    table = read_text_table(source, ["cause"]).reindex(columns=COLUMNS, fill_value="")
    rows = zip(table.itertuples(), _times(table["time"]), _times(table["until"]), strict=True)
    decisions: dict[tuple[type, str], Decision] = {}
    for row, time, until in rows:
        try:
            decision = _decision(row, time, until)
            key = type(decision), subject_of(decision)
            decisions[key] = _joined(decisions[key], decision) if key in decisions else decision
        except NsadError as error:
            raise NsadError(f"In row {row.Index}: {error}") from None
    return Register(tuple(decisions.values()))


def canonical_cause(cause: str) -> str:
    """A rule as findings spell it. Any other cause is a key, and stays as it is."""
    try:
        return str(parse_rule(cause))
    except NsadError:
        return cause


def _rows(decision: Decision) -> Iterator[list[str]]:
    kind, signed = KINDS[type(decision)], decision.sign_off
    # Spreadsheets leave a time in this form alone.
    sign_off = [signed.name, signed.reason, signed.time.isoformat() if signed.time else ""]
    if isinstance(decision, Tick):
        for cause in [ALL_SHARED] if decision.causes is None else decision.causes or [""]:
            yield [kind, cause, str(decision.rule), *sign_off, ""]
    else:
        until = decision.until if isinstance(decision, Allowance) else None
        yield [kind, subject_of(decision), "", *sign_off, until.isoformat() if until else ""]


def _decision(row: Any, time: datetime | None, until: datetime | None) -> Decision:
    kind = row.decision.lower() or KINDS[Allowance]
    if kind not in KINDS.values():
        raise NsadError(f"'{row.decision[:80]}' is no decision. Write {quoted(KINDS.values())}.")
    if until and kind != KINDS[Allowance]:
        raise NsadError("Only an allowance can have an end date.")
    if row.within and kind != KINDS[Tick]:
        raise NsadError("Only a tick can hold 'within' a rule.")
    if not row.cause and not row.within:
        raise NsadError("There is no cause.")
    signed = SignOff(row.by, row.reason, time and time.replace(tzinfo=time.tzinfo or UTC))
    if kind == KINDS[Allowance]:
        return Allowance(canonical_cause(row.cause), until.date() if until else None, signed)
    if kind == KINDS[Requirement]:
        return Requirement(parse_rule(row.cause), signed)
    if not row.within or row.cause == ALL_SHARED:
        return Tick(parse_rule(row.within or row.cause), None, signed)
    return Tick(parse_rule(row.within), (canonical_cause(row.cause),) if row.cause else (), signed)


def _joined(first: Decision, second: Decision) -> Decision:
    """Two rows about one subject. The first one's blanks are filled from the second."""
    one, other = first.sign_off, second.sign_off
    signed = SignOff(one.name or other.name, one.reason or other.reason, one.time or other.time)
    if isinstance(first, Allowance) and isinstance(second, Allowance):
        if first.until and second.until and first.until != second.until:
            raise NsadError(f"'{first.cause[:80]}' has two different end dates. Keep one.")
        first = replace(first, until=first.until or second.until)
    if isinstance(first, Tick) and isinstance(second, Tick) and first.causes != second.causes:
        if first.causes is None or second.causes is None:
            raise NsadError(f"The tick of {first.rule} names both all causes and some. Keep one.")
        first = replace(first, causes=tuple(dict.fromkeys(first.causes + second.causes)))
    return replace(first, sign_off=signed)


def _times(cells: pd.Series) -> list[datetime | None]:
    """Each cell by itself if it is ISO 8601, as people add rows in their own way."""
    times: dict[str, datetime | None] = {"": None}
    for cell in cells.unique():
        with suppress(ValueError):
            times[cell] = datetime.fromisoformat(cell)
    spelled = cells[~cells.isin(times)]
    try:
        instants = read_times(spelled).instants
    except ChoiceNeeded as error:
        raise NsadError(f"{error.question} Write them as in 2030-12-31.") from None
    # A bare number, such as a year, would be read as seconds since 1970.
    if len(unread := spelled[instants.isna() | spelled.str.fullmatch(r"\d{1,4}")]):
        raise NsadError(
            f"In row {unread.index[0]}: '{unread.iloc[0][:80]}' under '{cells.name}' is not a "
            "date. Write it as in 2030-12-31."
        )
    times |= {cell: time.to_pydatetime() for cell, time in zip(spelled, instants, strict=True)}
    return [times[cell] for cell in cells]
