"""A case beside the nearest normal one, with each difference named as a reader would."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from nsad.detection.comparison import Step

# A step out of order differs twice: it is `moved` where it happened, and `due` where it belongs.
Difference = Literal["", "extra", "missing", "moved", "due"]


class Place(NamedTuple):
    """Where a finding shows, as in its row of findings."""

    kind: str
    position: int
    partner: int


class Row(NamedTuple):
    activity: str
    position: int | None  # of the case's event, from one
    difference: Difference
    blamed: list[int]  # the findings that are about this row, by their place in the list
    involved: list[int]  # those of which it is the other event


def line_up(steps: Sequence[Step], findings: Sequence[Place]) -> list[Row]:
    blamed = [_blamed(steps, finding.kind, finding.position) for finding in findings]
    differences = _differences(steps, next(iter(blamed), 0))
    return [
        Row(
            step.observed or step.expected or "",
            step.position,
            differences[at],
            [number for number, row in enumerate(blamed) if row == at],
            [number for number, one in enumerate(findings) if one.partner == step.position],
        )
        for at, step in enumerate(steps)
    ]


def _blamed(steps: Sequence[Step], kind: str, position: int) -> int:
    """A gap's position is that of the event after it."""
    positions = [step.position for step in steps]
    at = positions.index(position) if position in positions else len(steps)
    gap = kind == "missing" and at > 0 and positions[at - 1] is None
    return at - 1 if gap or at == len(steps) else at


def _differences(steps: Sequence[Step], centre: int) -> list[Difference]:
    """Of several extra or missing steps of one name, those nearest the centre count as moved."""
    extra = Counter(step.observed for step in steps if step.expected is None)
    missing = Counter(step.expected for step in steps if step.observed is None)
    moved, due = extra & missing, extra & missing
    differences: list[Difference] = [""] * len(steps)
    for at in sorted(range(len(steps)), key=lambda at: abs(at - centre)):
        step = steps[at]
        if step.expected is None:
            differences[at] = "moved" if moved[step.observed] > 0 else "extra"
            moved[step.observed] -= 1
        elif step.observed is None:
            differences[at] = "due" if due[step.expected] > 0 else "missing"
            due[step.expected] -= 1
    return differences
