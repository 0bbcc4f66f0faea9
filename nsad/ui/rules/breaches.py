"""Who breaks a rule and by how much, and how the whole log stands to its limit."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from nsad.declare.limits import Measured, measured
from nsad.declare.rule import Rule
from nsad.declare.wording import UNITS, number
from nsad.log.attributes import amount_candidates
from nsad.ui.rules.rule_card import Rulebook
from nsad.ui.shared import charts, text
from nsad.ui.shared.answers import review_cases
from nsad.ui.shared.paging import paged
from nsad.workspace.views.evidence import worst_breaches

_BINS, _ROWS_A_PAGE = 40, 8
_TAIL = 0.01  # at each end is gathered in one bar, or a single outlier would squeeze the rest


def breach_view(book: Rulebook, rule: Rule, key: str) -> None:
    values = measured(book.log, rule)
    if values and len(values.values):
        charts.show(limit_histogram(values), f"limit-{key}")
    if book.outcome is None:
        st.caption("The cases that break it show once nsad has learnt the log.")
        return
    breaches = book.outcome.resolver.breaches(rule)
    if not len(breaches):
        return
    overshoots, amounts = breaches["overshoot"].notna().any(), amount_candidates(book.log)
    amount = None
    if amounts:
        amount = st.selectbox(
            "Sort the breaches by",
            amounts,
            index=None,
            placeholder="How far they overshoot" if overshoots else "Their place in the log",
            key=f"sort-{key}",
            width=320,
        )
    worst = worst_breaches(book.log, breaches, amount)
    overshoot = f"Overshoot in {UNITS[rule.time.unit]}s" if rule.time else "Overshoot"
    measure = amount or (overshoot if overshoots else "")
    with paged(range(len(worst)), f"breaches-{key}", _ROWS_A_PAGE) as page:
        rows = [
            (
                text.unbroken(book.log.case_ids[row["index"]]),
                book.names.rewrite(row["reason"]),
                "" if np.isnan(row["measure"]) else number(round(row["measure"], 2)),
            )
            for _, row in worst.iloc[list(page)].iterrows()
        ]
        text.show(text.table(["Case", "What happened", measure], rows))
    review_cases(book.outcome, breaches["index"].to_numpy(), "Breaching cases", f"breaking-{key}")


def limit_histogram(values: Measured) -> go.Figure:
    """Every value is in a bar, the limits are in view, and no bar straddles the last limit."""
    low, high = np.quantile(values.values, [_TAIL, 1 - _TAIL])
    low, high = min(low, *values.limits, high), max(high, *values.limits, low)
    width, anchor = (high - low) / _BINS or 1, (low, *values.limits)[-1]
    first, last = np.floor((low - anchor) / width), np.ceil((high - anchor) / width) + 1
    if values.values.min() < anchor + first * width or first == 0:
        first -= 1
    edges = anchor + width * np.arange(first, last + 1)
    # A value at the limit keeps it, so a bar holds its upper edge.
    counts = np.bincount(np.searchsorted(edges[1:-1], values.values), minlength=len(edges) - 1)
    ends = np.r_[values.values.min(), edges[1:-1], max(edges[-1], values.values.max())]
    bars = go.Bar(
        x=(edges[:-1] + width / 2).tolist(),
        y=counts.tolist(),
        customdata=np.column_stack([ends[:-1], ends[1:]]).tolist(),
        marker_color="#4c8bd4",
        hovertemplate="%{y:,} from %{customdata[0]:,.4~r} to %{customdata[1]:,.4~r}<extra></extra>",
    )
    figure = go.Figure(bars)
    for limit in values.limits:
        line = {"dash": "dash", "color": "#e8772e"}
        figure.add_shape(type="line", x0=limit, x1=limit, y0=0, y1=1, yref="paper", line=line)
        figure.add_annotation(
            x=limit, y=1, yref="paper", yanchor="bottom", text=number(limit), showarrow=False
        )
    # Plotly reads tags in a title, and the label may hold a column's name.
    label = values.label.replace("&", "&amp;").replace("<", "&lt;")
    return figure.update_layout(
        xaxis_title=f"{label} (the outer bars hold all beyond them)",
        yaxis_title="Events",
        bargap=0.05,
        height=240,
        margin={"t": 25, "r": 10, "b": 10},
    )
