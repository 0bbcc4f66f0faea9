import re
from dataclasses import replace
from functools import partial

import pandas as pd

from nsad.log.read.reader import read_log
from nsad.report.columns import columns
from nsad.report.overview import OpenFindings, Overview
from nsad.report.why import NOTHING_STANDS_OUT, Why

DAYS = pd.date_range("2024-01-01", periods=360)


def overview_of(findings_of, is_odd):
    """A case a day, by two clerks in turn."""
    events = pd.DataFrame({"case": range(360), "activity": "E", "timestamp": DAYS})
    log = read_log(events.assign(resource=["Clerk A", "Clerk B"] * 180))
    result = findings_of({str(day): "odd" if is_odd(day) else "" for day in range(360)})
    result = replace(result, log=log)
    return Overview(OpenFindings(result), {}, partial(Why.of, result))


def test_a_change_of_the_process_is_noticed_and_placed(findings_of):
    overview = overview_of(findings_of, lambda day: day >= 244 and day % 2 == 0)
    assert "since 1 September 2024" in overview.changes[0].sentence
    assert "58 of the 180 cases where resource is Clerk A" in overview.causes[0].why.in_brief
    [trend] = overview.trends.values()
    assert trend["broken"].tolist() == [0] * 8 + [15, 16, 15, 12]


def test_an_even_spread_names_no_change_and_nobody(findings_of):
    overview = overview_of(findings_of, lambda day: day % 5 == 0)
    assert (overview.changes, overview.causes[0].why.in_brief) == ([], NOTHING_STANDS_OUT)


def test_a_period_with_hardly_any_cases_does_not_set_the_scale():
    rates = pd.DataFrame({"period": list("abc"), "cases": [1, 100, 100], "broken": [1, 10, 5]})
    chart = columns(rates.assign(share=rates["broken"] / rates["cases"], length=1))
    assert re.findall(r"border-top: ([\d.]+)rem", chart) == ["4.00", "4.00", "2.00"]
