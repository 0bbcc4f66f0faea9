"""The cases behind a rule or a cause: examples, and their path on the process map."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st
from markupsafe import Markup

from nsad.declare.rule import Rule
from nsad.log.eventlog import Integers
from nsad.ui.rules.rule_card import Rulebook
from nsad.ui.shared import process_map, text
from nsad.ui.shared.answers import review_cases
from nsad.workspace.views.effects import effect_of
from nsad.workspace.views.evidence import typical_cases

EXAMPLES = 3
_IDS_NAMED = 12


def example(book: Rulebook, case: int, marked: Sequence[str], label: str) -> Markup:
    steps = [*map(book.names.of, book.log.trace(case))]
    return text.trace(steps, [*map(book.names.of, marked)], label)


def finding_examples(book: Rulebook, findings: pd.DataFrame, most: int) -> Markup:
    """The commonest ways in which one cause shows, each with its reason and its events marked."""
    by_case, shown = findings.set_index("index"), Markup()
    for case, alike in typical_cases(book.log, by_case.index.to_numpy())[:most]:
        found, steps = by_case.loc[case], book.log.trace(case)
        marked = (found["position"], found["partner"])
        chips = [
            text.chip(book.names.of(step), "marked" if at in marked else "")
            for at, step in enumerate(steps, 1)
        ]
        if found["position"] > len(steps):
            chips.append(text.chip("the case ends", "marked absent"))
        shown += text.path(chips, found["position"] - 1, _label(book, case, alike))
        shown += text.line(book.names.rewrite(found["reason"]), "quiet")
    return shown


def cases_of_tick(book: Rulebook, rule: Rule, place: str) -> None:
    """What the rule's tick does, case by case."""
    covered = np.flatnonzero(book.coverage(rule).covered)
    if book.outcome is None:
        _group(book, "Follow the rule", covered, rule)
        st.caption("What a tick does to them shows once nsad has learnt the log.")
        return
    effect = effect_of(book.outcome, book.tick_of(rule))
    groups = {
        "Cleared by the tick": effect.cleared,
        "Still flagged, for other causes": effect.still_flagged,
        "Break the rule, so the tick flags them": np.flatnonzero(book.coverage(rule).violating),
        "Follow the rule, and were not flagged": np.setdiff1d(
            covered, np.concatenate([effect.cleared, effect.still_flagged])
        ),
    }
    for number, (title, cases) in enumerate(groups.items()):
        _group(book, title, cases, rule)
        review_cases(book.outcome, cases, title.partition(",")[0], f"{place}-{rule}-{number}")


def on_map(book: Rulebook, cases: Integers, activities: Sequence[str]) -> None:
    st.caption("Dashed arrows are the path of these cases; solid ones are the whole log.")
    drawing = process_map.with_path(book.log, cases, activities, book.names.of)
    st.graphviz_chart(drawing, alt="Process map")


def show_more(views: dict[str, str], key: str) -> str | None:
    """Which of these views is open, if any."""
    return st.pills(
        "Show more",
        views,
        format_func=views.__getitem__,
        key=f"more-{key}",
        label_visibility="collapsed",
    )


def _group(book: Rulebook, title: str, cases: Integers, rule: Rule) -> None:
    if not len(cases):
        return
    ids = ", ".join(book.log.case_ids[cases[:_IDS_NAMED]])
    text.show(
        text.line(f"{title} ({len(cases):,})", "strong"),
        text.line(ids + (", …" if len(cases) > _IDS_NAMED else ""), "quiet"),
        *(
            example(book, case, (*rule.triggers, *rule.activities), _label(book, case, alike))
            for case, alike in typical_cases(book.log, cases)[:EXAMPLES]
        ),
    )


def _label(book: Rulebook, case: int, alike: int) -> str:
    return book.log.case_ids[case] + (f" and {alike - 1:,} like it" if alike > 1 else "")
