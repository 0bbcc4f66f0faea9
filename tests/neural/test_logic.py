from itertools import product

import numpy as np
import pytest
import torch

from nsad.declare.checking import check
from nsad.declare.decl import parse_rule
from nsad.declare.formula import SYMBOLS, A, B
from nsad.declare.rule import Rule
from nsad.declare.templates import TEMPLATES
from nsad.declare.values import Values
from nsad.neural import logic
from nsad.neural.logic import P, condition_masks, truth
from tests.declare import brute_force

RULES = [
    Rule(name, ("a", "b")[: template.arity], count)
    for name, template in TEMPLATES.items()
    for count in ((1, 2) if template.counted else (1,))
]
every_rule = pytest.mark.parametrize("rule", RULES, ids=str)


def crisp(traces):
    symbols = torch.tensor(traces)
    lengths = torch.full((len(traces),), symbols.shape[1])
    return (symbols == A).float(), (symbols == B).float(), lengths


def fuzzy(cases, positions):
    logits = torch.randn(3, cases, positions, generator=torch.Generator().manual_seed(0))
    return logits.softmax(dim=0)[:2]


def test_response_is_the_first_order_formula_under_p_means():
    a, b = fuzzy(1, 5)

    def p_mean(values):
        return (sum(value**P for value in values) / len(values)) ** (1 / P) if len(values) else 0

    implications = [1 - a[0, i] + a[0, i] * p_mean(b[0, i + 1 :]) for i in range(5)]
    expected = 1 - p_mean([1 - implication for implication in implications])
    actual = truth(Rule("Response", ("a", "b")), a, b, torch.tensor([5]))
    assert actual.item() == pytest.approx(expected.item(), abs=1e-3)


@every_rule
def test_on_crisp_traces_every_satisfying_one_is_truer_than_every_violating_one(rule):
    traces = list(product(SYMBOLS, repeat=4))
    accepted = torch.tensor([rule.automaton.accepts(trace) for trace in traces])
    values = truth(rule, *crisp(traces))
    assert values[accepted].min() > values[~accepted].max()


@every_rule
def test_padding_changes_nothing(rule):
    a, b = fuzzy(3, 7)
    lengths = torch.tensor([1, 6, 3])
    alone = [
        truth(rule, a[[i], :n], b[[i], :n], lengths[[i]]) for i, n in enumerate(lengths.tolist())
    ]
    assert torch.allclose(truth(rule, a, b, lengths), torch.cat(alone), atol=1e-5)


@every_rule
def test_gradients_are_finite_on_crisp_and_padded_traces(rule):
    a, b, lengths = crisp(list(product(SYMBOLS, repeat=3)))
    lengths[::2] = 1
    predicates = torch.stack([a, b]).requires_grad_()
    values = truth(rule, *predicates, lengths)
    values.sum().backward()
    assert values.isfinite().all()
    assert predicates.grad.isfinite().all()
    assert not predicates.grad[:, ::2, 1:].any()


def test_ascending_the_gradient_repairs_a_breach():
    logits = torch.tensor([[[3.0, 0, 0], [0, 0, 3], [0, 0, 3]]], requires_grad=True)
    optimiser = torch.optim.Adam([logits], lr=0.2, maximize=True)
    rule = Rule("Chain Response", ("a", "b"))
    assert not rule.automaton.accepts(logits[0].argmax(dim=1).tolist())
    for _ in range(40):
        optimiser.zero_grad()
        a, b, _ = logits.softmax(dim=2).unbind(dim=2)
        truth(rule, a, b, torch.tensor([3])).sum().backward()
        optimiser.step()
    assert rule.automaton.accepts(logits[0].argmax(dim=1).tolist())


def test_bands_and_pieces_give_the_same_values_and_gradients(monkeypatch):
    def evaluate():
        predicates = fuzzy(5, 6).clone().requires_grad_()
        rule = Rule("Alternate Succession", ("a", "b"))
        values = truth(rule, *predicates, torch.tensor([6, 2, 3, 1, 5]))
        return values, *torch.autograd.grad(values.sum(), predicates)

    whole = evaluate()
    monkeypatch.setattr(logic, "MAX_CELLS", 24)
    monkeypatch.setattr(logic, "LENGTH_BAND", 4)
    torch.testing.assert_close(evaluate(), whole)


def test_no_cases_give_no_values():
    assert truth(RULES[-1], *fuzzy(0, 4), torch.zeros(0, dtype=torch.long)).shape == (0,)


@pytest.mark.parametrize("name", TEMPLATES)
def test_with_conditions_the_cases_that_keep_a_rule_are_truer_than_those_that_break_it(name):
    cases = [case[:4] for case in brute_force.random_cases(300)]
    log, template = brute_force.log_from(cases), TEMPLATES[name]
    names = np.array([[e["activity"] for e in case] + [""] * (4 - len(case)) for case in cases])
    target = "different resource" if template.links else ""
    for pair in ["a"] if template.arity == 1 else ["a, b", "a, a"][: 1 + bool(template.links)]:
        rule = parse_rule(f"{name}[{pair}] |A.amount > 0 |{target} |0,3,h")
        a, b = (torch.tensor(names == x, dtype=torch.float, requires_grad=True) for x in "ab")
        masks = condition_masks(Values(log), rule, np.arange(len(log)))
        values = truth(rule, a, b, torch.from_numpy(log.traces.lengths), masks)
        broken = check(log, [rule], until="2030").violated[0]
        assert values[~broken].min() > values[broken].detach().numpy().max(initial=0)
        assert torch.autograd.grad(values.sum(), a)[0].isfinite().all()


def test_conditions_are_never_silently_dropped():
    with pytest.raises(ValueError, match="no masks"):
        truth(parse_rule("Absence[a] |A.x > 1 |"), *crisp([[A]]))
