"""Giving verdicts: on the open case, on the whole queue, and taking one back."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import streamlit as st

from nsad.feedback.verdicts import JUDGEMENTS, Verdict
from nsad.log.eventlog import Integers
from nsad.ui.review import keys
from nsad.ui.review.state import ReviewState
from nsad.ui.shared import text
from nsad.ui.shared.actions import action, bound
from nsad.workspace.project import Project
from nsad.workspace.verdicts import LogVerdicts, VerdictEntry
from nsad.workspace.views.outcome import Outcome

_BADGES: dict[str, tuple[str, text.Tone]] = {
    "anomaly": ("✕ Anomaly", "bad"),
    "legitimate": ("✓ Legitimate", "good"),
    "unsure": ("? Unsure", "warn"),
    "": ("Comment", "plain"),
}
_GROUPS_JUDGED = "groups-judged"


@dataclass(frozen=True, eq=False)
class Review:
    """Acts on the case that is open when it is asked, which may not be the one last drawn."""

    project: Project
    outcome: Outcome
    state: ReviewState
    queue: Integers
    ranked: bool  # whether the queue is in the order of `Outcome.ranking`

    @property
    def verdicts(self) -> LogVerdicts:
        return self.project.verdicts.in_force(self.outcome.log)

    @property
    def following(self) -> int | None:
        case, queue, waiting = self.state.case, self.queue, self.verdicts.waiting
        if case is None:
            return None
        if self.ranked:
            return self.outcome.next_case(queue, case, waiting)
        others = np.roll(queue, -np.flatnonzero(queue == case).sum())
        return next(map(int, others[waiting[others] & (others != case)]), None)

    def judge(self, judgement: str) -> None:
        if self.state.case is not None:
            self.project.verdicts.record(self.outcome.log, np.array([self.state.case]), judgement)

    def go_next(self) -> None:
        if (case := self.following) is not None:
            self.state.open(case)


def verdict_badge(verdict: Verdict | None) -> str:
    return text.badge(*_BADGES[verdict.judgement]) if verdict else ""


def verdict_form(review: Review, case: int) -> None:
    verdict, outcome = review.verdicts.of(case) or Verdict(""), review.outcome
    actions = {judgement[0]: partial(review.judge, judgement) for judgement in JUDGEMENTS}
    with st.container(horizontal=True, gap="xsmall", key="verdict-form"):
        for judgement in JUDGEMENTS:
            st.button(
                f"{judgement.capitalize()} `{judgement[0].upper()}`",
                on_click=action(review.judge, judgement),
                type="primary" if verdict.judgement == judgement else "secondary",
            )
        st.button(
            "Next `N`",
            on_click=action(review.go_next),
            disabled=review.following is None,
            help="The next case without a verdict.",
        )
        st.text_input(
            "Comment",
            placeholder=f"Comment (press {keys.COMMENT_KEY.upper()})",
            label_visibility="collapsed",
            live=True,
            **bound(
                f"comment-{review.project.id}-{outcome.entry.id}-{case}",
                verdict.comment,
                partial(review.project.verdicts.comment, outcome.log, case),
            ),
        )
    keys.listen(actions | {"n": review.go_next})


def group_verdict(review: Review) -> None:
    queue, judged = review.queue, st.session_state.get(_GROUPS_JUDGED, 0)
    key = f"group-comment-{judged}"  # a new box each time, as a closed one cannot be emptied

    def record(judgement: str) -> None:
        comment = st.session_state.get(key) or None
        review.project.verdicts.record(review.outcome.log, queue, judgement, comment)
        st.session_state.update({"group-verdict": False, _GROUPS_JUDGED: judged + 1})

    with st.popover("Judge all", key="group-verdict", disabled=not len(queue), on_change="rerun"):
        st.caption(f"One verdict for {text.count(len(queue))}, in place of any they have.")
        st.text_input("Comment for all", key=key, placeholder="If empty, each keeps its own")
        with st.container(horizontal=True):
            for judgement in JUDGEMENTS:
                st.button(f"All {judgement}", on_click=action(record, judgement))


def undo_button(review: Review) -> None:
    """An undone case is opened, so that the analyst sees what went."""
    verdicts = review.verdicts
    last = verdicts.undoable()

    def undo(entry: VerdictEntry) -> None:
        review.project.verdicts.undo(entry)
        if entry.size == 1:
            review.state.open(int(verdicts.cases_of(entry)[0]))

    help = _act(last) if last else None
    st.button("Undo", on_click=action(undo, last), disabled=last is None, help=help)


def _act(entry: VerdictEntry) -> str:
    what = f"“{entry.judgement}”" if entry.judgement else "the comment"
    return f"Takes back {what} for {text.count(entry.size)}."
