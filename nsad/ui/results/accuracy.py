"""Precision, recall and F1, for a log whose anomalies are known."""

from collections.abc import Mapping

import streamlit as st

from nsad.evaluation.metrics import measure, read_labels
from nsad.log.read.source import Upload
from nsad.ui.shared import text
from nsad.ui.shared.actions import on_upload
from nsad.workspace.caching import per_project
from nsad.workspace.project import Project
from nsad.workspace.views.outcome import Outcome

_HEADER = ["", "Flags that are right (precision)", "Anomalies found (recall)", "Both (F1)"]


def accuracy(project: Project, outcomes: Mapping[str, Outcome]) -> None:
    *_, latest = outcomes.values()

    def keep_labels(upload: Upload) -> None:
        labels = read_labels(upload)
        measure(latest.result.cases, labels)  # refuses labels for another log
        project.set_labels(latest.entry, labels)

    if latest.entry.labels is not None:
        st.subheader("Checked against the labels", anchor=False)
        st.caption("Labels say which cases really are anomalies. The samples come with them.")
        rows = [(title, *_figures(project, outcome)) for title, outcome in outcomes.items()]
        text.show(text.table(_HEADER, rows))
    with st.expander("Labels: measure against cases whose answer you know", key="labels-box"):
        st.caption(
            "A table with the columns `case` and `label`, which is `normal` for normal cases. "
            "nsad only measures against labels; it never learns from them."
        )
        st.file_uploader("Labels file", **on_upload(f"labels-{project.id}", keep_labels))


@per_project(8)
def _figures(project: Project, outcome: Outcome) -> tuple[str, str, str]:
    metrics = measure(outcome.result.cases, outcome.entry.labels)
    return text.share(metrics.precision), text.share(metrics.recall), f"{metrics.f1:.3f}"
