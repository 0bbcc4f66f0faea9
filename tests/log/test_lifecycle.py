import pytest

from nsad.log.read.options import ChoiceNeeded

PAIRED = """case,activity,kind
1,A,start
1,B,start
1,B,complete
1,A,complete
2,A,start
"""
INTERVALS = """case,activity,Start Time,End Time
1,Long,2024-03-01 08:00,2024-03-01 12:00
1,Short,2024-03-01 09:00,2024-03-01 10:00
1,Open,2024-03-01 13:00,
"""


@pytest.mark.parametrize(
    ("lifecycle", "expected"),
    [
        (None, {"1": ["B", "A"], "2": ["A+start"]}),
        ("combine", {"1": ["A+start", "B+start", "B", "A"], "2": ["A+start"]}),
        ("complete", {"1": ["B", "A"]}),
        ("start", {"1": ["A", "B"], "2": ["A"]}),
        ("ignore", {"1": ["A", "B", "B", "A"], "2": ["A"]}),
    ],
)
def test_start_and_complete_rows(traces, lifecycle, expected):
    assert traces(PAIRED, lifecycle=lifecycle) == expected


@pytest.mark.parametrize(
    ("lifecycle", "said"),
    [
        (None, "completion are read as one event. Pairs of such rows: 2"),
        ("combine", "as in 'A+start'"),
        ("complete", "The other rows (3) are left out"),
        ("start", "The other rows (2) are left out"),
        ("ignore", "whatever 'kind' says"),
    ],
)
def test_a_note_says_what_became_of_the_rows_and_ends_with_the_option(read, lifecycle, said):
    [note] = [note for note in read(PAIRED, lifecycle=lifecycle).notes if said in note]
    assert note.endswith(f" (--lifecycle {lifecycle or 'merge'}).")


def test_a_start_without_a_completion_and_a_doubled_row_are_noted(read):
    assert "(1) stay events of their own, named like 'A+start'." in " ".join(read(PAIRED).notes)
    doubled = read("case,activity,time\n" + "1,A,2024-03-01 08:00\n" * 2)
    assert doubled.notes[-1].endswith("(1) may be duplicate rows. They are kept.")


def test_steps_of_a_logs_own_become_part_of_the_name(traces):
    content = "case,activity,lifecycle:transition\n1,Accepted,Wait\n1,Accepted,Assigned"
    assert traces(content) == {"1": ["Accepted+Wait", "Accepted+Assigned"]}
    with pytest.raises(ChoiceNeeded, match="No row is a 'complete'"):
        traces(content, lifecycle="complete")


def test_start_and_end_columns(traces):
    assert traces(INTERVALS) == {"1": ["Short", "Long", "Open"]}
    assert traces(INTERVALS, lifecycle="start") == {"1": ["Long", "Short", "Open"]}


def test_the_state_of_a_whole_case_is_no_lifecycle(traces):
    content = "case,activity,status\n1,A,completed\n1,B,completed\n2,A,started"
    assert traces(content) == {"1": ["A", "B"], "2": ["A"]}
