import numpy as np
import pandas as pd
import pytest

from nsad.errors import NsadError
from nsad.log.activity_names import readable_names
from nsad.log.attributes import amount_candidates, attribute_candidates, check_attributes
from nsad.log.eventlog import EventLog
from nsad.log.read.reader import read_log
from nsad.storage.log_file import dump_log, restore_log
from tests.logs import log_of

WORK = """Ticket,Activity,Step,When,Clerk,case:Amount
1,A,start,2024-03-01T00:00:00+01:00,Ann,"1,200"
1,A,start,2024-03-01T00:10:00+01:00,Ann,900
1,A,complete,2024-03-01T00:30:00+01:00,Ann,"1,200.50"
1,A,complete,2024-03-01T01:00:00+01:00,Bo,unknown
2,A,complete,2024-07-01T00:00:00+02:00,Bo,
2,A,start,2024-07-01T00:05:00+02:00,Bo,7
2,A,complete,2024-07-01T00:06:00+02:00,Bo,8
"""


def clocks(times):
    return times.dt.strftime("%H:%M").fillna("").tolist()


def test_times_are_those_of_the_file_whatever_is_done_to_the_log(read):
    log = read(WORK)
    assert clocks(log.events["timestamp"]) == ["23:30", "00:00", "22:00", "22:06"]
    for same in (log, restore_log(dump_log(log)), EventLog(pd.concat([log.events]))):
        assert clocks(same.local_times) == ["00:30", "01:00", "00:00", "00:06"]
        assert clocks(same.start_times) == ["23:00", "23:10", "", "22:05"]
    second = log.take(np.array([1]))
    assert (clocks(second.local_times), second.options) == (["00:00", "00:06"], log.options)


@pytest.mark.parametrize(
    "time",
    [
        "2024-03-13T00:30:00.000-0500",
        "13.03.2024 00:30 CET",
        "2024-03-13 00:30",
        "2024-03-13 00:30Z",
        pd.Timestamp("2024-03-13 00:30", tz="Asia/Kolkata"),
    ],
)
def test_the_clock_is_kept_in_every_spelling(time):
    log = read_log(pd.DataFrame({"case": ["1"], "activity": ["A"], "timestamp": [time]}))
    assert log.local_times.tolist() == [pd.Timestamp("2024-03-13 00:30")]


def test_a_start_column_gives_start_times(read):
    log = read("case,activity,start,end\n1,A,2024-03-01 08:00,2024-03-01 12:00\n")
    assert clocks(log.start_times) == ["08:00"]


def test_a_log_without_times_has_none():
    log = log_of("AB")
    assert log.local_times is log.start_times is log.column("org:resource") is None


def test_columns_answer_to_the_files_names(read):
    log = read(WORK)
    names = ["Clerk", "org:resource", "resource", "Amount", "case:Amount", "Ticket", "Price"]
    expected = ["resource"] * 3 + ["case:Amount"] * 2 + ["case", None]
    assert [log.column(name) for name in names] == expected
    assert log.attributes == ["case:Amount"]
    np.testing.assert_equal(log.numbers("Amount"), [1200.5, np.nan, np.nan, 8])


@pytest.mark.parametrize(
    ("spelled", "numbers"),
    [
        (["1,200", "900"], [1200, 900]),
        (["1,200", "2,500"], [1200, 2500]),
        (["1.200", "900"], [1200, 900]),
        (["1.200", "0.900"], [1.2, 0.9]),
        (["1,200", "0,9"], [1.2, 0.9]),
        (["1.200,50 €", "1 300", "12,5-"], [1200.5, 1300, -12.5]),
        (["$1,200.50", "($3)", "1e3", "1,20,000"], [1200.5, -3, 1000, 120_000]),
        (["１２.５", "−3", "1\u202f200"], [12.5, -3, 1200]),
        (["25.03.2024", "A1", "7"], [np.nan, np.nan, 7]),
    ],
)
def test_numbers_as_people_write_them(spelled, numbers):
    log = read_log(pd.DataFrame({"case": "1", "activity": "A", "amount": spelled}))
    np.testing.assert_equal(log.numbers("amount"), numbers)


@pytest.fixture(scope="module")
def wide():
    cases = np.arange(60)
    columns = {"case": cases, "activity": "A", "timestamp": "2024-03-01", "org:resource": "Ann"}
    columns |= {"price": cases * 1.5, "level": cases % 3, "order_id": cases + 1000}
    columns |= {"label": cases % 2, "due": "2024-04-01"}
    return read_log(pd.DataFrame(columns))


def test_amounts_are_told_from_categories_and_ids(wide):
    assert (amount_candidates(wide), attribute_candidates(wide)) == (["price"], ["level"])
    assert check_attributes(wide, ["org:resource", "case:price"]) == ("resource", "price")


@pytest.mark.parametrize(
    ("name", "reason"),
    [("label", "gives away"), ("order_id", "an id"), ("due", "times"), ("size", "no column")],
)
def test_what_must_not_be_trained_on_is_refused(wide, name, reason):
    with pytest.raises(NsadError, match=reason):
        check_attributes(wide, [name])


def test_a_column_that_puts_codes_into_words_names_the_activities(read):
    rows = ["1,01_A,register,R1,x", "1,01_B,send letter,R2,x", "1,02_B,send letter,R3,x"]
    log = read("\n".join(["case,activity,English,Code,Team", *rows, ""]))
    names = {"01_A": "register", "01_B": "send letter (01_B)", "02_B": "send letter (02_B)"}
    assert readable_names(log) == {"English": names}


@pytest.mark.parametrize("levels", [[6, 6, None], [6.0, 6.0, None], ["6.0", "6", ""]])
def test_six_is_one_value_however_it_was_stored(levels):
    frame = pd.DataFrame({"case": "1", "activity": "A", "level": pd.array(levels)})
    codes, names = read_log(frame).categories("level")
    assert (list(codes), list(names)) == ([0, 0, -1], ["6"])
