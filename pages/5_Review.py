import streamlit as st

from nsad.ui.review import case_queue
from nsad.ui.review.alignment import alignment
from nsad.ui.review.case_view import case_view
from nsad.ui.review.downloads import downloads
from nsad.ui.review.state import TAB, open_review
from nsad.ui.shared import steps
from nsad.ui.shared.readiness import require_outcome, require_run
from nsad.ui.shared.shell import page
from nsad.workspace.verdicts import VerdictStore

with page(steps.REVIEW) as visit:
    project = visit.require_project()
    run = require_run(project)
    st.write("Open a case, read why it is flagged, and **give your verdict**. Then download.")
    entry, state = open_review(project)
    outcome = require_outcome(project, run, entry)
    verdict_store = VerdictStore(project.database)
    verdicts = verdict_store.in_force(outcome.log)

    cases, by_cause, export = st.tabs(["Cases", "By cause", "Download"], key=TAB, on_change="rerun")
    if cases.open:
        with cases:
            queue = case_queue.filters(state, outcome, verdicts)
            left, right = st.columns([3, 7], gap="medium")
            with left:
                case_queue.heading(verdict_store, outcome, queue, verdicts)
                case_queue.rows(state, outcome, queue, verdicts)
            if state.case is not None:
                with right, st.container(key="case"):
                    following = outcome.next_case(queue, state.case, verdicts.waiting)
                    go_next = None if following is None else lambda: state.open(following)
                    case_view(project, outcome, state.case, verdicts.of(state.case), go_next)
                    alignment(outcome, state.case, run.recipe.settings.attributes)
    if by_cause.open:
        with by_cause:
            case_queue.causes(state, outcome, verdicts)
    if export.open:
        with export:
            downloads(project, run, outcome)
