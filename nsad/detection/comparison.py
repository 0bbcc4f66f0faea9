"""A case beside the nearest normal trace."""

from dataclasses import dataclass

from rapidfuzz.distance import Indel

from nsad.detection.result import Result
from nsad.log.eventlog import EventLog


@dataclass(frozen=True)
class Step:
    observed: str | None  # None where the case lacks a step
    expected: str | None  # None where the case has an extra step
    position: int | None  # of the observed event, from one


def compare_with_normal(log: EventLog, result: Result, case: int) -> list[Step]:
    """Of equally near ones, the commonest is taken."""
    trace, normal_traces = log.trace(case), result.assessment.normal_traces
    normal = min(normal_traces, key=lambda other: Indel.distance(trace, other))
    steps = []
    for tag, start, end, normal_start, normal_end in Indel.opcodes(trace, normal).as_list():
        if tag == "insert":
            steps += [Step(None, name, None) for name in normal[normal_start:normal_end]]
        for index in range(start, end):
            steps.append(Step(trace[index], trace[index] if tag == "equal" else None, index + 1))
    return steps
