"""A later file is read as the first one was."""

import pytest

from nsad.log.read.options import ChoiceNeeded, ReadOptions
from nsad.log.read.reader import read_log
from nsad.log.read.source import Upload
from nsad.log.write.writer import log_bytes


def later(content, first, **options):
    data = content.encode() if isinstance(content, str) else content
    return read_log(Upload("later", data), ReadOptions(**options), like=first.options)


def month(aborted, steps="Step"):
    rows = [f"{case},Check,{step}" for case in range(40) for step in ("start", "complete")]
    rows += [f"x{n},Check,{step}" for n in range(aborted) for step in ("start", "ate_abort")]
    return "\n".join([f"case,activity,{steps}", *rows, ""])


@pytest.mark.parametrize("steps", ["lifecycle:transition", "Step"])
@pytest.mark.parametrize(("first", "second"), [(3, 6), (6, 3)])
def test_three_aborted_tasks_more_or_less_rename_nothing(read, steps, first, second):
    log, content = read(month(first, steps)), month(second, steps)
    assert read(content).trace(0) != log.trace(0)
    assert later(content, log).trace(0) == log.trace(0)


def test_steps_that_appear_only_later_rename_nothing(read):
    assert later(month(6), read("case,activity\n1,Check\n")).trace(0) == ["Check"]


def test_the_earlier_date_order_settles_only_a_doubt(read):
    first = read("case,activity,time\n1,A,25/03/2024\n")
    doubtful, american = (f"case,activity,time\n1,A,04/{n}/2024\n" for n in ("05", "25"))
    with pytest.raises(ChoiceNeeded):
        read(doubtful)
    assert later(doubtful, first).local_times[0].month == 5
    assert later(doubtful, first, date_order="month-first").local_times[0].month == 4
    assert later(american, first).local_times[0].month == 4


def test_columns_carry_over_and_what_belongs_to_one_file_does_not(read):
    content = "Export\ncase;activity;team\n1;A;x\n;B;y\n"
    options = {"separator": ";", "header_row": 2, "encoding": "cp1252", "skip_bad_rows": True}
    first = read(content, activity="team", **options)
    assert later("case,activity,team\n1,A,ü\n", first).activities == ["ü"]
    assert later("case,activity,team\n1,A,x\n", first, activity="activity").activities == ["A"]
    assert later("Case ID,Activity\n1,A\n", first).activities == ["A"]
    with pytest.raises(ChoiceNeeded, match="cannot be read"):
        later(content, first)


@pytest.mark.parametrize("suffix", [".csv", ".xes", ".parquet", ".xlsx"])
@pytest.mark.parametrize(
    "options",
    [{}, {"lifecycle": "start"}, {"classifier": "Task+Team"}, {"classifier": "Task+Team+Step"}],
)
def test_a_converted_file_gives_the_same_names(read, suffix, options):
    steps = enumerate(["start", "suspend", "complete"], 8)
    rows = "".join(f"1;Check{n % 2};x;{step};25.03.2024;{n}:00\n" for n, step in steps)
    first = read(f"Ticket;Task;Team;Step;Tag;Uhr\n{rows}", **options)
    again = later(log_bytes(first, suffix), first)
    assert again.trace(0) == first.trace(0)
    assert again.local_times.tolist() == first.local_times.tolist()


def test_a_classifier_holds_for_a_table_with_other_names(read):
    first = read("case,Task,Team\n1,A,x\n1,B,x\n", classifier="Task+Team")
    assert later("case,activity,Team\n1,A,x\n", first).activities == ["A+x"]
