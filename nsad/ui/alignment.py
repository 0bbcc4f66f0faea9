"""A case's events in a table, lined up with the nearest normal case."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import pandas as pd
import streamlit as st
from markupsafe import Markup

from nsad.detection.comparison import Step, compare_with_normal
from nsad.log.eventlog import RESOURCE, TIMESTAMP
from nsad.ui import text
from nsad.ui.paging import paged
from nsad.workspace.outcome import Outcome

_SHOWN_WHOLE = 20
_CONTEXT = 2  # steps on each side of a difference
_ROWS_A_PAGE = 200


def alignment(outcome: Outcome, case: int, attributes: Sequence[str]) -> None:
    steps = compare_with_normal(outcome.log, outcome.findings, case)
    first, end = outcome.log.traces.offsets[case : case + 2]
    events = outcome.log.events.iloc[first:end].filter([TIMESTAMP, RESOURCE, *attributes])
    errors = outcome.findings.event_errors[first:end].clip(0)
    largest = max(errors.max(), outcome.threshold) or 1
    blamed = _blamed(steps, outcome.findings.cases.iloc[case])

    def row(index: int) -> list[object]:
        step = steps[index]
        if step.position is None:
            cells = [""] * (len(events.columns) + 1)
        else:
            error = errors[step.position - 1]
            bar = text.bar(error / largest, text.error(error, outcome.threshold))
            cells = [*map(_cell, events.iloc[step.position - 1]), bar]
        return [step.position or "", _label(step, index == blamed), step.expected or "", *cells]

    shown = np.ones(len(steps), bool)
    notable = [at == blamed or step.observed != step.expected for at, step in enumerate(steps)]
    if len(steps) > _SHOWN_WHOLE and any(notable) and not st.toggle("Show every step"):
        shown = np.convolve(notable, np.ones(2 * _CONTEXT + 1), "same") > 0
    zone = TIMESTAMP in events and events[TIMESTAMP].dt.tz
    names = {TIMESTAMP: f"Time ({zone})" if zone else "Time", RESOURCE: "Resource"}
    header = ["#", "This case", "Nearest normal case", *(names.get(c, c) for c in events), "Error"]
    rows = [
        row(item) if isinstance(item, int) else ["⋮", item, *[""] * (len(header) - 2)]
        for item in paged(list(_folded(shown.tolist())), f"steps-{case}", _ROWS_A_PAGE)
    ]
    text.show(text.table(header, rows))
    st.caption("⚑ what the reason is about · \\+ extra here · − missing here")


def _blamed(steps: list[Step], finding: pd.Series) -> int | None:
    """The row that the reason is about. A gap's position is that of the event after it."""
    if not finding["flagged"]:
        return None
    positions = [step.position for step in steps]
    at = positions.index(finding["position"]) if finding["position"] in positions else len(steps)
    gap = finding["kind"] == "missing" and at > 0 and positions[at - 1] is None
    return at - 1 if gap or at == len(steps) else at


def _folded(shown: list[bool]) -> Iterator[int | str]:
    """The rows to show, with a note in place of each stretch of the others."""
    for visible, stretch in groupby(range(len(shown)), shown.__getitem__):
        rows = list(stretch)
        yield from rows if visible or len(rows) == 1 else [f"{len(rows)} steps alike"]


def _label(step: Step, blamed: bool) -> str:
    if step.observed is None:
        label = "− missing"
    else:
        label = step.observed if step.expected else f"+ {step.observed}"
    if blamed:
        return Markup('<span class="deviation">⚑ {}</span>').format(label)
    differs = step.observed != step.expected
    return Markup('<span class="difference">{}</span>').format(label) if differs else label


def _cell(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return text.unbroken(f"{value:%Y-%m-%d %H:%M}", value)
    return "" if pd.isna(value) else str(value)
