"""What a nightly update has to tell: each finding once, and no flood of like ones."""

import sqlite3
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from nsad.analysis.shifts import Shift, part_of, shifts
from nsad.detection.perspectives.people.newcomers import NEW_NAME
from nsad.workspace.history.case_store import CaseStore
from nsad.workspace.history.finding_store import FindingStore
from nsad.workspace.history.state import HistoryState

COLUMNS = ["case", "cause", "kind", "position", "reason"]
CHANGE = "change"  # the kind of the one row that reports a change of the process
_MOST_FOR_A_NAME = 10  # after so many cases, a new colleague is no longer news


def take_unreported(connection: sqlite3.Connection) -> tuple[pd.DataFrame, list[Shift]]:
    """The `COLUMNS`, and the changes of the process among them. All then count as reported."""
    store, state = FindingStore(connection), HistoryState.read(connection)
    findings = store.unreported()
    if findings.empty:
        return findings[COLUMNS], []
    standing = standing_shifts(connection, {*findings["cause"], *state.announced})
    fresh = [shift for shift in standing if set(shift.causes).isdisjoint(state.announced)]
    notices = pd.DataFrame([_notice(store, shift) for shift in fresh], columns=COLUMNS)
    rows = findings.loc[~part_of(findings, standing) & ~_familiar(store, findings), COLUMNS]
    replace(state, announced=sorted({*state.announced, *_causes(standing)})).write(connection)
    store.mark_reported()
    return pd.concat([notices.astype(rows.dtypes), rows], ignore_index=True), fresh


def standing_shifts(connection: sqlite3.Connection, causes: set[str] | None = None) -> list[Shift]:
    days = CaseStore(connection).by_day()
    return shifts(FindingStore(connection).open(causes), days) if len(days) else []


def forget_past_shifts(connection: sqlite3.Connection) -> None:
    """So that one which was learnt or taken back is announced again, should it return."""
    state, standing = HistoryState.read(connection), _causes(standing_shifts(connection))
    replace(state, announced=sorted(standing.intersection(state.announced))).write(connection)


def _causes(changes: Iterable[Shift]) -> set[str]:
    return {cause for shift in changes for cause in shift.causes}


def _notice(store: FindingStore, shift: Shift) -> list[object]:
    example = store.open(shift.causes[:1]).iloc[-1]
    return [example["case"], example["cause"], CHANGE, example["position"], shift.sentence]


def _familiar(store: FindingStore, findings: pd.DataFrame) -> pd.Series:
    causes = findings["cause"]
    about_a_name = causes.str.startswith(NEW_NAME)
    told = store.of_causes(causes[about_a_name].unique()).groupby("cause")["reported"].sum()
    earlier = causes.map(told).fillna(0) + causes.groupby(causes).cumcount()
    return about_a_name & (earlier >= _MOST_FOR_A_NAME)
