"""Training a judge on a log that has anomalies of its own."""

from collections.abc import Iterator

import numpy as np
from torch import Tensor

from nsad.log.eventlog import Floats, Integers, Mask, Traces
from nsad.neural.batching import draw_weighted
from nsad.neural.sampling import rarest_counts
from nsad.neural.sequence.exercises import Exercises
from nsad.neural.sequence.judges import Judge
from nsad.neural.sequence.limits import Ratios, first_limit, highest_after_recount, last_limit
from nsad.neural.sequence.pattern_counts import identities

FOLDS = 5
ROUNDS, STEPS = 2, 130
MOST_COPIES, MOST_COPIED_ROWS = 8000, 200_000
RECURRING_COPIES = 0.3
# A pattern is part of the process once this share of all cases has it, and as many as this share of
# those with a rarer one: the noisier a log, the more often one deviation recurs.
ESTABLISHED, ESTABLISHED_IN_NOISE = 0.015, 0.3
SET_ASIDE_WEIGHT = 0.1


class JudgeTraining:
    """The first round learns from all cases. The second leaves out what the first found odd.

    A case and its copies are read against the other folds. Were its own share subtracted instead,
    the network would tell it from its copies by the missing one.
    """

    def __init__(
        self, judge: Judge, cases: Traces, weights: Floats, rng: np.random.Generator
    ) -> None:
        self.judge, self.weights, self.rng = judge, weights, rng
        self.variants = judge.relevant(cases).variants
        self.folds = rng.permutation(len(cases)) % FOLDS
        rows = np.average(cases.lengths, weights=weights)
        self.copies = int(np.clip(MOST_COPIED_ROWS / rows, FOLDS, MOST_COPIES))
        self.odd = np.zeros(len(cases), bool)
        self.highest = np.inf  # of the last limit
        usual = max(ESTABLISHED * weights.sum(), FOLDS)
        noisy = rarest_counts(judge.relevant(cases), weights) < usual
        self.established = max(usual, ESTABLISHED_IN_NOISE * weights[noisy].sum())

    def losses(self, among: Mask) -> Iterator[Tensor]:
        """The limits are read from the cases `among`."""
        judge, rng = self.judge, self.rng
        self._count()
        # Were every copy unique, a deviation that a handful of cases share would pass for normal.
        most = max(1, judge.policy.recurring * self.weights.sum())
        recurs = rng.random(self.copies) < RECURRING_COPIES
        exercises = self._exercises(np.floor(most ** rng.random(self.copies)) * recurs)
        judge.network.start_from(exercises.faults.features, exercises.beside.features)
        yield from exercises.losses(STEPS, rng)

        sources, views = self._draw(self.copies // 4)
        copies = self._ratios(judge.corrupt(sources, rng)[0], views, np.zeros(len(views)))
        ratios = self._ratios_of_log()
        log = Ratios(ratios[among], self.weights[among])
        limit = first_limit(log, copies, judge.policy)
        self.odd = ratios > limit
        if judge.recounts:
            self.highest = highest_after_recount(limit, log.share_above(limit), judge.policy)
            self._count()
        yield from self._exercises(np.zeros(self.copies)).losses(STEPS, rng)

    def finish(self, among: Mask) -> Floats:
        """Set the judge's prior so that odds above one are flagged, and give each case's odds."""
        ratios, weights = self._ratios_of_log(), self.weights[among]
        set_aside = float(np.average(self.odd[among], weights=weights))
        limit = last_limit(
            Ratios(ratios[among], weights), set_aside, self.highest, self.judge.policy
        )
        self.judge.prior.fill_(-np.log(limit))
        self.judge.features.drop_folds()
        return ratios / limit

    def _count(self) -> None:
        distinct, of_case = self.variants.traces, self.variants.of_case
        cells = self.folds * len(distinct) + of_case
        by_fold = np.bincount(cells, self.weights * ~self.odd, FOLDS * len(distinct))
        by_fold = by_fold.reshape(FOLDS, -1)
        whole = by_fold.sum(0)
        self.judge.features.count(distinct, np.vstack([whole, whole - by_fold], dtype=np.float32))
        each = whole / self.variants.counts
        self.judge.members.count(identities(distinct), np.arange(len(distinct)), each[None])

    def _draw(self, count: int) -> tuple[Traces, Integers]:
        """Cases, and the views that leave their folds out."""
        weights = self.weights * np.where(self.odd, SET_ASIDE_WEIGHT, 1)
        chosen = draw_weighted(weights, count, self.rng)
        return self.variants.traces.take(self.variants.of_case[chosen]), 1 + self.folds[chosen]

    def _exercises(self, recurrences: Floats) -> Exercises:
        cases, views = self._draw(self.copies)
        extra, established = np.zeros(len(cases)), self.established
        return Exercises.of(self.judge, cases, views, extra, recurrences, established, self.rng)

    def _ratios_of_log(self) -> Floats:
        distinct = self.variants.traces
        return self._ratios(distinct, *self.judge.others(distinct))[self.variants.of_case]

    def _ratios(self, cases: Traces, views: Integers, extra: Floats) -> Floats:
        odds = np.exp(self.judge.measure(cases, views, extra)).sum(1, dtype=float)
        return np.add.reduceat(odds, cases.offsets[:-1])
