"""From an uploaded file to a log: the column mapping, its preview, and the reader's questions."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nsad.errors import NsadError
from nsad.log.read.delimited import TEXT_LAYOUT
from nsad.log.read.options import DATE_ORDERS, WITHOUT, BadRows, ChoiceNeeded, ReadOptions
from nsad.log.read.raw_table import RawTable
from nsad.log.read.source import Upload
from nsad.ui.shared import scripts, text
from nsad.ui.shared.actions import bound
from nsad.workspace.draft import Draft

_ROLES = {
    "case": ("Case id", "What ties events into one case, such as an order number."),
    "activity": ("Activity", "What was done."),
    "timestamp": ("Time", "When it was done. Without it, events keep the order of the file."),
    "resource": ("Resource", "Who did it."),
    "clock": ("Clock", "The time of day, if it stands in a column apart from the date."),
    "sorting": ("Order of equal times", "A number that orders events with the same time."),
    "transition": ("Lifecycle step", "Whether the row is a start or a completion."),
}
_LIFECYCLES = {
    "merge": "One event for a start and its completion",
    "combine": "Add the step to the activity's name",
    "complete": "Completions only",
    "start": "Starts only",
    "ignore": "Every row, under its plain name",
}
_SEPARATORS = {",": "Comma", ";": "Semicolon", "tab": "Tab", "|": "Bar"}
_PREVIEW_ROWS = 6
_ACROSS = 4
_LOST = (
    "Nothing was loaded: the connection to nsad was lost, and your file with it. "
    "Please choose the file again."
)


def ask_for_log(key: str, confirm: str, like: ReadOptions) -> Draft | None:
    """The draft, on the run in which the user accepts how the file was read.

    `like` takes the options of the log before, if this one follows another.
    """
    file = st.file_uploader("Event log: XES, CSV, Excel, Parquet, MXML or OCEL 2.0", key=key)
    accept = partial(st.button, confirm, key=f"accept-{key}", type="primary")
    if file is None:
        st.session_state.pop("draft", None)
        # A page left open over a restart still shows the button, and only its twin hears the click.
        with scripts.unseen(f"accept-{key}"):
            clicked = accept()
        if clicked:
            text.notice(_LOST, "warn")
        return None
    if st.session_state.get("draft", (None,))[0] != file.file_id:
        st.session_state["draft"] = file.file_id, Draft(Upload(file.name, file.getvalue()), like)
    draft: Draft = st.session_state["draft"][1]
    table = None
    try:
        with st.spinner("Reading the file…"):
            table = draft.table()
        _mapping(draft, table)
        with st.spinner("Putting the events in order…"):
            log = draft.log()
    except NsadError as error:
        _explain(draft, error)
        if table is None and any(getattr(draft.options, name) is not None for name in TEXT_LAYOUT):
            _layout(draft, TEXT_LAYOUT, _places())  # so that a wrong choice can be taken back
        return None
    text.show(text.line("How the file was read", "strong"), text.bullets(log.notes))
    return draft if accept() else None


def _mapping(draft: Draft, table: RawTable) -> None:
    st.caption("The first rows of your file. Check that the columns below are the right ones.")
    guesses, options = draft.columns(), draft.settled()
    chosen_first = dict.fromkeys([*filter(None, map(guesses.get, _ROLES)), *table.frame])
    preview = table.frame.head(_PREVIEW_ROWS)[list(chosen_first)]
    st.dataframe(for_preview(preview), hide_index=True, placeholder="")
    places = chain(st.columns(_ACROSS), _places(st.expander("More ways to read the file")))
    for (role, (label, help)), place in zip(_ROLES.items(), places, strict=False):
        none = [""] if role in WITHOUT else []
        shown = guesses[role] or next(iter(none), None)
        place.selectbox(
            label,
            [*none, *table.frame],
            index=None,
            format_func=_or_none,
            help=help,
            **bound(f"read-{role}", shown, _setter(draft, role)),
        )
    choices = {
        "lifecycle": ("Starts and completions", _LIFECYCLES),
        "date_order": ("Dates like 03/04/24", {order: order for order in DATE_ORDERS}),
        "classifier": ("Name activities by", {name: name for name in table.classifiers}),
        "sheet": ("Sheet", {name: name for name in table.sheets}),
        "object_type": ("A case is one", {name: name for name in table.object_types}),
    }
    for option, (label, names) in choices.items():
        if names:
            _select(next(places), label, names, draft, option, getattr(options, option))
    _layout(draft, table.layout, places)


def for_preview(frame: pd.DataFrame) -> pd.DataFrame:
    """A few rows for a preview. A categorical would bring all its values to the browser."""
    return frame.astype(dict.fromkeys(frame.select_dtypes("category"), str))


def _layout(draft: Draft, offered: tuple[str, ...], places: Iterator[DeltaGenerator]) -> None:
    options = draft.options
    if "separator" in offered:
        _select(next(places), "Separator", _SEPARATORS, draft, "separator", options.separator)
    if "header_row" in offered:
        next(places).number_input(
            "Header row",
            min_value=0,
            value=None,
            placeholder="Automatic",
            help="The row that names the columns, or 0 if none does.",
            **bound("read-header_row", options.header_row, _setter(draft, "header_row")),
        )
    if "encoding" in offered:
        next(places).text_input(
            "Encoding",
            None,
            placeholder="Automatic",
            help="If letters look wrong: utf-8, cp1252 (western), cp1250 (central European)…",
            **bound("read-encoding", options.encoding, _setter(draft, "encoding")),
        )


def _select(
    place: DeltaGenerator,
    label: str,
    names: dict[str, str],
    draft: Draft,
    option: str,
    chosen: str | None,
) -> None:
    place.selectbox(
        label,
        list(names),
        index=None,
        format_func=names.__getitem__,
        placeholder="Automatic",
        **bound(f"read-{option}", chosen if chosen in names else None, _setter(draft, option)),
    )


def _places(parent: DeltaGenerator | None = None) -> Iterator[DeltaGenerator]:
    while True:
        yield from (parent or st).columns(_ACROSS)


def _explain(draft: Draft, error: NsadError) -> None:
    if not isinstance(error, ChoiceNeeded):
        text.notice(str(error), "bad")
        return
    text.notice(error.question, "warn")
    answer = bound(f"answer-{error.option}", None, _setter(draft, error.option))
    if isinstance(error, BadRows):
        st.button("Leave those rows out", on_click=draft.choose, args=[error.option, True])
    elif error.candidates or error.option in WITHOUT:
        answers = [*(error.candidates or draft.table().frame), *[""] * (error.option in WITHOUT)]
        st.selectbox("Your answer", answers, index=None, format_func=_or_none, width=400, **answer)
    elif error.option == "encoding" and draft.options.encoding is None:
        st.text_input("Your answer", None, placeholder="Such as cp1252", width=400, **answer)


def _or_none(name: str) -> str:
    return name or "(none)"


def _setter(draft: Draft, option: str) -> partial[None]:
    return partial(draft.choose, option)
