"""How true a rule is of a reconstruction, differentiably.

`a` and `b` are the predicates P_i: by [case, position], the probability of the rule's first and
second activity. A unary rule ignores `b`. Positions from a case's length on are padding.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from ltn import fuzzy_ops
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from nsad.declare import formula as ltl
from nsad.declare.formula import Formula
from nsad.declare.rule import Rule

# At LTN's default of 2, one breach in a dozen events still scores 0.7. Gradients overflow above 10.
P = 6
EXISTS, FOR_ALL = fuzzy_ops.AggregPMean(P), fuzzy_ops.AggregPMeanError(P)
# The stable connectives would shift crisp values at each use; the quantifiers are guard enough.
NOT = fuzzy_ops.NotStandard()
AND, OR = fuzzy_ops.AndProd(stable=False), fuzzy_ops.OrProbSum(stable=False)

# Nested quantifiers are quadratic in the length, so a long case must not pad the short ones, and
# their [case, position, position] tensors are made a piece at a time.
LENGTH_BAND = 64
MAX_CELLS = 2**19


def truth(rule: Rule, a: Tensor, b: Tensor, lengths: Tensor) -> Tensor:
    """For each case, the truth of the rule's first-order formula under LTN's operators."""
    real = torch.arange(a.shape[1]) < lengths[:, None]
    a, b = a.where(real, 0), b.where(real, 0)
    values = a.new_zeros(len(lengths))
    bands = lengths // LENGTH_BAND
    for band in bands.unique():
        cases = bands == band
        width = int(lengths[cases].max())
        grounding = _Grounding(a[cases, :width], b[cases, :width], lengths[cases, None])
        values[cases] = grounding.value(rule.formula, rows=1)[:, 0]
    return values


@dataclass(frozen=True)
class _Grounding:
    a: Tensor
    b: Tensor
    lengths: Tensor  # [case, 1]

    def value(self, formula: Formula, rows: int) -> Tensor:
        """The formula's truth by [case, position], for the first `rows` positions."""
        width = self.a.shape[1]
        last = torch.arange(rows) >= self.lengths - 1
        match formula:
            case ltl.Is(symbol):
                return (self.a, self.b)[symbol][:, :rows]
            case ltl.Last():
                return last.to(self.a.dtype)
            case ltl.Not(inner):
                return NOT(self.value(inner, rows))
            case ltl.And(left, right):
                return AND(self.value(left, rows), self.value(right, rows))
            case ltl.Or(left, right):
                return OR(self.value(left, rows), self.value(right, rows))
            case ltl.Next(inner):
                return self.value(inner, width).roll(-1, dims=1)[:, :rows].where(~last, 0)
            case ltl.Eventually(inner) | ltl.Always(inner):
                quantifier = EXISTS if isinstance(formula, ltl.Eventually) else FOR_ALL
                values = self.value(inner, width)[:, None]
                return self.quantify(quantifier, rows, lambda window: values.expand(window.shape))
            case ltl.WeakUntil(left, right):
                # For all j >= i: left(j), or right(i) or ... or right(j). The running product is
                # that disjunction; one more quantifier would be cubic in the length.
                holds = self.value(left, width)[:, None]
                pending = NOT(self.value(right, width))[:, None]
                return self.quantify(
                    FOR_ALL,
                    rows,
                    lambda window: OR(holds, NOT(pending.where(window, 1).cumprod(2))),
                )
        raise TypeError(formula)

    def quantify(
        self, quantifier: fuzzy_ops.AggregationOperator, rows: int, body: Callable[[Tensor], Tensor]
    ) -> Tensor:
        """At each position i, over the window of events j >= i. The body is by [case, i, j]."""

        def at(i: Tensor) -> Tensor:
            j = torch.arange(self.a.shape[1])
            # Padding keeps itself in its window, since LTN gives NaN for an empty one.
            window = (j == i) | ((j > i) & (j < self.lengths[:, None]))
            return quantifier(body(window), dim=2, mask=window)

        pieces = torch.arange(rows)[:, None].split(max(1, MAX_CELLS // self.a.numel()))
        if len(pieces) == 1:
            return at(pieces[0])
        return torch.cat([checkpoint(at, i, use_reentrant=False) for i in pieces], dim=1)
