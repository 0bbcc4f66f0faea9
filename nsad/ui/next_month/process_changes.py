"""When the process changes: say so, allow it, or learn again."""

from functools import partial

import pandas as pd
import streamlit as st

from nsad.analysis.follow_up import OPEN
from nsad.declare.rule import Rule
from nsad.feedback.decisions import Allowance
from nsad.ui.next_month import work
from nsad.ui.next_month.follow_up import review_cases
from nsad.ui.shared import text
from nsad.ui.shared.actions import action
from nsad.workspace.history.history import History
from nsad.workspace.history.relearning import learn_again
from nsad.workspace.records import PERIOD

_MOST_SHOWN = 3


def process_changes(history: History) -> None:
    project, findings = history.project, history.findings()
    standing, shifts = findings[findings["state"] == OPEN], history.shifts()
    required = set(map(str, project.decisions.register().required_rules))
    for number, shift in enumerate(shifts[:_MOST_SHOWN], 1):
        text.notice(shift.sentence, "warn")
        own = standing[standing["cause"].isin(shift.causes)]
        if others := own.groupby("cause")["reason"].last()[list(shift.causes[1:])].tolist():
            text.show(text.line("Part of the same change:", "quiet"), text.bullets(others))
        with st.container(horizontal=True):
            review_cases(history, "Look at these cases", f"Change {number}", own)
            if required.isdisjoint(shift.causes):
                _allow_button(history, "Allow this", *shift.causes)

    rest = standing[~standing["cause"].isin([cause for one in shifts for cause in one.causes])]
    sizes, learnt = rest["cause"].value_counts(), project.first_log.log.activities
    unknown = {
        str(Rule("Absence", (name,))): name
        for name in project.history.log.activities
        if name not in learnt
    }
    for cause in sizes.index[sizes.index.isin(unknown.keys() - required)][:_MOST_SHOWN]:
        with st.container(horizontal=True, vertical_alignment="center"):
            text.notice(f"'{unknown[cause]}' is a new activity, in {text.count(sizes[cause])}.")
            _allow_button(history, "Allow this activity", cause)


def learn_again_form(history: History) -> None:
    project = history.project
    days, exports = history.cases_by_day(), history.exports()
    relearnt = project.first_log.role == PERIOD
    if days.empty:
        return
    shifts, first, last = history.shifts(), days.index.min().date(), days.index.max().date()
    with st.expander("Learn again from a period", expanded=bool(shifts)):
        text.show(text.line(f"The model in force has learnt from: {project.first_log.name}."))
        st.caption("A new one takes the period's ways as usual. Decisions and verdicts stay.")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            bounds = {"min_value": first, "max_value": last, "width": 180}
            start = st.date_input(
                "Cases begun from", shifts[0].since if shifts else first, **bounds
            )
            end = st.date_input("To", last, **bounds)
            chosen = days[(days.index >= pd.Timestamp(start)) & (days.index <= pd.Timestamp(end))]
            learning = [history, "Learning again", partial(learn_again, project, start, end)]
            label = f"Learn from {text.count(chosen.sum())}"
            st.button(label, on_click=work.start, args=learning, disabled=chosen.empty)
            if relearnt:
                st.button(
                    "Go back to the first log", on_click=action(project.learn_from, exports[0])
                )


def _allow_button(history: History, label: str, *causes: str) -> None:
    allow = action(history.project.decisions.decide, *map(Allowance, causes))
    st.button(label, key=f"allow-{causes[0]}", on_click=allow)
