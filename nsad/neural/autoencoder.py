"""What the detector asks of an autoencoder."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np
from torch import Tensor, nn

from nsad.log.eventlog import Floats, Integers, Traces
from nsad.neural.usual_order import UsualOrder
from nsad.progress import OnProgress


class Pretrained(NamedTuple):
    scores: Floats  # of the training cases
    threshold: float | None  # None leaves it to a general heuristic


class Scorer(nn.Module, ABC):
    """Reads encoded cases. A higher error is always more anomalous."""

    knows_values_only: ClassVar[bool] = False  # whether it has no opinion of an unknown value
    order: UsualOrder | None  # of tied events; without it they are read as the file has them

    def __init__(self, sizes: list[int], longest: int) -> None:
        """`sizes` counts the codes of each column, and `longest` the rows of the longest case."""
        super().__init__()
        self.sizes, self.longest, self.order = sizes, longest, None

    @abstractmethod
    def errors(self, cases: Traces) -> Floats:
        """By row and column, and never negative."""

    @abstractmethod
    def pool(self, errors: Floats, offsets: Integers) -> Floats:
        """The score of each case, or of any other run of rows, from the errors of its rows."""

    def scores(self, cases: Traces) -> Floats:
        return self.pool(self.errors(cases), cases.offsets)


class Autoencoder(Scorer):
    """A scorer that can learn."""

    @abstractmethod
    def pretrain(
        self, cases: Traces, weights: Floats, rng: np.random.Generator, on_progress: OnProgress
    ) -> Pretrained:
        """`weights` say how many of the log's cases each of these stands for."""

    @abstractmethod
    def differentiable_errors(self, cases: Traces) -> Callable[[], Tensor]:
        """Prepare the cases once. Each call gives their present `errors`, with gradients."""

    @abstractmethod
    def reconstruction_loss(self, cases: Traces, rng: np.random.Generator) -> Tensor:
        """L_rec of one small batch."""

    @abstractmethod
    def reconstruct(self, cases: Traces) -> Tensor:
        """By row, the probability of each activity: the predicates P_i of the logic."""


def pool_odds(errors: Floats, offsets: Integers) -> Floats:
    """For errors of log(1 + odds): the odds of a run of rows are the sum of theirs."""
    return np.log1p(np.add.reduceat(np.expm1(errors).sum(1), offsets[:-1]))
