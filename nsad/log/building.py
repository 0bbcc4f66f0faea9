"""From a table and the roles of its columns to an event log, with every assumption noted."""


import numpy as np
import pandas as pd

from nsad.errors import NsadError
from nsad.log import limits
from nsad.log.columns import SORTING, TRANSITION, choose_columns, classifier_columns
from nsad.log.eventlog import ACTIVITY, CASE, RESOURCE, TIMESTAMP, EventLog, Integers
from nsad.log.lifecycle import apply_lifecycle, joined
from nsad.log.options import BadRows, ReadOptions
from nsad.log.table import RawTable, as_categories, as_numbers, is_text, numbered_apart
from nsad.log.times import read_times

_OWN_COLUMNS = (CASE, ACTIVITY, TIMESTAMP, RESOURCE)
_FAULTS_NAMED = 5


def build_log(table: RawTable, options: ReadOptions = ReadOptions()) -> EventLog:  # noqa: B008
    if table.frame.empty:
        raise NsadError("The log has no events.")
    frame, columns = table.frame, choose_columns(table, options)
    events, notes = _own_columns(table, columns, options)
    bad, skipped = _bad_rows(table, columns, events, options.skip_bad_rows)
    used = [columns[role] for role in _OWN_COLUMNS if role in columns]
    others = frame.drop(columns=used)
    renamed = dict(zip(others, numbered_apart([*_OWN_COLUMNS, *others])[4:], strict=True))
    for name, column in others.items():
        events[renamed[name]] = as_categories(column) if is_text(column) else column
    sorting = as_numbers(frame[columns[SORTING]]) if SORTING in columns else None
    events = events.take(_order(events, sorting, np.flatnonzero(~bad)))
    if columns.get(TRANSITION) in renamed and (options.lifecycle or not options.classifier):
        events, said = apply_lifecycle(events, renamed[columns[TRANSITION]], options.lifecycle)
        notes += said
    log = EventLog(_compact(events))
    _enforce_limits(log, columns)
    report = [*_summary(log, columns), *table.notes, *notes, *skipped]
    return EventLog(log.events, tuple(report))


def _own_columns(
    table: RawTable, columns: dict[str, str], options: ReadOptions
) -> tuple[pd.DataFrame, list[str]]:
    frame, notes = table.frame, []
    events = pd.DataFrame({role: as_categories(frame[columns[role]]) for role in (CASE, ACTIVITY)})
    if options.classifier:
        for name in classifier_columns(table, options.classifier)[1:]:
            events[ACTIVITY] = joined(events[ACTIVITY], as_categories(frame[name]))
        notes.append(f"Activities are named by the classifier '{options.classifier}'.")
    if TIMESTAMP in columns:
        events[TIMESTAMP], said = read_times(frame[columns[TIMESTAMP]], options.date_order)
        notes += said
    if RESOURCE in columns:
        events[RESOURCE] = as_categories(frame[columns[RESOURCE]])
    return events, notes


def _bad_rows(
    table: RawTable, columns: dict[str, str], events: pd.DataFrame, skip: bool
) -> tuple[np.ndarray, list[str]]:
    missing = events[[role for role in (CASE, ACTIVITY, TIMESTAMP) if role in events]].isna()
    bad = missing.any(axis=1).to_numpy() | events.index.isin(table.overfull)
    if not bad.any():
        return bad, []
    faults = []
    for row in np.flatnonzero(bad)[:_FAULTS_NAMED]:
        place, role = events.index[row], missing.iloc[row].idxmax()
        value = table.frame[columns[role]].iloc[row]
        if place in table.overfull:
            fault = "more cells than the header (is a separator in its text not quoted?)"
        elif pd.isna(value):
            fault = f"no {role} in '{columns[role]}'"
        else:
            fault = f"the unreadable time '{str(value)[:80]}'"
        faults.append(f"{table.unit} {place} has {fault}")
    listing = "; ".join(faults) + ("; and so on" if bad.sum() > len(faults) else "")
    if bad.all():
        raise NsadError(f"No row can be read as an event: {listing}.")
    count = f"{bad.sum():,} of {len(bad):,} events"
    if not skip:
        raise BadRows(f"{count} cannot be read: {listing}. Correct the file, or skip bad rows.")
    return bad, [f"Skipped {count}, as asked: {listing}."]


def _order(events: pd.DataFrame, sorting: pd.Series | None, rows: Integers) -> Integers:
    """`rows` by case, then instant, then the sorting column, then place in the file."""
    keys = {CASE: events[CASE].cat.codes}
    if TIMESTAMP in events:
        keys[TIMESTAMP] = events[TIMESTAMP].array.view("int64")
    if sorting is not None:
        keys[SORTING] = sorting
    import pyarrow as pa
    import pyarrow.compute as pc

    by = [(name, "ascending") for name in keys]
    return rows[pc.sort_indices(pa.table(keys).take(rows), by).to_numpy()]


def _compact(events: pd.DataFrame) -> pd.DataFrame:
    """Without unused categories; and no code but a case's depends on the order of the file."""
    events = events.reset_index(drop=True)
    for name, column in events.select_dtypes("category").items():
        categories = column.cat.categories
        used = np.bincount(column.cat.codes.to_numpy(np.intp) + 1, minlength=len(categories) + 1)[
            1:
        ]
        kept = categories[used > 0]
        if name != CASE or len(kept) < len(categories):
            events[name] = column.cat.set_categories(kept if name == CASE else kept.sort_values())
    return events


def _enforce_limits(log: EventLog, columns: dict[str, str]) -> None:
    advice = f"Is '{columns[ACTIVITY]}' really the activity?"
    limits.enforce(len(log.activities), limits.MAX_ACTIVITIES, "activities", advice)
    longest = log.traces.lengths.argmax()
    advice = f"Look at '{log.case_ids[longest]}'. Is '{columns[CASE]}' really the case id?"
    limits.enforce(log.traces.lengths[longest], limits.MAX_CASE_LENGTH, "events in a case", advice)


def _summary(log: EventLog, columns: dict[str, str]) -> list[str]:
    mapping = ", ".join(
        f"{role} from '{columns[role]}'" for role in (*_OWN_COLUMNS, SORTING) if role in columns
    )
    notes = [
        f"Read {len(log.events):,} events, {len(log):,} cases "
        f"and {len(log.activities):,} activities.",
        f"Columns: {mapping}.",
    ]
    if TIMESTAMP not in columns and SORTING not in columns:
        notes.append("There are no times, so events keep the order of the file.")
    return notes
