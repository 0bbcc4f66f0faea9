"""What the latest run learnt from the verdicts."""

import numpy as np
import streamlit as st

from nsad.detection.resolution import BY_LESSON
from nsad.ui.rules.rule_card import Rulebook, requirement_row
from nsad.ui.shared import text
from nsad.ui.shared.answers import review_cases


def show_lessons(book: Rulebook) -> None:
    if (outcome := book.outcome) is None or not outcome.result.assessment.verdicts:
        return
    assessment, findings = outcome.result.assessment, outcome.result.findings
    verdicts = text.count(len(assessment.verdicts), "verdict")
    st.subheader(f"What nsad learnt from {verdicts}", anchor=False)
    if not assessment.lessons:
        st.write("Nothing that carries over to other cases. That takes a few verdicts that agree.")
    for slot, rule in enumerate(assessment.lessons.wrong):
        with st.container(border=True, key=f"lesson-{slot}", gap="xsmall"):
            st.caption(
                "Cases that break this rule were judged anomalies, so nsad flags the others too. "
                "Require it to put it into the register, where it holds without the verdicts."
            )
            requirement_row(book, rule, "lesson")
            flagged = np.flatnonzero(outcome.caused_by(str(rule)))
            review_cases(outcome, flagged, "Flagged for it", f"lesson-{slot}")
    for slot, cause in enumerate(assessment.lessons.harmless):
        closed = findings[(findings["cause"] == cause) & (findings["closed_by"] == BY_LESSON)]
        with st.container(border=True, key=f"harmless-{slot}", gap="xsmall"):
            st.caption("Cases with this cause were judged legitimate, so nsad stops flagging it.")
            text.show(text.line(book.in_words(cause), "strong"))
            review_cases(outcome, closed["index"].to_numpy(), "Allowed cases", f"harmless-{slot}")
