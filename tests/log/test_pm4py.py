"""pm4py's own objects, and object-centric logs."""

import pandas as pd
import pm4py
import pytest
from pm4py.objects.ocel.obj import OCEL

from nsad.errors import NsadError
from nsad.log.read.options import ChoiceNeeded, ReadOptions
from nsad.log.read.reader import read_log

pytestmark = pytest.mark.filterwarnings("ignore")
DAYS = pd.to_datetime(["2024-03-01", "2024-03-02", "2024-03-03"], utc=True)


def test_an_event_log_object():
    frame = {"case:concept:name": "007", "concept:name": ["A", "B", "C"], "time:timestamp": DAYS}
    log = read_log(pm4py.convert_to_event_log(pd.DataFrame(frame)))
    assert (list(log.case_ids), log.trace(0)) == (["007"], ["A", "B", "C"])
    with pytest.raises(NsadError, match="not a list"):
        read_log([1])


@pytest.mark.parametrize("form", ["json", "xml", "sqlite"])
def test_an_object_centric_log_is_flattened_on_the_type_asked_for(tmp_path, form):
    events = pd.DataFrame({"ocel:eid": ["e1", "e2", "e3"], "ocel:timestamp": DAYS})
    events["ocel:activity"] = ["Order", "Pick", "Pay"]
    objects = pd.DataFrame({"ocel:oid": ["o", "i1", "i2"], "ocel:type": ["order", "item", "item"]})
    links = [("e1", "o"), ("e1", "i1"), ("e1", "i2"), ("e2", "i1"), ("e3", "o")]
    relations = pd.DataFrame(links, columns=["ocel:eid", "ocel:oid"]).merge(events).merge(objects)
    path = tmp_path / f"log.{form}"
    pm4py.write_ocel2(
        OCEL(events, objects, relations.assign(**{"ocel:qualifier": "of"})), str(path)
    )

    with pytest.raises(ChoiceNeeded, match="object-centric") as asked:
        read_log(path)
    assert (asked.value.option, asked.value.candidates) == ("object_type", ("item", "order"))
    log = read_log(path, ReadOptions(object_type="item"))
    assert list(log.case_ids) == ["i1", "i2"]
    assert [log.trace(0), log.trace(1)] == [["Order", "Pick"], ["Order"]]
    assert any("Events of none (1) are left out" in note for note in log.notes)
    assert len(read_log(path, like=log.options)) == 2

    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(NsadError):
        read_log(path, like=log.options)
