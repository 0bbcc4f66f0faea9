"""The `sequence` method: a recurrent autoencoder that learns to point out noise."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from nsad.log.eventlog import Integers, Traces
from nsad.neural.autoencoder import Autoencoder
from nsad.neural.corruption import corrupt_flow, corrupt_values, crop, splice
from nsad.neural.encoding import Booleans, Floats, flows_of, join
from nsad.neural.knowledge import Knowledge, sample
from nsad.neural.networks import FlowNetwork, ValueNetwork
from nsad.neural.tallies import FlowTallies, ValueTallies
from nsad.neural.training import Course, Loss, batches_of, draw

STEPS_PER_ROUND, BATCH_ROWS, SCORING_ROWS = 80, 1500, 8000
PEAK_RATE = 0.01
# After each round but the last, cases whose odds of a fault exceed these logits are set aside.
# Otherwise the networks would learn the log's own anomalies as normal.
FLOW_CUTS, VALUE_CUTS = (-1.0, 1.5, 3.0), (0.0, 1.5, 2.5)
CROPPED_SHARE, LONGEST_IN_TRAINING = 0.08, 256
RECONSTRUCTION_WEIGHT, EVENT_WEIGHT = 3.0, 0.5
# Surprise catches what the noise never imitates.
SURPRISE_WEIGHT = 0.3
VALUE_PRIOR = -1.0  # wrong values are one kind of deviation among several
THRESHOLD_BASE, THRESHOLD_SLOPE = 0.5, 1.25

TUNING_STEPS, TUNING_ROWS, TUNING_RATE = 80, 1000, 0.004
APPROVED_WEIGHT = 0.05  # the share of all cases that an approved path is counted as


class SequenceAutoencoder(Autoencoder):
    """An error is log(1 + odds of a fault), and a case's odds are the sum of its events' odds."""

    selective = True

    def __init__(self, sizes: list[int], longest: int) -> None:
        super().__init__(sizes, longest)
        self.flow, self.flow_tallies = FlowNetwork(sizes[0]), FlowTallies()
        self.values, self.value_tallies = ValueNetwork(sizes[0], len(sizes) - 1), ValueTallies()

    def pretraining(self, cases: Traces, rng: np.random.Generator) -> Course:
        steps = STEPS_PER_ROUND * (len(FLOW_CUTS) + 1)
        return Course(steps, PEAK_RATE, self._pretraining_losses(cases, rng))

    def fine_tuning(self, knowledge: Knowledge, rng: np.random.Generator) -> Course:
        """Teach the flow network that t+ is as ordinary as any path, and its corruptions are not."""
        ordinary = flows_of(knowledge.ordinary)
        count = max(200, int(APPROVED_WEIGHT * len(ordinary) * len(knowledge.axioms)))
        approved = flows_of(knowledge.sample_positives(count, rng))
        approved = join(approved, splice(approved, ordinary, rng))
        self.flow_tallies.count(join(ordinary, approved))
        self.flow.count_transitions(join(ordinary, approved))
        lessons = join(approved, sample(ordinary, len(approved), rng))
        errors = self._flow_losses(lessons, TUNING_STEPS, TUNING_ROWS, rng)
        losses = (knowledge.loss(error, self.reconstruct, rng) for error in errors)
        return Course(TUNING_STEPS, TUNING_RATE, losses)

    def errors(self, cases: Traces) -> Floats:
        return np.logaddexp(0, self._log_odds(cases, cases))

    def pool(self, errors: Floats, offsets: Integers) -> Floats:
        return np.log1p(np.add.reduceat(np.expm1(errors).sum(1), offsets[:-1]))

    def reconstruct(self, cases: Traces) -> Tensor:
        return self.flow.reconstruct(cases)

    def own_threshold(self, cases: Traces, scores: Floats, rng: np.random.Generator) -> float:
        """The fewer anomalies a log seems to hold, the more evidence a flag needs.

        Half of all anomalies score above the median of corrupted cases, and hardly anything else.
        """
        normal = sample(cases.take(np.flatnonzero(scores <= np.median(scores))), 1500, rng)
        corrupted, _ = corrupt_flow(normal, np.ones(len(normal), bool), self.sizes, rng)
        errors = np.logaddexp(0, self._log_odds(corrupted, normal))
        typical = np.median(self.pool(errors, corrupted.offsets))
        share = np.clip(2 * np.mean(scores > typical), 0.01, 0.5)
        self.debug = self.pool(errors, corrupted.offsets)
        return float(
            np.logaddexp(0, THRESHOLD_BASE - THRESHOLD_SLOPE * np.log(share / (1 - share)))
        )

    def _pretraining_losses(self, cases: Traces, rng: np.random.Generator) -> Iterator[Loss]:
        self.flow_tallies.count(cases)
        self.value_tallies.count(cases)
        flows = valued = cases
        rows = int(np.clip(len(cases.values) // 4, BATCH_ROWS // 5, BATCH_ROWS))
        for cuts in (None, *zip(FLOW_CUTS, VALUE_CUTS, strict=True)):
            if cuts:
                flows, valued = self._trusted(cases, *cuts)
            self.flow.count_transitions(flows)
            flow_losses = self._flow_losses(flows_of(flows), STEPS_PER_ROUND, rows, rng)
            value_losses = self._value_losses(valued, STEPS_PER_ROUND, rows // 2, rng)
            yield from (
                Loss(flow + value) for flow, value in zip(flow_losses, value_losses, strict=True)
            )

    def _trusted(self, cases: Traces, flow_cut: float, value_cut: float) -> tuple[Traces, Traces]:
        """The cases whose flow looks sound, and those of them whose values do too."""
        odds = np.add.reduceat(np.exp(self._log_odds(cases, cases, 0)), cases.offsets[:-1])
        flow, value = odds[:, 0], odds[:, 1:].sum(1)
        sound = flow <= max(np.exp(flow_cut), np.quantile(flow, 0.3))
        all_sound = sound & (value <= max(np.exp(value_cut + VALUE_PRIOR), np.median(value[sound])))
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

    @torch.no_grad()
    def _log_odds(
        self, cases: Traces, sources: Traces, surprise_weight: float | None = None
    ) -> Floats:
        surprise_weight = SURPRISE_WEIGHT if surprise_weight is None else surprise_weight
        log_odds = np.empty(cases.values.shape, np.float32)
        variants = Traces(cases.values[:, 0], cases.offsets).variants
        distinct = np.unique(variants.of_case, return_index=True)[1]
        by_length = distinct[np.argsort(cases.lengths[distinct], kind="stable")]
        for indices in _similar_batches(by_length, cases.lengths):
            batch = cases.take(indices)
            source = batch if sources is cases else sources.take(indices)
            forward, backward, logits = self.flow(batch, self.flow_tallies.features(batch, source))
            log_odds[cases.events_of(indices), 0] = logits + surprise_weight * forward.minimum(
                backward
            )
        log_odds[:, 0] = log_odds[cases.events_of(distinct[variants.of_case]), 0]
        if cases.values.shape[1] > 1:
            for indices in batches_of(np.arange(len(cases)), cases.lengths, SCORING_ROWS):
                batch = cases.take(indices)
                source = batch if sources is cases else sources.take(indices)
                logits = self.values(batch, self.value_tallies.features(batch, source))
                log_odds[cases.events_of(indices), 1:] = logits + VALUE_PRIOR
        return log_odds


def _plan(
    cases: Traces, steps: int, rows: int, rng: np.random.Generator
) -> tuple[Traces, Booleans, list[Integers]]:
    """Cases for so many steps, the half to corrupt, and batches of loosely similar lengths."""
    per_batch = max(4, int(rows / np.minimum(cases.lengths, LONGEST_IN_TRAINING).mean()))
    lengths = cases.lengths[chosen := draw(len(cases), steps * per_batch, rng)]
    chosen = chosen[np.argsort(np.log(lengths) + LOOSE * rng.normal(size=len(chosen)))]
    batches = rng.permutation(np.arange(len(chosen)).reshape(steps, per_batch))
    return cases.take(chosen), rng.random(len(chosen)) < 0.5, list(batches)


LOOSE = 1.0


def _similar_batches(by_length: Integers, lengths: Integers) -> Iterator[Integers]:
    """Batches in which padding at most doubles the work."""
    octaves = np.log2(lengths[by_length]).astype(int)
    for octave in np.unique(octaves):
        yield from batches_of(by_length[octaves == octave], lengths, SCORING_ROWS)


def _denoising_loss(logits: Tensor, faults: Booleans, cases: Traces) -> Tensor:
    """Find each fault, and tell the cases with a fault from those without."""
    odds = torch.zeros(len(cases)).index_add(0, torch.from_numpy(cases.owners), logits.exp().sum(1))
    faulty = np.logical_or.reduceat(faults.any(1), cases.offsets[:-1])
    by_event, by_case = (
        binary_cross_entropy_with_logits(said, torch.from_numpy(truth).float(), reduction="sum")
        for said, truth in ((logits, faults), ((odds + 1e-12).log(), faulty))
    )
    return (EVENT_WEIGHT * by_event + by_case) / len(cases)
