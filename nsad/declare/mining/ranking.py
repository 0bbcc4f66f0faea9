"""What makes a rare activity worth an expert's look, and which of its rules says it best."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from nsad.declare.mining.counting import BINARY, Census
from nsad.declare.mining.explaining import ConditionMiner
from nsad.declare.mining.occurrences import Occurrences
from nsad.errors import NsadError
from nsad.log.eventlog import EventLog, Floats, Integers, Mask
from nsad.log.transitions import directly_follows, neighbours

# Every case that violates a ticked rule is flagged, so loose rules come before strict ones: a
# handful of cases cannot show that a step is always the very next.
CLARITY = {"Response": 1.0, "Precedence": 0.9, "Responded Existence": 0.5}
CLARITY_OF_OTHERS = 0.4
CLARITY_OF_PROHIBITIONS = 0.01  # they hold for any two activities that happen not to meet
COST_OF_A_VIOLATION = 0.5

_DEMANDING = np.array([shape.demanding for shape in BINARY])
_CLARITY = np.array([CLARITY.get(shape.template, CLARITY_OF_OTHERS) for shape in BINARY])


@dataclass(frozen=True, eq=False)
class Candidates:
    """The binary rules of one anchor that pass the filters, best first."""

    partners: Integers
    shapes: Integers  # places in BINARY
    activated: Integers
    fulfilled: Integers
    merit: Floats


class Survey:
    """A log's activities and rules, measured and ranked."""

    def __init__(self, log: EventLog, max_support: float, min_confidence: float) -> None:
        for name, share in (("support", max_support), ("confidence", min_confidence)):
            if not 0 <= share <= 1:
                raise NsadError(f"The {name} must be a share from 0 to 1, not {share:g}.")
        self.log, self.max_support, self.min_confidence = log, max_support, min_confidence
        self.occurrences = Occurrences(log)
        self.cases = self.occurrences.cases_by_activity
        self.wanted = self.cases / len(log) <= max_support
        self.census = Census(log, self.occurrences, self.wanted)
        self.conditions = ConditionMiner(log, int(self.wanted.sum()), min_confidence)

    def passes(self, activated: Integers, fulfilled: Integers) -> Mask:
        rare = activated / len(self.log) <= self.max_support
        return rare & (fulfilled / activated >= self.min_confidence)

    def candidates(self, anchor: int) -> Candidates:
        activated, fulfilled = self.census.binary(anchor)
        passing = self.passes(activated, fulfilled)
        passing[anchor] = False
        partners, shapes = np.nonzero(passing)
        activated, fulfilled = activated[passing], fulfilled[passing]
        telling = np.where(
            _DEMANDING[shapes],
            _CLARITY[shapes] * (1 + self._novelty[anchor, partners]),
            CLARITY_OF_PROHIBITIONS * self.cases[partners] / len(self.log),
        )
        merit = telling / (1 + COST_OF_A_VIOLATION * (activated - fulfilled))
        best = np.argsort(-merit, kind="stable")
        return Candidates(
            partners[best], shapes[best], activated[best], fulfilled[best], merit[best]
        )

    def priority(self, flagged: Mask | None = None) -> Floats:
        """By activity: the evidence that it is part of the process, times the alarms at stake."""
        if flagged is None:
            stake = np.log1p(self.cases) * np.log((len(self.log) + 1) / self.cases)
        else:
            by_variant = np.bincount(self.log.traces.variants.of_case, flagged)
            alarms = np.bincount(self.occurrences.activity, by_variant[self.occurrences.variant])
            stake = np.log1p(alarms + 0.5)  # a path without alarms today may have some next month
        return self.regularity**2 * stake

    @cached_property
    def regularity(self) -> Floats:
        """By activity, how often it keeps its usual neighbours: a path does, noise does not.

        The first sighting is no evidence, so it is not counted.
        """
        follows = self._directly_follows
        usual = (follows.max(axis=0) + follows.max(axis=1))[:-1] / 2
        return np.minimum((usual - 1) / follows.sum(axis=1)[:-1], 1 - 1 / self.cases)

    def shared_with_anchors(self, by_group: Floats) -> Floats:
        """By [wanted activity, activity], the latter's values summed over the cases with both."""
        groups = self.occurrences
        places = (groups.variant, groups.activity)
        anchors = csr_array((groups.cases * self.wanted[groups.activity], places))
        anchors.eliminate_zeros()
        return (anchors.T @ csr_array((by_group, places))).toarray()

    @cached_property
    def _novelty(self) -> Floats:
        """By [anchor, partner], how surprising the partner's neighbours are in the anchor's cases.

        It is highest for the path's other rare steps, and for ordinary steps that it moves.
        """
        surprise = np.log(len(self.log) / self._directly_follows.clip(1, len(self.log)))
        before, after = neighbours(self.occurrences.traces, len(self.cases))
        activities, events = self.occurrences.traces.values, self.occurrences.events
        by_event = surprise[before, activities] + surprise[activities, after]
        by_group = np.maximum.reduceat(by_event[events.values], events.offsets[:-1])
        return self.shared_with_anchors(by_group) / self.cases[:, None]

    @cached_property
    def _directly_follows(self) -> Integers:
        """How often the log goes from one activity to another. The last is a case's boundary."""
        traces, counts = self.occurrences.traces, self.log.traces.variants.counts
        size = len(self.cases) + 1
        sources, targets = directly_follows(traces, size - 1, size - 1)
        steps = sources.values.astype(np.int64) * size + targets.values
        follows = np.bincount(steps, counts[sources.owners], size * size)
        return follows.reshape(size, size).astype(np.int64)
