"""The two halves of the `sequence` method: one judges the steps, one the attribute values."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from nsad.cores import on_all_cores
from nsad.log.eventlog import Floats, Integers, Mask, Traces
from nsad.neural.batching import batches_of
from nsad.neural.encoding import BLANK, OPEN, event_rows, flows_of, row_positions
from nsad.neural.sequence.corruption import corrupt_flow, corrupt_values
from nsad.neural.sequence.features import Features, FlowFeatures, ValueFeatures
from nsad.neural.sequence.limits import Policy
from nsad.neural.sequence.network import MonotoneNetwork
from nsad.neural.sequence.pattern_counts import PatternCounts, Query, identities, neighbours

CELLS_AT_ONCE = 12_000
PIECE = 256  # rows; a longer case gets a deviation in each such piece
LIMIT = 30.0  # of log odds, either way, so that odds stay finite


class Cells(NamedTuple):
    """What a network reads of each row and column."""

    features: Tensor
    names: Tensor

    def take(self, indices: Integers | Tensor) -> "Cells":
        return Cells(*(part.index_select(0, torch.as_tensor(indices)) for part in self))


class Judge(nn.Module, ABC):
    policy: ClassVar[Policy]
    recounts: ClassVar[bool]  # whether cases that are set aside leave the counts
    learns_names: ClassVar[bool]  # in pretraining; fine-tuning always may
    prior: Tensor  # the log odds that a case has a fault of this kind

    def __init__(self, features: Features, sizes: list[int], names: int) -> None:
        super().__init__()
        self.features, self.sizes = features, sizes
        self.network = MonotoneNetwork(features.counted, features.plain, names)
        self.members = PatternCounts()  # by distinct case, how much one of them added to the counts
        self.register_buffer("prior", torch.zeros(()))

    @property
    def columns(self) -> int:
        return max(len(self.sizes) - 1, 1)

    @abstractmethod
    def relevant(self, cases: Traces) -> Traces:
        """The columns that this judge reads."""

    @abstractmethod
    def judged(self, cases: Traces) -> Mask:
        """The rows that can have a fault."""

    @abstractmethod
    def _corrupt(self, cases: Traces, rng: np.random.Generator) -> tuple[Traces, Mask]: ...

    @abstractmethod
    def _names(self, cases: Traces, rows: Integers) -> Integers:
        """By row and column, a few rows of the network's table of names."""

    def corrupt(self, cases: Traces, rng: np.random.Generator) -> tuple[Traces, Mask]:
        """Copies with a deviation each, and where it shows, by row and column."""
        counts = -(-cases.lengths // PIECE)
        owners = np.repeat(np.arange(len(cases)), counts)
        firsts = np.cumsum(counts) - counts
        shares = (np.arange(len(owners)) - firsts[owners]) / counts[owners]
        starts = cases.offsets[owners] + (shares * cases.lengths[owners]).astype(int)
        noisy, faults = self._corrupt(
            Traces(cases.values, np.append(starts, cases.offsets[-1])), rng
        )
        noisy = Traces(noisy.values, noisy.offsets[np.append(firsts, -1)])
        return noisy, faults & self.judged(noisy)[:, None]

    def read(self, cases: Traces, rows: Integers, views: Integers, extra: Floats) -> Cells:
        """`views` and `extra` are by case."""
        owners = cases.owners[rows]
        query = Query(cases, rows, views[owners], extra[owners].astype(np.float32))
        parts = self.features.describe(query), self._names(cases, rows)
        return Cells(*(torch.from_numpy(part.reshape(-1, part.shape[-1])) for part in parts))

    def others(self, cases: Traces) -> tuple[Integers, Floats]:
        """The views and extras that read each case against all counted cases but itself."""
        return np.zeros(len(cases), int), -self.members.look_up(identities(cases))

    def prepare(self, cases: Traces) -> Callable[[], Tensor]:
        """Each call gives the present log odds, with gradients."""
        cells = self.read(cases, np.arange(len(cases.values)), *self.others(cases))
        return lambda: self._log_odds(cases, cells)

    def _log_odds(self, cases: Traces, cells: Cells) -> Tensor:
        """By row and column, from all cells. A case's prior is shared out among them."""
        sizes = torch.from_numpy(cases.lengths[cases.owners, None] * np.float32(self.columns))
        ratios = self.network(*cells).view(-1, self.columns).clamp(-LIMIT, LIMIT)
        judged = torch.from_numpy(self.judged(cases))[:, None]
        return (ratios + self.prior - sizes.log().float()).where(judged, -LIMIT)

    def measure(self, cases: Traces, views: Integers, extra: Floats) -> Floats:
        """The log odds of any number of cases."""

        @torch.no_grad()
        def of(batch: Integers) -> Tensor:
            part = cases.take(batch)
            cells = self.read(part, np.arange(len(part.values)), views[batch], extra[batch])
            return self._log_odds(part, cells)

        batches = batches_of(np.arange(len(cases)), cases.lengths, CELLS_AT_ONCE // self.columns)
        return torch.cat(on_all_cores(of, filter(len, batches))).numpy()

    def _steps(self, cases: Traces, rows: Integers) -> Integers:
        steps = cases.values[rows, 0].astype(np.int64)
        return np.where(steps < self.sizes[0], steps, BLANK)


class FlowJudge(Judge):
    """With names, it would learn the log's own recurring anomalies by heart."""

    policy = Policy(recurring=0.01, suspect=2, tolerated=0.003, floor=0.5, rare_paths=0.03)
    recounts, learns_names = True, False
    features: FlowFeatures

    def __init__(self, sizes: list[int]) -> None:
        super().__init__(FlowFeatures(sizes[0]), sizes[:1], 3 * sizes[0])

    def relevant(self, cases: Traces) -> Traces:
        return flows_of(cases)

    def suggestions(self, cases: Traces) -> Floats:
        """By row, how likely each activity is between its neighbours."""
        before, after = cases.values[neighbours(cases, np.arange(len(cases.values)), -1, 1),]
        counts = self.features.between(before, np.arange(self.sizes[0]), after)
        return counts / counts.sum(1, keepdims=True)

    def judged(self, cases: Traces) -> Mask:
        return (row_positions(cases) > 0) & (cases.values[:, 0] != OPEN)

    def _corrupt(self, cases: Traces, rng: np.random.Generator) -> tuple[Traces, Mask]:
        return corrupt_flow(cases, self.sizes, rng)

    def _names(self, cases: Traces, rows: Integers) -> Integers:
        around = np.stack(neighbours(cases, rows, -1, 0, 1), 1)
        return self._steps(cases, around) + self.sizes[0] * np.arange(3)


class ValueJudge(Judge):
    """Were odd cases taken from its counts, rare staff would grow rarer still."""

    policy = Policy(recurring=0.002, suspect=10, tolerated=0.0005, floor=5)
    recounts, learns_names = False, True

    def __init__(self, sizes: list[int]) -> None:
        super().__init__(ValueFeatures(), sizes, sizes[0] * (len(sizes) - 1))

    def relevant(self, cases: Traces) -> Traces:
        return cases

    def judged(self, cases: Traces) -> Mask:
        return event_rows(cases)

    def _corrupt(self, cases: Traces, rng: np.random.Generator) -> tuple[Traces, Mask]:
        return corrupt_values(cases, self.sizes, rng)

    def _names(self, cases: Traces, rows: Integers) -> Integers:
        return (self._steps(cases, rows)[:, None] * self.columns + range(self.columns))[..., None]
