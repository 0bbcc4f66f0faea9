import pytest

from nsad.declare.decl import parse_rule
from nsad.declare.formula import OTHER, A
from nsad.declare.rule import MAX_COUNT, Rule
from nsad.errors import NsadError


@pytest.mark.parametrize(
    ("rule", "name", "sentence"),
    [
        (Rule("Precedence", ("x", "y")), "Precedence[x, y]", "'y' happens only after 'x'."),
        (Rule("Absence", ("x",)), "Absence[x]", "No case has 'x'."),
        (Rule("Absence", ("x",), 2), "Absence2[x]", "No case has 'x' twice or more."),
        (Rule("Exactly", ("{b}",), 3), "Exactly3[{b}]", "Every case has '{b}' exactly 3 times."),
        (Rule("Init", ("x, y",)), 'Init["x, y"]', "Every case starts with 'x, y'."),
    ],
)
def test_name_and_sentence(rule, name, sentence):
    assert (str(rule), rule.sentence) == (name, sentence)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("Respond", ("a", "b")), "not a Declare template"),
        (("Response", ("a",)), "takes two activities"),
        (("Init", ("",)), "takes one activity"),
        (("Response", ("a", "b"), 2), "takes no count"),
        (("Absence", ("a",), 0), "from 1 to"),
        (("Absence", ("a",), MAX_COUNT + 1), "from 1 to"),
    ],
)
def test_impossible_rules_are_refused(arguments, message):
    with pytest.raises(NsadError, match=message):
        Rule(*arguments)


def test_the_largest_count_has_a_minimal_automaton():
    automaton = Rule("Exactly", ("a",), MAX_COUNT).automaton
    assert len(automaton) == MAX_COUNT + 2
    assert [n for n in range(2 * MAX_COUNT) if automaton.accepts([A, OTHER] * n)] == [MAX_COUNT]


@pytest.mark.parametrize(
    ("rule", "sentence"),
    [
        ("Absence[x] |A.org:resource is 112", "No case has 'x' done by 112."),
        (
            "Absence[x] |A.case:sum <= 5e4",
            "No case has 'x' where the case's sum is at most 50,000.",
        ),
        ("Response[x, y] |||0,1,h", "After 'x', 'y' follows within 1 hour."),
        ("Precedence[x, y] |||2,inf,d", "'y' happens only after 'x', at least 2 days apart."),
        (
            "Not Chain Precedence[x, y] |||2,inf,d",
            "'y' never happens directly after 'x' with at least 2 days between them.",
        ),
        ("Precedence[x, x] ||T.case:sum <= 0", "'x' happens only when the sum is at most 0."),
        (
            "Precedence[x, x] ||T.sum <= 0",
            "The first 'x' of a case happens only when the sum is at most 0.",
        ),
        (
            "Existence[x] ||0,5,m",
            "Every case has 'x' at least once within 5 minutes of its first step.",
        ),
        (
            "Not Responded Existence[x, y] ||same resource",
            "A case with 'x' never has 'y' done by the same person.",
        ),
        (
            "Precedence[x, y] ||A.paid <= T.due",
            "'y' happens only after 'x', and only when the paid of 'y' is at most the due of 'x'.",
        ),
        (
            "Not Response[x, y] |A.kind in (p, q)",
            "After 'x', 'y' never follows. This applies only where the kind of 'x' is 'p' or 'q'.",
        ),
    ],
)
def test_conditions_in_plain_words(rule, sentence):
    assert parse_rule(rule).sentence == sentence
