"""The counts behind Declare rules: which activities are present or absent around each other."""

from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor, nn

from nsad.log.eventlog import Floats, Integers, Traces
from nsad.neural.encoding import BLANK, FIRST_NAME, OPEN
from nsad.neural.sequence.pattern_counts import Query, Recurrences, log_count

Sets = NDArray[np.uint64]  # of partners, a bit for each

MOST_PARTNERS = 63  # the commonest activities; they fit one word, and the cost stays linear
NEAR = 3  # events

# How a partner can stand to an event. All but the last two exist for either side of it.
ABSENT, PRESENT, ABSENT_BETWEEN, ABSENT_NEAR, PRESENT_NEAR = range(5)
SIDE = 5
NOWHERE, SOMEWHERE = 2 * SIDE, 2 * SIDE + 1
RELATIONS = 2 * SIDE + 2


class Relations(nn.Module):
    """An event is described by its most unusual partner in each relation.

    ABSENT breaks Precedence or Response, ABSENT_BETWEEN (two occurrences of the event's activity)
    their Alternate forms, PRESENT their negations, NOWHERE Responded Existence, and SOMEWHERE Not
    Co-Existence. The NEAR ones are Chain rules that tolerate parallel work.
    """

    places: Tensor  # by activity, its place among the partners; 0 stands for nobody
    counts: Tensor  # by relation, view, activity and partner: the cases that show it
    chances: Tensor  # the cases that could have

    def __init__(self, activities: int) -> None:
        super().__init__()
        self.register_buffer("places", torch.zeros(activities, dtype=torch.int64))
        self.register_buffer("counts", torch.zeros(0))
        self.register_buffer("chances", torch.zeros(0))

    def count(self, cases: Traces, weights: Floats) -> None:
        steps, size = self._steps(cases), len(self.places)
        recurrences = Recurrences.of(steps, cases.owners)
        order = np.lexsort((steps, cases.owners))
        starts = np.flatnonzero(recurrences.earlier[order] == 0)
        firsts = order[starts]
        cells = steps[firsts] + size * np.arange(len(weights))[:, None]
        columns = np.broadcast_to(np.arange(len(firsts)), cells.shape)
        adding = csr_array(
            (weights[:, cases.owners[firsts]].ravel(), (cells.ravel(), columns.ravel())),
            (len(weights) * size, len(firsts)),
            np.float32,
        )
        having, repeating = (
            (adding @ among.astype(np.float32)).reshape(-1, size, 1)
            for among in (firsts >= 0, recurrences.later[firsts] > 0)
        )
        partners = FIRST_NAME + np.argsort(-having[0, FIRST_NAME:, 0], kind="stable")
        partners = np.append(BLANK, partners[:MOST_PARTNERS])
        self.places.zero_()[partners] = torch.arange(len(partners))

        shown = np.bitwise_or.reduceat(self._sets(cases, order, recurrences), starts, axis=1)
        counts = np.stack([adding @ _members(sets, len(partners)) for sets in shown])
        counts = counts.reshape(RELATIONS, len(weights), size, -1)
        chances = np.broadcast_to(having, counts.shape).copy()
        for side in (0, SIDE):
            chances[side + PRESENT] = chances[side + PRESENT_NEAR] = counts[SOMEWHERE]
            chances[side + ABSENT_BETWEEN] = repeating
        totals = np.maximum(weights.sum(1), 1)[:, None, None]
        chances[SOMEWHERE] *= having[:, None, partners, 0] / totals
        counts[..., 0] = chances[..., 0] = having[..., 0]
        self.counts, self.chances = torch.from_numpy(counts), torch.from_numpy(chances)
        vars(self).pop("_surprises", None)

    def drop_folds(self) -> None:
        self.counts, self.chances = self.counts[:, :1].clone(), self.chances[:, :1].clone()
        vars(self).pop("_surprises", None)

    def rarest(self, query: Query, recurrences: Recurrences) -> tuple[Floats, Floats]:
        """By relation and row, the cases that show what is most unusual, and that could have."""
        cases, rows, views, extra = query
        _, view_count, size, width = self.counts.shape
        cells = views * size + self._steps(cases)[rows]
        lines = cells + (extra < 0) * view_count * size
        partners = [
            (_members(sets, width) * surprises.take(lines, 0)).argmax(1)
            for sets, surprises in zip(
                self._sets(cases, rows, recurrences), self._surprises, strict=True
            )
        ]
        found = cells * width + np.stack(partners)
        found += np.arange(RELATIONS)[:, None] * self.counts[0].numel()
        return self.counts.numpy().take(found), self.chances.numpy().take(found)

    @cached_property
    def _surprises(self) -> NDArray[np.uint8]:
        """For a case that was not counted, then for one that was. Bytes are quick to compare."""
        counts, chances = self.counts.numpy(), self.chances.numpy()
        both = [log_count(chances - own) - log_count(counts - own) for own in (0, 1)]
        levels = np.clip(16 * np.concatenate(both, 1), 0, 255).astype(np.uint8)
        return levels.reshape(RELATIONS, -1, counts.shape[-1])

    def _steps(self, cases: Traces) -> Integers:
        return np.where(cases.values[:, 0] < len(self.places), cases.values[:, 0], BLANK)

    def _sets(self, cases: Traces, rows: Integers, recurrences: Recurrences) -> Sets:
        """By relation and row, the partners. Nothing is absent from a part that was not seen."""
        steps, places, owners = self._steps(cases), self.places.numpy(), cases.owners[rows]
        alone = np.uint64(1) << places.astype(np.uint64)
        first, last = cases.offsets[owners], cases.offsets[owners + 1] - 1
        previous, following = recurrences.previous[rows], recurrences.following[rows]
        near_first, near_last = np.maximum(rows - NEAR, first), np.minimum(rows + NEAR, last)
        spans = [(first, rows), (previous + 1, rows), (near_first, rows)]
        spans += [(rows + 1, last + 1), (rows + 1, following), (rows + 1, near_last + 1)]
        before, since, behind, after, until, ahead = _unions(alone[steps], np.array(spans))

        def absent(present: Sets, known: NDArray[np.bool_]) -> Sets:
            return ~present * known

        begun, ended = steps[first] != OPEN, steps[last] != OPEN
        sets = [absent(before, begun), before, absent(since, previous < rows)]
        sets += [absent(behind, steps[near_first] != OPEN), behind]
        sets += [absent(after, ended), after, absent(until, following > rows)]
        sets += [absent(ahead, steps[near_last] != OPEN), ahead]
        sets += [absent(before | after, begun & ended), before | after]
        return np.stack(sets) & ~alone[steps[rows]]


def _unions(sets: Sets, spans: Integers) -> Sets:
    """Over each span of rows, from two overlapping runs whose length is a power of two."""
    starts, stops = spans[:, 0].ravel(), spans[:, 1].ravel()
    levels = np.frexp(np.maximum(stops - starts, 0))[1]
    unions = np.zeros(len(starts), np.uint64)
    for level in range(levels.max(initial=0)):
        run, fitting = 1 << level, np.flatnonzero(levels == level + 1)
        unions[fitting] = sets[starts[fitting]] | sets[stops[fitting] - run]
        sets = sets[:-run] | sets[run:]
    return unions.reshape(len(spans), -1)


def _members(sets: Sets, width: int) -> NDArray[np.uint8]:
    return np.unpackbits(sets[:, None].view(np.uint8), 1, width, "little")
