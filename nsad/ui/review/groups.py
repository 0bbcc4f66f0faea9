"""Cases in groups: by cause, by required rule, and by the decision that allows them."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import streamlit as st
from markupsafe import Markup

from nsad.detection.cause_wording import describe_cause
from nsad.feedback.decisions import Requirement, label
from nsad.report.changes import closed_cases, verdict_changes
from nsad.report.wording import describe_decision, describe_sign_off
from nsad.ui.review.case_queue import clickable_row
from nsad.ui.review.state import ReviewState, Selection
from nsad.ui.shared import steps, text
from nsad.ui.shared.paging import paged
from nsad.ui.shared.why import why_button
from nsad.workspace.verdicts import LogVerdicts
from nsad.workspace.views.naming import Names
from nsad.workspace.views.outcome import Outcome
from nsad.workspace.views.overview import open_findings


def causes(state: ReviewState, outcome: Outcome, verdicts: LogVerdicts, names: Names) -> None:
    counts = open_findings(outcome).causes
    st.caption("Unusual cases that have the same cause. Open a group to judge its cases together.")
    if counts.empty:
        text.notice("No unusual case is flagged.")
    with paged(list(counts.index), "causes-page") as page:
        _groups(state, outcome, verdicts, names, [(one, describe_cause(one)) for one in page])


def required_rules(
    state: ReviewState, outcome: Outcome, verdicts: LogVerdicts, names: Names
) -> None:
    rules = open_findings(outcome).rules
    st.caption("Cases that break a rule which you require or have ticked, however common that is.")
    if not rules:
        steps.RULES.button("None yet. Require a rule", primary=False)
    with paged(list(rules), "rules-page") as page:
        _groups(state, outcome, verdicts, names, [(str(rule), rule.sentence) for rule in page])


def allowed(state: ReviewState, outcome: Outcome, names: Names) -> None:
    result, nothing = outcome.result, np.empty(0, int)
    closed, groups = closed_cases(result), []
    for one in result.register.decisions:
        if not isinstance(one, Requirement):
            signed = f"Decided {describe_sign_off(one.sign_off)}. {one.sign_off.reason}"
            groups.append((describe_decision(one), signed, closed.get(label(one), nothing)))
    groups += [
        (change.words, "From the verdicts.", np.flatnonzero(change.cases))
        for change in verdict_changes(result)
        if change.effect == "cleared"
    ]
    st.caption("What each decision hides. Open one to see the cases in which it closes a finding.")
    if not groups:
        text.notice("Nothing is allowed yet, so no finding is hidden.")
    groups.sort(key=lambda group: -len(group[2]))
    with paged(groups, "allowed-page") as page, st.container(gap=None):
        for slot, (words, signed, cases) in enumerate(page):
            members = np.zeros(len(outcome.log), bool)
            members[cases] = True
            flagged = (members & outcome.flagged).sum()
            content = _counted(len(cases), names.rewrite(words))
            content += text.badge(f"{flagged:,} flagged for more", "warn") if flagged else ""
            selection = Selection(names.rewrite(words), outcome.entry.id, members)
            content += text.line(signed, "quiet")
            clickable_row(f"allowed-{slot}", content, partial(state.select, selection))


def _groups(
    state: ReviewState,
    outcome: Outcome,
    verdicts: LogVerdicts,
    names: Names,
    described: Sequence[tuple[str, str]],
) -> None:
    with st.container(gap="xxsmall"):
        for slot, (cause, words) in enumerate(described):
            cases = outcome.caused_by(cause)
            left = (verdicts.waiting & cases).sum()
            settled = text.badge("✓ Judged" if cases.any() else "✓ No open breach", "good")
            content = _counted(cases.sum(), names.rewrite(words))
            content += text.badge(f"{left:,} to judge") if left else settled
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                clickable_row(f"cause-{slot}", content, partial(state.open_cause, cause))
                if cases.any():
                    why_button(outcome, cause, names, "group")


def _counted(cases: int, words: str) -> Markup:
    return Markup("<b>{}:</b> {} ").format(text.count(cases), words)
