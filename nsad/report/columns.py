"""A rate over time as columns of plain HTML, which need no script and print as they show."""

from typing import Any

import pandas as pd
from markupsafe import Markup

from nsad.analysis.shares import percent

_THIN = 0.1  # of the usual period's cases; the share of so few is drawn pale, and sets no scale
_MOST_NUMBERS, _MOST_NAMES = 16, 5

_CHART = Markup(
    '<div class="nsad-columns" role="img" aria-label="{}" style="display: flex; gap: 2px;'
    ' font-size: 0.7rem; line-height: 1.3; white-space: nowrap; text-align: center">{}</div>'
)
_COLUMN = Markup(
    '<div title="{about}" style="flex: 1; min-width: 0">'
    '<div style="height: {room}rem; display: flex; flex-direction: column; justify-content: end;'
    ' border-bottom: 1px solid #8888; opacity: {opacity}">{number}'
    '<div style="border-top: {height:.2f}rem solid #4c8bd4"></div></div>'
    '<div style="display: flex; justify-content: {side}">{name}</div></div>'
)
_PALE = Markup(
    '<div style="font-size: 0.7rem; opacity: 0.7">'
    "A pale column is a period with very few cases, so its share says little.</div>"
)


def columns(rates: pd.DataFrame, *, small: bool = False) -> Markup:
    """From `rate_over_time`. A single period is no trend, and gives nothing."""
    if len(rates) < 2:
        return Markup()
    solid = rates["cases"] >= _THIN * rates["cases"][rates["cases"] > 0].median()
    rates = rates.fillna({"share": 0}).assign(pale=~solid & (rates["broken"] > 0))
    top, height = rates["share"][solid].max() or 1, 1.4 if small else 4
    peak, last = rates["share"][solid].idxmax(), len(rates) - 1
    named = {0, last} if small else set(range(0, last + 1, -(-len(rates) // _MOST_NAMES)))
    numbered = {peak} if small or len(rates) > _MOST_NUMBERS else set(rates.index[solid])

    def column(row: Any) -> Markup:
        at, share = row.Index, f"{100 * row.share:.{2 if row.share < 0.995 else 3}g}%"
        number = (share if row.share >= 0.001 else "<0.1%") if at in numbered and row.share else ""
        return _COLUMN.format(
            about=_about(row),
            room=height + 1,
            opacity=0.3 if row.pale else 1,
            number=Markup('<span style="align-self: center">{}</span>').format(
                "…" if row.length > 1 else number
            ),
            height=height * min(row.share / top, 1),
            side={0: "start", last: "end"}.get(at, "center"),
            name=row.period.removeprefix("week of ") if at in named and row.length == 1 else "",
        )

    rows = list(rates.itertuples())
    chart = _CHART.format("; ".join(map(_about, rows)), Markup().join(map(column, rows)))
    return chart + _PALE if rates["pale"].any() and not small else chart


def _about(row: Any) -> str:
    if not row.cases:
        return f"{row.period}: no cases"
    pale = ", pale, as so few cases say little" if row.pale else ""
    return f"{row.period}: {row.broken:,} of {row.cases:,} ({percent(row.share)}){pale}"
