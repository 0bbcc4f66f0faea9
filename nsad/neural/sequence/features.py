"""What the networks read: how many other cases share each pattern around an event.

They see counts where a plain network would see names, so they cannot learn a log's own anomalies by
heart, and a one-off looks as new in training as it will next month.
"""

from abc import ABC, abstractmethod

import numpy as np
from torch import nn

from nsad.log.eventlog import Floats, Integers, Mask, Traces
from nsad.neural.encoding import BLANK, OPEN, row_positions
from nsad.neural.sequence.pattern_counts import (
    Hashes,
    PatternCounts,
    Query,
    Recurrences,
    hashed,
    log_count,
    neighbours,
)
from nsad.neural.sequence.relations import RELATIONS, SIDE, Relations


class Features(nn.Module, ABC):
    """The first `counted` features can only make an event less odd as they grow.

    The very first is the count of the event's rarest pattern.
    """

    counted: int
    plain: int

    def __init__(self) -> None:
        super().__init__()
        self.patterns = PatternCounts()

    @abstractmethod
    def count(self, cases: Traces, weights: Floats) -> None:
        """Count the cases anew, once for each view: `weights` are by view and case."""

    def drop_folds(self) -> None:
        """Keep only the view of all cases."""
        self.patterns.drop_folds()

    @abstractmethod
    def describe(self, query: Query) -> Floats:
        """By row, column and feature."""


# Runs of steps, as places relative to an event, and the shorter runs that each is a share of.
RUNS = {
    (0,): (),
    (-1,): (),
    (1,): (),
    (-1, 0): ((0,), (-1,)),
    (0, 1): ((0,), (1,)),
    (-2, -1): ((-1,),),
    (-1, 1): ((-1,),),
    (-2, 0): ((0,),),
    (-2, -1, 0): ((-2, -1), (-1, 0)),
    (-1, 0, 1): ((-1, 0), (0, 1)),
    (0, 1, 2): ((0, 1),),
    (-2, -1, 0, 1): ((-2, -1, 0), (-1, 0, 1)),
}


class FlowFeatures(Features):
    counted = len(RUNS) + sum(map(len, RUNS.values())) + RELATIONS + SIDE + 14
    plain = RELATIONS + SIDE + 11

    def __init__(self, activities: int) -> None:
        super().__init__()
        self.relations = Relations(activities)

    def count(self, cases: Traces, weights: Floats) -> None:
        recurrences = Recurrences.of(cases.values[:, 0], cases.owners)
        patterns, _ = self._patterns(cases, np.arange(len(cases.values)), recurrences)
        self.patterns.count(patterns, cases.owners, weights)
        self.relations.count(cases, weights)

    def drop_folds(self) -> None:
        super().drop_folds()
        self.relations.drop_folds()

    def between(self, before: Integers, steps: Integers, after: Integers) -> Floats:
        """In proportion to how often each of the `steps` stands between these two."""
        runs = {(0,): [steps], (-1, 0): [before, steps], (0, 1): [steps, after]}
        alone, entering, leaving = (
            self.patterns.look_up(hashed(list(RUNS).index(run), *parts))
            for run, parts in runs.items()
        )
        return np.exp(log_count(entering) + log_count(leaving) - log_count(alone)) * (alone > 0)

    def describe(self, query: Query) -> Floats:
        cases, rows, views, extra = query
        recurrences = Recurrences.of(cases.values[:, 0], cases.owners)
        patterns, seen = self._patterns(cases, rows, recurrences)
        counts = log_count(self.patterns.look_up(patterns, views) + extra)
        # What reaches into a part that was not seen counts as common as the step itself.
        counts = np.where(seen, counts, counts[0])
        runs = dict(zip(RUNS, counts, strict=False))
        shares = [runs[run] - runs[part] for run, parts in RUNS.items() for part in parts]
        nth, nth_last, total, whole, prefix, shorter, suffix, longer = counts[len(RUNS) :]
        shares += [nth - counts[0], nth_last - counts[0], total - counts[0]]
        shares += [prefix - shorter, longer - suffix]

        (before,) = neighbours(cases, rows, -1)
        distinct, first, places = np.unique([rows, before], return_index=True, return_inverse=True)
        both = Query(cases, distinct, views[first % len(rows)], extra[first % len(rows)])
        shown, chances = (
            log_count(np.vstack([found[:, places[0]], found[SIDE : 2 * SIDE, places[1]]]) + extra)
            for found in self.relations.rarest(both, recurrences)
        )
        earlier, later = recurrences.earlier[rows], recurrences.later[rows]
        steps, lengths = cases.values[:, 0], cases.lengths[cases.owners[rows]]
        plain = [earlier > 0, later > 0, steps[rows] == steps[before], *~seen[len(RUNS) :][:2]]
        plain += [
            np.log(lengths),
            np.log1p(earlier + later),
            steps[rows] <= OPEN,
            steps[before] <= OPEN,
        ]
        plain += [~seen[3], ~seen[4]]
        rarest = np.minimum(counts[: len(RUNS)].min(0), shown.min(0))
        features = [rarest, counts, shares, shown - chances, shown, plain]
        return np.vstack(features, dtype=np.float32).T[:, None]

    def _patterns(
        self, cases: Traces, rows: Integers, recurrences: Recurrences
    ) -> tuple[Hashes, Mask]:
        """By pattern and row, with whether all of it was seen."""
        steps, owners = cases.values[:, 0], cases.owners[rows]
        shifts = range(-2, 3)
        around = dict(zip(shifts, steps[neighbours(cases, rows, *shifts),], strict=True))
        patterns = [
            hashed(kind, *(around[shift] for shift in run)) for kind, run in enumerate(RUNS)
        ]
        seen = [np.all([around[shift] != OPEN for shift in run], 0) for run in RUNS]

        first, stop = cases.offsets[owners], cases.offsets[owners + 1]
        begun, ended = steps[first] != OPEN, steps[stop - 1] != OPEN
        earlier, later = recurrences.earlier[rows], recurrences.later[rows]
        numbers = (earlier, later, earlier + later)
        patterns += [hashed(-kind, around[0], number) for kind, number in enumerate(numbers, 2)]
        positions = row_positions(cases)
        since, until = (
            np.append(0, hashed(kind, places, steps).cumsum())
            for kind, places in enumerate((positions, cases.lengths[cases.owners] - positions))
        )
        (before,) = neighbours(cases, rows, -1)
        patterns += [since[end] - since[first] for end in (stop, rows + 1, before + 1)]
        patterns += [until[stop] - until[start] for start in (rows, before)]
        seen += [begun, ended, begun & ended, begun & ended, begun, begun, ended, ended]
        return np.stack(patterns), np.stack(seen)


class ValueFeatures(Features):
    counted, plain = 15, 14

    def count(self, cases: Traces, weights: Floats) -> None:
        patterns = self._patterns(cases, np.arange(len(cases.values)))
        self.patterns.count(patterns, cases.owners[:, None], weights)

    def describe(self, query: Query) -> Floats:
        cases, rows, views, extra = query
        counts = self.patterns.look_up(self._patterns(cases, rows), views[:, None])
        logs, beside_others = np.split(log_count(counts + extra[:, None]), [11])
        value, step, before, after, with_step, with_before, with_after, *longer = logs
        steps, with_steps, handover, with_handover = longer
        shares = [with_step - step, with_before - before, with_after - after, with_steps - steps]
        shares += [with_handover - handover, with_step - value]
        oddest = beside_others.min(0)
        shares += [oddest - value, (beside_others - value.T[:, :, None]).min(0), oddest]
        values = cases.values[:, 1:]
        own, last, following = values[neighbours(cases, rows, 0, -1, 1),]
        recurrences = [Recurrences.of(column, cases.owners)[:2] for column in values.T]
        elsewhere = np.transpose(recurrences, (1, 2, 0))[:, rows] > 0
        echoes = [own == last, own == following, last == following, *elsewhere]
        echoes += [last <= OPEN, following <= OPEN, own == BLANK]
        joint = [with_step, with_before, with_after, with_steps, with_handover]
        joint.insert(0, np.minimum(np.min(joint, 0), oddest))
        contexts = [value, step, before, after, steps, handover]
        return np.stack([*joint, *shares, *contexts, *echoes], dtype=np.float32).transpose(1, 2, 0)

    def _patterns(self, cases: Traces, rows: Integers) -> Hashes:
        here, last, following = cases.values[neighbours(cases, rows, 0, -1, 1),]
        step, value, before, after = here[:, :1], here[:, 1:], last[:, 1:], following[:, 1:]
        columns = np.arange(value.shape[1])
        patterns = [hashed(1, columns, alone) for alone in (value, before, after)]
        patterns.insert(1, hashed(2, columns, step))
        patterns += [hashed(3, columns, step, value)]
        patterns += [hashed(4, columns, before, value), hashed(4, columns, value, after)]
        for kind, context in enumerate((last[:, :1], before), start=5):
            in_context = hashed(kind, columns, context, step)
            patterns += [in_context, hashed(in_context, value)]
        patterns += [hashed(7, columns, other, value[:, [other]], value) for other in columns]
        return np.stack(patterns)
