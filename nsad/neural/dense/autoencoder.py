"""The `paper` method: a dense denoising autoencoder over one-hot traces."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor, nn

from nsad.errors import NsadError
from nsad.log.eventlog import Floats, Integers, Traces
from nsad.neural.autoencoder import Autoencoder, Pretrained
from nsad.neural.batching import batches_of, sample
from nsad.neural.encoding import BLANK, EDGE, row_positions
from nsad.neural.knowledge import Knowledge
from nsad.neural.training import Loss, TrainingPlan, torch_generator, train
from nsad.progress import OnProgress

MAX_INPUTS, MAX_HIDDEN, MIN_WINDOW = 6000, 160, 2
BATCH_CASES, RARE_CASES = 64, 16
NOISE = 0.1
STEPS, PEAK_RATE = 700, 0.003
TUNING_STEPS, TUNING_RATE = 150, 0.006


class DenseAutoencoder(Autoencoder):
    """Its input has a fixed size, so a long case is read as several windows."""

    def __init__(self, sizes: list[int], longest: int) -> None:
        super().__init__(sizes, longest)
        self.window = min(longest, MAX_INPUTS // sum(sizes))
        if self.window < MIN_WINDOW:
            raise NsadError(
                f"The paper method takes at most {MAX_INPUTS // MIN_WINDOW:,} distinct activities "
                f"and attribute values, and this log has {sum(sizes):,}. Use the sequence method."
            )
        inputs = self.window * sum(sizes)
        hidden = min(max(inputs // 5, 16), MAX_HIDDEN)
        self.layers = nn.Sequential(
            nn.Linear(inputs, hidden),
            nn.ReLU(),
            nn.Linear(hidden, hidden),
            nn.ReLU(),
            nn.Linear(hidden, inputs),
        )

    def pretrain(
        self, cases: Traces, weights: Floats, rng: np.random.Generator, on_progress: OnProgress
    ) -> Pretrained:
        def losses() -> Iterator[Loss]:
            while True:
                yield Loss(self.reconstruction_loss(sample(cases, BATCH_CASES, rng), rng))

        train(self, TrainingPlan(STEPS, PEAK_RATE, losses()), "Pretraining", on_progress)
        return Pretrained(self.scores(cases), None)

    def fine_tuning(self, knowledge: Knowledge, rng: np.random.Generator) -> TrainingPlan:
        """t+ is half of L_rec. With less, the logic wins by leaving the rule's trigger out."""

        def losses() -> Iterator[Loss]:
            while True:
                rare = knowledge.sample_positives(RARE_CASES, rng)
                ordinary = sample(knowledge.ordinary, BATCH_CASES - RARE_CASES, rng)
                error = self.reconstruction_loss(rare, rng) + self.reconstruction_loss(
                    ordinary, rng
                )
                yield knowledge.loss(error, self.reconstruct, rng)

        return TrainingPlan(TUNING_STEPS, TUNING_RATE, losses())

    @torch.no_grad()
    def errors(self, cases: Traces) -> Floats:
        batches = batches_of(np.arange(len(cases)), cases.lengths, 256 * self.window)
        errors = [self.differentiable_errors(cases.take(batch))() for batch in batches]
        return torch.cat(errors).numpy()

    def differentiable_errors(self, cases: Traces) -> Callable[[], Tensor]:
        one_hot, rows = self._one_hot(cases)

        def errors() -> Tensor:
            squares = (self._probabilities(one_hot) - one_hot)[rows].square()
            sums = torch.stack([part.sum(1) for part in squares.split(self.sizes, 1)], 1)
            return sums / (self.window * sum(self.sizes))

        return errors

    def pool(self, errors: Floats, offsets: Integers) -> Floats:
        return np.add.reduceat(errors.sum(1), offsets[:-1])

    def reconstruct(self, cases: Traces) -> Tensor:
        one_hot, rows = self._one_hot(cases)
        return self._probabilities(one_hot)[rows, : self.sizes[0]]

    def reconstruction_loss(self, cases: Traces, rng: np.random.Generator) -> Tensor:
        """Per window and not per cell, so that λ_rec means the same for any vocabulary."""
        one_hot, _ = self._one_hot(cases)
        noisy = one_hot + NOISE * torch.randn(one_hot.shape, generator=torch_generator(rng))
        return (self._probabilities(noisy) - one_hot).square().sum(1).mean() * self.window

    def _one_hot(self, cases: Traces) -> tuple[Tensor, Tensor]:
        """The padded windows, a position to a row, and where the cases' own rows are."""
        padded = -(-cases.lengths // self.window) * self.window
        rows = (np.cumsum(padded) - padded)[cases.owners] + row_positions(cases)
        codes = np.full((padded.sum(), len(self.sizes)), EDGE)
        codes[rows] = np.where(cases.values < self.sizes, cases.values, BLANK)
        cells = torch.from_numpy(codes + np.cumsum(self.sizes) - self.sizes)
        one_hot = torch.zeros(len(codes), sum(self.sizes)).scatter_(1, cells, 1)
        return one_hot, torch.from_numpy(rows)

    def _probabilities(self, inputs: Tensor) -> Tensor:
        logits = self.layers(inputs.view(-1, self.window * sum(self.sizes))).view(inputs.shape)
        return torch.cat([part.softmax(1) for part in logits.split(self.sizes, 1)], 1)
