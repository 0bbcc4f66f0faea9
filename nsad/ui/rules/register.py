"""The register: every decision with its sign-off and its effect, out to a file and in."""

from functools import partial
from pathlib import PurePath

import streamlit as st
from markupsafe import Markup

from nsad.declare.decl import format_decl, read_decl
from nsad.detection.findings import RULE
from nsad.feedback.decisions import Allowance, Requirement, SignOff, Tick
from nsad.feedback.register_file import read_register, register_bytes
from nsad.log.read.source import Upload
from nsad.ui.rules.rule_card import Rulebook, wording
from nsad.ui.shared import text
from nsad.ui.shared.actions import action, download_button, on_upload
from nsad.ui.shared.answers import cases_button, effect_badges, kind_badge, signature, undo_button
from nsad.ui.shared.paging import paged
from nsad.workspace.answers import Answer, Answers, Confirmation, key_of
from nsad.workspace.project import Project

_A_PAGE = 8
_DECL_RULES: dict[str, type[Tick | Requirement]] = {"ticked": Tick, "required": Requirement}
_DECL_CHOICE = "decl-rules"


def tally(book: Rulebook) -> Markup:
    """The decisions and the flags in one line."""
    register = book.project.decisions.register()
    parts = [f"{text.count(len(register.ticks), 'rule')} ticked"]
    if register.allowances:
        parts.append(f"{text.count(len(register.allowances), 'cause')} allowed")
    if register.requirements:
        parts.append(f"{text.count(len(register.requirements), 'rule')} required")
    if book.outcome:
        result = book.outcome.result
        flags = f"⚑ {text.count(result.flagged.sum())} flagged"
        breaking = result.cases_of(result.open_findings[result.open_findings["kind"] == RULE]).sum()
        parts.append(f"{flags}, {breaking:,} for breaking a rule" if breaking else flags)
    return text.line(" · ".join(parts), "strong")


def decisions(book: Rulebook) -> None:
    if not book.answers:
        text.notice("Nothing is decided yet.")
    with paged(list(book.answers.values()), "decisions", _A_PAGE) as page:
        for slot, answer in enumerate(page):
            with st.container(border=True, key=f"decision-{slot}", gap="xsmall"):
                _decision(book, answer)
    _withdrawn(book)
    export, take_in = st.columns(2, gap="large")
    with export:
        _export(book)
    with take_in:
        _import(book.project)


def _decision(book: Rulebook, answer: Answer) -> None:
    effect = effect_badges(book.outcome, answer) if book.outcome else ""
    with st.container(horizontal=True, wrap=False):
        text.show(_subject(book, answer), kind_badge(answer), effect)
        if book.outcome:
            cases_button(book.outcome, answer, "register")
        undo_button(book.project, answer, "register")
    if isinstance(answer, Tick):
        book.allowed_causes(answer.rule, "register")
    signature(book.project, answer, "register")


def _subject(book: Rulebook, answer: Answer) -> str:
    if isinstance(answer, Allowance | Confirmation):
        return text.line(book.in_words(answer.cause), "strong") + text.line(answer.cause, "code")
    return wording(answer.rule, book.names)


def _withdrawn(book: Rulebook) -> None:
    withdrawn = book.project.decisions.withdrawn()
    if not withdrawn or not st.toggle("Show withdrawn decisions", key="withdrawn"):
        return
    with paged(withdrawn, "withdrawn", _A_PAGE) as page:
        for decision in page:
            signed = " · ".join(filter(None, [decision.sign_off.name, decision.sign_off.reason]))
            with st.container(horizontal=True, wrap=False):
                text.show(_subject(book, decision), kind_badge(decision), signed)
                restore = action(Answers(book.project).give, decision)
                st.button("Restore", key=f"restore-{key_of(decision)}", on_click=restore)


def _export(book: Rulebook) -> None:
    project, register = book.project, book.project.decisions.register()
    if book.outcome:
        register = book.outcome.result.register  # in which each tick names its causes
    st.subheader("Export", anchor=False)
    st.caption(
        "The table holds the decisions and their sign-offs, for an auditor, another project or "
        "the commands. A .decl file holds only the rules, for other Declare tools."
    )
    with st.container(horizontal=True):
        for label, suffix in {"Excel": ".xlsx", "CSV": ".csv"}.items():
            name = text.file_name(f"{project.name} decisions", suffix)
            make = partial(register_bytes, register, suffix)
            download_button(f"Export as {label}", make, name, disabled=not register)
        download_button(
            "Export as .decl",
            lambda: format_decl(register.required_rules).encode(),
            text.file_name(project.name, ".decl"),
            disabled=not register.required_rules,
        )
    if any(isinstance(answer, Confirmation) for answer in book.answers.values()):
        st.caption("A wrong cause that is no rule changes no flag, and stays with this project.")


def _import(project: Project) -> None:
    def take_in(upload: Upload) -> None:
        answers, kind = Answers(project), _DECL_RULES[st.session_state[_DECL_CHOICE]]
        if PurePath(upload.name).suffix.lower() in (".decl", ".txt"):
            signed = SignOff(reason=f"Imported from {upload.name}")
            known = set(map(key_of, answers.in_force()))
            read = (kind(rule, sign_off=signed) for rule in read_decl(upload))
            answers.give(*(one for one in read if key_of(one) not in known))
        else:
            answers.give(*read_register(upload).decisions)

    st.subheader("Import", anchor=False)
    st.radio("The rules of a .decl file are", _DECL_RULES, horizontal=True, key=_DECL_CHOICE)
    st.file_uploader("A table of decisions, or a .decl file", **on_upload("decisions", take_in))
