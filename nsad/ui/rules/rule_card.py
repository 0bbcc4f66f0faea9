"""A rule on a page: its tick, its signature, and the cases behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import streamlit as st
from markupsafe import Markup

from nsad.declare.rule import Rule
from nsad.feedback.records import Approval
from nsad.log.eventlog import EventLog, Mask
from nsad.ui.review.state import Selection, review_button
from nsad.ui.shared import process_map, text
from nsad.ui.shared.actions import bound
from nsad.workspace.evidence import coverage, other_problems, typical_cases
from nsad.workspace.outcome import Outcome, baseline_outcome, scored_outcome
from nsad.workspace.project import Project

_EXAMPLES = 3
_IDS_NAMED = 12


@dataclass(frozen=True)
class Rulebook:
    """A project's ticks and flags, read once for all the rules on a page."""

    project: Project
    log: EventLog
    approvals: Mapping[Rule, Approval]
    # The latest findings, and those before any tick. None until the first training ends.
    outcome: Outcome | None
    baseline: Outcome | None
    taught: Sequence[Rule]  # the rules behind the latest findings

    @classmethod
    def of(cls, project: Project) -> "Rulebook":
        run = project.latest_run()
        return cls(
            project,
            project.first_log.log,
            project.approvals(),
            scored_outcome(project, run) if run else None,
            baseline_outcome(project),
            run.recipe.rules if run else [],
        )

    def tick_box(self, rule: Rule, place: str) -> None:
        """`place` tells apart two boxes for one rule on one page."""

        def store(ticked: bool) -> None:
            if ticked:
                self.project.tick([rule])
            else:
                self.project.untick(rule)

        st.checkbox("Legitimate", **bound(f"tick-{place}-{rule}", rule in self.approvals, store))

    def signature(self, rule: Rule, place: str) -> None:
        if (approval := self.approvals.get(rule)) is None:
            return
        name, reason = st.columns([1, 3])
        name.text_input(
            "Approved by",
            placeholder="Your name",
            **bound(f"name-{place}-{rule}", approval.name, partial(self.project.sign, rule)),
        )
        reason.text_input(
            f"Reason (ticked {text.moment(approval.time)})" if approval.time else "Reason",
            placeholder="Why is this allowed? It goes into the report.",
            **bound(
                f"why-{place}-{rule}", approval.reason, partial(self.project.give_reason, rule)
            ),
        )

    def counts(self, rule: Rule) -> Markup:
        cases = coverage(self.log, rule)
        badges = [text.badge(f"Covers {text.count(cases.covered.sum())}", "info")]
        if self.outcome:
            flagged = self.outcome.flagged & cases.covered
            tone: text.Tone = "warn" if flagged.any() else "plain"
            badges.append(text.badge(f"⚑ {flagged.sum():,} flagged now", tone))
            if flagged.any() and rule not in self.taught:
                badges.append(_forecast(flagged, self._odd(rule)))
        if cases.violating.any():
            badges.append(text.badge(f"Broken by {text.count(cases.violating.sum())}", "bad"))
        return Markup().join(badges)

    def cases_behind(self, rule: Rule, place: str) -> None:
        """What a tick would do, case by case."""
        cases = coverage(self.log, rule)
        groups = {
            "Follow the rule: a tick excuses this behaviour": cases.covered & ~self._odd(rule),
            "Follow it, but have other problems: a tick does not excuse those": self._odd(rule),
            "Break the rule: a tick flags them": cases.violating,
        }
        for number, (title, members) in enumerate(groups.items()):
            if members.any():
                self._group(title, members, rule)
                if self.outcome:
                    selection = Selection(title.partition(":")[0], self.outcome.entry.id, members)
                    review_button("Open these in Review", selection, f"{place}-{rule}-{number}")
        if self.baseline is None:
            st.caption("Which of them have other problems shows once nsad has learnt the log.")
        if not cases.covered.any():
            st.caption(
                "The rule singles out no rare cases, so a tick only flags those that break it."
            )

    def path_on_map(self, rule: Rule, activities: tuple[str, ...]) -> None:
        cases = coverage(self.log, rule)
        clean = cases.covered & ~self._odd(rule)
        typical = np.flatnonzero(clean if clean.any() else cases.covered)
        st.caption("Dashed arrows are the path of these cases; solid ones are the whole log.")
        st.graphviz_chart(process_map.with_path(self.log, typical, activities), alt="Process map")

    def _odd(self, rule: Rule) -> Mask:
        return (
            other_problems(self.baseline, rule) if self.baseline else np.zeros(len(self.log), bool)
        )

    def _group(self, title: str, members: Mask, rule: Rule) -> None:
        cases = np.flatnonzero(members)
        marked = (*rule.triggers, *rule.activities)
        ids = ", ".join(self.log.case_ids[cases[:_IDS_NAMED]])
        text.show(
            text.line(f"{title} ({len(cases):,})", "strong"),
            text.line(ids + (", …" if len(cases) > _IDS_NAMED else ""), "quiet"),
            *(
                text.trace(self.log.trace(case), marked, self._label(case, alike))
                for case, alike in typical_cases(self.log, cases)[:_EXAMPLES]
            ),
        )

    def _label(self, case: int, alike: int) -> str:
        return self.log.case_ids[case] + (f" and {alike - 1:,} like it" if alike > 1 else "")


def _forecast(flagged: Mask, odd: Mask) -> Markup:
    cleared, kept = (flagged & ~odd).sum(), (flagged & odd).sum()
    if not cleared:
        return text.badge("A tick may clear none: they have other problems")
    rest = f"; {kept:,} with other problems" if kept else ""
    return text.badge(f"A tick clears about {cleared:,}{rest}")


def wording(rule: Rule) -> Markup:
    return text.line(rule.sentence, "strong") + text.line(str(rule), "code")


def rule_row(book: Rulebook, rule: Rule, place: str, details: str = "") -> None:
    """The sentence with its tick beside it."""
    with st.container(horizontal=True, wrap=False):
        text.show(wording(rule), details)
        book.tick_box(rule, place)
