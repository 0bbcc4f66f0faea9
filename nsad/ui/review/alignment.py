"""A case lined up with the nearest normal one: at a glance, and event by event."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from nsad.detection.comparison import compare_with_normal
from nsad.report.lineup import Row, line_up
from nsad.ui.review.event_rows import event_table, event_values
from nsad.ui.shared import text
from nsad.workspace.naming import Names
from nsad.workspace.outcome import Outcome

_NOTES = {"extra": "extra", "missing": "missing", "moved": "out of order", "due": "belongs here"}


def alignment(outcome: Outcome, case: int, attributes: Sequence[str], names: Names) -> None:
    finding = outcome.findings.cases.iloc[case]
    rows = line_up(
        compare_with_normal(outcome.log, outcome.findings, case),
        finding["kind"],
        finding["position"] if finding["flagged"] else None,
    )
    rows = [row._replace(activity=names.of(row.activity)) for row in rows]
    focus = next((at for at, row in enumerate(rows) if row.blamed), 0)
    text.show(text.path([_chip(row) for row in rows], focus))
    _event_table(outcome, case, rows, attributes)


def _chip(row: Row) -> Markup:
    note = f" ({_NOTES[row.difference]})" if row.difference else ""
    absent = "absent" if row.position is None else ""
    return text.chip(f"{_flag(row)}{row.activity}{note}", f"{_style(row)} {absent}")


def _event_table(outcome: Outcome, case: int, rows: list[Row], attributes: Sequence[str]) -> None:
    first, end = outcome.log.traces.offsets[case : case + 2]
    values = event_values(outcome.log, case, attributes)
    errors = outcome.findings.event_errors[first:end].clip(0)
    largest = max(errors.max(), outcome.threshold) or 1

    def cells(at: int) -> list[object]:
        row = rows[at]
        expected = "" if row.difference in ("extra", "moved") else row.activity
        if row.position is None:
            return ["", _label(row), expected]
        error = errors[row.position - 1]
        bar = text.bar(error / largest, text.error(error, outcome.threshold))
        return [row.position, _label(row), expected, *values.rows[row.position - 1], bar]

    worst = errors.argmax() + 1
    notable = [row.blamed or bool(row.difference) or row.position == worst for row in rows]
    header = ["#", "This case", "Nearest normal case", *values.titles, "Error"]
    event_table(header, cells, notable, f"steps-{case}")
    st.caption("⚑ marks the step that the reason is about. A long bar is a surprising step.")


def _label(row: Row) -> Markup:
    name = "" if row.position is None else row.activity
    return Markup('<span class="{}">{}{}</span> <i class="nowrap">{}</i>').format(
        _style(row), _flag(row), name, _NOTES.get(row.difference, "")
    )


def _style(row: Row) -> str:
    return "deviation" if row.blamed else "difference" if row.difference else ""


def _flag(row: Row) -> str:
    return "⚑\N{NO-BREAK SPACE}" if row.blamed else ""
