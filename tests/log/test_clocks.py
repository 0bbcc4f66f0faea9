"""A date in one column and a clock in another, and times that do not look like times."""

import pandas as pd
import pytest

from nsad.log.read.options import BadRows, ChoiceNeeded

IN_ORDER = {"1": ["A", "B", "C"]}


def table(header, *cells):
    """Three events of one case, the last first."""
    rows = (f"1;{activity};{more}\n" for activity, more in zip("CBA", cells, strict=True))
    return f"case;activity;{header}\n{''.join(rows)}"


@pytest.mark.parametrize("names", ["Giorno;Ora", "X1;X2", "CPUDT;CPUTM", "Posting Date;Entry Time"])
@pytest.mark.parametrize("day", ["25.03.2024", "20240325", "2024-03-25 00:00:00"])
@pytest.mark.parametrize(
    "clocks",
    [("14:05", "10:30", "9:15"), ("2:05 PM", "10:30 AM", "9:15 AM"), (140500, 103000, 91500)],
)
def test_a_clock_belongs_to_the_date_whatever_both_are_called(read, names, day, clocks):
    log = read(table(names, *(f"{day};{clock}" for clock in clocks)))
    assert log.trace(0) == ["A", "B", "C"]
    assert log.local_times[0] == pd.Timestamp("2024-03-25 09:15")


@pytest.mark.parametrize("clocks", [("1405", "1030", "915"), ("14.05", "10.30", "9.15")])
def test_short_clocks_need_a_telling_name(read, clocks):
    cells = [f"25.03.2024;{clock}" for clock in clocks]
    assert read(table("Date;Time", *cells)).local_times[0] == pd.Timestamp("2024-03-25 09:15")
    assert read(table("Date;Price", *cells)).trace(0) == ["C", "B", "A"]


def test_excels_day_number_takes_a_clock_too(read):
    log = read(table("Date;At", "45376;14:05", "45376;10:30", "45376;9:15"))
    assert log.local_times[0] == pd.Timestamp("2024-03-25 09:15")


@pytest.mark.parametrize(
    ("name", "start"), [("Duration", "0:"), ("Hours", "1."), ("Bill No", "1002")]
)
def test_a_duration_or_an_id_is_no_clock(traces, name, start):
    cells = (f"25.03.2024;{start}{end}" for end in (30, 20, 10))
    assert traces(table(f"Date;{name}", *cells)) == {"1": ["C", "B", "A"]}


def test_a_missing_clock_is_named(read):
    with pytest.raises(BadRows, match="row 3 .* nothing in 'Time'"):
        read(table("Date;Time", "25.03.2024;9:00", "25.03.2024;", "25.03.2024;8:00"))


@pytest.mark.parametrize("start", ["01/02/2024", "2024-01-02T09:00+01:00", "Rome"])
def test_an_odd_start_column_does_not_stop_reading(traces, start):
    cells = (f"2024-03-0{day} 10:00;{start}" for day in (3, 2, 1))
    assert traces(table("Timestamp;Start", *cells)) == IN_ORDER


def test_each_date_has_its_own_clock(traces):
    cells = (f"13.01.2024;{hour}:00;25.03.2024;{20 - hour}:00" for hour in (1, 2, 3))
    assert traces(table("Due;At;Done;At", *cells)) == IN_ORDER


def test_asks_which_clock_and_follows_the_answer(traces):
    content = table("Date;Planned;Actual", *(f"25.03.2024;{h}:00;{9 - h}:00" for h in (1, 2, 3)))
    with pytest.raises(ChoiceNeeded) as asked:
        traces(content)
    assert (asked.value.option, asked.value.candidates) == ("clock", ("Planned", "Actual"))
    assert traces(content, clock="Actual") == traces(content, timestamp="Actual") == IN_ORDER
    assert traces(content, clock="") == {"1": ["C", "B", "A"]}


def test_work_between_two_clocks_may_pass_midnight(read):
    cells = (f"25.03.2024;{span}" for span in ("23:00;01:00", "10:00;11:00", "08:00;09:00"))
    log = read(table("Date;Start Time;End Time", *cells))
    assert log.trace(0) == ["A", "B", "C"]
    assert (log.local_times - log.start_times).dt.seconds.tolist() == [3600, 3600, 7200]


@pytest.mark.parametrize(
    "cells",
    [
        ("20240327", "20240326", "20240325"),
        ("20240325140509123", "20240325140509122", "20240325140508999"),
        ("1711375509", "1711365509", "1711355509"),
        ("1711375509000", "1711365509000", "1711355509000"),
        ("45376.75", "45376.5", "45376.25"),
    ],
)
def test_compact_dates_and_epoch_numbers_are_times_under_any_name(read, cells):
    log = read(table("X", *cells))
    assert (log.trace(0), log.local_times[0].date().isoformat()) == (["A", "B", "C"], "2024-03-25")


def test_counted_ids_are_no_epoch_numbers(read):
    assert read(table("Voucher", "1900000003", "1900000002", "1900000001")).local_times is None


@pytest.mark.parametrize(
    "no_end", ["", "31.12.9999 23:59", "00.00.0000", "01.01.1900 00:00", "n/a"]
)
def test_work_without_an_end_is_timed_by_its_start(traces, no_end):
    cells = ["27.03.2024;27.03.2024", f"26.03.2024;{no_end}", "25.03.2024;25.03.2024"]
    assert traces(table("Start;End", *cells)) == IN_ORDER


def test_dates_that_a_spreadsheet_half_converted_are_not_trusted(traces):
    assert traces(table("Date", "2024-04-13", "2024-04-02", "25/03/2024")) == IN_ORDER
    with pytest.raises(BadRows, match="2024-02-04"):
        traces(table("Date", "13/04/2024", "2024-02-04", "25/03/2024"))
