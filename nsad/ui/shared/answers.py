"""Answering a cause, and what every decision shows: its effect and its sign-off."""

from datetime import date
from functools import partial
from typing import Any

import numpy as np
import streamlit as st
from markupsafe import Markup

from nsad.feedback.decisions import Allowance, Requirement, Tick
from nsad.log.eventlog import Integers
from nsad.ui.review.state import Selection, review_button
from nsad.ui.shared import text
from nsad.ui.shared.actions import action, bound
from nsad.workspace.answers import Answer, Answers, Confirmation, cause_of, key_of
from nsad.workspace.project import Project
from nsad.workspace.views.effects import effect_of
from nsad.workspace.views.outcome import Outcome

_FIRST_DAY, _LAST_DAY = date(1970, 1, 1), date(2100, 12, 31)  # that the calendar offers
_KINDS: dict[type, tuple[str, text.Tone]] = {
    Allowance: ("✓ Allowed", "good"),
    Tick: ("✓ Ticked", "good"),
    Requirement: ("✕ Required: a breach is wrong", "bad"),
    Confirmation: ("✕ Wrong", "bad"),
}


def answer_cause(project: Project, outcome: Outcome, cause: str, key: str) -> None:
    """Both answers with their forecasts for `outcome`'s log. One that stands can be signed."""
    answers = Answers(project)
    offers = {
        "This is allowed": answers.allowing(cause),
        "This is wrong": answers.rejecting(cause),
    }
    for label, offer in offers.items():
        place, given = f"{key}-{key_of(offer)}", answers.standing(offer)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            if given:
                undo_button(project, given, key)
            else:
                st.button(label, key=place, on_click=action(answers.give, offer), width=140)
            text.show(kind_badge(given) if given else "", effect_badges(outcome, given or offer))
            if given:
                cases_button(outcome, given, key)
        if given:
            signature(project, given, key)


def undo_button(project: Project, answer: Answer, key: str) -> None:
    withdraw = action(Answers(project).withdraw, answer)
    st.button("Undo", key=f"undo-{key}-{key_of(answer)}", on_click=withdraw, width=140)


def kind_badge(answer: Answer) -> Markup:
    return text.badge(*_KINDS[type(answer)])


def effect_badges(outcome: Outcome, answer: Answer) -> Markup:
    if isinstance(answer, Confirmation):
        return text.badge("Its cases stay flagged; no rule describes more of them")
    if isinstance(answer, Tick) and str(answer.rule) in outcome.resolver.assessment.excused:
        return text.badge("Its effect is counted after the next fine-tuning")
    effect = effect_of(outcome, answer)
    clears, flags = ("Clears", "Flags") if effect.in_force else ("Would clear", "Would flag")
    cleared, kept, flagged = map(len, (effect.cleared, effect.still_flagged, effect.newly_flagged))
    badges = []
    if cleared or not isinstance(answer, Requirement):
        badges.append(text.badge(f"{clears} {text.count(cleared)}", "good" if cleared else "plain"))
    if kept:
        badges.append(text.badge(f"{kept:,} still flagged", "warn"))
    if flagged or isinstance(answer, Requirement):
        further = text.count(flagged, "further case")
        badges.append(text.badge(f"{flags} {further}", "bad" if flagged else "plain"))
    return Markup().join(badges)


def cases_button(outcome: Outcome, answer: Answer, key: str) -> None:
    """The way to what a decision in force hides or flags."""
    place = f"{key}-{key_of(answer)}"
    if isinstance(answer, Allowance | Tick):
        allowed = effect_of(outcome, answer).allowed
        review_cases(outcome, allowed, "Allowed cases", f"allowed-{place}")
    if not isinstance(answer, Allowance):
        flagged = np.flatnonzero(outcome.caused_by(cause_of(answer)))
        review_cases(outcome, flagged, "Flagged for it", f"flagged-{place}")


def review_cases(outcome: Outcome, cases: Integers, title: str, key: str) -> None:
    """A button that opens these cases in Review, if there are any."""
    if len(cases):
        members = np.zeros(len(outcome.log), bool)
        members[cases] = True
        selection = Selection(title, outcome.entry.id, members)
        review_button(f"{title} ({len(cases):,})", selection, key, icon=":material/rate_review:")


def signature(project: Project, answer: Answer, key: str) -> None:
    """For an answer in force. Each box is stored as soon as it is left."""
    signed, place = answer.sign_off, f"{key}-{key_of(answer)}"

    def amend(field: str, value: object) -> None:
        Answers(project).amend(answer, **{field: value})

    def kept(field: str, value: object) -> dict[str, Any]:
        return {"value": value, **bound(f"{field}-{place}", value, partial(amend, field))}

    name, reason, *end = st.columns([2, 4, 2] if isinstance(answer, Allowance) else [2, 6])
    name.text_input(
        "Approved by" if isinstance(answer, Allowance | Tick) else "Decided by",
        placeholder="Your name",
        **kept("name", signed.name),
    )
    reason.text_input(
        f"Reason (decided {text.moment(signed.time)})" if signed.time else "Reason",
        placeholder="Why? An auditor will read this.",
        **kept("reason", signed.reason),
    )
    if isinstance(answer, Allowance):
        end[0].date_input(
            "Until (optional)",
            min_value=min(_FIRST_DAY, answer.until or _FIRST_DAY),
            max_value=max(_LAST_DAY, answer.until or _LAST_DAY),
            format="YYYY-MM-DD",
            help="The last day on which it may happen. Later events are flagged again.",
            **kept("until", answer.until),
        )
        if answer.until:  # a date box with a default cannot be emptied
            forever = action(amend, "until", None)
            end[0].button("No end date", key=f"forever-{place}", on_click=forever, type="tertiary")
