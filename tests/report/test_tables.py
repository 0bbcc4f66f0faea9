from xml.etree import ElementTree

from nsad.feedback.verdicts import Verdict
from nsad.log.write.writer import log_bytes, table_bytes
from nsad.report.tables import cases_table, log_with_flags
from tests.logs import log_of


def test_the_csv_holds_every_case_with_its_verdict(findings_of):
    table = cases_table(findings_of({"a": "odd", "b": ""}), {"a": Verdict("unsure", "=1+1")})
    assert table_bytes(table, ".csv").decode().splitlines() == [
        "case,score,flagged,kind,position,reason,verdict,comment",
        "a,9,true,missing,2,odd,unsure,'=1+1",
        "b,1,false,,,,,",
    ]


def test_xes_carries_flags_as_typed_trace_attributes(findings_of):
    log = log_with_flags(log_of({"a": "EF", "b": "E"}), findings_of({"a": "odd", "b": ""}))
    traces = ElementTree.fromstring(log_bytes(log, ".xes")).findall("{*}trace")
    flags = [trace.find("{*}boolean[@key='nsad:flagged']").get("value") for trace in traces]
    assert flags == ["true", "false"]
    assert traces[0].find("{*}int[@key='nsad:position']").get("value") == "2"
    assert [len(trace.findall("{*}event")) for trace in traces] == [2, 1]
