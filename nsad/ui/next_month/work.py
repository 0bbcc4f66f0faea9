"""The background work on a project's history."""

from collections.abc import Callable

import streamlit as st

from nsad.progress import OnProgress
from nsad.ui.shared import text
from nsad.ui.shared.progress import TRAINER, watch
from nsad.workspace.history.history import History

_REFRESHING = "Scoring the history"


def start(history: History, title: str, work: Callable[[OnProgress], object]) -> None:
    st.session_state[_key(history)] = None
    TRAINER.start_revising(history.project, title, work)


def await_history(history: History) -> None:
    """Stops the page while the history is being changed, or lags behind a model or decision."""
    project = history.project
    job = TRAINER.revising(project)
    if not (job and job.active) and len(history.exports()) > 1 and (lag := history.outdated_by()):
        if job and job.state != "done" and st.session_state.get(_key(history)) == lag:
            text.notice("The findings below do not reflect the latest model and decisions.", "warn")
            st.button("Try again", on_click=start, args=[history, _REFRESHING, history.refresh])
        else:
            start(history, _REFRESHING, history.refresh)
            st.session_state[_key(history)], job = lag, TRAINER.revising(project)
            if job:
                watch(project, job)
            st.stop()
    if job and job.active:
        watch(project, job)
        st.stop()
    if job and job.state != "done":
        ending = f"failed. {job.error}" if job.state == "failed" else "was cancelled."
        text.notice(f"{job.title} {ending} Nothing was changed.", "bad" if job.error else "warn")


def _key(history: History) -> str:
    return f"refreshing-{history.project.id}"
