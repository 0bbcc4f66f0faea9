"""Fine-tuning on decisions: axioms on the predicate Fault(case, event), beside the paper's Φ."""

from collections.abc import Iterator

import numpy as np
import torch
from ltn.fuzzy_ops import AggregPMeanError
from torch import Tensor

from nsad.log.eventlog import Mask, Traces
from nsad.neural.autoencoder import Autoencoder
from nsad.neural.batching import sample
from nsad.neural.encoding import join
from nsad.neural.knowledge import Knowledge
from nsad.neural.logic import NOT
from nsad.neural.training import Loss, TrainingPlan

STEPS, RATE, REPLAYED_CASES = 60, 0.06, 8
EVENTS_OF_A_PATH = 4  # their errors add up, so each may have only its share of the threshold
NOTABLE = 0.15  # a truth of Fault
FOR_ALL_EVENTS = AggregPMeanError(p=4)


def teaching_plan(
    autoencoder: Autoencoder,
    knowledge: Knowledge,
    cases: Traces,
    allowed: Mask,
    threshold: float,
    rng: np.random.Generator,
) -> TrainingPlan:
    """The `allowed` rows of these cases are no faults, and all others keep their value."""
    errors, is_allowed = autoencoder.differentiable_errors(cases), torch.from_numpy(allowed)

    def fault() -> Tensor:
        """Unlike a probability, it still has a slope far above the threshold."""
        return (now := errors()) / (now + threshold / EVENTS_OF_A_PATH)

    def losses() -> Iterator[Loss]:
        with torch.no_grad():
            before = fault()
        # Most events of an allowed case never looked faulty, and would dilute those that do.
        cleared = is_allowed[:, None] & (before > NOTABLE)
        while True:
            now = fault()
            sides = NOT(now[cleared]), NOT((now - before)[~cleared].abs())
            axioms = [FOR_ALL_EVENTS(side.flatten(), dim=0) for side in sides if len(side)]
            replayed = join(
                knowledge.sample_positives(REPLAYED_CASES, rng),
                sample(knowledge.ordinary, REPLAYED_CASES, rng),
            )
            error = autoencoder.reconstruction_loss(replayed, rng)
            yield knowledge.loss(error, autoencoder.reconstruct, rng, axioms)

    return TrainingPlan(STEPS, RATE, losses())
