"""A case lined up with the nearest normal one: at a glance, and event by event."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import pandas as pd
import streamlit as st
from markupsafe import Markup

from nsad.detection.comparison import compare_with_normal
from nsad.log.eventlog import RESOURCE, TIMESTAMP
from nsad.report.lineup import Row, line_up
from nsad.ui.shared import text
from nsad.ui.shared.paging import paged
from nsad.workspace.outcome import Outcome

_SHOWN_WHOLE = 20
_CONTEXT = 2  # steps on each side of a difference
_ROWS_A_PAGE = 200
_NOTES = {"extra": "extra", "missing": "missing", "moved": "out of order", "due": "belongs here"}


def alignment(outcome: Outcome, case: int, attributes: Sequence[str]) -> None:
    finding = outcome.findings.cases.iloc[case]
    rows = line_up(
        compare_with_normal(outcome.log, outcome.findings, case),
        finding["kind"],
        finding["position"] if finding["flagged"] else None,
    )
    focus = next((at for at, row in enumerate(rows) if row.blamed), 0)
    text.show(text.path([_chip(row) for row in rows], focus))
    _event_table(outcome, case, rows, attributes)


def _chip(row: Row) -> Markup:
    note = f" ({_NOTES[row.difference]})" if row.difference else ""
    absent = "absent" if row.position is None else ""
    return text.chip(f"{_flag(row)}{row.activity}{note}", f"{_style(row)} {absent}")


def _event_table(outcome: Outcome, case: int, rows: list[Row], attributes: Sequence[str]) -> None:
    first, end = outcome.log.traces.offsets[case : case + 2]
    events = outcome.log.events.iloc[first:end].filter([TIMESTAMP, RESOURCE, *attributes])
    errors = outcome.findings.event_errors[first:end].clip(0)
    largest = max(errors.max(), outcome.threshold) or 1

    def cells(row: Row) -> list[object]:
        expected = "" if row.difference in ("extra", "moved") else row.activity
        if row.position is None:
            return ["", _label(row), expected]
        error = errors[row.position - 1]
        bar = text.bar(error / largest, text.error(error, outcome.threshold))
        values = map(_value, events.iloc[row.position - 1])
        return [row.position, _label(row), expected, *values, bar]

    worst = errors.argmax() + 1
    notable = [row.blamed or bool(row.difference) or row.position == worst for row in rows]
    shown = np.ones(len(rows), bool)
    if len(rows) > _SHOWN_WHOLE and not st.toggle("Show every step"):
        shown = np.convolve(notable, np.ones(2 * _CONTEXT + 1), "same") > 0
    zone = TIMESTAMP in events and events[TIMESTAMP].dt.tz
    names = {TIMESTAMP: f"Time ({zone})" if zone else "Time", RESOURCE: "Resource"}
    header = ["#", "This case", "Nearest normal case", *(names.get(c, c) for c in events), "Error"]
    with paged(list(_folded(shown.tolist())), f"steps-{case}", _ROWS_A_PAGE) as page:
        body = (cells(rows[item]) if isinstance(item, int) else ["⋮", item] for item in page)
        text.show(text.table(header, body))
    st.caption("⚑ marks the step that the reason is about. A long bar is a surprising step.")


def _folded(shown: list[bool]) -> Iterator[int | str]:
    """The rows to show, with a note in place of each stretch of the others."""
    for visible, stretch in groupby(range(len(shown)), shown.__getitem__):
        rows = list(stretch)
        yield from rows if visible or len(rows) == 1 else [f"{len(rows)} steps as usual"]


def _label(row: Row) -> Markup:
    name = "" if row.position is None else row.activity
    return Markup('<span class="{}">{}{}</span> <i class="nowrap">{}</i>').format(
        _style(row), _flag(row), name, _NOTES.get(row.difference, "")
    )


def _style(row: Row) -> str:
    return "deviation" if row.blamed else "difference" if row.difference else ""


def _flag(row: Row) -> str:
    return "⚑\N{NO-BREAK SPACE}" if row.blamed else ""


def _value(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return text.unbroken(f"{value:%Y-%m-%d %H:%M}", value)
    return "" if pd.isna(value) else str(value)
