"""From an uploaded file to a log: the column mapping, its preview, and the reader's questions."""

from functools import partial

import streamlit as st

from nsad.errors import NsadError
from nsad.log.read.options import DATE_ORDERS, BadRows, ChoiceNeeded, ReadOptions
from nsad.log.read.raw_table import RawTable
from nsad.log.read.reader import SUFFIXES
from nsad.log.read.source import Upload
from nsad.ui.shared import text
from nsad.ui.shared.actions import bound
from nsad.workspace.draft import Draft

_ROLES = {
    "case": ("Case id", "What ties events into one case, such as an order number."),
    "activity": ("Activity", "What was done."),
    "timestamp": ("Time", "When it was done. Without it, events keep the order of the file."),
    "resource": ("Resource", "Who did it."),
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
_PREVIEW_ROWS = 6


def ask_for_log(key: str, confirm: str, options: ReadOptions) -> Draft | None:
    """The draft, on the run in which the user accepts how the file was read."""
    file = st.file_uploader(
        "Event log: XES, CSV, Excel, Parquet or MXML, one event a row", SUFFIXES, key=key
    )
    if file is None:
        st.session_state.pop("draft", None)
        return None
    if st.session_state.get("draft", (None,))[0] != file.file_id:
        st.session_state["draft"] = file.file_id, Draft(Upload(file.name, file.getvalue()), options)
    draft: Draft = st.session_state["draft"][1]
    try:
        with st.spinner("Reading the file…"):
            table = draft.table()
        _mapping(draft, table)
        with st.spinner("Putting the events in order…"):
            log = draft.log()
    except ChoiceNeeded as choice:
        _ask(draft, choice)
        return None
    except NsadError as error:
        text.notice(str(error), "bad")
        return None
    text.show(text.line("How the file was read", "strong"), text.bullets(log.notes))
    return draft if st.button(confirm, type="primary") else None


def _mapping(draft: Draft, table: RawTable) -> None:
    st.caption("The first rows of your file. Check that the columns below are the right ones.")
    guesses, options = draft.columns(), draft.options
    chosen_first = dict.fromkeys([*filter(None, map(guesses.get, _ROLES)), *table.frame])
    preview = table.frame.head(_PREVIEW_ROWS)[list(chosen_first)]
    st.dataframe(preview, hide_index=True, placeholder="")
    places = list(st.columns(4))
    with st.expander("More ways to read the file"):
        places += [*st.columns(3), *st.columns(3)]
    for (role, (label, help)), place in zip(_ROLES.items(), places, strict=False):
        optional = role not in ("case", "activity")
        place.selectbox(
            label,
            [*([""] if optional else []), *table.frame],
            index=None,
            format_func=lambda name: name or "(none)",
            help=help,
            **bound(
                f"read-{role}", guesses[role] or ("" if optional else None), _setter(draft, role)
            ),
        )
    choices = {
        "lifecycle": ("Starts and completions", _LIFECYCLES),
        "date_order": ("Dates like 03/04/24", {order: order for order in DATE_ORDERS}),
        "classifier": ("Name activities by", {name: name for name in table.classifiers}),
        "sheet": ("Sheet", {name: name for name in table.sheets}),
    }
    offered = [(option, *choice) for option, choice in choices.items() if choice[1]]
    for (option, label, names), place in zip(offered, places[len(_ROLES) :], strict=False):
        chosen = getattr(options, option)
        place.selectbox(
            label,
            list(names),
            index=None,
            format_func=names.__getitem__,
            placeholder="Automatic",
            **bound(f"read-{option}", chosen if chosen in names else None, _setter(draft, option)),
        )


def _ask(draft: Draft, choice: ChoiceNeeded) -> None:
    text.notice(choice.question, "warn")
    answer = bound(f"answer-{choice.option}", None, _setter(draft, choice.option))
    if isinstance(choice, BadRows):
        st.button("Leave those rows out", on_click=draft.choose, args=[choice.option, True])
    elif choice.candidates:
        st.selectbox("Your answer", choice.candidates, index=None, width=400, **answer)
    else:
        st.text_input("Your answer", None, width=400, **answer)


def _setter(draft: Draft, option: str) -> partial[None]:
    return partial(draft.choose, option)
