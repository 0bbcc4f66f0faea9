"""XES and MXML."""

import gzip
import itertools
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nsad.errors import NsadError
from nsad.log.read import xml_text
from nsad.log.read.options import BadRows, ChoiceNeeded


def attribute(key, value, tag="string"):
    return f'<{tag} key="{key}" value="{value}"/>'


def event(name, *more):
    return f"<event>{attribute('concept:name', name)}{''.join(more)}</event>\n"


def trace(name, *events):
    return f"<trace>{attribute('concept:name', name) if name else ''}{''.join(events)}</trace>"


def xes(*parts):
    return f"<log>{''.join(parts)}</log>"


MXML = """<?xml version="1.0"?><WorkflowLog><Source program="x"/><Process id="p">
<ProcessInstance id="007"><Data><Attribute name="channel">web</Attribute></Data>
<AuditTrailEntry><WorkflowModelElement>Pay &amp; go</WorkflowModelElement>
<EventType>complete</EventType><Timestamp>2024-03-02T09:00:00.000+01:00</Timestamp>
<Originator>Clerk 2</Originator></AuditTrailEntry>
<AuditTrailEntry><WorkflowModelElement>Order</WorkflowModelElement>
<EventType>complete</EventType><Timestamp>2024-03-01T09:00:00.000+01:00</Timestamp>
<Originator>Clerk 1</Originator></AuditTrailEntry>
</ProcessInstance></Process></WorkflowLog>"""


def test_mxml(read):
    events = read(MXML).events[["case", "activity", "resource", "case:channel"]]
    assert events.to_numpy().tolist() == [
        ["007", "Order", "Clerk 1", "web"],
        ["007", "Pay & go", "Clerk 2", "web"],
    ]


def test_traces_that_share_a_name_or_have_none_stay_apart(read):
    log = read(xes(*(trace(name, event("A")) for name in ("1", "1", "1 (2)", None))))
    assert list(log.case_ids) == ["1", "1 (3)", "1 (2)", "trace 4"]
    assert any("share a name" in note for note in log.notes)


def test_nested_attributes_globals_and_comments_are_not_the_events_own(traces):
    wrong = attribute("concept:name", "wrong")
    nested = f'<string key="a" value="b">{wrong}</string><container key="c">{wrong}</container>'
    hidden = f"<!-- {event('hidden')} -->"
    content = xes(f'<global scope="event">{wrong}</global>', trace("1", event("A", nested), hidden))
    assert traces(content) == {"1": ["A"]}


def test_attributes_keep_their_types_and_do_not_reorder_events(read):
    first = attribute("n", 7, "int"), attribute("date", "2024-03-02T00:00:00Z", "date")
    second = attribute("ok", "true", "boolean"), attribute("date", "2024-03-01T00:00:00Z", "date")
    events = read(xes(trace("1", event("A", *first), event("B", *second)))).events
    assert (events["n"][0], events["ok"][1], list(events["date"].dt.day)) == (7, True, [2, 1])


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["7", "", "07"], [7, None, 7]),
        (["7", "", "many"], ["7", None, "many"]),
        (["", "", ""], [None, None, None]),
    ],
)
def test_a_traces_number_reaches_each_of_its_events(read, given, expected):
    cases = (
        trace(f"c{n}", attribute("size", value, "int"), event("A"), event("B"))
        for n, value in enumerate(given)
    )
    eventless = trace("empty", attribute("size", "unknown", "int"))
    sizes = read(xes(*cases, eventless)).events["case:size"].astype(object)
    assert list(sizes.where(sizes.notna(), None)) == [size for size in expected for _ in "AB"]


def test_classifiers(traces):
    classifier = """<classifier name="By team" keys="concept:name 'the team'"/>"""
    content = xes(classifier, trace("1", event("A", attribute("the team", "x"))))
    assert traces(content) == {"1": ["A"]}
    assert traces(content, classifier="By team") == {"1": ["A+x"]}
    assert traces(content, classifier="the team + concept:name") == {"1": ["x+A"]}
    with pytest.raises(ChoiceNeeded, match="Choose from 'By team'"):
        traces(content, classifier="Other")


def test_a_bad_date_is_named_with_its_line(read):
    times = [attribute("time:timestamp", t, "date") for t in ("2024-03-01T09:00:00Z", "soon")]
    with pytest.raises(BadRows, match="line 2 has the unreadable time 'soon'"):
        read(xes(trace("1", event("A", times[0]), event("B", times[1]))))


def test_an_event_outside_any_trace_is_not_dropped(read):
    with pytest.raises(NsadError, match="out of place"):
        read(xes(trace("1", event("A")), event("B")))


def test_entities_are_neither_expanded_nor_fetched(read, tmp_path):
    outside = tmp_path / "outside.dtd"
    outside.write_text('<!ENTITY x "A">')
    location = f'SYSTEM "{outside.as_uri()}"'
    for doctype in ('[<!ENTITY x "A">]', f"[<!ENTITY x {location}>]", location):
        with pytest.raises(NsadError, match="never expanded"):
            read(f"<!DOCTYPE log {doctype}>" + xes(trace("1", event("&x;"))))


@pytest.mark.parametrize(
    "data",
    [
        xes(trace("1", event("A"), event("B")), trace("2", event("A"))).encode(),
        MXML.encode(),
        gzip.compress(b"case,activity\n" + b"1,A\n" * 50),
    ],
    ids=["xes", "mxml", "gzip"],
)
def test_every_truncation_is_refused(read, data):
    assert len(read(data)) >= 1
    for length in range(len(data)):
        with pytest.raises(NsadError):
            read(data[:length])


def test_a_classifier_key_with_a_space_needs_no_quotes(traces):
    classifier = '<classifier name="By team" keys="concept:name the team"/>'
    content = xes(classifier, trace("1", event("A", attribute("the team", "x"))))
    assert traces(content, classifier="By team") == {"1": ["A+x"]}


def test_a_global_default_fills_in_unless_it_is_a_stand_in(read):
    defaults = attribute("team", "North") + attribute("org:resource", "UNKNOWN")
    own = attribute("team", "South"), attribute("org:resource", "Ann")
    content = xes(
        f'<global scope="event">{defaults}</global>', trace("1", event("A", *own), event("B"))
    )
    events = read(content).events
    assert (list(events["team"]), events["resource"].count()) == (["South", "North"], 1)


_NOISE = ["", "\n", "<!-- <event> -->", "<?x <trace> ?>", "<![CDATA[<event/>]]>", "text />"]


@settings(derandomize=True, max_examples=30, deadline=None)
@given(
    cases=st.lists(
        st.lists(st.text("a<>/&'\"!?-é", max_size=5).map("[{}]".format), min_size=1, max_size=3),
        min_size=1,
        max_size=3,
    ),
    noise=st.lists(st.sampled_from(_NOISE), min_size=1, max_size=4),
    block=st.integers(20, 300),
)
def test_reads_what_an_xml_library_writes_wherever_blocks_end(traces, cases, noise, block):
    root = ElementTree.Element("log")
    for number, names in enumerate(cases):
        case = ElementTree.SubElement(root, "trace")
        for name in names:
            owner = ElementTree.SubElement(case, "event")
            named = ElementTree.SubElement(owner, "string", value=name, key="concept:name")
            ElementTree.SubElement(named, "string", key="concept:name", value="nested")
        ElementTree.SubElement(case, "string", key="concept:name", value=str(number))
    between = itertools.cycle(noise)
    content = re.sub("><", lambda _: f">{next(between)}<", ElementTree.tostring(root, "unicode"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(xml_text, "BLOCK_BYTES", block)
        assert traces(content) == {str(number): names for number, names in enumerate(cases)}
