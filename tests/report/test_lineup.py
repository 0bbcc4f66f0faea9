import pytest

from nsad.detection.comparison import Step
from nsad.report.lineup import Place, line_up


def steps_of(observed, expected):
    """Two lined-up strings, with - where one of them has no step."""
    positions = iter(range(1, len(observed) + 1))
    return [
        Step(None, b, None) if a == "-" else Step(a, None if b == "-" else b, next(positions))
        for a, b in zip(observed, expected, strict=True)
    ]


@pytest.mark.parametrize(
    ("observed", "expected", "kind", "position", "differences", "blamed"),
    [
        ("a-c", "abc", "missing", 2, {1: "missing"}, [1]),
        ("ab-", "abc", "missing", 3, {2: "missing"}, [2]),
        ("axb", "a-b", "unexpected", 2, {1: "extra"}, [1]),
        ("cab-", "-abc", "order", 1, {0: "moved", 3: "due"}, [0]),
        ("ca-bc", "-acb-", "order", 4, {0: "extra", 2: "due", 4: "moved"}, [4]),
        ("ab", "ab", "attribute", 2, {}, [1]),
        ("ab", "ab", "rule", 3, {}, [1]),
        ("axb", "a-b", "", None, {1: "extra"}, []),
    ],
)
def test_differences_are_named_and_the_reasons_row_is_blamed(
    observed, expected, kind, position, differences, blamed
):
    rows = line_up(steps_of(observed, expected), [Place(kind, position, 0)] if position else [])
    assert {at: row.difference for at, row in enumerate(rows) if row.difference} == differences
    assert [at for at, row in enumerate(rows) if row.blamed] == blamed


def test_each_finding_marks_its_own_step_and_its_partner():
    rows = line_up(steps_of("a-cc", "abc-"), [Place("missing", 2, 0), Place("repeated", 3, 2)])
    assert [(row.blamed, row.involved) for row in rows] == [
        ([], []),
        ([0], []),
        ([], [1]),
        ([1], []),
    ]
