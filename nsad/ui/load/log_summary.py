"""A loaded log at a glance: counts, the load report and the process map."""

import pandas as pd
import streamlit as st

from nsad.log.boundaries import export_cuts
from nsad.log.eventlog import DURATION, OFFSET, RESOURCE, TIMESTAMP, EventLog
from nsad.ui.shared import process_map, steps, text
from nsad.ui.shared.upload import for_preview
from nsad.workspace.caching import per_project
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry

_PREVIEW_ROWS = 200


def log_summary(project: Project) -> None:
    log = project.first_log.log
    facts, picture = st.columns([5, 4], gap="large")
    with facts:
        text.show(text.line(project.name, "title"), text.line(project.story))
        with st.container(horizontal=True, gap="medium"):
            for label, (number, help) in _counts(log).items():
                st.metric(label, f"{number:,}", help=help, width="content")
        steps.RULES.button("Next: look at the rare behaviour")
        text.show(
            text.line("How the file was read", "strong"), text.bullets(_report(project.first_log))
        )
        if (preview := st.expander("The first events", on_change="rerun")).open:
            preview.dataframe(_first_events(log), hide_index=True, placeholder="")
    with picture:
        flow = process_map.flow_of(log)
        arrows = st.slider(
            "Arrows in the process map",
            1,
            min(len(flow.counts), process_map.MOST_ARROWS),
            flow.main_arrows,
            key=f"detail-{project.id}",
        )
        st.caption("An arrow counts how often one activity directly follows another.")
        st.graphviz_chart(process_map.overview(log, arrows), alt="Process map")


def _counts(log: EventLog) -> dict[str, tuple[int, str | None]]:
    counts = {
        "Cases": (len(log), None),
        "Events": (len(log.events), None),
        "Activities": (len(log.activities), None),
        "Variants": (len(log.traces.variants.counts), "Different sequences of activities."),
    }
    if RESOURCE in log.events:
        counts["Resources"] = (len(log.events[RESOURCE].cat.categories), None)
    return counts


def _first_events(log: EventLog) -> pd.DataFrame:
    events = log.events.head(_PREVIEW_ROWS).drop(columns=[OFFSET, DURATION], errors="ignore")
    if log.local_times is not None:
        events[TIMESTAMP] = log.local_times.head(_PREVIEW_ROWS)
    return for_preview(events)


@per_project(1)
def _report(entry: LogEntry) -> list[str]:
    log = entry.log
    notes = list(log.notes)
    if (times := log.local_times) is not None:
        notes.append(f"The events run from {times.min():%d %b %Y} to {times.max():%d %b %Y}.")
    cuts = export_cuts(log)
    for cases, state, part in (
        (cuts.still_running, "go on after the export ends", "end"),
        (cuts.already_begun, "have begun before the export", "start"),
    ):
        if cases.any():
            notes.append(
                f"{text.count(cases.sum())} may {state}. A missing {part} alone does not flag them."
            )
    return notes
