"""What a judge trains on: faults in corrupted copies, against the events of intact cases."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from nsad.log.eventlog import Floats, Integers, Traces
from nsad.neural.batching import draw_weighted
from nsad.neural.sequence.corruption import crop
from nsad.neural.sequence.judges import Cells, Judge
from nsad.neural.sequence.pattern_counts import hashed, identities

BATCH = 192
CROPPED_SHARE = 0.1
MOST_INTACT_CELLS = 50_000
PLACING_WEIGHT = 0.3
EASY = 0.03  # how often a plainly sound event is drawn, beside one that looks like a fault
REDRAWS = 3


@dataclass(frozen=True)
class Exercises:
    judge: Judge
    faults: Cells
    beside: Cells  # for each fault, another event of its copy
    is_sound: Tensor  # whether that one is no fault itself
    intact: Cells
    weights: Floats  # of the intact cells, such that each case weighs the same

    @classmethod
    def of(
        cls,
        judge: Judge,
        cases: Traces,
        views: Integers,
        extra: Floats,
        recurrences: Floats,
        established: float,
        rng: np.random.Generator,
    ) -> "Exercises":
        """A copy is read as if so many `recurrences` of its deviation had been counted.

        An edit is no fault if each pattern that it makes is `established`, in so many cases.
        """
        cases = crop(cases, CROPPED_SHARE, rng)
        noisy, faulty = judge.corrupt(cases, rng)
        faulty[1, 0] |= not faulty.any()  # a column with one value may have been redrawn as it was
        rows, columns = np.nonzero(faulty)
        owners = noisy.owners[rows]
        chosen = draw_weighted(1 / np.bincount(owners)[owners], len(rows) * 2 // 3 + 1, rng)
        rows, columns, owners = rows[chosen], columns[chosen], owners[chosen]
        first, stop = noisy.offsets[owners], noisy.offsets[owners + 1]
        near = np.clip(rows + rng.choice((-2, -1, 1, 2), len(rows)), first, stop - 1)
        others = np.where(rng.random(len(rows)) < 0.5, near, rng.integers(first, stop))
        distinct, places = np.unique([rows, others], return_inverse=True)
        cells = judge.read(noisy, distinct, views, extra + recurrences)
        faults, beside = map(cells.take, places * judge.columns + columns)
        is_sound = torch.from_numpy(judge.judged(noisy)[others] & ~faulty[others, columns])
        if len(rare := (faults.features[:, 0].exp() < established).nonzero()[:, 0]):
            faults, beside, is_sound = faults.take(rare), beside.take(rare), is_sound[rare]

        keys = hashed(identities(cases), views)
        _, examples, copies = np.unique(keys, return_index=True, return_counts=True)
        cases = cases.take(examples)
        rows = rng.permutation(np.flatnonzero(judge.judged(cases)))
        rows = np.sort(rows[: MOST_INTACT_CELLS // judge.columns])
        intact = judge.read(cases, rows, views[examples], extra[examples])
        weights = np.repeat((copies / cases.lengths)[cases.owners[rows]], judge.columns)
        return cls(judge, faults, beside, is_sound, intact, weights / weights.sum())

    def losses(self, steps: int, rng: np.random.Generator) -> Iterator[Tensor]:
        """Events that look like faults are drawn more often, and weigh less in turn."""
        for part in np.array_split(np.arange(steps), min(steps, REDRAWS)):
            with torch.no_grad():
                chances = self.weights * (self.judge.network(*self.intact).sigmoid().numpy() + EASY)
            count = len(part) * BATCH
            intact = draw_weighted(chances, count, rng)
            weights = torch.from_numpy((self.weights / chances)[intact] * chances.sum()).float()
            faults = draw_weighted(np.ones(len(self.is_sound)), count, rng)
            drawn = self.faults.take(faults), self.beside.take(faults), self.intact.take(intact)
            features, names = (
                torch.cat([group.view(len(part), BATCH, -1) for group in groups], 1)
                for groups in zip(*drawn, strict=True)
            )
            names = names if self.judge.learns_names else names[..., :0]
            sound = self.is_sound[faults].view(-1, BATCH)
            for step, weight in enumerate(weights.view(-1, BATCH)):
                fault, beside, own = self.judge.network(features[step], names[step]).view(3, -1)
                placing = PLACING_WEIGHT * softplus(beside - fault) * sound[step]
                yield (softplus(-fault) + softplus(own) * weight + placing).mean()
