from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nsad.declare.conditions import (
    WAITING,
    Among,
    Comparison,
    Duration,
    Field,
    Junction,
    TimeLimit,
    activation,
    different,
)
from nsad.declare.decl import format_decl, parse_decl, parse_rule, read_decl
from nsad.declare.rule import MAX_COUNT, Rule
from nsad.declare.templates import TEMPLATES
from nsad.errors import NsadError
from nsad.log.read.source import Upload

seeded = settings(derandomize=True, max_examples=150, deadline=None)
SYNTAX = [*'[],|"\\#: \t\n\r\x85a1', "activity ", "bind ", ": ", "Response[", "] | |", "\\ud800"]
awkward = st.lists(st.sampled_from(SYNTAX), min_size=1, max_size=8).map("".join)
names = awkward | st.text(min_size=1)


WORDS = ["and", "or", "not", "is", "in", "same", "A.", "T.x", " ", "(", ")", "6", "6.0", "007", "-"]
texts = names | st.lists(st.sampled_from(WORDS + SYNTAX), max_size=4).map("".join)
numbers = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-99, 99)
units = st.sampled_from("smhd")
times = st.builds(TimeLimit, st.floats(0, 2), st.floats(min_value=2), units)


def conditions(events):
    fields = st.builds(Field, st.sampled_from(events), texts)
    signs = st.sampled_from(["<", "<=", "=", "!=", ">", ">="])
    waiting = st.builds(Duration, numbers, units).map(activation(WAITING).above)
    tests = (
        st.builds(Among, fields, st.lists(texts, min_size=1, max_size=3).map(tuple), st.booleans())
        | st.builds(Comparison, fields, signs, numbers | fields)
        | (texts.map(different) if "T" in events else waiting)
    )
    words = st.sampled_from(["and", "or"])
    return st.none() | st.recursive(
        tests, lambda part: st.builds(Junction, words, st.tuples(part, part)), max_leaves=4
    )


on_one, on_both = conditions("A"), conditions("AT")


@st.composite
def rules(draw):
    name, template = draw(st.sampled_from(list(TEMPLATES.items())))
    size = template.arity
    activities = draw(st.lists(names, min_size=size, max_size=size))
    count = draw(st.integers(1, MAX_COUNT if template.counted else 1))
    target = draw(on_both) if template.links else None
    return Rule(name, tuple(activities), count, draw(on_one), target, draw(st.none() | times))


@seeded
@given(st.lists(rules(), max_size=4, unique=True))
def test_any_names_survive_export_and_import(written):
    assert parse_decl(format_decl(written)) == written
    assert [parse_rule(str(rule)) for rule in written] == written
    assert sorted(written) == sorted(written[1:] + written[:1])
    assert all(rule.sentence for rule in written)


@seeded
@given(st.lists(rules(), max_size=2), st.integers(0, 99), st.integers(0, 3), names)
def test_a_damaged_file_is_refused_or_gives_rules_that_can_be_saved(written, place, cut, junk):
    text = format_decl(written)
    place = len(text) * place // 100
    read = []
    with suppress(NsadError):
        read = parse_decl(text[:place] + junk + text[place + cut :])
    assert parse_decl(format_decl(read).encode().decode()) == read


def test_the_export_has_the_pipes_and_spaces_that_declare4py_needs():
    assert format_decl([Rule("Absence", ("Pay",), 2), Rule("Response", ("Buy", "Pay"))]) == (
        "activity Pay\nactivity Buy\nAbsence2[Pay] | |\nResponse[Buy, Pay] | | |\n"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# why\r\n\r\n  chain_response [ a,b ]", Rule("Chain Response", ("a", "b"))),
        ("NotCoExistence[a, b] |||\nNot Co-Existence[a, b]", Rule("Not Co-Existence", ("a", "b"))),
        ("Absence[Pay, 1] | |", Rule("Absence", ("Pay",))),
        ('Exactly["a, b",2]', Rule("Exactly", ("a, b",), 2)),
        ('Existence["Pay, 2"]', Rule("Existence", ("Pay, 2",))),
        ("activity Pay, 2\nExistence[Pay, 2]", Rule("Existence", ("Pay, 2",))),
        ("Not Chain Succession[Pay, Pay]", Rule("Not Chain Succession", ("Pay", "Pay"))),
        ("Existence1[a] | |", Rule("Existence", ("a",))),
        ("Exactly 2[a, then b] | |", Rule("Exactly", ("a, then b",), 2)),
        ("Response[a [x], b|c] | | |", Rule("Response", ("a [x]", "b|c"))),
        ("activity a, b\nactivity c\nResponse[a, b, c]", Rule("Response", ("a, b", "c"))),
        ("Init[Cafe\u0301\xa0bill]", Rule("Init", ("Caf\xe9 bill",))),
        ('Init[5" disk]', Rule("Init", ('5" disk',))),
        ("bind a: x, y\nx, y: integer between 0 and 9\nInit[a] | |", Rule("Init", ("a",))),
    ],
)
def test_reads_rules_as_people_and_other_tools_write_them(text, expected):
    assert parse_decl(text) == [expected]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Response[a, b] |A.x ~ 1 | |", "'A.x ~ 1' does not read as a condition"),
        ("Response[a, b] |A.x > | |", "ends too soon"),
        ("Response[a, b] |A.x is 1 A.y is 2 | |", "look at 'A.y is 2'"),
        ("Response[a, b] |A.x > 50,000 | |", "look at ',000'"),
        ("Response[a, b] |A.x > many | |", "takes a number"),
        ("Response[a, b] |A.x > 1e999 | |", "finite"),
        ("Response[a, b] |A.x > 2 h | |", "Only time:waiting"),
        ("Response[a, b] |same x | |", "belongs in the correlation condition"),
        ("Response[a, b] | |0,5,d", "does not read as a condition"),
        ("Response[a, b] | | |5,0,d", "shorter time first"),
        ("Response[a, b] | | |0,5,w", "'w' is not a unit"),
        ("Response[a, b] | | | |0,5,d", "after the time window"),
        ("Choice[a, b] | |same x |", "no target event"),
        ("Init[a] |" + "(A.x = 1 or (A.x = 1 and " * 20 + "A.x = 1" + "))" * 20, "20 deep"),
        ("Absence2[a, 3]", "two counts"),
        ("Absence[a, 0]", "from 1 to"),
        ("Init[a, 2]", "takes no count"),
        ("Respnse[a, b]", "Did you mean Response"),
        ("Quux[a]", "The templates are Existence, Absence"),
        ("Response[a]", "takes two activities"),
        ("Response[a, b, c]", "double quotes"),
        ("Response: a, b", "is not a rule"),
        ("Response[a, b", "is not a rule"),
        ("Response[a, b] Response[b, c]", "one rule on each line"),
        ("Init[a] Init[b]", "one rule on each line"),
        (r'Init["C:\x"]', "backslash"),
    ],
)
def test_refusals_name_the_file_the_line_and_the_cause(line, message):
    with pytest.raises(NsadError, match=f"In 'r.decl', line 2: .*{message}"):
        read_decl(Upload("r.decl", f"Init[a] | |\n{line}\n".encode()))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_reads_what_notepad_saves(tmp_path, encoding):
    path = tmp_path / "rules.decl"
    path.write_text("Init[Prüfung] | |\n", encoding=encoding, newline="\r\n")
    assert read_decl(path) == [Rule("Init", ("Prüfung",))]


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("Absence[a]|A.resource is 112", "Absence[a] |A.resource is 112 |"),
        ("Existence[a] | | |0, 1.50, H", "Existence[a] | |0,1.5,h"),
        ("Response[a, b] ||B.x==A.x|", "Response[a, b] | |T.x = A.x |"),
        ("Response[a, b] ||A.org:group = T.org:group", "Response[a, b] | |same org:group |"),
        (
            "Init[a] |A.x IS NOT Big Bank AND A.y>=1e3",
            "Init[a] |A.x is not Big Bank and A.y >= 1000 |",
        ),
        ("Init[a] |A.Order type in [in stock, b]", 'Init[a] |A.Order type in (b, "in stock") |'),
        ('Init[a] |A.x is "a|b" |', 'Init[a] |A.x is "a|b" |'),
        (
            "Init[a] |A.x\xa0in (“Big\xa0Bank”, 'Ko\u0308ln')",
            "Init[a] |A.x in (Big Bank, K\xf6ln) |",
        ),
        ("Init[a] |not(A.x<1 or A.y is order)", "Init[a] |A.x >= 1 and A.y is not order |"),
        ("Init[a] |A.x<1 or A.y<2 and A.z<3", "Init[a] |A.x < 1 or (A.y < 2 and A.z < 3) |"),
    ],
)
def test_conditions_have_one_spelling(typed, canonical):
    assert str(parse_rule(typed)) == canonical
