import re

import numpy as np
import pandas as pd

from nsad.analysis.periods import rate_over_time
from nsad.log.read.reader import read_log
from nsad.report.columns import columns

YEAR = pd.date_range("2024-01-01", "2024-12-31")


def rates_of(days):
    """Every case is broken."""
    log = read_log(pd.DataFrame({"case": range(len(days)), "activity": "E", "timestamp": days}))
    return rate_over_time(log, np.ones(len(log), bool), np.ones(len(log), bool))


def test_a_period_without_cases_is_a_gap():
    rates = rates_of(YEAR[~YEAR.month.isin(range(2, 9))])
    assert rates["period"].tolist() == [f"2024-{month:02}" for month in range(1, 13)]
    assert rates["cases"].tolist() == [31, *[0] * 7, 30, 31, 30, 31]
    chart = columns(rates)
    assert re.findall(r"border-top: (.)", chart) == list("400000004444")
    assert "2024-02: no cases" in chart
    assert "pale" not in chart


def test_a_mistyped_year_is_one_pale_column_behind_one_gap():
    rates = rates_of([*YEAR, pd.Timestamp("2204-05-01")])
    assert rates["period"].tolist()[11:] == ["2024-12", "2025-01 to 2204-04", "2204-05"]
    assert "…" in columns(rates)
    assert "A pale column is a period with very few cases" in columns(rates)
    assert "pale, as so few cases say little" in columns(rates, small=True)
