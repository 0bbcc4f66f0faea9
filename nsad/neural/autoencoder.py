"""What the detector asks of an autoencoder."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

import numpy as np
from torch import Tensor, nn

from nsad.log.eventlog import Floats, Integers, Traces
from nsad.neural.knowledge import Knowledge
from nsad.neural.training import TrainingPlan


class Autoencoder(nn.Module, ABC):
    """Reads encoded cases. A higher error is always more anomalous."""

    # Whether fine-tuning is confined to what the rules excuse, or changes every case's score.
    selective: ClassVar[bool]

    def __init__(self, sizes: list[int], longest: int) -> None:
        """`sizes` counts the codes of each column, and `longest` the rows of the longest case."""
        super().__init__()
        self.sizes, self.longest = sizes, longest

    @abstractmethod
    def pretraining(self, cases: Traces, rng: np.random.Generator) -> TrainingPlan: ...

    @abstractmethod
    def fine_tuning(self, knowledge: Knowledge, rng: np.random.Generator) -> TrainingPlan: ...

    @abstractmethod
    def errors(self, cases: Traces) -> Floats:
        """By row and column, and never negative."""

    @abstractmethod
    def differentiable_errors(self, cases: Traces) -> Callable[[], Tensor]:
        """Prepare the cases once. Each call gives their present `errors`, with gradients."""

    @abstractmethod
    def reconstruction_loss(self, cases: Traces, rng: np.random.Generator) -> Tensor:
        """L_rec of one small batch."""

    @abstractmethod
    def pool(self, errors: Floats, offsets: Integers) -> Floats:
        """The score of each case, or of any other run of rows, from the errors of its rows."""

    @abstractmethod
    def reconstruct(self, cases: Traces) -> Tensor:
        """By row, the probability of each activity: the predicates P_i of the logic."""

    def scores(self, cases: Traces) -> Floats:
        return self.pool(self.errors(cases), cases.offsets)

    def own_threshold(
        self, cases: Traces, scores: Floats, rng: np.random.Generator
    ) -> float | None:
        """A threshold for these training cases, or None to leave it to a general heuristic."""
        return None
