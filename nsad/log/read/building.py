"""From a table and the roles of its columns to an event log, with every assumption noted."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nsad.errors import NsadError
from nsad.log import limits
from nsad.log.boundaries import tied_with_previous
from nsad.log.eventlog import (
    ACTIVITY,
    CASE,
    DURATION,
    OFFSET,
    OWN_COLUMNS,
    RESOURCE,
    ROLE_COLUMNS,
    TIMESTAMP,
    EventLog,
    Integers,
)
from nsad.log.numbers import as_numbers
from nsad.log.read.bad_rows import bad_rows
from nsad.log.read.calendar_days import DateOrder
from nsad.log.read.columns import CLOCK, SORTING, TRANSITION, choose_columns, classifier_columns
from nsad.log.read.event_times import Moment, event_times
from nsad.log.read.later_files import carried_over
from nsad.log.read.lifecycle import apply_lifecycle, is_joined, joined, suitable_lifecycle
from nsad.log.read.options import GUESS, ChoiceNeeded, ReadOptions, quoted
from nsad.log.read.raw_table import RawTable, as_categories, as_type, is_text, numbered_apart
from nsad.log.stacking import compact


def build_log(table: RawTable, options: ReadOptions = GUESS, like: ReadOptions = GUESS) -> EventLog:
    if table.frame.empty:
        raise NsadError("The log has no events.")
    options = carried_over(table, options, like)
    columns = choose_columns(table, options)
    events, options, notes = _own_columns(table, columns, options, like.date_order)
    bad, skipped = bad_rows(table, columns, events, options.skip_bad_rows)
    renamed = _add_attributes(events, table, columns)
    ranks = _ranks(table.frame[columns[SORTING]]) if SORTING in columns else None
    rows = _in_order(np.flatnonzero(~bad), events, ranks)
    if len(rows) < len(events) or (np.diff(rows) < 0).any():
        events = events.take(rows)
    lifecycle = options.lifecycle or ("ignore" if options.classifier else None)
    if steps := renamed.get(columns.get(TRANSITION, "")):
        lifecycle = lifecycle or suitable_lifecycle(events[steps])
        if options.lifecycle or not options.classifier:
            events, said = apply_lifecycle(events, steps, lifecycle)
            notes += said
    log = EventLog(_compact(events))
    _enforce_limits(log, columns)
    report = [*_summary(log, columns), *table.notes, *notes, *skipped, *_oddities(log, columns)]
    # Should a later file have steps where this one has none, merging keeps today's names.
    resolved: dict[str, Any] = {**columns, "lifecycle": lifecycle or "merge"}
    return EventLog(log.events, tuple(report), replace(options, **resolved))


def _own_columns(
    table: RawTable, columns: dict[str, str], options: ReadOptions, usual_order: str | None
) -> tuple[pd.DataFrame, ReadOptions, list[str]]:
    """nsad's columns, `options` with what was settled in making them, and the notes of it."""
    frame, notes = table.frame, []
    events = pd.DataFrame({role: as_categories(frame[columns[role]]) for role in (CASE, ACTIVITY)})
    if options.classifier:
        keys = classifier_columns(table, options.classifier)
        for suffixes in (as_categories(frame[name]) for name in keys[1:]):
            if not is_joined(events[ACTIVITY], suffixes):
                events[ACTIVITY] = joined(events[ACTIVITY], suffixes)
        notes.append(f"Activities are named by the classifier '{options.classifier}'.")
        options = replace(options, classifier="+".join(keys))
    if TIMESTAMP in columns:
        moment = Moment(columns[TIMESTAMP], columns.get(CLOCK))
        times, durations = event_times(frame, moment, DateOrder(options.date_order, usual_order))
        events[TIMESTAMP] = times.instants
        if times.offsets is not None and times.offsets.dropna().to_numpy().any():
            events[OFFSET] = times.offsets.dt.as_unit("s")
        elif OFFSET in frame:  # our own Parquet export keeps them beside its times, in seconds
            events[OFFSET] = pd.to_timedelta(as_numbers(frame[OFFSET]), unit="s").dt.as_unit("s")
        if durations is not None and durations.count():
            events[DURATION] = durations
        notes += times.notes
        options = replace(options, date_order=times.date_order or options.date_order or usual_order)
    if RESOURCE in columns:
        events[RESOURCE] = as_categories(frame[columns[RESOURCE]])
    return events, options, notes


def _add_attributes(
    events: pd.DataFrame, table: RawTable, columns: dict[str, str]
) -> dict[str, str]:
    """Adds the table's other columns to `events`, and returns the name that each one got."""
    others = table.frame.drop(columns=[columns[role] for role in ROLE_COLUMNS if role in columns])
    others = others.drop(columns=OFFSET, errors="ignore")
    names = numbered_apart([*OWN_COLUMNS, *others])[len(OWN_COLUMNS) :]
    for name, (given, column) in zip(names, others.items(), strict=True):
        if given in table.types:
            column = as_type(column, table.types[given])
        events[name] = as_categories(column) if is_text(column) else column
    return dict(zip(others, names, strict=True))


def _ranks(sorting: pd.Series) -> pd.Series:
    ranks = as_numbers(sorting)
    worded = sorting[ranks.isna()].dropna()
    if len(worded):
        question = f"'{sorting.name}' cannot order events, as '{worded.iloc[0]}' is no number."
        raise ChoiceNeeded(f"{question} Which column does?", SORTING)
    return ranks


def _in_order(rows: Integers, events: pd.DataFrame, ranks: pd.Series | None) -> Integers:
    """By case, then instant, then rank. The sort is stable, so the file breaks the last ties."""
    keys = {CASE: events[CASE].cat.codes, TIMESTAMP: events.get(TIMESTAMP), SORTING: ranks}
    table = pa.table({name: key for name, key in keys.items() if key is not None})
    table = table.take(rows) if len(rows) < len(table) else table
    by = [(name, "ascending") for name in table.column_names]
    return rows[pc.sort_indices(table, by).to_numpy()]


def _compact(events: pd.DataFrame) -> pd.DataFrame:
    last = [name for name in (OFFSET, DURATION) if name in events]
    return compact(events[[*events.columns.drop(last), *last]])


def _enforce_limits(log: EventLog, columns: dict[str, str]) -> None:
    advice = f"Is '{columns[ACTIVITY]}' really the activity?"
    limits.enforce(len(log.activities), limits.MAX_ACTIVITIES, "activities", advice)
    longest = log.traces.lengths.argmax()
    advice = f"Look at '{log.case_ids[longest]}'. Is '{columns[CASE]}' really the case id?"
    limits.enforce(log.traces.lengths[longest], limits.MAX_CASE_LENGTH, "events in a case", advice)


def _summary(log: EventLog, columns: dict[str, str]) -> list[str]:
    roles = [role for role in (*ROLE_COLUMNS, SORTING) if role in columns]
    return [
        f"Events: {len(log.events):,}. Cases: {len(log):,}. Activities: {len(log.activities):,}.",
        "Columns: " + ", ".join(f"{role} from '{columns[role]}'" for role in roles) + ".",
    ]


def _oddities(log: EventLog, columns: dict[str, str]) -> list[str]:
    """What was read as it stands, but may be a fault of the export."""
    notes = []
    order = f"the order of '{columns[SORTING]}'" if SORTING in columns else "the file's order"
    tied = tied_with_previous(log)
    if TIMESTAMP not in columns:
        notes.append(f"No column is read as the time, so events are in {order}.")
    if tied.any():
        notes.append(
            f"Events with the same time as the one before them in their case ({tied.sum():,}) "
            f"are put in {order}."
        )
    if doubled := (tied[1:] & (np.diff(log.traces.values) == 0)).sum():
        notes.append(
            f"Events with the same case, activity and time as the one before them ({doubled:,}) "
            "may be duplicate rows. They are kept."
        )
    names = pd.Series(log.activities)
    if (alike := names[names.str.lower().str.replace(" ", "").duplicated(keep=False)]).any():
        notes.append(
            f"Activities that differ only in capitals or spaces stay apart: {quoted(alike)}."
        )
    return notes
