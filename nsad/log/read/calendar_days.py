"""Calendar days as people spell them. One order of day, month and year holds for a column."""

import re
from datetime import date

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


def read_days(spelled: pd.Series, date_order: str | None) -> tuple[pd.Series, str]:
    """The days, missing where unreadable, and the order in which they were read."""
    codes, distinct = pd.factorize(spelled)
    readings = {
        order: pd.Series(np.array([day_of(text, order) for text in distinct], "datetime64[us]"))
        for order in DATE_ORDERS
    }
    only_year_first = readings["day-first"].isna().all() and readings["month-first"].isna().all()
    if date_order is None or only_year_first:
        date_order = _fitting_order(readings, distinct, np.bincount(codes))
    return readings[date_order].take(codes).set_axis(spelled.index), date_order


def day_of(text: str, order: str) -> date | None:
    parts = re.findall(r"[0-9:]+|[^\W\d_]+", re.sub(_FILLERS, " ", text.lower()))
    if len(parts) != 3:
        return None
    if parts[0] in _MONTHS or order == "month-first":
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


def _fitting_order(readings: dict[str, pd.Series], spelled: pd.Index, counts: np.ndarray) -> str:
    read = {order: counts[days.notna()].sum() for order, days in readings.items()}
    fitting = [order for order in readings if read[order] == max(read.values())]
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
