import streamlit as st

from nsad.ui.review import case_queue, groups
from nsad.ui.review.case_view import case_view
from nsad.ui.review.downloads import downloads
from nsad.ui.review.filters import filters
from nsad.ui.review.state import CASES, TAB, open_review
from nsad.ui.shared import steps, text
from nsad.ui.shared.naming import names_choice
from nsad.ui.shared.readiness import require_outcome, require_run
from nsad.ui.shared.shell import page
from nsad.workspace.views.exports import Export
from nsad.workspace.views.naming import names_of
from nsad.workspace.views.overview import open_findings

with page(steps.REVIEW) as visit:
    project = visit.require_project()
    run = require_run(project, aside=True)
    lead = st.container(gap=None)
    lead.write("Open a case, read why it is flagged, and **give your verdict**. Then download.")
    entry, state = open_review(project)
    outcome = require_outcome(project, run, entry)
    verdicts = project.verdicts.in_force(outcome.log)
    names_choice(project)
    names = names_of(project)
    notes = []
    if entry.id != project.first_log.id:
        notes.append(f"The “learnt cases” in reasons are those of {project.first_log.name}.")
    if breaching := open_findings(outcome).breaching_cases.sum():
        notes.append(
            f"Flagged for breaking a rule: {text.count(breaching)}. “Show” tells them apart."
        )
    lead.html(text.line(" ".join(notes), "quiet"))

    cases, by_cause, required, allowed, export = st.tabs(
        [CASES, "By cause", "Required rules", "Allowed", "Download"], key=TAB, on_change="rerun"
    )
    if cases.open:
        with cases:
            review = filters(project, outcome, state, names)
            left, right = st.columns([3, 7], gap="medium")
            with left:
                case_queue.heading(review)
                case_queue.rows(review, names)
            if state.case is not None:
                with right, st.container(key="case"):
                    case_view(review, state.case, run.recipe.settings.attributes, names)
    if by_cause.open:
        with by_cause:
            groups.causes(state, outcome, verdicts, names)
    if required.open:
        with required:
            groups.required_rules(state, outcome, verdicts, names)
    if allowed.open:
        with allowed:
            groups.allowed(state, outcome, names)
    if export.open:
        with export:
            downloads(Export(project, run, outcome))
