"""Background work, as the pages show it and wait for it."""

from collections.abc import Mapping, Sequence
from typing import NoReturn

import streamlit as st

from nsad.declare.rule import Rule
from nsad.ui import charts, steps, text
from nsad.workspace.jobs import Job
from nsad.workspace.outcome import Outcome, outcome_of
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry, Recipe, Run
from nsad.workspace.training import PRETRAINING, Trainer

_PLAIN_STAGES = {"Pretraining": PRETRAINING}

TRAINER = Trainer()  # one for the server, shared by every visitor


@st.fragment(run_every=1)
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
        training_figures(job, rules, reported[-1] if reported else {})


def training_figures(
    job: Job | None, rules: Sequence[Rule], satisfiability: Mapping[str, float]
) -> None:
    left, right = st.columns(2, gap="large")
    if rows := [
        (rule.sentence, text.bar(satisfiability[str(rule)], f"{satisfiability[str(rule)]:.2f}"))
        for rule in rules
        if str(rule) in satisfiability
    ]:
        with left:
            st.subheader("How well each rule is learnt", anchor=False)
            st.caption("Satisfiability, from 0 (ignored) to 1 (followed exactly).")
            text.show(text.table(["Rule", "Satisfiability"], rows))
    if job and any(step.loss is not None for step in job.history):
        with right if rows else left:
            st.subheader("Loss", anchor=False)
            st.caption("How far the model is from fitting the log. Lower is better.")
            charts.show(charts.loss_curve(job.history), "loss")


def explain_stop(job: Job | None) -> None:
    if job and job.state == "failed":
        text.notice(f"{job.title} failed. {job.error}", "bad")
    elif job and job.state == "cancelled":
        text.notice(f"{job.title} was cancelled. Earlier results are kept.", "warn")


def require_run(project: Project) -> Run:
    """The run in force. Until there is one, the page goes no further than saying why."""
    return project.latest_run() or _await_training(project)


def _await_training(project: Project) -> NoReturn:
    job = TRAINER.training(project)
    if job and job.state in ("failed", "cancelled"):
        explain_stop(job)
        st.button(
            "Start training", type="primary", on_click=TRAINER.start, args=[project, Recipe()]
        )
    elif job:
        text.notice("nsad is still learning what is normal in your log. This page will follow.")
        watch(project, job)
    st.stop()


def note_if_stale(project: Project, run: Run) -> None:
    if TRAINER.is_requested(project):
        text.notice("Training is under way. Until it ends, these are the earlier results.", "warn")
    elif set(project.approvals()) != set(run.recipe.rules):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.notice("These results do not reflect your latest ticks yet.", "warn")
            steps.FINE_TUNE.button("Go to Fine-tune", primary=False)


def require_outcome(project: Project, run: Run, entry: LogEntry) -> Outcome:
    """Scores the log first if this run has not seen it."""
    return outcome_of(project, run, entry) or _await_scoring(project, run, entry)


def _await_scoring(project: Project, run: Run, entry: LogEntry) -> NoReturn:
    job = TRAINER.scoring(project, run, entry)
    if job.state in ("failed", "cancelled"):
        explain_stop(job)
        st.button("Try again", on_click=TRAINER.start_scoring, args=[project, run, entry])
    else:
        watch(project, job)
    st.stop()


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
