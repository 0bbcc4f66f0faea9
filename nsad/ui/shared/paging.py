"""Long lists, a page at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import streamlit as st

T = TypeVar("T")


@contextmanager
def paged(items: Sequence[T], key: str, size: int = 12) -> Iterator[Sequence[T]]:
    """The items of the current page. The pager goes below whatever the block draws."""
    pages = page_count(len(items), size)
    key = f"{key}-{len(items)}"  # another list starts at its first page
    start = (st.session_state.get(key, 1) - 1) * size
    yield items[start : start + size]
    if pages > 1:
        st.pagination(pages, key=key)


def page_count(items: int, size: int) -> int:
    return max(1, -(-items // size))
