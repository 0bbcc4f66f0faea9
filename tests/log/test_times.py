import pandas as pd
import pytest

from nsad.log.read.calendar_days import DateOrder
from nsad.log.read.options import BadRows, ChoiceNeeded
from nsad.log.read.time_column import read_times


def parsed(*values, order=None):
    times = read_times(pd.Series(values, dtype=str), DateOrder(order)).instants
    return [None if pd.isna(time) else time.isoformat() for time in times]


@pytest.mark.parametrize(
    ("spelled", "instant"),
    [
        ("2024-03-25", "2024-03-25T00:00:00"),
        ("2024-3-5 9:05", "2024-03-05T09:05:00"),
        ("2024/03/25 14:05:09.250", "2024-03-25T14:05:09.250000"),
        ("2024-03-25 14:05:09,25", "2024-03-25T14:05:09.250000"),
        ("2024-03-25 14:05:09.1234567", "2024-03-25T14:05:09.123456700"),
        ("2984-03-25 14:05:09.1234567", "2984-03-25T14:05:09.123456"),
        ("2024-03-25-14.05.09.000001", "2024-03-25T14:05:09.000001"),
        ("2024-03-25 14:05:09 UTC", "2024-03-25T14:05:09+00:00"),
        ("2024-03-25 14:05:09 -0330", "2024-03-25T17:35:09+00:00"),
        ("2024-03-25 14:05:09+01", "2024-03-25T13:05:09+00:00"),
        ("25.03.2024", "2024-03-25T00:00:00"),
        ("25.03.2024, 14:05", "2024-03-25T14:05:00"),
        ("25-03-2024:14.05", "2024-03-25T14:05:00"),
        ("3/25/24 12:05 AM", "2024-03-25T00:05:00"),
        ("3/25/2024 12:05:09\u202fp.m.", "2024-03-25T12:05:09"),
        ("25-MAR-24 02.05.09.000000 PM", "2024-03-25T14:05:09"),
        ("25MAR2024:14:05:09", "2024-03-25T14:05:09"),
        ("25/Mar/2024:14:05:09 +0100", "2024-03-25T13:05:09+00:00"),
        ("March 5th, 2024 at 2:05 pm", "2024-03-05T14:05:00"),
        ("5. März 2024 14:05", "2024-03-05T14:05:00"),
        ("Mon Mar 25 14:05:09 CET 2024", "2024-03-25T13:05:09+00:00"),
        ("Mon, 25 Mar 2024 14:05:09 GMT", "2024-03-25T14:05:09+00:00"),
        ("2024年3月5日 14:05", "2024-03-05T14:05:00"),
        ("2024-03-25T14:05+01:00[Europe/Berlin]", "2024-03-25T13:05:00+00:00"),
        ("25.03.2024 14:05 Uhr", "2024-03-25T14:05:00"),
        ("20240325", "2024-03-25T00:00:00"),
        ("20240325140509", "2024-03-25T14:05:09"),
        ("20240325T140509Z", "2024-03-25T14:05:09+00:00"),
        ("1711375509", "2024-03-25T14:05:09"),
        ("1711375509250", "2024-03-25T14:05:09.250000"),
        ("45376,5", "2024-03-25T12:00:00"),
    ],
)
def test_spellings(spelled, instant):
    assert parsed(spelled) == [instant]


@pytest.mark.parametrize(
    "spelled",
    [
        "31.02.2024 10:00",
        "25.03.2024 25:00",
        "25.03.2024 10:00 XYZ",
        "25.03.",
        "1:10:00",
        "7",
    ],
)
def test_a_value_outside_the_columns_format_is_not_guessed(spelled):
    assert parsed("25.03.2024 09:00", "26.03.2024", spelled)[1:] == ["2024-03-26T00:00:00", None]


def test_a_column_that_mixes_day_first_and_month_first_is_not_read_both_ways():
    assert parsed("25/03/2024", "26/03/2024", "03/27/2024")[2] is None


def test_asks_for_the_date_order_and_follows_the_answer():
    with pytest.raises(ChoiceNeeded, match="03/04/2024") as asked:
        parsed("01/01/2024", "03/04/2024")
    assert (asked.value.option, asked.value.candidates) == (
        "date_order",
        ("day-first", "month-first"),
    )
    assert parsed("03/04/2024", order="day-first") == ["2024-04-03T00:00:00"]
    assert parsed("03/04/2024", order="month-first") == ["2024-03-04T00:00:00"]


def test_a_short_year_in_front_is_not_taken_for_a_day():
    with pytest.raises(ChoiceNeeded, match="year-first"):
        parsed("24-03-30", "24-04-02")
    assert parsed("30-03-24", "02-04-24") == ["2024-03-30T00:00:00", "2024-04-02T00:00:00"]


def test_a_time_without_a_zone_takes_that_of_the_others_only_if_they_agree():
    assert parsed("2024-03-25 10:00+02:00", "2024-03-25 11:00")[1] == "2024-03-25T09:00:00+00:00"
    assert parsed("2024-03-25 10:00+02:00", "2024-03-25 10:00Z", "2024-03-25 11:00")[2] is None


def test_a_thousands_separator_is_not_taken_for_a_decimal_point(traces):
    assert traces("case;activity;time\n1;C;1,200\n1;A;900\n1;B;950") == {"1": ["A", "B", "C"]}


@pytest.mark.parametrize(
    "content",
    [
        "case,activity,Date,Time\n1,B,26.03.2024,08:00\n1,C,26.03.2024,09:00\n1,A,25.03.2024,23:00",
        "Case,Activity,EventTime,EventDate\n1,C,1:00 PM,2024-03-25\n1,B,11:00 AM,2024-03-25\n"
        "1,A,2:00 PM,2024-03-24",
        "case,activity,Event date,Hour\n1,C,2024-03-25,9:00\n1,B,2024-03-25,8:00\n"
        "1,A,2024-03-24,9:00",
        "case,activity,DateTime,Time\n1,C,2024-03-25 09:00,09:00\n1,B,2024-03-25 08:00,08:00\n"
        "1,A,2024-03-24 09:00,09:00",
        "Case,Activity,UDATE,UTIME\n1,C,20240326,100000\n1,B,20240326,090000\n1,A,20240325,230000",
    ],
)
def test_date_and_clock_in_two_columns(traces, content):
    assert traces(content) == {"1": ["A", "B", "C"]}


def test_a_databases_stand_in_for_no_time_is_not_sorted_to_one_end(traces):
    with pytest.raises(BadRows, match="row 3.*1900-01-01"):
        traces("case,activity,time\n1,A,2024-03-25 09:00\n1,B,1900-01-01 00:00")
    assert traces("case,activity,time\n1,B,5\n1,A,0") == {"1": ["A", "B"]}


def test_clocks_alone_do_not_order_events(traces):
    content = "case,activity,time\n1,A,23:50\n1,B,00:10"
    with pytest.raises(ChoiceNeeded, match="23:50"):
        traces(content)
    assert traces(content, timestamp="") == {"1": ["A", "B"]}
