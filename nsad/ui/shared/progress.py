"""Background work, as the pages show it."""

from collections.abc import Mapping, Sequence

import streamlit as st

from nsad.declare.rule import Rule
from nsad.ui.shared import charts, text
from nsad.workspace.jobs import Job
from nsad.workspace.project import Project
from nsad.workspace.training import PRETRAINING, Trainer
from nsad.workspace.views.naming import names_of

_PLAIN_STAGES = {"Pretraining": PRETRAINING}

TRAINER = Trainer()  # one for the server, shared by every visitor


@st.fragment(run_every=2)
def watch_briefly(job: Job) -> None:
    _bar(job)


@st.fragment(run_every=0.7)
def watch(project: Project, job: Job, rules: Sequence[Rule] | None = None) -> None:
    """With `rules`, also shows how the training is going."""
    _bar(job)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Cancel", on_click=TRAINER.cancel, args=[project])
        st.caption("This goes on if you change pages or close the tab.")
    if rules is not None:
        reported = [step.satisfiability for step in job.history if step.satisfiability]
        training_figures(project, job, rules, reported[-1] if reported else {})


def training_figures(
    project: Project, job: Job | None, rules: Sequence[Rule], satisfiability: Mapping[str, float]
) -> None:
    left, right = st.columns(2, gap="large")
    names = names_of(project)
    if rows := [
        (names.rewrite(rule.sentence), text.bar(level, f"{level:.2f}"))
        for rule in rules
        if (level := satisfiability.get(str(rule))) is not None
    ]:
        with left:
            st.subheader("How well each rule is learnt", anchor=False)
            st.caption(
                "Satisfiability, from 0 (ignored) to 1 (followed exactly). "
                "A rule holds for the flags whatever this says."
            )
            text.show(text.table(["Rule", "Satisfiability"], rows))
    if job and any(step.loss is not None for step in job.history):
        with right if rows else left:
            st.subheader("Loss", anchor=False)
            st.caption(
                "How far the model is from fitting the log and the rules. It jumps about, "
                "and stays level if there was little to learn."
            )
            charts.show(charts.loss_curve(job.history), "loss")


def explain_stop(job: Job | None) -> None:
    if job and job.state == "failed":
        text.notice(f"{job.title} failed. {job.error}", "bad")
    elif job and job.state == "cancelled":
        text.notice(f"{job.title} was cancelled. Earlier results are kept.", "warn")


def _bar(job: Job) -> None:
    if not job.active:
        st.rerun()  # the whole page, which now has results to show
    if place := TRAINER.queue.place(job):
        st.progress(0, f"Waiting to start: number {place} in the queue")
    elif job.history:
        step = job.history[-1]
        done = min(step.done / max(step.total, 1), 1)
        st.progress(done, f"{_PLAIN_STAGES.get(step.stage, step.stage)}: {done:.0%}")
    else:
        st.progress(0, f"{job.title}…")
