"""What a page needs from training, and what it shows until that is there."""

from typing import NoReturn

import streamlit as st

from nsad.ui.shared import steps, text
from nsad.ui.shared.progress import TRAINER, explain_stop, watch
from nsad.workspace.first_recipe import first_recipe
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry, Run
from nsad.workspace.views.outcome import Outcome, outcome_of


def require_run(project: Project, *, aside: bool = False) -> Run:
    """The run in force, with a note if it is out of date. Without one the page stops here.

    `aside` puts the note in the sidebar, so that a first verdict does not move the buttons.
    """
    run = project.latest_run() or _await_training(project)
    row = st.sidebar.container() if aside else st.container(horizontal=True)
    with row:
        if TRAINER.is_requested(project):
            text.notice("Training is under way. Until it ends, these are the earlier results.")
        elif note := _left_to_learn(project, run):
            text.notice(note, "warn")
            steps.FINE_TUNE.button("Go to Fine-tune", primary=False)
    return run


def require_outcome(project: Project, run: Run, entry: LogEntry) -> Outcome:
    """Scores the log first if this run has not seen it."""
    return outcome_of(project, run, entry) or _await_scoring(project, run, entry)


def _left_to_learn(project: Project, run: Run) -> str:
    then = run.recipe
    now = project.recipe(then.settings, then.weights)
    decided, judged = now.register.unsigned != then.register.unsigned, now.verdicts != then.verdicts
    gains = ["teach them to the model"] * decided + ["learn from your latest verdicts"] * judged
    held = "Your latest decisions already hold. " if decided else ""
    return f"{held}Fine-tune to {' and '.join(gains)}." if gains else ""


def _await_training(project: Project) -> NoReturn:
    job = TRAINER.training(project)
    if job and job.state in ("failed", "cancelled"):
        explain_stop(job)
        st.button(
            "Start training",
            type="primary",
            on_click=TRAINER.start,
            args=[project, first_recipe(project)],
        )
    elif job:
        text.notice("nsad is still learning what is normal in your log. This page will follow.")
        watch(project, job)
        steps.RULES.button("Meanwhile: the rare behaviour", primary=False)
    st.stop()


def _await_scoring(project: Project, run: Run, entry: LogEntry) -> NoReturn:
    job = TRAINER.scoring(project, run, entry)
    if job.state in ("failed", "cancelled"):
        explain_stop(job)
        st.button("Try again", on_click=TRAINER.start_scoring, args=[project, run, entry])
    else:
        watch(project, job)
    st.stop()
