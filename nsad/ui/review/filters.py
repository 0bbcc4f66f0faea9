"""Which cases the queue holds, and in what order."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from nsad.detection.cause_wording import describe_cause
from nsad.feedback.verdicts import JUDGEMENTS
from nsad.log.attributes import amount_candidates
from nsad.log.eventlog import Integers
from nsad.ui.review.state import ReviewState
from nsad.ui.review.verdict_form import Review
from nsad.ui.shared.actions import bound
from nsad.workspace.caching import per_project
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry
from nsad.workspace.verdicts import NO_VERDICT
from nsad.workspace.views import queues
from nsad.workspace.views.naming import Names
from nsad.workspace.views.outcome import Outcome
from nsad.workspace.views.overview import open_findings

_MOST_CAUSES = 500


def filters(project: Project, outcome: Outcome, state: ReviewState, names: Names) -> Review:
    """The first case that passes is opened if none is open."""

    def setting(name: str) -> dict[str, Any]:
        return bound(f"queue-{name}", getattr(state, name), partial(state.narrow, name))

    verdicts, scopes = project.verdicts.in_force(outcome.log), queues.scopes(outcome)
    if outcome.entry.id == project.first_log.id:  # the only log whose verdicts are learnt from
        scopes[queues.INSTRUCTIVE] = np.ones_like(outcome.flagged)
    if state.selection:
        scopes.setdefault(state.selection.title, state.selection.cases)
    if state.cause not in outcome.result.causes:
        state.cause = None
    if state.scope not in scopes:
        state.scope = _first_scope(outcome, state.cause)
    breaching = state.scope == queues.BREACHES
    causes = _cause_labels(outcome, state, names)
    search, scope, cause, judgement, *sort = st.columns([2.6, 2.8, 4, 2] + [2.6] * breaching)
    search.text_input("Search", placeholder="Case, step or person", **setting("search"))
    scope.selectbox("Show", list(scopes), **setting("scope"))
    cause.selectbox(
        "Cause", list(causes), None, causes.__getitem__, placeholder="Any", **setting("cause")
    )
    judgement.selectbox(
        "Verdict", [NO_VERDICT, *JUDGEMENTS], index=None, placeholder="Any", **setting("judgement")
    )
    if breaching:
        amounts = amount_candidates(outcome.log)
        sort[0].selectbox(
            "Largest first", amounts, None, placeholder="Overshoot", **setting("amount")
        )
    among = scopes[state.scope]
    if state.cause:
        among = among & outcome.caused_by(state.cause)
    if state.judgement:
        among = among & verdicts.judged(state.judgement)
    queue = outcome.search(state.search, among)
    if own_order := not state.search.strip() and (breaching or state.scope == queues.INSTRUCTIVE):
        queue = _reordered(project, outcome, state, queue)
    if state.case is None and len(queue):
        state.case = int(queue[0])
    return Review(project, outcome, state, queue, ranked=not own_order)


def _first_scope(outcome: Outcome, cause: str | None) -> str:
    if cause in {str(rule) for rule in open_findings(outcome).rules}:
        return queues.BREACHES
    return next(iter(queues.scopes(outcome)))


def _reordered(project: Project, outcome: Outcome, state: ReviewState, queue: Integers) -> Integers:
    if state.scope == queues.INSTRUCTIVE:
        wanted = queues.instructive(outcome.entry, outcome, project.verdicts.in_force(outcome.log))
        return wanted[np.isin(wanted, queue)]
    if state.amount:
        return queues.largest_first(queue, queues.amounts(outcome.entry, state.amount))
    return queues.largest_first(queue, queues.overshoots(outcome, state.cause))


def _cause_labels(outcome: Outcome, state: ReviewState, names: Names) -> dict[str, str]:
    """A select box tells its options apart by their words, which two causes may share."""
    found, causes = open_findings(outcome), outcome.result.causes
    if state.scope in (queues.UNUSUAL, queues.BREACHES):
        causes = causes[causes.index.isin(found.causes.index) == (state.scope == queues.UNUSUAL)]
    offered = filter(None, [*causes.index[:_MOST_CAUSES], state.cause])
    words = {cause: names.rewrite(_described(outcome.entry, cause)) for cause in offered}
    shared = Counter(words.values())
    return {
        cause: said if shared[said] == 1 else f"{said} {cause}" for cause, said in words.items()
    }


@per_project(4 * _MOST_CAUSES)
def _described(entry: LogEntry, cause: str) -> str:
    return describe_cause(cause)
