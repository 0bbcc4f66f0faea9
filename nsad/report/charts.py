"""Charts that the pages and the report share."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from nsad.detection.result import Result

BINS = 60
FLAGGED_BARS = "Flagged"
# Hatching tells the two apart without colour.
_MARKERS = {
    "Not flagged": {"color": "#4c8bd4"},
    FLAGGED_BARS: {"color": "#e8772e", "pattern": {"shape": "/", "fillmode": "overlay"}},
}
# Allowed cases lie among flagged ones, and must show behind them.
_WIDTHS = {"Not flagged": 0.95, FLAGGED_BARS: 0.6}


def error_histogram(runs: Mapping[str, Result], *, one_scale: bool = True) -> go.Figure:
    """One histogram per titled run, each with its threshold.

    The errors of two methods are not on `one_scale`, so each then has its own axis and bins.
    A bar's `customdata` is its `[low, high]` range of scores, for listing the selected cases.
    """
    every_score = np.concatenate([findings.scores for findings in runs.values()])
    figure = make_subplots(len(runs), shared_xaxes=one_scale, subplot_titles=list(runs))
    figure.update_annotations(x=0, xanchor="left")  # the titles, clear of the legend
    for row, findings in enumerate(runs.values(), start=1):
        scores, flagged = findings.scores, findings.flagged
        edges = np.histogram_bin_edges(every_score if one_scale else scores, BINS)
        ranges = np.column_stack([edges[:-1], edges[1:]])
        for name, members in {"Not flagged": ~flagged, FLAGGED_BARS: flagged}.items():
            bars = go.Bar(
                x=ranges.mean(axis=1).tolist(),
                y=np.histogram(scores[members], edges)[0].tolist(),
                customdata=ranges.tolist(),
                name=name,
                width=_WIDTHS[name] * (edges[1] - edges[0]),
                marker=_MARKERS[name],
                legendgroup=name,
                showlegend=row == 1,
                hovertemplate="%{y} cases from %{customdata[0]:.3g} to %{customdata[1]:.3g}",
            )
            figure.add_trace(bars, row=row, col=1)
        line = {"type": "line", "line": {"dash": "dash", "color": "gray"}, "opacity": 1}
        place = {"xref": "x", "yref": "y domain", "row": row, "col": 1}
        at = findings.threshold
        figure.add_shape(x0=at, x1=at, y0=0, y1=1, **line, **place)
        figure.add_annotation(
            x=at, y=0.95, text=f" Threshold {at:.3g}", xanchor="left", showarrow=False, **place
        )
    # The few flagged cases would vanish beside thousands of normal ones on a linear axis.
    figure.update_yaxes(title="Cases", type="log", dtick=1, range=[-0.3, None], matches="y")
    figure.update_xaxes(title="Reconstruction error (higher is more unusual)", row=len(runs))
    return figure.update_layout(
        barmode="overlay",
        height=110 + 210 * len(runs),
        margin={"t": 50, "r": 10},
        legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 1.02, "yanchor": "bottom"},
    )
