import pandas as pd
import pytest

from nsad.log.attributes import attribute_candidates
from nsad.log.read.columns import guess_columns
from nsad.log.read.options import GUESS, ChoiceNeeded
from nsad.log.read.reader import read_log, read_table
from nsad.log.read.source import Upload

# Each layout's header, and what its cells hold.
LAYOUTS = {
    "pm4py": ("org:resource,concept:name,time:timestamp,case:concept:name,@@index", "r a t c n"),
    "Disco": (
        "Case ID,Activity,Resource,Start Timestamp,Complete Timestamp,Variant",
        "c a r s t c",
    ),
    "Celonis": ("_CASE_KEY,ACTIVITY_DE,EVENTTIME,_SORTING,USER_NAME", "c a t n r"),
    "Apromore": ("Case_ID,Activity,Start_Time,End_Time,Resource,Role", "c a s t r r"),
    "ProM": ("case,event,startTime,completeTime,org:resource", "c a s t r"),
    "bupaR": ("case_id,activity,resource,activity_instance_id,timestamp,.order", "c a r n t n"),
    "bupaR activities": ("patient,handling,employee,handling_id,start,complete", "c a r n s t"),
    "bupaR patients": ("handling,patient,employee,time,.order", "a c r t n"),
    "Camunda": ("PROC_INST_ID_,ACT_NAME_,ASSIGNEE_,START_TIME_,END_TIME_", "c a r s t"),
    "German": ("Vorgangsnummer,Tätigkeit,Zeitpunkt,Bearbeiter", "c a t r"),
    "unknown names": ("Ref,What,Opened,Logged,User", "c a d t r"),
}


@pytest.mark.parametrize(("header", "kinds"), LAYOUTS.values(), ids=LAYOUTS)
def test_usual_layouts_need_no_mapping(read, header, kinds):
    rows = [("K1", "Pay", 2), ("K1", "Order", 1), ("K2", "Order", 3)]
    lines = [header]
    for case, activity, day in rows:
        cells = {"c": case, "a": activity, "r": f"Clerk {day}", "n": str(day), "d": "2024-01-01"}
        cells |= {"s": f"2024-03-0{day} 08:00", "t": f"2024-03-0{day} 09:00"}
        lines.append(",".join(cells[kind] for kind in kinds.split()))
    assert read("\n".join(lines)).events.iloc[:, :4].to_numpy().tolist() == [
        ["K1", "Order", pd.Timestamp("2024-03-01 09:00"), "Clerk 1"],
        ["K1", "Pay", pd.Timestamp("2024-03-02 09:00"), "Clerk 2"],
        ["K2", "Order", pd.Timestamp("2024-03-03 09:00"), "Clerk 3"],
    ]


def test_asks_when_two_columns_could_be_the_case(traces):
    content = "Order ID,Invoice ID,Activity\no1,i1,A\no1,i2,B\no2,i2,C"
    with pytest.raises(ChoiceNeeded) as asked:
        traces(content)
    assert (asked.value.option, asked.value.candidates) == ("case", ("Order ID", "Invoice ID"))
    assert traces(content, case="invoice id") == {"i1": ["A"], "i2": ["B", "C"]}
    guessed = guess_columns(read_table(Upload("log", content.encode())), GUESS)
    assert (guessed["case"], guessed["activity"]) == (None, "Activity")


def test_asks_when_two_columns_could_be_the_time(read):
    with pytest.raises(ChoiceNeeded, match="'Planned', 'Actual'"):
        read("case,activity,Planned,Actual\n1,A,2024-01-01,2024-01-05\n1,B,2024-01-02,2024-01-03")


def test_a_date_of_the_whole_case_is_not_the_events_time(traces):
    content = "case,activity,Date,Changed\n1,B,2024-01-01,2024-01-05\n1,A,2024-01-01,2024-01-03"
    assert traces(content) == {"1": ["A", "B"]}


def test_a_deadline_does_not_order_events(traces):
    assert traces("case,activity,Due date\n1,A,2024-01-05\n1,B,2024-01-03") == {"1": ["A", "B"]}


def test_a_number_that_repeats_within_a_case_does_not_sort_it(traces):
    assert traces("case,activity,Position\n1,A,2\n1,B,1\n1,C,2") == {"1": ["A", "B", "C"]}


def test_a_missing_column_is_named_with_those_that_exist(read):
    with pytest.raises(ChoiceNeeded, match="no column 'Who'.*'case', 'activity'"):
        read("case,activity\n1,A", resource="Who")


def test_a_column_that_lost_its_role_is_kept(read):
    events = read("case,activity,team\n1,A,x\n1,B,y", activity="team").events
    assert events.to_dict("list") == {
        "case": ["1", "1"],
        "activity": ["x", "y"],
        "activity (2)": ["A", "B"],
    }


def test_ids_variants_labels_and_amounts_are_not_offered_for_training():
    numbers = pd.Series(range(100))
    two = (numbers % 2).astype(str)
    unfit = {"Variant index": two, "is_anomaly": two, "Label": two, "eventId": two, "fixed": "x"}
    unfit |= {
        "amount": numbers % 30,
        "comment": "text " + numbers.astype(str),
        "due": "2024-01-1" + two,
    }
    frame = pd.DataFrame(
        {"case": numbers, "activity": "A", "paid": two, "level": numbers % 3, **unfit}
    )
    assert attribute_candidates(read_log(frame)) == ["paid", "level"]
