"""After "Legitimate": the ways to clear the case and its like."""

import streamlit as st

from nsad.declare.mining.grouping import suggest_rule
from nsad.declare.rule import Rule
from nsad.detection.cause_wording import describe_cause
from nsad.detection.findings import RULE
from nsad.detection.resolution import VERDICT
from nsad.detection.result import OPEN
from nsad.feedback.decisions import Allowance, Tick, label
from nsad.feedback.verdicts import ANOMALY
from nsad.ui.shared import steps, text
from nsad.ui.shared.actions import action, bound
from nsad.ui.shared.answers import answer_cause, effect_badges, signature
from nsad.ui.shared.paging import paged
from nsad.workspace.answers import Answers
from nsad.workspace.caching import per_project
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry
from nsad.workspace.views.effects import effect_of
from nsad.workspace.views.naming import Names
from nsad.workspace.views.outcome import Outcome

_CAUSES_A_PAGE = 3


def ways_to_clear(project: Project, outcome: Outcome, case: int, names: Names) -> None:
    """A way that was taken stays on show, to be signed or undone."""
    result = outcome.result
    if result.assessment.verdicts.get(case) == ANOMALY:
        text.notice("nsad has learnt that this case is an anomaly. Fine-tune to take that back.")
        steps.FINE_TUNE.button("Fine-tune", primary=False)
        return
    found = result.findings_of(case)
    allowed = found["closed_by"] == [label(Allowance(cause)) for cause in found["cause"]]
    standing = (found["closed_by"] == OPEN) & (found["kind"] != VERDICT)
    rule = _card_for(project, outcome, case) if len(found) else None
    if not (rule or (standing | allowed).any()):
        return
    with st.container(border=True, key="clearing"):
        if standing.any():
            learnt = outcome.entry.id == project.first_log.id
            st.caption(
                "To clear this case and its like now, allow what was found."
                + (" Or Fine-tune, which takes in your verdict." * learnt)
            )
        if standing.sum() > 1:
            _allow_all(project, outcome, list(found["cause"][standing]))
        if rule:
            _tick(project, outcome, rule, names)
        shown = list(found[standing | allowed].sort_values("cause").itertuples())
        with paged(shown, f"clearing-{case}", _CAUSES_A_PAGE) as page:
            for finding in page:
                text.show(
                    text.line(names.rewrite(describe_cause(finding.cause)), "strong"),
                    text.line("To allow this ends the required rule, for every case.", "quiet")
                    if finding.kind == RULE
                    else "",
                )
                answer_cause(project, outcome, finding.cause, "case")


def _allow_all(project: Project, outcome: Outcome, causes: list[str]) -> None:
    allow = action(Answers(project).give, *map(Allowance, causes))
    cleared = _cleared_by(outcome.entry, outcome, tuple(causes))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(f"Allow these {len(causes)} causes", key="allow-all", on_click=allow)
        text.show(text.badge(f"Would clear {text.count(cleared)}", "good"))


@per_project(16)
def _cleared_by(entry: LogEntry, outcome: Outcome, causes: tuple[str, ...]) -> int:
    return int((outcome.flagged & ~outcome.forecast(*map(Allowance, causes)).flagged).sum())


def _tick(project: Project, outcome: Outcome, rule: Rule, names: Names) -> None:
    answers = Answers(project)
    given = answers.standing(Tick(rule))

    def store(ticked: bool) -> None:
        (answers.give if ticked else answers.withdraw)(Tick(rule))

    with st.container(key="suggestion"):
        with st.container(horizontal=True, wrap=False):
            sentence = text.line(names.rewrite(rule.sentence), "strong")
            text.show(sentence, effect_badges(outcome, given or Tick(rule)))
            st.checkbox("Tick this rule", **bound(f"tick-case-{rule}", bool(given), store))
        if given:
            signature(project, given, "case")


def _card_for(project: Project, outcome: Outcome, case: int) -> Rule | None:
    """The rule on the case's rare path, if its tick closes a finding of the case."""
    rule = _suggested_rule(outcome.entry, case)
    if rule is None or not set(rule.activities) <= set(project.first_log.log.activities):
        return None
    return rule if case in effect_of(outcome, Tick(rule)).allowed else None


@per_project(64)
def _suggested_rule(entry: LogEntry, case: int) -> Rule | None:
    return suggest_rule(entry.log, case)
