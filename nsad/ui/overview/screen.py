"""The overview, as a page."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from nsad.report.columns import columns
from nsad.report.overview import Overview, Topic
from nsad.report.why import NO_BLAME, Why
from nsad.ui.review.downloads import download
from nsad.ui.review.state import review_cause
from nsad.ui.shared import steps, text
from nsad.ui.shared.paging import paged
from nsad.ui.shared.why import why_button
from nsad.workspace.views.exports import Export
from nsad.workspace.views.naming import Names
from nsad.workspace.views.outcome import Outcome

_RULES_A_PAGE = 4


def headline(overview: Overview, export: Export, names: Names) -> None:
    with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
        for label, number in overview.figures.items():
            st.metric(label, f"{number:,}", width="content")
        download(export, ".html")
    text.show(text.line(f"{overview.span} {overview.progress}".strip(), "quiet"))
    for change in overview.changes:
        text.notice(names.rewrite(change.sentence), "warn")
    if trends := overview.trends:
        for column, title in zip(st.columns(len(trends), gap="large"), trends, strict=True):
            column.html(text.line(title, "quiet") + columns(trends[title]))


def topics(overview: Overview, outcome: Outcome, names: Names) -> None:
    """The lines on where each concentrates are slow, so they are filled in last."""
    unfinished: list[tuple[DeltaGenerator, Why]] = []

    def rows(shown: Sequence[Topic], required: bool) -> None:
        for topic in shown:
            words, trend, buttons = st.columns([7.4, 1.7, 2], vertical_alignment="center")
            tone: text.Tone = ("bad" if topic.cases else "good") if required else "warn"
            state = text.badge(topic.state if required else f"{topic.cases:,} flagged", tone)
            with words.container(gap=None):
                text.show(state, Markup("<b>{}</b>").format(names.rewrite(topic.words)))
                if topic.why is None:
                    continue
                unfinished.append((st.empty(), topic.why))
            trend.html(Markup("<div>{}</div>").format(columns(topic.why.over_time, small=True)))
            with buttons.container(horizontal=True, gap="xsmall", horizontal_alignment="right"):
                why_button(outcome, topic.cause, names, "overview")
                if st.button("Review", key=f"review-{topic.cause}"):
                    review_cause(outcome, topic.cause)

    with st.container(gap="xxsmall", key="topics"):
        if overview.causes:
            counts = f"{len(overview.causes)} of {len(overview.found.causes):,}"
            text.show(text.line(f"Largest causes of unusual cases ({counts})", "title"))
            rows(overview.causes, required=False)
        text.show(text.line("Required and ticked rules", "title"))
        with paged(overview.rules, "overview-rules", _RULES_A_PAGE) as page:
            rows(page, required=True)
        if not overview.rules:
            steps.RULES.button("None yet. Require a rule", primary=False)
    if unfinished:
        st.caption(NO_BLAME)
    for place, why in unfinished:
        place.html(text.line(names.rewrite(why.in_brief), "quiet"))
