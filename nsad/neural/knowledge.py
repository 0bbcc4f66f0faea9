"""The ticked rules as a knowledge base for a Logic Tensor Network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from ltn.fuzzy_ops import AggregPMeanError, SatAgg
from torch import Tensor

from nsad.declare.rule import Rule
from nsad.log.eventlog import Integers, Traces
from nsad.neural.batching import sample
from nsad.neural.encoding import event_rows, join
from nsad.neural.logic import NOT, Masks, truth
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
    cases: Traces  # the whole log
    positive: Integers  # t+
    negative: Integers  # t-
    masks: Callable[[Integers], Masks | None] = lambda cases: None  # of the rule's conditions


@dataclass(frozen=True)
class Knowledge:
    axioms: Sequence[Axiom]
    ordinary: Traces  # cases that the model must not forget
    reconstruction_weight: float
    satisfiability_weight: float

    def sample_positives(self, count: int, rng: np.random.Generator) -> Traces:
        """Cases from t+, with the same weight for each rule however few cases it has."""
        axioms = [axiom for axiom in self.axioms if len(axiom.positive)]
        groups = [
            one.cases.take(rng.choice(one.positive, -(-count // len(axioms)))) for one in axioms
        ]
        return sample(join(*groups) if groups else self.ordinary, count, rng)

    def loss(
        self,
        error: Tensor,
        reconstruct: Reconstruct,
        rng: np.random.Generator,
        further: Sequence[Tensor] = (),
    ) -> Loss:
        """λ_rec · L_rec + λ_sat · (1 − SatAgg), over a few rules and the `further` axioms."""
        chosen = rng.permutation(len(self.axioms))[:AXIOMS_PER_STEP]
        levels = satisfiability([self.axioms[index] for index in chosen], reconstruct, rng)
        value = self.reconstruction_weight * error
        if truths := [*levels.values(), *further]:
            value = value + self.satisfiability_weight * (1 - SatAgg()(*truths))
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
            rng.permutation(side[axiom.cases.lengths[side] <= LONGEST_GROUNDED])[:most_cases]
            for side in (axiom.positive, axiom.negative)
        ]
        if len(chosen := np.concatenate(sides)):
            truths = _truths(axiom, chosen, reconstruct)
            positive, negative = truths.split([len(side) for side in sides])
            formulas = [
                FOR_ALL_CASES(side, dim=0) for side in (positive, NOT(negative)) if len(side)
            ]
            levels[str(axiom.rule)] = SatAgg()(*formulas)
    return levels


def _truths(axiom: Axiom, chosen: Integers, reconstruct: Reconstruct) -> Tensor:
    cases = axiom.cases.take(chosen)
    lengths, probabilities = cases.lengths - 2, reconstruct(cases)
    is_event = torch.from_numpy(event_rows(cases))
    predicates = probabilities[:, [axiom.codes[0], axiom.codes[-1]]][is_event]
    by_case = list(predicates.split(lengths.tolist()))
    a, b = torch.nn.utils.rnn.pad_sequence(by_case, batch_first=True).unbind(2)
    return truth(axiom.rule, a, b, torch.from_numpy(lengths), axiom.masks(chosen))
