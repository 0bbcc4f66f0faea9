import streamlit as st

from nsad.report.changes import flag_changes
from nsad.ui import comparison, steps, text
from nsad.ui.accuracy import accuracy
from nsad.ui.progress import note_if_stale, require_run
from nsad.ui.shell import page
from nsad.ui.threshold import histogram, threshold_controls
from nsad.workspace.outcome import outcome_before, scored_outcome

with page(steps.RESULTS) as visit:
    project = visit.require_project()
    run = require_run(project)
    note_if_stale(project, run)
    after = scored_outcome(project, run)
    st.write(
        f"**nsad flags {text.share(after.flagged.mean())} of the {text.count(len(after.log))}.** "
        "Each case has an *error*: how badly it fits the way your process normally runs."
    )
    headline = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    chart, controls = st.columns([7, 3], gap="large")
    with controls:
        threshold_controls(project, run, after)
        earlier = comparison.choose_earlier_run(project, run)
    before = earlier and outcome_before(project, run, earlier)
    outcomes = {"Before": before, "After": after} if before else {"All cases": after}

    with headline:
        st.metric("Flagged now", f"{after.flagged.sum():,}", width="content")
        if before:
            changes = flag_changes(before.findings, after.findings)
            st.metric("Flagged before", f"{before.flagged.sum():,}", width="content")
            st.metric("Cleared", f"{changes.cleared.sum():,}", width="content")
            st.metric("Newly flagged", f"{changes.newly_flagged.sum():,}", width="content")
        if after.cut.any():
            help = "Probably still running, or already begun, at the edges of the export."
            st.metric("Cut by the export", f"{after.cut.sum():,}", help=help, width="content")
        steps.REVIEW.button("Next: review the flagged cases")
    with chart:
        histogram(outcomes, f"histogram-{project.id}-{run.id}")

    if before:
        if run.recipe.rules:
            comparison.changes_by_rule(run, before, after)
        comparison.changed_cases(before, after)
    accuracy(project, outcomes)
    if (history := st.expander("All runs", on_change="rerun")).open:
        with history:
            comparison.run_history(project)
