"""The `sequence` method: a recurrent autoencoder that learns to point out noise."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from nsad.log.eventlog import Floats, Integers, Mask, Traces
from nsad.neural.autoencoder import Autoencoder
from nsad.neural.batching import batches_of, sample, similar_batches, training_batches
from nsad.neural.encoding import flows_of, join
from nsad.neural.knowledge import Knowledge
from nsad.neural.sequence.corruption import corrupt_flow, corrupt_values, crop
from nsad.neural.sequence.networks import FlowNetwork, ValueNetwork
from nsad.neural.sequence.pattern_counts import FlowCounts, ValueCounts
from nsad.neural.sequence.screening import screen
from nsad.neural.sequence.splicing import splice
from nsad.neural.training import Loss, TrainingPlan

# Longer rounds do harm: the networks then learn the log's own anomalies as normal.
STEPS_PER_ROUND, BATCH_ROWS, PEAK_RATE = 80, 1500, 0.01
# After each round but the last, cases whose log odds of a fault exceed these are set aside.
FLOW_CUTS, VALUE_CUTS = (-1.0, 1.5, 3.0), (0.0, 1.5, 2.5)
CROPPED_SHARE, LONGEST_IN_TRAINING = 0.08, 256
RECONSTRUCTION_WEIGHT, EVENT_WEIGHT = 3.0, 0.5

SCORING_ROWS = 8000
# Surprise catches what the noise never imitates, and says more the stricter the process is.
STRICT_AND_LOOSE, SURPRISE_WEIGHTS = (1.3, 2.0), (0.6, 0.3)
VALUE_PRIOR = -1.8  # in log odds: wrong values are one kind of deviation in about six
THRESHOLD_BASE, THRESHOLD_SLOPE, THRESHOLD_RANGE = -1.7, 2.1, (0.3, 4.8)
CORRUPTED_CASES, MEDIAN_ODDS = 1500, 0.37

TUNING_STEPS, TUNING_ROWS, TUNING_RATE = 80, 1000, 0.004
APPROVED_SHARE, MOST_APPROVED = 0.05, 1.0  # the share of the log that a rule counts as, and all do


class SequenceAutoencoder(Autoencoder):
    """An error is log(1 + odds of a fault), and a case's odds are the sum of its events' odds."""

    selective = True
    surprise_weight: Tensor

    def __init__(self, sizes: list[int], longest: int) -> None:
        super().__init__(sizes, longest)
        self.flow, self.flow_tallies = FlowNetwork(sizes[0]), FlowCounts()
        self.values, self.value_tallies = ValueNetwork(sizes[0], len(sizes) - 1), ValueCounts()
        self.register_buffer("surprise_weight", torch.zeros(()))

    def pretraining(self, cases: Traces, rng: np.random.Generator) -> TrainingPlan:
        rounds = len(FLOW_CUTS) + 1
        losses = self._pretraining_losses(cases, rng)
        return TrainingPlan(STEPS_PER_ROUND * rounds, PEAK_RATE, losses, cycles=rounds)

    def fine_tuning(self, knowledge: Knowledge, rng: np.random.Generator) -> TrainingPlan:
        """Teach the flow network that t+ is an ordinary path, and that its corruptions are not."""
        ordinary = flows_of(knowledge.ordinary)
        share = min(APPROVED_SHARE * len(knowledge.axioms), MOST_APPROVED)
        count = max(200, int(share * len(ordinary)))
        approved = flows_of(knowledge.sample_positives(count, rng))
        approved = join(approved, splice(approved, ordinary, rng))
        self.flow_tallies.count(join(ordinary, approved))
        self.flow.count_transitions(join(ordinary, approved))
        lessons = join(approved, sample(ordinary, len(approved), rng))
        errors = self._flow_losses(lessons, TUNING_STEPS, TUNING_ROWS, rng)
        losses = (knowledge.loss(error, self.reconstruct, rng) for error in errors)
        return TrainingPlan(TUNING_STEPS, TUNING_RATE, losses)

    def errors(self, cases: Traces) -> Floats:
        return self._errors(cases, cases)

    def differentiable_errors(self, cases: Traces) -> Callable[[], Tensor]:
        flow = self.flow_tallies.features(cases, cases)
        values = self.value_tallies.features(cases, cases) if cases.values.shape[1] > 1 else None

        def errors() -> Tensor:
            forward, backward, faults = self.flow(cases, flow)
            columns = [(faults + self.surprise_weight * forward.minimum(backward))[:, None]]
            if values is not None:
                columns.append(self.values(cases, values) + VALUE_PRIOR)
            return softplus(torch.cat(columns, 1))

        return errors

    def reconstruction_loss(self, cases: Traces, rng: np.random.Generator) -> Tensor:
        flows = flows_of(cases)
        forward, backward, _ = self.flow(flows, self.flow_tallies.features(flows, flows))
        return (forward + backward).mean()

    def pool(self, errors: Floats, offsets: Integers) -> Floats:
        return np.log1p(np.add.reduceat(np.expm1(errors).sum(1), offsets[:-1]))

    def reconstruct(self, cases: Traces) -> Tensor:
        return self.flow.reconstruct(cases)

    def own_threshold(self, cases: Traces, scores: Floats, rng: np.random.Generator) -> float:
        """The fewer anomalies a log seems to hold, the more evidence a flag needs.

        Half of all anomalies score above the median of corrupted cases, and hardly anything else.
        """
        sources = sample(cases, CORRUPTED_CASES, rng)
        corrupted, _ = corrupt_flow(sources, np.ones(len(sources), bool), self.sizes, rng)
        typical = np.median(self.pool(self._errors(corrupted, sources), corrupted.offsets))
        share = np.clip(2 * np.mean(scores > typical), 0.01, 0.5)
        log_odds = THRESHOLD_BASE + THRESHOLD_SLOPE * np.log((1 - share) / share)
        # The median case is normal. Where even it looks faulty, all odds are too high.
        inflation = max(1, np.expm1(np.median(scores)) / MEDIAN_ODDS)
        return float(np.log1p(inflation * np.exp(np.clip(log_odds, *THRESHOLD_RANGE))))

    def _pretraining_losses(self, cases: Traces, rng: np.random.Generator) -> Iterator[Loss]:
        self.flow_tallies.count(cases)
        self.value_tallies.count(cases)
        rows = int(np.clip(len(cases.values) // 4, BATCH_ROWS // 5, BATCH_ROWS))
        looseness, odd = screen(cases)
        self.surprise_weight.fill_(np.interp(looseness, STRICT_AND_LOOSE, SURPRISE_WEIGHTS))
        flows = valued = plausible = cases.take(np.flatnonzero(~odd))
        for cuts in (None, *zip(FLOW_CUTS, VALUE_CUTS, strict=True)):
            if cuts:
                flows, valued = self._trusted(plausible, *cuts)
            self.flow.count_transitions(flows)
            flow_losses = self._flow_losses(flows_of(flows), STEPS_PER_ROUND, rows, rng)
            value_losses = self._value_losses(valued, STEPS_PER_ROUND, rows // 2, rng)
            for flow, value in zip(flow_losses, value_losses, strict=True):
                yield Loss(flow + value)

    def _trusted(self, cases: Traces, flow_cut: float, value_cut: float) -> tuple[Traces, Traces]:
        """The cases whose flow looks sound, and those of them whose values do too."""
        logits, _ = self._read(cases, cases)
        odds = np.add.reduceat(np.exp(logits), cases.offsets[:-1])
        flow, value = odds[:, 0], odds[:, 1:].sum(1)
        sound = flow <= max(np.exp(flow_cut), np.quantile(flow, 0.3))
        all_sound = sound & (value <= max(np.exp(value_cut), np.median(value[sound])))
        return cases.take(np.flatnonzero(sound)), cases.take(np.flatnonzero(all_sound))

    def _flow_losses(
        self, cases: Traces, steps: int, rows: int, rng: np.random.Generator
    ) -> Iterator[Tensor]:
        sources, changed, batches = _plan(cases, steps, rows, rng)
        cropped = crop(sources, CROPPED_SHARE, LONGEST_IN_TRAINING, rng)
        noisy, faults = corrupt_flow(cropped, changed, self.sizes[:1], rng)
        features = self.flow_tallies.features(noisy, sources)
        for indices in batches:
            batch, events = noisy.take(indices), noisy.events_of(indices)
            forward, backward, logits = self.flow(batch, features[events])
            intact = torch.from_numpy(~changed[indices][batch.owners])
            reconstruction = ((forward + backward) * intact).sum() / intact.sum().clamp(min=1)
            denoising = _denoising_loss(logits[:, None], faults[events, None], batch)
            yield RECONSTRUCTION_WEIGHT * reconstruction + denoising

    def _value_losses(
        self, cases: Traces, steps: int, rows: int, rng: np.random.Generator
    ) -> Iterator[Tensor]:
        if len(self.sizes) == 1:
            yield from torch.zeros(steps)
            return
        sources, changed, batches = _plan(cases, steps, rows, rng)
        cropped = crop(sources, 0, LONGEST_IN_TRAINING, rng)
        noisy, faults = corrupt_values(cropped, changed, self.sizes, rng)
        features = self.value_tallies.features(noisy, sources)
        for indices in batches:
            batch, events = noisy.take(indices), noisy.events_of(indices)
            yield _denoising_loss(self.values(batch, features[events]), faults[events], batch)

    def _errors(self, cases: Traces, sources: Traces) -> Floats:
        log_odds, surprise = self._read(cases, sources)
        log_odds[:, 0] += self.surprise_weight.item() * surprise
        log_odds[:, 1:] += VALUE_PRIOR
        return np.logaddexp(0, log_odds)

    @torch.no_grad()
    def _read(self, cases: Traces, sources: Traces) -> tuple[Floats, Floats]:
        """The logits of a fault by row and column, and each step's surprise from both sides."""

        def with_sources(indices: Integers) -> tuple[Traces, Traces]:
            batch = cases.take(indices)
            return batch, batch if sources is cases else sources.take(indices)

        logits = np.empty(cases.values.shape, np.float32)
        surprise = np.empty(len(logits), np.float32)
        variant_of = flows_of(cases).variants.of_case
        examples = np.unique(variant_of, return_index=True)[1]
        for indices in similar_batches(examples, cases.lengths, SCORING_ROWS):
            batch, source = with_sources(indices)
            forward, backward, faults = self.flow(batch, self.flow_tallies.features(batch, source))
            rows = cases.events_of(indices)
            logits[rows, 0], surprise[rows] = faults, forward.minimum(backward)
        example_rows = cases.events_of(examples[variant_of])
        logits[:, 0] = logits[example_rows, 0]
        if cases.values.shape[1] > 1:
            for indices in batches_of(np.arange(len(cases)), cases.lengths, SCORING_ROWS):
                batch, source = with_sources(indices)
                features = self.value_tallies.features(batch, source)
                logits[cases.events_of(indices), 1:] = self.values(batch, features)
        return logits, surprise[example_rows]


def _plan(
    cases: Traces, steps: int, rows: int, rng: np.random.Generator
) -> tuple[Traces, Mask, Integers]:
    """The cases for so many steps, the half of them to corrupt, and the batches."""
    lengths = np.minimum(cases.lengths, LONGEST_IN_TRAINING)
    chosen, batches = training_batches(lengths, steps, rows, rng)
    return cases.take(chosen), rng.random(len(chosen)) < 0.5, batches


def _denoising_loss(logits: Tensor, faults: Mask, cases: Traces) -> Tensor:
    """Find each fault, and tell the cases with a fault from those without."""
    odds = torch.zeros(len(cases)).index_add(0, torch.from_numpy(cases.owners), logits.exp().sum(1))
    faulty = np.logical_or.reduceat(faults.any(1), cases.offsets[:-1])
    by_event, by_case = (
        binary_cross_entropy_with_logits(said, torch.from_numpy(truth).float(), reduction="sum")
        for said, truth in ((logits, faults), ((odds + 1e-12).log(), faulty))
    )
    return (EVENT_WEIGHT * by_event + by_case) / len(cases)
