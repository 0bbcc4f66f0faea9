from nsad.log.transitions import directly_follows, neighbours
from tests.logs import log_of

TRACES = log_of(["abc", "b"]).traces


def test_each_trace_goes_from_the_start_to_the_end():
    sources, targets = directly_follows(TRACES, 8, 9)
    assert [sources[0].tolist(), targets[0].tolist()] == [[8, 0, 1, 2], [0, 1, 2, 9]]
    assert [sources[1].tolist(), targets[1].tolist()] == [[8, 1], [1, 9]]


def test_neighbours_stay_within_the_case():
    assert [side.tolist() for side in neighbours(TRACES, 9)] == [[9, 0, 1, 9], [1, 2, 9, 9]]
