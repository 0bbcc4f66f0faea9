import numpy as np
import pytest
import torch

from nsad.declare.rule import Rule
from nsad.neural.encoding import FIRST_NAME
from nsad.neural.knowledge import Axiom, Knowledge
from tests.neural.cases import SIZES, encoded

RULE = Rule("Chain Response", ("a", "b"))
CASES = encoded(["ab", "ac"])
KEPT, BROKEN, NONE = np.array([0]), np.array([1]), np.arange(0)


def perfectly(cases):
    return torch.nn.functional.one_hot(torch.from_numpy(cases.values[:, 0]), SIZES[0]).float()


def loss(positive, negative):
    axiom = Axiom(RULE, [FIRST_NAME, FIRST_NAME + 1], CASES, positive, negative)
    knowledge = Knowledge([axiom], CASES, reconstruction_weight=2, satisfiability_weight=3)
    return knowledge.loss(torch.tensor(5.0), perfectly, np.random.default_rng(0))


def test_the_loss_weighs_reconstruction_against_what_is_not_satisfied():
    result = loss(BROKEN, KEPT)
    level = result.satisfiability[str(RULE)]
    assert level < 0.1
    assert result.value.item() == pytest.approx(2 * 5 + 3 * (1 - level), abs=1e-3)


def test_t_plus_should_keep_the_rule_and_t_minus_break_it():
    assert loss(KEPT, BROKEN).satisfiability[str(RULE)] > 0.9


def test_an_empty_side_drops_out():
    assert loss(KEPT, NONE).satisfiability[str(RULE)] == pytest.approx(1, abs=1e-3)
    assert loss(NONE, NONE).value.item() == 10
