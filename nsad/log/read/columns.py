"""Which column holds what, judged by names and contents."""

import re
from itertools import chain

import pandas as pd

from nsad.log.eventlog import ACTIVITY, CASE, RESOURCE, TIMESTAMP
from nsad.log.numbers import as_numbers
from nsad.log.read import column_names
from nsad.log.read.clocks import clocks_by_date, with_clock
from nsad.log.read.column_names import plain
from nsad.log.read.event_times import Moment, start_column
from nsad.log.read.lifecycle import holds_transitions
from nsad.log.read.options import ChoiceNeeded, ReadOptions
from nsad.log.read.raw_table import RawTable, is_text, sample_of
from nsad.log.read.time_column import holds_compact_dates, holds_counted_times, holds_dates

SORTING, TRANSITION, CLOCK = "sorting", "transition", "clock"
_GUESSED = (CASE, TIMESTAMP, TRANSITION, RESOURCE, ACTIVITY, SORTING)  # in this order
ROLES = (*_GUESSED, CLOCK)
_ASKED = {CASE: "case id", ACTIVITY: "activity", TIMESTAMP: "event's time", CLOCK: "time of day"}
_JUDGED_ROWS = 50_000


def guess_columns(table: RawTable, options: ReadOptions) -> dict[str, str | None]:
    """For each role its column, or `None` if there is none or the user must choose."""
    found = _candidates(table, options)
    return {role: found[role][0] if len(found[role]) == 1 else None for role in ROLES}


def choose_columns(table: RawTable, options: ReadOptions) -> dict[str, str]:
    """The column of each role that has one. Asks where a wrong guess would change the traces."""
    found, columns = _candidates(table, options), list(table.frame)
    for role in ROLES:
        if getattr(options, role) and not found[role]:
            raise ChoiceNeeded(f"There is no column '{getattr(options, role)}'.", role, columns)
    for role, what in _ASKED.items():
        if len(found[role]) > 1 or (not found[role] and role in (CASE, ACTIVITY)):
            raise ChoiceNeeded(f"Which column holds the {what}?", role, found[role] or columns)
    if found[CASE] == found[ACTIVITY]:
        raise ChoiceNeeded("The case id and the activity need a column each.", ACTIVITY, columns)
    return {role: found[role][0] for role in ROLES if found[role]}


def classifier_columns(table: RawTable, classifier: str) -> tuple[str, ...]:
    columns = table.classifiers.get(classifier) or tuple(re.split(r"\s*\+\s*", classifier))
    if not set(columns) <= set(table.frame):
        question = f"The log's events have nothing to classify them by '{classifier}'."
        raise ChoiceNeeded(question, "classifier", table.classifiers or table.frame)
    return columns


def _candidates(table: RawTable, options: ReadOptions) -> dict[str, list[str]]:
    frame = table.frame
    found = {role: called(name, frame) for role, name in _settled(table, options).items()}
    settled = [name for role in found if role not in (TIMESTAMP, CLOCK) for name in found[role]]
    pairs = clocks_by_date(frame.drop(columns=settled))
    # A date is judged with its clock: alone, it may well be the same throughout a case.
    judged = frame.assign(**{day: with_clock(frame, day, own[0]) for day, own in pairs.items()})
    clocks = {clock for own in pairs.values() for clock in own}
    usable = [name for name in frame if frame[name].count() or _is_essential(name)]
    for guess in (_by_sure_name, _by_likely_name, _by_contents):
        for role in (role for role in _GUESSED if role not in found):
            taken = {columns[0] for columns in found.values() if len(columns) == 1}
            if role != TIMESTAMP:
                taken |= {*pairs, *(clock for clock in clocks if role != CASE)}
            free = judged[[name for name in usable if name not in taken]]
            cases = frame[found[CASE][0]] if found.get(CASE) else None
            if columns := guess(role, free, cases):
                found[role] = columns if role in _ASKED else columns[:1]
    _pair_with_clock(found, pairs)
    by_start = options.lifecycle == "start" and options.timestamp != ""
    if by_start and (start := start_column(frame)):
        found[TIMESTAMP], found[CLOCK] = [start.date], [start.clock] if start.clock else []
    return {role: found.get(role, []) for role in ROLES}


def _pair_with_clock(found: dict[str, list[str]], pairs: dict[str, list[str]]) -> None:
    """A clock that was taken for the time stands for its dates, and a date gets its clock."""
    named = found.get(TIMESTAMP, [])
    dates = [[day for day, own in pairs.items() if name in own] or [name] for name in named]
    dates = [[day for day in days if day in named] or days for days in dates]
    found[TIMESTAMP] = list(dict.fromkeys(chain(*dates)))
    if len(found[TIMESTAMP]) == 1 and CLOCK not in found:
        taken = [name for role in _GUESSED if role != TIMESTAMP for name in found.get(role, [])]
        clocks = [clock for clock in pairs.get(found[TIMESTAMP][0], []) if clock not in taken]
        ends = [clock for clock in clocks if Moment(clock).is_named(column_names.END)]
        found[CLOCK] = [clock for clock in clocks if clock in named] or ends or clocks


def _settled(table: RawTable, options: ReadOptions) -> dict[str, str]:
    """The roles that need no guess: those the user gave, then those the format fixes."""
    given = {role: getattr(options, role) for role in ROLES if getattr(options, role) is not None}
    if options.classifier:
        given[ACTIVITY] = classifier_columns(table, options.classifier)[0]
    fixed = table.roles
    if list(table.frame)[:2] == [CASE, ACTIVITY]:  # our own export
        fixed = {r: r for r in (CASE, ACTIVITY, TIMESTAMP, RESOURCE) if r in table.frame}
    claimed = set(given.values()) - {""}
    return {role: name for role, name in fixed.items() if name not in claimed} | given


def called(name: str, frame: pd.DataFrame) -> list[str]:
    if name in frame:
        return [name]
    return [column for column in frame if name and plain(column) == plain(name)][:1]


def _is_essential(name: str) -> bool:
    """Even if empty, such a column is what the user means, and no other may stand in."""
    return plain(name) in column_names.SURE[CASE] + column_names.SURE[ACTIVITY]


def _by_sure_name(role: str, free: pd.DataFrame, cases: pd.Series | None) -> list[str]:
    return [name for sure in column_names.SURE[role] for name in free if plain(name) == sure][:1]


def _by_likely_name(role: str, free: pd.DataFrame, cases: pd.Series | None) -> list[str]:
    for pattern in column_names.LIKELY[role]:
        named = [name for name in free if re.fullmatch(pattern, plain(name))]
        if fitting := [name for name in named if _could_be(role, free[name], cases)]:
            return fitting
    return []


def _by_contents(role: str, free: pd.DataFrame, cases: pd.Series | None) -> list[str]:
    if role == TIMESTAMP:
        names = [name for name in free if not re.search(column_names.NOT_EVENT_TIME, name)]
        dated = [n for n in names if holds_dates(free[n]) or holds_compact_dates(free[n])]
        counted = [name for name in names if holds_counted_times(free[name])]
        varying = [name for name in (*dated, *counted) if _varies_within(cases, free[name])]
        return [name for name in varying if name in dated] or varying or dated
    if role not in (CASE, ACTIVITY):
        return []
    fitting = [name for name in free if _could_be(role, free[name], cases)]
    if role == CASE:
        ids = [name for name in fitting if _has_digits(free[name]).all()]
        return [name for name in ids if not holds_compact_dates(free[name])] or ids
    return [name for name in fitting if as_numbers(sample_of(free[name])).isna().any()]


def _could_be(role: str, whole: pd.Series, cases: pd.Series | None) -> bool:
    column = whole.head(_JUDGED_ROWS)
    if role == CASE:
        return not holds_dates(column) and whole.duplicated().any()
    if role == RESOURCE:
        return not holds_dates(column)
    if role == TRANSITION:
        return is_text(column) and holds_transitions(whole, cases)
    if role == SORTING:
        ranks = pd.DataFrame({"rank": as_numbers(column), CASE: cases}, column.index)
        return ranks["rank"].notna().all() and not ranks.duplicated().any()
    if role == TIMESTAMP:
        return _has_digits(whole).any() and _varies_within(cases, column)
    return not holds_dates(column) and _varies_within(cases, column)


def _varies_within(cases: pd.Series | None, column: pd.Series) -> bool:
    """False only if cases of several events keep to one value each."""
    if cases is None:
        return True
    per_case = column.head(_JUDGED_ROWS).groupby(pd.factorize(cases.head(_JUDGED_ROWS))[0])
    return bool(per_case.size().max() == 1 or per_case.nunique().max() > 1)


def _has_digits(column: pd.Series) -> pd.Series:
    return sample_of(column).astype(str).str.contains(r"\d")
