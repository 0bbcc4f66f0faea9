import numpy as np

from nsad.detection.explanation import Explainer
from nsad.log.boundaries import export_cuts
from nsad.log.eventlog import Traces
from tests.detection.shop import log_of


def reason(traces, case, event, column):
    """If the network doubts only this event's step (column 0) or person (1)."""
    log = log_of(traces)
    errors = Traces.from_lengths(np.zeros((len(log.events) + len(log), 2)), log.traces.lengths + 1)
    index = log.case_ids.get_loc(case)
    errors.values[errors.offsets[index] + event, column] = 5
    explainer = Explainer.learn(log, ["resource"])
    found = explainer.findings(log, export_cuts(log), errors, 1, np.array([index]))
    return found["reason"].item()


def test_a_name_is_not_called_rare_where_most_others_are_rarer():
    traces = {f"once-{number}": f"Open Work@P{number} Close" for number in range(200)}
    traces |= {f"kim-{number}": "Open Work@Kim Close" for number in range(5)}
    assert "Most others there are rarer" in reason(traces, "kim-0", 1, 1)
    assert "rarer" not in reason(traces, "once-0", 1, 1)


def test_a_reason_that_many_cases_share_says_where_this_one_is_oddest():
    traces = {str(n): "Open A B Close" if n % 5 else "Open B A Close" for n in range(200)}
    assert reason(traces, "0", 1, 0).endswith("most of all at 'B' (event 2).")
