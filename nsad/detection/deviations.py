"""How a trace differs from the normal trace that explains it best.

Traces are strings here, a character to an activity, which is what RapidFuzz aligns fastest.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import Indel

MISSING, UNEXPECTED, REPEATED, ORDER = "missing", "unexpected", "repeated", "order"
CANDIDATES = 12
# One move is a likelier story than a gap and an unrelated extra step.
COSTS = {MISSING: 1.0, REPEATED: 1.0, UNEXPECTED: 1.3, ORDER: 1.1}
COST_PER_STEP, COST_OF_RAREST = 0.15, 0.5


@dataclass(frozen=True)
class Deviation:
    kind: str
    steps: str  # that are missing, extra or moved
    index: int  # in the trace, from zero; for a gap, of the event after it
    belongs_at: int | None = None  # for moved steps, the gap that they left

    @property
    def span(self) -> range:
        """The events whose order a move changed."""
        gap = self.index if self.belongs_at is None else self.belongs_at
        return range(min(self.index, gap), max(self.index + len(self.steps), gap))

    def distance_to(self, index: int) -> int:
        width = 0 if self.kind == MISSING else len(self.steps)
        distance = max(self.index - index, index - self.index - width, 0)
        return distance if self.belongs_at is None else min(distance, abs(self.belongs_at - index))


def nearest_normal(
    trace: str, normal: Sequence[str], open_start: bool = False, open_end: bool = False
) -> tuple[int, list[Deviation]]:
    """The index of the best of the `normal` traces (commonest first), and the differences."""

    def visible(other: str) -> str:
        width = len(trace) + 2
        return other if open_start == open_end else other[-width:] if open_start else other[:width]

    def story(index: int) -> tuple[float, int, list[Deviation]]:
        unseen = {0} if open_start else set()
        unseen |= {len(trace)} if open_end else set()
        found = _deviations(trace, normal[index])
        found = [one for one in found if one.kind != MISSING or one.index not in unseen]
        cost = sum(COSTS[one.kind] + COST_PER_STEP * len(one.steps) for one in found)
        return cost + COST_OF_RAREST * index / len(normal), index, found

    shown = [visible(other) for other in normal] if open_start or open_end else normal
    closest = process.extract(trace, shown, scorer=Indel.distance, limit=CANDIDATES)
    least = closest[0][1]
    worth_telling = (
        index for _, distance, index in closest if distance <= min(least + 3, 4 * least)
    )
    _, index, found = min(map(story, worth_telling))
    return index, found


def _deviations(trace: str, normal: str) -> list[Deviation]:
    gaps, extras = [], []
    for tag, start, end, normal_start, normal_end in Indel.opcodes(trace, normal).as_list():
        if tag == "insert":
            gaps.append(Deviation(MISSING, normal[normal_start:normal_end], start))
        elif tag == "delete":
            extras.append((trace[start:end], start))
    found = []
    for steps, start in extras:
        if gap := next((gap for gap in gaps if set(gap.steps) & set(steps)), None):
            gaps.remove(gap)
            if sorted(gap.steps) != sorted(steps):
                found.append(
                    Deviation(UNEXPECTED, steps, start) if len(steps) > len(gap.steps) else gap
                )
            moved = "".join(step for step in steps if step in gap.steps)
            found.append(Deviation(ORDER, moved, start + steps.index(moved[0]), gap.index))
        elif all(trace.count(step) > 1 and step in normal for step in steps):
            found.append(_repetition(trace, steps, start))
        else:
            found.append(Deviation(UNEXPECTED, steps, start))
    return found + gaps


def _repetition(trace: str, steps: str, start: int) -> Deviation:
    """Either copy may be the one left unaligned, but it is the later one that repeats."""
    seconds = [
        at if step in trace[:at] else trace.index(step, at + 1)
        for at, step in enumerate(steps, start)
    ]
    return Deviation(REPEATED, "".join(trace[at] for at in sorted(seconds)), min(seconds))
