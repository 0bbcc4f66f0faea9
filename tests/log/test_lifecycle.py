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


def test_the_default_and_the_rows_it_merges_are_reported(read):
    assert "Lifecycle 'merge': 2 start rows" in " ".join(read(PAIRED).notes)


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
