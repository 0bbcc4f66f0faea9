import streamlit as st

from nsad.ui import review_queue, steps
from nsad.ui.alignment import alignment
from nsad.ui.case_view import case_view
from nsad.ui.desk import TAB, open_desk
from nsad.ui.downloads import downloads
from nsad.ui.readiness import require_outcome, require_run
from nsad.ui.shell import page
from nsad.workspace.verdicts import Ledger

with page(steps.REVIEW) as visit:
    project = visit.require_project()
    run = require_run(project)
    st.write("Open a case, read why it is flagged, and **give your verdict**. Then download.")
    entry, desk = open_desk(project)
    outcome = require_outcome(project, run, entry)
    ledger = Ledger(project.database)
    verdicts = ledger.in_force(outcome.log)

    cases, by_cause, export = st.tabs(["Cases", "By cause", "Download"], key=TAB, on_change="rerun")
    if cases.open:
        with cases:
            queue = review_queue.filters(desk, outcome, verdicts)
            left, right = st.columns([3, 7], gap="medium")
            with left:
                review_queue.heading(ledger, outcome, queue, verdicts)
                review_queue.rows(desk, outcome, queue, verdicts)
            if desk.case is not None:
                with right, st.container(key="case"):
                    following = outcome.next_case(queue, desk.case, verdicts.waiting)
                    go_next = None if following is None else lambda: desk.open(following)
                    case_view(project, outcome, desk.case, verdicts.of(desk.case), go_next)
                    alignment(outcome, desk.case, run.recipe.settings.attributes)
    if by_cause.open:
        with by_cause:
            review_queue.causes(desk, outcome, verdicts)
    if export.open:
        with export:
            downloads(project, run, outcome)
