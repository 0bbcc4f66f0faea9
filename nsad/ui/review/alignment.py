"""A case lined up with the nearest normal one: at a glance, and event by event."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from nsad.detection.comparison import compare_with_normal
from nsad.report.lineup import Row, line_up
from nsad.ui.review.event_rows import event_table, event_values
from nsad.ui.review.marks import LEGEND, Marks
from nsad.ui.shared import text
from nsad.workspace.views.naming import Names
from nsad.workspace.views.outcome import Outcome

_NOTES = {"extra": "extra", "missing": "missing", "moved": "out of order", "due": "belongs here"}


def alignment(
    outcome: Outcome, case: int, marks: Marks, columns: Sequence[str], names: Names
) -> None:
    rows = line_up(compare_with_normal(outcome.log, outcome.result, case), marks.places)
    rows = [row._replace(activity=names.of(row.activity)) for row in rows]
    focus = next((at for at, row in enumerate(rows) if 0 in row.blamed), 0)
    text.show(text.path([_chip(row, marks) for row in rows], focus))
    _event_table(outcome, case, rows, marks, columns)


def _chip(row: Row, marks: Marks) -> Markup:
    note = f" ({_NOTES[row.difference]})" if row.difference else ""
    absent = "absent" if row.position is None else ""
    sign = marks.sign(row.blamed, row.involved)
    return text.chip(f"{sign}{row.activity}{note}", f"{_style(row, marks)} {absent}")


def _event_table(
    outcome: Outcome, case: int, rows: list[Row], marks: Marks, columns: Sequence[str]
) -> None:
    first, end = outcome.log.traces.offsets[case : case + 2]
    values = event_values(outcome.log, case, columns)
    errors = outcome.result.event_errors[first:end].clip(0)
    largest = max(errors.max(), outcome.threshold) or 1

    def cells(at: int) -> list[object]:
        row = rows[at]
        expected = "" if row.difference in ("extra", "moved") else row.activity
        if row.position is None:
            return ["", _label(row, marks), expected]
        error = errors[row.position - 1]
        bar = text.bar(error / largest, text.error(error, outcome.threshold))
        return [row.position, _label(row, marks), expected, *values.rows[row.position - 1], bar]

    worst = errors.argmax() + 1
    notable = [bool(_style(row, marks)) or row.position == worst for row in rows]
    header = ["#", "This case", "Nearest normal case", *values.titles, "Error"]
    event_table(header, cells, notable, f"steps-{case}")
    st.caption(f"{LEGEND} A long bar is a surprising step.")


def _label(row: Row, marks: Marks) -> Markup:
    name = "" if row.position is None else row.activity
    sign, note = marks.sign(row.blamed, row.involved), _NOTES.get(row.difference, "")
    return Markup('<span class="{}">{}{}</span> <i class="nowrap">{}</i>').format(
        _style(row, marks), sign, name, note
    )


def _style(row: Row, marks: Marks) -> str:
    return marks.style(row.blamed, row.involved) or ("difference" if row.difference else "")
