import pytest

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
