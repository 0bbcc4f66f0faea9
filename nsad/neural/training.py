"""The one training loop."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn

from nsad.neural.optimiser import AdamW
from nsad.progress import OnProgress, Progress


@dataclass(frozen=True)
class Loss:
    value: Tensor
    satisfiability: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class TrainingPlan:
    """A run of training. Each loss is computed only after the step before it was taken."""

    steps: int
    peak_rate: float
    losses: Iterator[Loss]
    cycles: int = 1  # how often the learning rate rises and falls


def train(model: nn.Module, plan: TrainingPlan, stage: str, on_progress: OnProgress) -> None:
    optimiser = AdamW(model)
    for step, loss in zip(range(plan.steps), plan.losses, strict=False):
        done = step * plan.cycles % plan.steps / plan.steps
        warm_up, cool_down = 0.1 + done / 0.08, (1 - done) / 0.6
        loss.value.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step(plan.peak_rate * min(warm_up, 1, cool_down))
        on_progress(Progress(stage, step + 1, plan.steps, loss.value.item(), loss.satisfiability))


def torch_generator(rng: np.random.Generator) -> torch.Generator:
    return torch.Generator().manual_seed(int(rng.integers(2**62)))


def initialise(model: nn.Module, rng: np.random.Generator) -> None:
    """Draw all weights from `rng`. Torch's own defaults read a seed that all threads share."""
    generator = torch_generator(rng)
    for module in model.modules():
        for weights in module.parameters(recurse=False):
            if isinstance(module, nn.Embedding):
                nn.init.normal_(weights, generator=generator)
            else:
                bound = weights.shape[-1] ** -0.5 if weights.ndim > 1 else 0
                nn.init.uniform_(weights, -bound, bound, generator=generator)


@contextmanager
def one_thread() -> Iterator[None]:
    """These networks are too small to gain from more, and stall when cores are shared."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
