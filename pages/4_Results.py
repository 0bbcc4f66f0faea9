import streamlit as st

from nsad.ui.results import comparison, credit
from nsad.ui.results.accuracy import accuracy
from nsad.ui.results.threshold import histogram, threshold_controls
from nsad.ui.review.state import review_cause
from nsad.ui.shared import steps, text
from nsad.ui.shared.readiness import require_run
from nsad.ui.shared.shell import page
from nsad.workspace.views.outcome import outcome_before, scored_outcome

with page(steps.RESULTS) as visit:
    project = visit.require_project()
    run = require_run(project)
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
    before = outcome_before(project, run, earlier) if earlier else None
    outcomes = {"Before": before, "After": after} if before else {"All cases": after}

    with headline:
        comparison.headline(before, after)
        if st.button(
            "Next: review the flagged cases",
            type="primary",
            icon=":material/arrow_forward:",
            icon_position="right",
        ):
            review_cause(after, None)
    with chart:
        one_scale = not earlier or earlier.recipe.settings.method == run.recipe.settings.method
        histogram(outcomes, f"{project.id}-{run.id}-{earlier and earlier.id}", one_scale=one_scale)

    credit.by_decision(project, after)
    credit.by_verdicts(project, run, after)
    if before:
        comparison.changed_cases(before, after)
    if not after.result.register:
        with st.container(horizontal=True, vertical_alignment="center"):
            text.notice("Nothing is decided yet, so rare but legitimate cases may be flagged too.")
            steps.RULES.button("Tick rules", primary=False)
    accuracy(project, outcomes)
    if (history := st.expander("All runs", on_change="rerun")).open:
        with history:
            comparison.run_history(project)
