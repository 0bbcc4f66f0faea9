"""A case's events on a time line, with the waits between them and the values involved."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import streamlit as st
from markupsafe import Markup

from nsad.detection.comparison import Step
from nsad.detection.perspectives.time.clock import duration
from nsad.log.eventlog import TIMESTAMP, EventLog, Floats
from nsad.report.lineup import line_up
from nsad.ui.review.event_rows import event_table, event_values
from nsad.ui.review.marks import LEGEND, Marks
from nsad.ui.shared import text


class Spans(NamedTuple):
    """For each event, in seconds since the case began."""

    ready: Floats  # when the step before it ended, or its own start if that came first
    start: Floats
    end: Floats


def time_line(
    log: EventLog, case: int, marks: Marks, columns: Sequence[str], name_of: Callable[[str], str]
) -> None:
    """`columns` are shown beside time and resource."""
    spans = spans_of(log, case)
    if spans is None:
        st.caption("This case has no times.")
        return
    steps, values = log.trace(case), event_values(log, case, columns)
    waits, whole = spans.start - spans.ready, spans.end.max()
    rows = line_up([Step(step, step, at) for at, step in enumerate(steps, 1)], marks.places)

    def cells(at: int) -> list[object]:
        involving = rows[at].blamed, rows[at].involved
        step = Markup('<span class="{}">{}{}</span>').format(
            marks.style(*involving), marks.sign(*involving), name_of(steps[at])
        )
        track = _track(*(100 * span[at] / (whole or 1) for span in spans))
        wait = text.unbroken(duration(waits[at])) if waits[at] else ""
        return [at + 1, step, wait, track, *values.rows[at]]

    notable = [bool(row.blamed or row.involved) for row in rows]
    notable[waits.argmax()] |= any(notable)
    header = ["#", "Step", "Wait", f"{duration(whole)} in all", *values.titles]
    event_table(header, cells, notable, f"time-line-{case}")
    st.caption(f"{LEGEND} A line is the wait since the step before; a dot or bar is the step.")


def spans_of(log: EventLog, case: int) -> Spans | None:
    """From instants, so that a change of the clocks adds no hour to a wait."""
    events = slice(*log.traces.offsets[case : case + 2])
    if TIMESTAMP not in log.events or log.events[TIMESTAMP].iloc[events].isna().all():
        return None
    ends = log.events[TIMESTAMP].iloc[events].ffill().bfill()
    starts = ends if log.start_times is None else log.start_times.iloc[events].fillna(ends)
    start, end = ((times - starts.min()).dt.total_seconds().to_numpy() for times in (starts, ends))
    return Spans(np.minimum(np.append(start[0], end[:-1]), start), start, end)


def _track(ready: float, start: float, end: float) -> Markup:
    return Markup(
        '<span class="nsad-track">'
        '<span class="wait" style="left: {:.1f}%; width: {:.1f}%"></span>'
        '<span class="work" style="left: {:.1f}%; width: {:.1f}%"></span></span>'
    ).format(ready, start - ready, start, end - start)
