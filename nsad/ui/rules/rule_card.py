"""A rule on a page: its tick or requirement, its counts, and what its tick allows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import streamlit as st
from markupsafe import Markup

from nsad.declare.rule import Rule
from nsad.detection.cause_wording import describe_cause
from nsad.feedback.decisions import Requirement, Tick
from nsad.log.eventlog import EventLog
from nsad.ui.shared import text
from nsad.ui.shared.actions import bound
from nsad.ui.shared.answers import effect_badges, signature
from nsad.workspace.answers import Answer, Answers, Confirmation, key_of
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry
from nsad.workspace.views.evidence import Coverage, causes_within, coverage
from nsad.workspace.views.naming import Names, names_of
from nsad.workspace.views.outcome import Outcome, scored_outcome

_FEWEST_IN_VIEW, _MOST_IN_VIEW = 4, 8  # causes; those that a tick allows unasked should show


@dataclass(frozen=True)
class Rulebook:
    """A project's decisions and flags, read once for all the rules on a page."""

    project: Project
    entry: LogEntry
    names: Names
    answers: Mapping[str, Answer]  # in force, by `key_of`
    outcome: Outcome | None  # None until the first training ends

    @classmethod
    def of(cls, project: Project) -> "Rulebook":
        run = project.latest_run()
        return cls(
            project,
            project.first_log,
            names_of(project),
            {key_of(answer): answer for answer in Answers(project).in_force()},
            scored_outcome(project, run) if run else None,
        )

    @property
    def log(self) -> EventLog:
        return self.entry.log

    def standing(self, answer: Answer) -> Answer | None:
        return self.answers.get(key_of(answer))

    def coverage(self, rule: Rule) -> Coverage:
        return coverage(self.entry, rule, self.outcome.resolver if self.outcome else None)

    def in_words(self, cause: str) -> str:
        return self.names.rewrite(describe_cause(cause))

    def tick_of(self, rule: Rule) -> Tick:
        """The rule's tick with the causes as they were last chosen, be it in force or not."""
        stored = self.standing(Tick(rule)) or self.project.decisions.stored(Tick(rule))
        causes = stored.causes if isinstance(stored, Tick) else None
        if not self.standing(Tick(rule)):
            causes = st.session_state.get(self._draft(rule), causes)
        if causes is None and self.outcome and not self._is_worked_in(rule):
            causes = self.outcome.resolver.shared_causes(rule)
            if not self.standing(Tick(rule)):
                causes = tuple(cause for cause in causes if not self._is_wrong(cause))
        return Tick(rule, causes)

    def box(self, answer: Tick | Requirement, place: str) -> None:
        """`place` tells apart two boxes for one rule on one page."""

        def store(wanted: bool) -> None:
            answers = Answers(self.project)
            if not wanted:
                answers.withdraw(answer)
            else:
                answers.give(self.tick_of(answer.rule) if isinstance(answer, Tick) else answer)
                st.session_state.pop(self._draft(answer.rule), None)

        given = bool(self.standing(answer))
        st.checkbox(
            "Legitimate" if isinstance(answer, Tick) else "Required",
            given,
            **bound(f"box-{place}-{key_of(answer)}", given, store),
        )

    def signature(self, answer: Answer, place: str) -> None:
        if given := self.standing(answer):
            signature(self.project, given, place)

    def counts(self, rule: Rule) -> Markup:
        """For a tick: its cases, and what it does to the flags."""
        cases = self.coverage(rule)
        badges = text.badge(f"Covers {text.count(cases.covered.sum())}", "info")
        if self.outcome is None:
            return badges
        if not self.standing(Tick(rule)):
            flagged = (self.outcome.flagged & cases.covered).sum()
            badges += text.badge(f"⚑ {flagged:,} flagged now", "warn" if flagged else "plain")
        return badges + effect_badges(self.outcome, self.tick_of(rule))

    def breach_counts(self, rule: Rule) -> Markup:
        """For a requirement. Which cases are still running is known once the log is learnt."""
        if self.outcome is None:
            return Markup()
        broken = self.coverage(rule).violating.sum()
        badge = text.badge(f"Broken by {text.count(broken)}", "warn" if broken else "plain")
        return badge + effect_badges(self.outcome, Requirement(rule))

    def allowed_causes(self, rule: Rule, place: str) -> None:
        """A box for each cause that the rule's tick allows, or could."""
        if self.outcome is None:
            return
        if self._is_worked_in(rule):
            st.caption("An earlier nsad worked this tick into its model. Fine-tune to change it.")
            return
        tick = self.tick_of(rule)
        causes = list(causes_within(self.outcome, tick).items())
        if not causes:
            st.caption(
                "There is nothing to allow here. A tick would only flag cases that break it."
            )
            return
        shared = len(self.outcome.resolver.shared_causes(rule))
        in_view = min(max(shared, _FEWEST_IN_VIEW), _MOST_IN_VIEW)
        st.caption("In the cases that follow this rule, a tick allows:")
        for number, (cause, cases) in enumerate(causes[:in_view]):
            self._cause_box(tick, cause, cases, number, place)
        if rest := causes[in_view:]:
            chosen = sum(cause in (tick.causes or ()) for cause, _ in rest)
            with st.container(horizontal=True, vertical_alignment="center"):
                everything = st.toggle(
                    text.count(len(rest), "more cause"), key=f"rest-{place}-{rule}"
                )
                st.caption(f"{chosen:,} ticked" if chosen else "None ticked")
            for number, (cause, cases) in enumerate(rest if everything else [], in_view):
                self._cause_box(tick, cause, cases, number, place)

    def _cause_box(self, tick: Tick, cause: str, cases: int, number: int, place: str) -> None:
        choose, chosen = partial(self._choose, tick.rule, cause), cause in (tick.causes or ())
        found = f"found in {text.count(cases)}" if cases else "not flagged so far"
        with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap=None):
            # A label is Markdown, so the log's words stand beside the box.
            st.checkbox(
                f"Allow cause {number + 1}",
                chosen,
                label_visibility="collapsed",
                width=28,
                **bound(f"cause-{place}-{tick.rule}-{cause}", chosen, choose),
            )
            text.show(Markup("{} <small>({})</small>").format(self.in_words(cause), found))

    def _choose(self, rule: Rule, cause: str, wanted: bool) -> None:
        book = Rulebook.of(self.project)  # another box may just have changed the tick
        tick = book.tick_of(rule)
        causes = tuple(sorted({*(tick.causes or ())} - {cause} | ({cause} if wanted else set())))
        if book.standing(tick):
            Answers(self.project).amend(tick, causes=causes)
        else:
            st.session_state[self._draft(rule)] = causes

    def _is_worked_in(self, rule: Rule) -> bool:
        return self.outcome is not None and str(rule) in self.outcome.resolver.assessment.excused

    def _draft(self, rule: Rule) -> str:
        return f"causes-{self.project.id}-{rule}"

    def _is_wrong(self, cause: str) -> bool:
        return bool(self.standing(Confirmation(cause)))


def wording(rule: Rule, names: Names | None = None) -> Markup:
    sentence = names.rewrite(rule.sentence) if names else rule.sentence
    return text.line(sentence, "strong") + text.line(str(rule), "code")


def rule_row(book: Rulebook, rule: Rule, place: str, details: str = "") -> None:
    """The sentence with its tick beside it."""
    with st.container(horizontal=True, wrap=False):
        text.show(wording(rule, book.names), details)
        book.box(Tick(rule), place)


def requirement_row(book: Rulebook, rule: Rule, place: str, details: str = "") -> None:
    """The sentence with the box that requires it, and then its sign-off."""
    with st.container(horizontal=True, wrap=False):
        text.show(wording(rule, book.names), details, book.breach_counts(rule))
        book.box(Requirement(rule), place)
    book.signature(Requirement(rule), place)
