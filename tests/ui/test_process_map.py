from nsad.ui.shared.process_map import Flow
from tests.workspace.make_fixture import log_of


def named(flow, arrows):
    names = [name.lower() for name in flow.names]
    return [(names[source], names[target]) for source, target in arrows]


def test_arrows_are_counted_within_cases_only():
    flow = Flow.of(log_of({"1": "ab", "2": "ab", "3": "b"}))
    counts = dict(zip(named(flow, flow.counts), flow.counts.values(), strict=True))
    assert counts == {("start", "a"): 2, ("a", "b"): 2, ("b", "end"): 3, ("start", "b"): 1}


def test_a_busy_loop_is_not_left_as_an_island():
    flow = Flow.of(log_of({"1": "a" + "xy" * 9 + "b", "2": "ab"}))
    assert {("a", "x"), ("y", "b")} <= set(named(flow, flow.commonest(2)))


def test_the_least_detail_still_runs_from_start_to_end():
    flow = Flow.of(log_of({"1": "abbbbc", "2": "abbbbc", "3": "ax"}))
    expected = {("start", "a"), ("a", "b"), ("b", "b"), ("b", "c"), ("c", "end")}
    assert set(named(flow, flow.commonest(1))) == expected
