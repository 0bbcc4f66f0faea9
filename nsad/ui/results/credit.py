"""What each decision changed, and apart from that, what the verdicts did."""

import streamlit as st

from nsad.feedback.decisions import Allowance, Decision, Requirement, label
from nsad.report.changes import verdict_changes
from nsad.report.wording import describe_decision, describe_sign_off
from nsad.ui.review.state import Selection, review_button
from nsad.ui.shared import text
from nsad.ui.shared.actions import action
from nsad.ui.shared.paging import paged
from nsad.workspace.answers import Answers
from nsad.workspace.project import Project
from nsad.workspace.records import Run
from nsad.workspace.views.effects import effect_of
from nsad.workspace.views.naming import names_of
from nsad.workspace.views.outcome import Outcome

_HEADER = ["Decision", "Clears", "Newly flags", "Still flagged for something else"]
_ROWS_A_PAGE = 8


def by_decision(project: Project, outcome: Outcome) -> None:
    if not (decisions := outcome.result.register.decisions):
        return
    st.subheader("What each decision changed", anchor=False)
    names, rows = names_of(project), []
    with paged(decisions, "decisions-changed", _ROWS_A_PAGE) as page:
        for decision in page:
            effect, allows = effect_of(outcome, decision), not isinstance(decision, Requirement)
            rows.append(
                [
                    text.line(names.rewrite(describe_decision(decision)))
                    + text.line(f"Decided {describe_sign_off(decision.sign_off)}", "quiet"),
                    len(effect.cleared) if allows else "",
                    "" if isinstance(decision, Allowance) else len(effect.newly_flagged),
                    len(effect.still_flagged) if allows else "",
                ]
            )
        text.show(text.table(_HEADER, rows))
    st.caption(
        "Each row counts the flags that would change without that decision alone. So a case that "
        "needs two decisions counts in both rows, and one that either would clear in neither."
    )
    if outcome.result.assessment.excused:
        st.caption(
            "An earlier nsad worked its ticks into the errors, so the cases that those cleared are "
            "credited to no row. They are once you fine-tune again."
        )


def by_verdicts(project: Project, run: Run, outcome: Outcome) -> None:
    if not run.recipe.verdicts:
        return
    st.subheader("What the verdicts changed", anchor=False)
    names, changes = names_of(project), verdict_changes(outcome.result)
    if outcome.result.assessment.lessons:
        st.caption("A lesson lasts as long as its verdicts. As a decision it enters the register.")
    else:
        st.caption("They taught no lesson yet. A common cause takes a few verdicts that agree.")
    with paged(changes, "verdicts-changed", _ROWS_A_PAGE) as page, st.container(gap="xsmall"):
        for slot, change in enumerate(page):
            words, cases = names.rewrite(change.words), change.cases
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                text.show(text.badge(f"{text.count(cases.sum())} {change.effect}", "info"), words)
                if change.decision:
                    _adopt_button(Answers(project), change.decision)
                selection = Selection(words, outcome.entry.id, cases)
                review_button("Review", selection, f"lesson-{slot}", disabled=not cases.any())


def _adopt_button(answers: Answers, decision: Decision) -> None:
    st.button(
        "Allow it" if isinstance(decision, Allowance) else "Require it",
        key=f"adopt-{label(decision)}",
        on_click=action(answers.give, decision),
        disabled=answers.standing(decision) is not None,
    )
