import streamlit as st

from nsad.ui.review import case_queue
from nsad.ui.review.case_view import case_events, case_view
from nsad.ui.review.downloads import downloads
from nsad.ui.review.state import TAB, open_review
from nsad.ui.review.verdict_form import Review
from nsad.ui.shared import steps
from nsad.ui.shared.naming import names_choice
from nsad.ui.shared.readiness import require_outcome, require_run
from nsad.ui.shared.shell import page
from nsad.workspace.naming import names_of

with page(steps.REVIEW) as visit:
    project = visit.require_project()
    run = require_run(project)
    st.write("Open a case, read why it is flagged, and **give your verdict**. Then download.")
    entry, state = open_review(project)
    outcome = require_outcome(project, run, entry)
    verdicts = project.verdicts.in_force(outcome.log)
    names_choice(project)
    names = names_of(project)

    cases, by_cause, export = st.tabs(["Cases", "By cause", "Download"], key=TAB, on_change="rerun")
    if cases.open:
        with cases:
            queue = case_queue.filters(state, outcome, verdicts)
            review = Review(project, outcome, state, queue)
            left, right = st.columns([3, 7], gap="medium")
            with left:
                case_queue.heading(review)
                case_queue.rows(state, outcome, queue, verdicts, names)
            if state.case is not None:
                with right, st.container(key="case"):
                    case_view(review, state.case)
                    case_events(outcome, state.case, run.recipe.settings.attributes, names)
    if by_cause.open:
        with by_cause:
            case_queue.causes(state, outcome, verdicts, names)
    if export.open:
        with export:
            downloads(project, run, outcome)
