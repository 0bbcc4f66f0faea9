"""Puts users' own text on a page literally.

Streamlit's labels, captions and messages are Markdown, and fetch its images. So a name from a log
only ever goes through here, or into a table cell or a select option. `Markup.format` escapes
whatever it is given.
"""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import groupby
from numbers import Integral
from typing import Literal

import streamlit as st
from markupsafe import Markup

Tone = Literal["bad", "good", "warn", "info", "plain"]

_SIGNS = {"bad": "✕", "good": "✓", "warn": "!", "info": "i", "plain": "·"}
_LONGEST_PATH = 16


def show(*parts: str) -> None:
    st.html(Markup().join(parts))


def line(text: str, style: Literal["", "title", "strong", "quiet", "code"] = "") -> Markup:
    return Markup('<div class="nsad-line {}">{}</div>').format(style, text)


def badge(text: str, tone: Tone = "plain") -> Markup:
    return Markup('<span class="nsad-badge {}">{}</span> ').format(tone, text)


def unbroken(text: str, tooltip: object = "") -> Markup:
    return Markup('<span class="nowrap" title="{}">{}</span>').format(tooltip, text)


def bar(fraction: float, label: str) -> Markup:
    return Markup(
        '<span class="nowrap"><span class="nsad-bar" style="width: {:.2f}rem"></span>{}</span>'
    ).format(0.1 + 3 * fraction, label)


def bullets(items: Iterable[str]) -> Markup:
    rows = Markup().join(Markup("<li>{}</li>").format(item) for item in items)
    return Markup('<ul class="nsad-list">{}</ul>').format(rows)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    """A short row is filled up with empty cells."""

    def cells(tag: str, values: Sequence[object]) -> Markup:
        texts = [f"{value:,}" if isinstance(value, Integral) else value for value in values]
        texts += [""] * (len(header) - len(texts))
        return Markup("<tr>{}</tr>").format(
            Markup().join(Markup("<{0}>{1}</{0}>").format(tag, text) for text in texts)
        )

    markup = '<table class="nsad-table"><thead>{}</thead><tbody>{}</tbody></table>'
    return Markup(f'<div class="nsad-scroll">{markup}</div>').format(
        cells("th", header), Markup().join(cells("td", row) for row in rows)
    )


def chip(text: str, style: str) -> Markup:
    return Markup('<span class="nsad-step {}">{}</span>').format(style, text)


def path(chips: Sequence[Markup], focus: int, label: str = "") -> Markup:
    """Steps in a row. A long row is cut to the stretch around `focus`."""
    start = max(0, min(focus - _LONGEST_PATH // 2, len(chips) - _LONGEST_PATH))
    end = start + _LONGEST_PATH
    before, after = ["…"] if start else [], ["…"] if end < len(chips) else []
    return Markup('<div class="nsad-trace"><small>{}</small>{}</div>').format(
        label and f"{label}: ", Markup(" › ").join([*before, *chips[start:end], *after])
    )


def trace(activities: Sequence[str], marked: Sequence[str], label: str) -> Markup:
    """A case with some steps marked. The first of those that it has is always in view."""
    steps = [(name, len(list(repeats))) for name, repeats in groupby(activities)]
    names = [name for name, _ in steps]
    chips = [
        chip(f"{name} ×{times}" if times > 1 else name, "marked" if name in marked else "")
        for name, times in steps
    ]
    return path(chips, next((names.index(name) for name in marked if name in names), 0), label)


def notice(text: str, tone: Tone = "info") -> None:
    show(
        Markup(
            '<div class="nsad-notice {}" role="{}"><b aria-hidden="true">{}</b><div>{}</div></div>'
        ).format(tone, "alert" if tone == "bad" else "status", _SIGNS[tone], text)
    )


def count(number: int, noun: str = "case") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def share(fraction: float) -> str:
    """A percentage that is 0% or 100% only when it really is."""
    if 0 < fraction < 0.001:
        return "under 0.1%"
    return f"{min(fraction, 0.999) if fraction < 1 else 1:.1%}".replace(".0%", "%")


def error(value: float, threshold: float) -> str:
    """To the threshold's precision: it is near 0.001 with one method and near 5 with the other."""
    return f"{value:.{max(1, 1 - math.floor(math.log10(abs(threshold) or 1)))}f}"


def moment(time: datetime) -> str:
    return f"{time.astimezone():%d %b %Y, %H:%M %Z}".lstrip("0")


def file_name(name: str, suffix: str) -> str:
    return (re.sub(r"\W+", "-", name).strip("-")[:60] or "nsad") + suffix
