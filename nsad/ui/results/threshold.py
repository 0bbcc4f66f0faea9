"""The error histogram, and the controls that move its threshold."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import streamlit as st

from nsad.detection.thresholds import HEURISTICS
from nsad.report.charts import FLAGGED_BARS, error_histogram
from nsad.ui.shared import charts, scripts, text
from nsad.ui.shared.actions import action, bound
from nsad.ui.shared.case_list import case_list
from nsad.workspace.project import Project
from nsad.workspace.records import Run
from nsad.workspace.views.outcome import Outcome

_SLIDER_STEPS = 200
# Streamlit lets a chart select by a click or by a drag, but not by both.
_ALLOW_CLICKS = """
document.onpointerdown = (event) => {
    const chart = event.target.closest("[class*=st-key-histogram-] .js-plotly-plot");
    if (chart) chart._fullLayout.clickmode = "event+select";
};
"""


def histogram(outcomes: Mapping[str, Outcome], key: str, *, one_scale: bool) -> None:
    """Selecting bars lists their cases."""
    findings = {title: outcome.result for title, outcome in outcomes.items()}
    figure = error_histogram(findings, one_scale=one_scale)
    figure.update_layout(dragmode="select", selectdirection="h", height=90 + 150 * len(outcomes))
    bars = charts.show(
        figure, f"histogram-{key}", on_select="rerun", selection_mode=("points", "box")
    )
    with scripts.unseen("clicks"):
        scripts.run(_ALLOW_CLICKS)
    if not (points := bars["selection"]["points"]):
        st.caption("Click a bar, or drag across several, to list their cases.")
        return
    selected = np.zeros_like(next(iter(outcomes.values())).flagged)
    per_chart = len(figure.data) // len(outcomes)
    for point in points:
        series = figure.data[point["curve_number"]]
        charted = list(outcomes.values())[point["curve_number"] // per_chart]
        alike = charted.flagged == (series.name == FLAGGED_BARS)
        selected |= charted.scoring_between(*series.customdata[point["point_index"]]) & alike
    text.show(text.line(f"Selected: {text.count(selected.sum())}", "strong"))
    case_list(list(outcomes.values())[-1], selected, "Selected in the histogram", "histogram")


def threshold_controls(project: Project, run: Run, outcome: Outcome) -> None:
    move = partial(project.move_threshold, run)
    threshold = outcome.threshold
    low, high = min(outcome.scores.min(), threshold), max(outcome.scores.max(), threshold)
    step = 10 ** np.floor(np.log10((high - low or 1) / _SLIDER_STEPS))
    st.slider(
        "Threshold: cases with a higher error are flagged",
        float(np.floor(low / step) * step),
        float((np.floor(high / step) + 1) * step),
        step=float(step),
        format=f"%.{max(0, -round(np.log10(step)))}f",
        **bound("threshold", threshold, move),
    )
    offers = {name: float(pick(outcome.scores)) for name, pick in HEURISTICS.items()}
    labels = {
        name: f"{name} ({(outcome.scores > at).sum():,} above)" for name, at in offers.items()
    }
    in_use = next((name for name in offers if offers[name] == run.threshold), None)
    st.selectbox(
        "Or set it by a heuristic",
        list(offers),
        index=None,
        format_func=labels.__getitem__,
        placeholder="Choose one",
        help="Rules of thumb that read a threshold off the histogram: a *plateau* is a stretch "
        "with hardly any cases, an *elbow* a sudden change in their number.",
        **bound("heuristic", in_use, lambda name: move(offers.get(name))),
    )
    if run.threshold is None:
        st.caption("nsad chose this threshold. Lower it to flag more cases, raise it for fewer.")
    else:
        st.button("Back to nsad's threshold", on_click=action(move, None))
