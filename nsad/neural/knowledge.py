"""The ticked rules as a knowledge base for a Logic Tensor Network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from ltn.fuzzy_ops import AggregPMeanError, SatAgg
from torch import Tensor

from nsad.declare.rule import Rule
from nsad.log.eventlog import Traces
from nsad.neural.batching import sample, subsample
from nsad.neural.encoding import event_rows, join
from nsad.neural.logic import NOT, truth
from nsad.neural.training import Loss

FOR_ALL_CASES = AggregPMeanError(p=2)
CASES_PER_AXIOM = 12
AXIOMS_PER_STEP = 4
LONGEST_GROUNDED = 256  # rows; nested quantifiers are quadratic in the length of a case

Reconstruct = Callable[[Traces], Tensor]


@dataclass(frozen=True)
class Axiom:
    rule: Rule
    codes: list[int]  # of the rule's activities
    positive: Traces  # t+
    negative: Traces  # t-


@dataclass(frozen=True)
class Knowledge:
    axioms: Sequence[Axiom]
    ordinary: Traces  # cases that the model must not forget
    reconstruction_weight: float
    satisfiability_weight: float

    def sample_positives(self, count: int, rng: np.random.Generator) -> Traces:
        """Cases from t+, with the same weight for each rule however few cases it has."""
        groups = [axiom.positive for axiom in self.axioms if len(axiom.positive)]
        groups = groups or [self.ordinary]
        cases = join(*(sample(group, -(-count // len(groups)), rng) for group in groups))
        return sample(cases, count, rng)

    def loss(self, error: Tensor, reconstruct: Reconstruct, rng: np.random.Generator) -> Loss:
        """λ_rec · L_rec + λ_sat · (1 − SatAgg), over a few axioms at a time."""
        chosen = rng.permutation(len(self.axioms))[:AXIOMS_PER_STEP]
        levels = satisfiability([self.axioms[index] for index in chosen], reconstruct, rng)
        value = self.reconstruction_weight * error
        if levels:
            value = value + self.satisfiability_weight * (1 - SatAgg()(*levels.values()))
        return Loss(value, {name: level.item() for name, level in levels.items()})


def satisfiability(
    axioms: Sequence[Axiom],
    reconstruct: Reconstruct,
    rng: np.random.Generator,
    most_cases: int = CASES_PER_AXIOM,
) -> dict[str, Tensor]:
    """By rule: SatAgg(∀t+ Φ, ∀t− ¬Φ) on reconstructions. An empty side drops out."""
    levels = {}
    for axiom in axioms:
        sides = [
            subsample(side, side.lengths <= LONGEST_GROUNDED, most_cases, rng)
            for side in (axiom.positive, axiom.negative)
        ]
        if cases := join(*sides):
            truths = _truths(axiom, cases, reconstruct(cases))
            positive, negative = truths.split([len(side) for side in sides])
            formulas = [
                FOR_ALL_CASES(side, dim=0) for side in (positive, NOT(negative)) if len(side)
            ]
            levels[str(axiom.rule)] = SatAgg()(*formulas)
    return levels


def _truths(axiom: Axiom, cases: Traces, probabilities: Tensor) -> Tensor:
    lengths = cases.lengths - 2
    is_event = torch.from_numpy(event_rows(cases))
    predicates = probabilities[:, [axiom.codes[0], axiom.codes[-1]]][is_event]
    by_case = list(predicates.split(lengths.tolist()))
    a, b = torch.nn.utils.rnn.pad_sequence(by_case, batch_first=True).unbind(2)
    return truth(axiom.rule, a, b, torch.from_numpy(lengths))
