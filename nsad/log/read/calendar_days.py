"""Calendar days as people spell them. One order of day, month and year holds for a column."""

import re
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from nsad.log.read.options import DATE_ORDERS, ChoiceNeeded

_MONTH_NAMES = (
    "january januar januari", "february februar februari", "march märz mrz maart mrt", "april",
    "may mai mei", "june juni", "july juli", "august augustus", "september", "october oktober",
    "november", "december dezember",
)  # fmt: skip
_MONTHS = {
    short: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for short in (name, name[:3], name[:4])
}
_FILLERS = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|[年月日]"


class DateOrder(NamedTuple):
    given: str | None = None
    usual: str | None = None  # that of earlier files, which settles only a doubt


ANY_ORDER = DateOrder()


def read_days(spelled: pd.Series, order: DateOrder) -> tuple[pd.Series, str | None]:
    """The days, missing where unreadable, and the order in which they were read, if it matters."""
    codes, distinct = pd.factorize(spelled)
    readings = {
        name: pd.Series(np.array([day_of(text, name) for text in distinct], "datetime64[us]"))
        for name in DATE_ORDERS
    }
    chosen = order.given or _fitting_order(readings, distinct, np.bincount(codes), order.usual)
    days = readings[chosen]
    matters = not all(days.equals(other) for other in readings.values())
    if matters:
        days = _without_swapped(days, np.asarray(distinct.str.match(r"\d{4}")))
    return days.take(codes).set_axis(spelled.index), chosen if matters else None


def _without_swapped(days: pd.Series, iso: np.ndarray) -> pd.Series:
    """A spreadsheet set to the other order converts days up to the 12th, wrongly, and no others."""
    early, read = days.dt.day <= 12, days.notna()
    half_converted = (read & ~iso).any() and (early == iso)[read].all()
    return days.mask(iso) if half_converted else days


def day_of(text: str, order: str) -> date | None:
    parts = re.findall(r"[0-9:]+|[^\W\d_]+", re.sub(_FILLERS, " ", text.lower()))
    if len(parts) != 3:
        return None
    if len(parts[0]) == 4 and parts[0].isdigit():
        year, month, day = parts
    elif parts[0] in _MONTHS or order == "month-first":
        month, day, year = parts
    else:
        day, month, year = parts if order == "day-first" else reversed(parts)
    if len(year) not in (2, 4) or len(day) > 2 or len(month) > len("september"):
        return None
    try:
        century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900  # as POSIX has it
        return date(century + int(year), _MONTHS.get(month) or int(month), int(day))
    except ValueError:
        return None


def _fitting_order(
    readings: dict[str, pd.Series], spelled: pd.Index, counts: np.ndarray, usual: str | None
) -> str:
    read = {order: counts[days.notna()].sum() for order, days in readings.items()}
    fitting = [order for order in readings if read[order] == max(read.values())]
    if usual in fitting:
        return usual
    first = readings[fitting[0]]
    # Nearly any 25/03/24 could be a day in 2025, but read so, one month spans thirty years.
    spans = {order: readings[order].max() - readings[order].min() for order in fitting}
    if "year-first" in fitting[1:] and not spans["year-first"] < spans[fitting[0]]:
        fitting.remove("year-first")
    for other in fitting[1:]:
        if not readings[other].equals(first):
            example = spelled[first.ne(readings[other]) & (first.notna() | readings[other].notna())]
            question = f"Dates such as '{example[0]}' can be read in more than one way."
            raise ChoiceNeeded(question, "date_order", fitting)
    return fitting[0]
