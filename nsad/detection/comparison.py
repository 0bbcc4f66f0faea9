"""A case beside the nearest normal trace."""

from dataclasses import dataclass

from rapidfuzz.distance import Indel

from nsad.detection.assessment import Assessment
from nsad.log.eventlog import EventLog


@dataclass(frozen=True)
class Step:
    observed: str | None  # None where the case lacks a step
    expected: str | None  # None where the case has an extra step
    position: int | None  # of the observed event, from one


def compare_with_normal(log: EventLog, findings: Assessment, case_index: int) -> list[Step]:
    trace = log.trace(case_index)
    normal = findings.normal_traces[findings.assessments["nearest"].iloc[case_index]]
    steps = []
    for tag, start, end, normal_start, normal_end in Indel.opcodes(trace, normal).as_list():
        if tag == "insert":
            steps += [Step(None, name, None) for name in normal[normal_start:normal_end]]
        for index in range(start, end):
            steps.append(Step(trace[index], trace[index] if tag == "equal" else None, index + 1))
    return steps
