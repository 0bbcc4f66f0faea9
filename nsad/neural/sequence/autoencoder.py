"""The `sequence` method: a denoising autoencoder that keeps each event or replaces it."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot, softplus

from nsad.log.eventlog import Floats, Integers, Traces
from nsad.neural.autoencoder import Autoencoder, Pretrained, pool_odds
from nsad.neural.encoding import BLANK
from nsad.neural.sequence.exercises import Exercises
from nsad.neural.sequence.judge_training import ROUNDS, STEPS, JudgeTraining
from nsad.neural.sequence.judges import FlowJudge, Judge, ValueJudge
from nsad.neural.sequence.limits import joint_limit
from nsad.neural.training import Loss, TrainingPlan, train
from nsad.neural.usual_order import UsualOrder
from nsad.progress import OnProgress

PEAK_RATE = 0.015
EVEN_ODDS = float(np.log(2))  # the score from which a fault is more likely than none


class SequenceAutoencoder(Autoencoder):
    """An error is log(1 + odds of a fault): the cross-entropy of keeping the event as it is."""

    knows_values_only = True

    def __init__(self, sizes: list[int], longest: int) -> None:
        super().__init__(sizes, longest)
        self.order = UsualOrder()
        self.flow = FlowJudge(sizes)
        self.values = ValueJudge(sizes) if len(sizes) > 1 else None

    def pretrain(
        self, cases: Traces, weights: Floats, rng: np.random.Generator, on_progress: OnProgress
    ) -> Pretrained:
        judges = self._judges(cases)
        odds = np.zeros((len(judges), len(cases)))

        def losses() -> Iterator[Loss]:
            for judge, own in zip(judges, odds, strict=True):
                # Odd steps make their values look odd, so those cases say nothing of the limit.
                training, sound = JudgeTraining(judge, cases, weights, rng), odds.sum(0) <= 1
                yield from map(Loss, training.losses(sound))
                own[:] = training.finish(sound)

        rounds = ROUNDS * len(judges)
        plan = TrainingPlan(rounds * STEPS, PEAK_RATE, losses(), cycles=rounds)
        train(self, plan, "Pretraining", on_progress)
        next(plan.losses, None)  # the last judge finishes after the last step
        limit = joint_limit(odds, weights)
        for judge in judges:
            judge.prior -= np.log(limit)
        return Pretrained(np.log1p(odds.sum(0) / limit), EVEN_ODDS)

    def errors(self, cases: Traces) -> Floats:
        columns = []
        for judge in self._judges(cases):
            variants = judge.relevant(cases).variants
            log_odds = judge.measure(variants.traces, *judge.others(variants.traces))
            columns.append(np.logaddexp(0, log_odds)[variants.traces.events_of(variants.of_case)])
        return np.hstack(columns)

    def differentiable_errors(self, cases: Traces) -> Callable[[], Tensor]:
        prepared = [judge.prepare(judge.relevant(cases)) for judge in self._judges(cases)]
        return lambda: softplus(torch.cat([log_odds() for log_odds in prepared], 1))

    def reconstruction_loss(self, cases: Traces, rng: np.random.Generator) -> Tensor:
        """Keep the events of these cases, and not the faults in corrupted copies of them."""
        flows = self.flow.relevant(cases)
        exercises = Exercises.of(
            self.flow, flows, *self.flow.others(flows), np.zeros(1), np.inf, rng
        )
        return next(exercises.losses(1, rng))

    def pool(self, errors: Floats, offsets: Integers) -> Floats:
        return pool_odds(errors, offsets)

    def reconstruct(self, cases: Traces) -> Tensor:
        """The event's own activity or, as far as it is a fault, what its neighbours suggest."""
        flows = self.flow.relevant(cases)
        fault = self.flow.prepare(flows)().sigmoid()
        steps = np.where(flows.values[:, 0] < self.sizes[0], flows.values[:, 0], BLANK)
        own = one_hot(torch.from_numpy(steps).long(), self.sizes[0])
        return (1 - fault) * own + fault * torch.from_numpy(self.flow.suggestions(flows))

    def _judges(self, cases: Traces) -> list[Judge]:
        return (
            [self.flow, self.values] if self.values and cases.values.shape[1] > 1 else [self.flow]
        )
