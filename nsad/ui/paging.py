"""Long lists, a page at a time."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import streamlit as st

T = TypeVar("T")


def paged(items: Sequence[T], key: str, size: int = 12) -> Iterator[T]:
    """The items of the current page. The pager is drawn after the last of them."""
    pages = max(1, -(-len(items) // size))
    key = f"{key}-{len(items)}"  # another list starts at its first page
    start = (st.session_state.get(key, 1) - 1) * size
    yield from items[start : start + size]
    if pages > 1:
        st.pagination(pages, key=key)
