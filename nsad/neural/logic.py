"""How true a rule is of a reconstruction, differentiably.

`a` and `b` are the predicates P_i: by [case, position], the probability of the rule's first and
second activity. A unary rule ignores `b`. Positions from a case's length on are padding.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np
import torch
from ltn import fuzzy_ops
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from nsad.declare import formula as ltl
from nsad.declare.formula import Formula
from nsad.declare.offences import counts
from nsad.declare.rule import Rule
from nsad.declare.templates import Link, Reach
from nsad.declare.values import Values
from nsad.log.eventlog import Integers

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

# Given how far a target lies ahead of its activation.
_REACHES: dict[Reach, Callable[[Tensor], Tensor]] = {
    Reach.ANYWHERE: lambda ahead: torch.ones_like(ahead, dtype=torch.bool),
    Reach.LATER: lambda ahead: ahead >= 0,
    Reach.EARLIER: lambda ahead: ahead <= 0,
    Reach.NEXT: lambda ahead: ahead == 1,
    Reach.PREVIOUS: lambda ahead: ahead == -1,
    Reach.BEFORE_REPEAT: lambda ahead: ahead > 0,
    Reach.SINCE_LAST: lambda ahead: ahead <= 0,
}


@dataclass(frozen=True)
class Masks:
    """A rule's conditions as crisp predicates on the events that the cases really have."""

    active: Tensor  # [case, i]: it meets the activation condition
    paired: Tensor  # [case, i, j]: as activation and target, they meet the other conditions

    def __getitem__(self, cases: Tensor | Integers) -> "Masks":
        return Masks(self.active[cases], self.paired[cases])


def condition_masks(values: Values, rule: Rule, cases: Integers) -> Masks | None:
    """For these cases of `values.log`, padded to the longest. None without conditions."""
    if not rule.conditioned:
        return None
    values.require(rule)
    traces = values.log.traces
    lengths = traces.lengths[cases, None]
    events = traces.offsets[cases, None] + np.minimum(
        np.arange(lengths.max(initial=0)), lengths - 1
    )
    if not rule.links:
        active = torch.from_numpy(counts(values, rule, events))
        return Masks(active, active[:, :, None])
    i, j = np.broadcast_arrays(events[:, :, None], events[:, None, :])
    paired = values.holds(rule.target, i, j) & values.in_time(rule.time, i, j)
    return Masks(*map(torch.from_numpy, (values.holds(rule.activation, events, events), paired)))


def truth(rule: Rule, a: Tensor, b: Tensor, lengths: Tensor, masks: Masks | None = None) -> Tensor:
    """For each case, the truth of the rule's first-order formula under LTN's operators.

    A rule with conditions needs the `condition_masks` of the same cases.
    """
    if rule.conditioned and masks is None:
        raise ValueError(f"{rule} has conditions, and no masks were given.")
    real = torch.arange(a.shape[1]) < lengths[:, None]
    a, b = a.where(real, 0), b.where(real, 0)
    values = a.new_zeros(len(lengths))
    bands = lengths // LENGTH_BAND
    for band in bands.unique():
        cases = bands == band
        width = int(lengths[cases].max())
        grounding = _Grounding(a[cases, :width], b[cases, :width], lengths[cases, None])
        if masks is None:
            values[cases] = grounding.value(rule.formula, rows=1)[:, 0]
        else:
            own = Masks(masks.active[cases, :width], masks.paired[cases, :width, :width])
            values[cases] = grounding.under(rule, own)
    return values


@dataclass(frozen=True)
class _Grounding:
    a: Tensor
    b: Tensor
    lengths: Tensor  # [case, 1]

    def under(self, rule: Rule, masks: Masks) -> Tensor:
        """The truth of a rule with conditions, by case."""
        if rule.links:
            return reduce(AND, (self.linked(link, masks, rule.reflexive) for link in rule.links))
        narrowed = _Grounding(self.a * masks.active, self.b * masks.active, self.lengths)
        return narrowed.value(rule.formula, rows=1)[:, 0]

    def linked(self, link: Link, masks: Masks, reflexive: bool) -> Tensor:
        """For all i: activation(i) implies that some j in reach is its target, or that none is."""
        predicates = (self.a, self.a if reflexive else self.b)
        activation = predicates[link.trigger] * masks.active
        j = torch.arange(self.a.shape[1])
        ahead, real = j - j[:, None], j < self.lengths  # the former by [i, j]
        reach = _REACHES[link.reach](ahead) & (reflexive | (ahead != 0)) & real[:, None]
        targets = predicates[link.target][:, None] * (masks.paired & reach)
        if link.reach == Reach.BEFORE_REPEAT:
            targets = targets * NOT(activation[:, None] * (ahead > 0)).cumprod(2).roll(1, 2)
        elif link.reach == Reach.SINCE_LAST:
            targets = targets * NOT(activation[:, None] * (ahead < 0)).flip(2).cumprod(2).flip(2)
        # The exact disjunction: a mean would dilute the one target that the conditions leave.
        none = NOT(targets).prod(2)
        broken = AND(activation, none if link.wanted else NOT(none))
        return FOR_ALL(NOT(broken), dim=1, mask=real)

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
