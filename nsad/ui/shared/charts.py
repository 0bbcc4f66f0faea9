"""The charts that only the pages draw."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from nsad.progress import Progress

_BLUE, _ORANGE = "#4c8bd4", "#e8772e"
_MARGIN = {"t": 10, "r": 10, "b": 10}


def show(figure: go.Figure, key: str, **options: Any) -> Any:
    return st.plotly_chart(figure, key=key, config={"displayModeBar": False}, **options)


def loss_curve(history: Sequence[Progress]) -> go.Figure:
    """Of the last stage that had a loss; the stages' losses are not on one scale."""
    steps = [step for step in history if step.loss is not None]
    steps = [step for step in steps if step.stage == steps[-1].stage]
    line = go.Scatter(x=[s.done for s in steps], y=[s.loss for s in steps], line_color=_BLUE)
    return go.Figure(line).update_layout(
        xaxis={"title": "Training step", "range": [0, steps[-1].total]},
        yaxis_title="Loss",
        height=240,
        margin=_MARGIN,
    )


def support_and_confidence(rules: pd.DataFrame, ticked: pd.Series) -> go.Figure:
    """Rules that share a spot are one marker, which keeps the chart light on any log."""
    figure = go.Figure()
    kinds = (("Rules", ~ticked, _BLUE, "circle", 5), ("Ticked", ticked, _ORANGE, "diamond", 14))
    for name, members, colour, symbol, size in kinds:
        spots = rules.loc[members, ["support", "confidence"]].round({"support": 3, "confidence": 2})
        counts = spots.value_counts().reset_index()
        figure.add_scatter(
            x=counts["support"],
            y=counts["confidence"],
            text=counts["count"],
            name=name,
            mode="markers",
            cliponaxis=False,
            marker={"color": colour, "symbol": symbol, "size": size + np.log(counts["count"])},
            hovertemplate="%{text} rules: support %{x}, confidence %{y}<extra></extra>",
        )
    return figure.update_layout(
        xaxis={"title": "Support (left is rarer)", **_share_axis(rules["support"])},
        yaxis={"title": "Confidence", **_share_axis(rules["confidence"])},
        legend={"orientation": "h", "y": 1.1},
        height=340,
        margin=_MARGIN,
    )


def _share_axis(shares: pd.Series) -> dict[str, Any]:
    """Left to itself, an axis with a single value runs from -100% to 200%."""
    low, high = (shares.min(), shares.max()) if len(shares) else (0, 1)
    margin = max(0.05 * (high - low), 0.01)
    span = [max(low - margin, 0), min(high + margin, 1)]
    return {"range": span, "minallowed": 0, "maxallowed": 1, "tickformat": ".1~%"}
