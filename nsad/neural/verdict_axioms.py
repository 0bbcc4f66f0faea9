"""The part of the knowledge base that learns from verdicts.

For each cause c there are two propositions with a trainable truth, Wrong(c) and Harmless(c). An
event is a fault if it breaks a rule that is wrong, or has a finding that is not harmless. Then:

- no event of a case judged legitimate is a fault;
- a case judged an anomaly has some fault, which is how a verdict on a case finds its events;
- all else keeps its value, so each proposition must outweigh the cases that it would change.
"""

from dataclasses import dataclass

import numpy as np
import torch
from ltn.fuzzy_ops import AggregMean
from torch import Tensor

from nsad.log.eventlog import Floats, Mask
from nsad.neural.logic import NOT

STEPS, RATE = 150, 0.3
_FOR_ALL = AggregMean()


@dataclass(frozen=True)
class Testimony:
    """Arrays by judged case and cause, and by cause."""

    anomalous: Mask  # by case; the others are legitimate
    found: Mask  # the case has an open finding of this cause
    breaks: Floats  # how telling it is that the case breaks this rule, from 0 to 1
    cost_of_wrong: Floats  # in verdicts
    cost_of_harmless: Floats


def learn_causes(testimony: Testimony, keeping: float, satisfying: float) -> tuple[Mask, Mask]:
    """By cause: whether it is wrong, and whether harmless. The weights are λ_rec and λ_sat."""
    found, breaks = (torch.tensor(by).float() for by in (testimony.found, testimony.breaks))
    anomalous = torch.tensor(testimony.anomalous)
    costs = torch.tensor(np.stack([testimony.cost_of_wrong, testimony.cost_of_harmless])).float()
    truths = torch.zeros_like(costs, requires_grad=True)
    for _ in range(STEPS):
        wrong, harmless = truths
        faults = found * NOT(harmless)
        axioms = torch.cat(
            [
                NOT(faults[~anomalous][found[~anomalous] > 0]),
                NOT(wrong.expand_as(breaks)[~anomalous][breaks[~anomalous] > 0]),
                _exists(faults[anomalous & found.any(1)]),
                _exists(breaks[anomalous] * wrong),
            ]
        )
        unsatisfied = len(axioms) * NOT(_FOR_ALL(axioms, dim=0)) if len(axioms) else 0
        loss = satisfying * unsatisfied + keeping * (costs * truths).sum()
        (gradient,) = torch.autograd.grad(loss, truths)
        with torch.no_grad():
            truths.sub_(RATE * gradient.clamp(-1, 1)).clamp_(0, 1)
    wrong_causes, harmless_causes = (truths > 0.5).numpy()
    return wrong_causes, harmless_causes


def _exists(truths: Tensor) -> Tensor:
    """The probabilistic sum. Unlike a p-mean, it does not shrink with the number of causes."""
    return NOT(NOT(truths).prod(dim=1))
