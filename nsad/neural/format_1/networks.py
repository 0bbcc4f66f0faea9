"""The two networks of format 1: one reads the steps, one the attribute values."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from nsad.log.eventlog import Floats, Traces
from nsad.neural.encoding import BLANK, OPEN, event_rows, row_positions
from nsad.neural.format_1.pattern_counts import FLOW_FEATURES, VALUE_FEATURES

EMBEDDING, STATE, HIDDEN = 32, 48, 64
SELDOM = -3.0  # the logit of a fault before any training
NEVER = -30.0  # the logit of a fault where there can be none


class Reading(NamedTuple):
    """By row. Both surprises are about the step from the row before to this one."""

    forward_surprise: Tensor
    backward_surprise: Tensor
    fault_logits: Tensor


class FlowNetwork(nn.Module):
    """Predicts each activity from either side, and says where the flow is broken."""

    def __init__(self, activities: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(activities, EMBEDDING)
        self.forwards, self.backwards = _Direction(activities), _Direction(activities)
        self.expectation = nn.Linear(STATE, STATE)
        self.head = nn.Sequential(nn.Linear(6 * STATE + FLOW_FEATURES + 4, HIDDEN), _Verdict())

    def forward(self, cases: Traces, features: Floats) -> Reading:
        steps, since_start, until_end = self._grid(cases)
        past, next_logits = self.forwards(self.embedding, steps, since_start, cases)
        future, previous_logits = self.backwards(self.embedding, steps, until_end, cases)
        before = steps.roll(1)
        follows = since_start > 0
        forward = cross_entropy(next_logits, steps.roll(-1), reduction="none").roll(1)
        backward = cross_entropy(previous_logits, before, reduction="none")
        seen = follows & (steps != OPEN) & (before != OPEN)
        forward, backward = forward * seen, backward * seen

        # Products let a small head see whether what follows fits what the past expects.
        expected = 2 * self.expectation(past.roll(1, 0))
        rest = future.roll(-1, 0) * (until_end > 0)[:, None]
        states = [
            past,
            past.roll(1, 0),
            future,
            future.roll(1, 0),
            expected * future,
            expected * rest,
        ]
        surprises = torch.stack([forward, backward, forward.roll(-1), backward.roll(-1)], 1)
        logits = self.head(
            torch.cat([*states, torch.from_numpy(features), surprises.detach() / 4], 1)
        )
        return Reading(forward, backward, logits.masked_fill(~follows | (steps == OPEN), NEVER))

    def _steps(self, cases: Traces) -> Tensor:
        return _known_steps(cases, self.embedding)

    def _grid(self, cases: Traces) -> tuple[Tensor, Tensor, Tensor]:
        since_start = row_positions(cases)
        until_end = cases.lengths[cases.owners] - 1 - since_start
        return self._steps(cases), torch.from_numpy(since_start), torch.from_numpy(until_end)


class ValueNetwork(nn.Module):
    """Says which attribute values are wrong, from counts alone: it cannot learn names by heart."""

    def __init__(self, activities: int, attributes: int) -> None:
        super().__init__()
        self.activity = nn.Embedding(activities, HIDDEN)
        self.attribute = nn.Embedding(attributes, HIDDEN)
        self.counts = nn.Linear(VALUE_FEATURES, HIDDEN)
        self.head = _Verdict()

    def forward(self, cases: Traces, features: Floats) -> Tensor:
        context = self.activity(_known_steps(cases, self.activity))[:, None] + self.attribute.weight
        logits = self.head(self.counts(torch.from_numpy(features)) + context / 10)
        return logits.masked_fill(torch.from_numpy(~event_rows(cases))[:, None], NEVER)


class _Direction(nn.Module):
    """An LSTM that corrects a table of transition counts."""

    table: Tensor

    def __init__(self, activities: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(EMBEDDING, STATE)
        self.correction = nn.Linear(STATE, activities)
        self.register_buffer("table", torch.zeros(activities, activities))

    def forward(
        self, embedding: nn.Embedding, steps: Tensor, times: Tensor, cases: Traces
    ) -> tuple[Tensor, Tensor]:
        cells = times * len(cases) + torch.from_numpy(cases.owners)
        padded = steps.new_zeros(int(cases.lengths.max()) * len(cases)).index_copy(0, cells, steps)
        states, _ = self.lstm(embedding(padded.view(-1, len(cases))))
        states = states.view(-1, STATE).index_select(0, cells)
        return states, self.correction(states) + self.table.index_select(0, steps)


class _Verdict(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.ReLU(), nn.Linear(HIDDEN, HIDDEN // 2), nn.LeakyReLU(0.2), nn.Linear(HIDDEN // 2, 1)
        )

    def forward(self, hidden: Tensor) -> Tensor:
        return (self.layers(hidden).squeeze(-1) + SELDOM).clamp(NEVER, -NEVER)


def _known_steps(cases: Traces, embedding: nn.Embedding) -> Tensor:
    steps = cases.values[:, 0].astype(np.int64)
    return torch.from_numpy(np.where(steps < embedding.num_embeddings, steps, BLANK))
