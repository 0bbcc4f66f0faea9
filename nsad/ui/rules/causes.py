"""The causes of the flags, each with its two answers."""

import numpy as np
import pandas as pd
import streamlit as st
from markupsafe import Markup

from nsad.detection.result import OPEN
from nsad.feedback.decisions import Allowance
from nsad.ui.rules import cases
from nsad.ui.rules.rule_card import Rulebook
from nsad.ui.shared import text
from nsad.ui.shared.answers import answer_cause, review_cases
from nsad.ui.shared.paging import paged
from nsad.workspace.answers import cause_of
from nsad.workspace.views.evidence import causes_found, marked_activities
from nsad.workspace.views.outcome import Outcome

_A_PAGE = 6
_MOST_MARKED = 2


def flag_causes(book: Rulebook) -> None:
    outcome = book.outcome
    if outcome is None:
        text.notice("The causes show once nsad has learnt the log. This page will follow.")
        return
    found = causes_found(outcome)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            "What nsad finds unusual, largest first. It weighs the whole case, so others may do "
            "the same and pass. An answer takes effect at once."
        )
        unanswered = st.toggle("Only unanswered", key="unanswered", persist_state="session")
    if unanswered:
        answered = [cause_of(answer) for answer in book.answers.values()]
        found = found[found.index.isin(outcome.result.causes.index) & ~found.index.isin(answered)]
    if found.empty:
        text.notice("Every cause is answered." if unanswered else "nsad finds nothing unusual.")
    with paged(list(found.items()), "causes", _A_PAGE) as page:
        for slot, (cause, count) in enumerate(page):
            with st.container(border=True, key=f"found-{slot}", gap="xsmall"):
                _cause(book, outcome, cause, count)


def _cause(book: Rulebook, outcome: Outcome, cause: str, count: int) -> None:
    unusual, decided = outcome.resolver.unusual, outcome.result.findings
    findings = unusual[unusual["cause"] == cause]
    text.show(
        text.line(book.in_words(cause), "strong"),
        text.badge(f"Unusual in {text.count(count)}", "info"),
        _closed_otherwise(book, cause, decided.loc[decided["cause"] == cause, "closed_by"]),
        cases.finding_examples(book, findings, 1),
    )
    answer_cause(book.project, outcome, cause, "cause")
    view = cases.show_more({"cases": "More examples", "map": "On the process map"}, f"of-{cause}")
    members = findings["index"].to_numpy()
    if view == "cases":
        text.show(cases.finding_examples(book, findings, 2 * cases.EXAMPLES))
        review_cases(outcome, members, "Cases with this cause", f"of-{cause}")
    elif view == "map":
        cases.on_map(book, members, marked_activities(book.log, findings)[:_MOST_MARKED])


def _closed_otherwise(book: Rulebook, cause: str, closed_by: pd.Series) -> Markup:
    closed = np.count_nonzero(closed_by != OPEN)
    if not closed or book.standing(Allowance(cause)):
        return Markup()
    return text.badge(f"{closed:,} already allowed by ticks or verdicts", "good")
