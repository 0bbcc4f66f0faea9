from datetime import UTC, date, datetime

import pytest

from nsad.declare.rule import Rule
from nsad.errors import NsadError
from nsad.feedback.decisions import Allowance, Register, Requirement, SignOff, Tick
from nsad.feedback.register_file import read_register, register_bytes
from nsad.log.read.source import Upload

SIGNED = SignOff("Prüfstelle", '=1+1; "see", 4.2\nagain', datetime(2027, 3, 4, 5, 6, 7, 8, UTC))
REGISTER = Register(
    (
        Allowance("Not Response[Pay, Send]", date(2027, 3, 4), SIGNED),
        Tick(Rule("Response", ("Check, then pay", "B")), ("Absence[A]", "-a key"), SIGNED),
        Requirement(Rule("Init", ("007",))),
        Tick(Rule("Response", ("A", "B"))),
        Tick(Rule("Response", ("A", "C")), ()),
        Allowance("slow: A > B"),
    )
)


def read(text):
    return read_register(Upload("allow.csv", text.encode()))


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("register", [REGISTER, Register(REGISTER.decisions[-1:]), Register()])
def test_a_register_comes_back_as_it_went(register, suffix):
    assert read_register(Upload("register", register_bytes(register, suffix))) == register


def test_rows_of_a_findings_file_allow_each_cause_once():
    register = read(
        "case,cause,kind,position,reason\n"
        '1,"not response[Pay,Send] | | |",order,3,Came after\n'
        '2,"Not Response[Pay, Send]",order,4,Came later\n'
        "2,slow: A > B,time,2,\n"
    )
    assert register.decisions == (
        Allowance("Not Response[Pay, Send]", None, SignOff(reason="Came after")),
        Allowance("slow: A > B"),
    )


@pytest.mark.parametrize("until", ["2027-12-31", "31.12.2027", "12/31/27", "31 Dec 2027", "46752"])
def test_an_end_date_is_read_as_spreadsheets_write_it(until):
    (allowance,) = read(f"Cause;By;Until\nResponse[A, B];Audit;{until}\n").decisions
    assert allowance == Allowance("Response[A, B]", date(2027, 12, 31), SignOff("Audit"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rule,by\nInit[A],Audit", "needs a column 'cause'"),
        ("cause,by\n,Audit\nInit[A],Audit", "row 2: There is no cause"),
        ("cause,until\nInit[A],soon", "row 2: 'soon' under 'until' is not a date"),
        ("cause,until\nInit[A],2028", "is not a date"),
        ("cause,until\nInit[A],03/04/2027", "more than one way"),
        ("cause,until\nInit[A],2027-01-01\nInit[A],2028-01-01", "row 3: .* two different end"),
        ("decision,cause\npermit,Init[A]", "'permit' is no decision"),
        ("decision,cause\nrequire,slow", "'slow' is not a rule"),
        ("decision,cause,until\nrequire,Init[A],2027-01-01", "Only an allowance"),
        ("cause,within\nInit[A],Init[B]", "Only a tick"),
    ],
)
def test_an_unclear_table_is_refused_with_its_fault(text, message):
    with pytest.raises(NsadError, match=message):
        read(text + "\n")


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize("causes", [["Init[A]"], ["Response[A, B]", "Init[A]", "Response[B, C]"]])
def test_a_lone_column_of_causes_may_hold_commas(causes, quote):
    register = read("cause\r\n" + "".join(f"{quote}{cause}{quote}\r\n" for cause in causes))
    assert [allowance.cause for allowance in register.allowances] == causes
