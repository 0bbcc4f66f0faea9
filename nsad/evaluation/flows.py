"""Control flow, written as the probability of every trace that it allows.

Listing the traces makes simulation one draw, and says exactly which traces are legitimate.
"""

from collections import defaultdict
from itertools import permutations, product
from math import prod

Trace = tuple[str, ...]
Flow = dict[Trace, float]


def sequence(*parts: Flow | str) -> Flow:
    """One part after another. A name stands for a single step."""
    flows = [{(part,): 1.0} if isinstance(part, str) else part for part in parts]
    joined: Flow = defaultdict(float)
    for pieces in product(*(flow.items() for flow in flows)):
        trace = tuple(activity for piece, _ in pieces for activity in piece)
        joined[trace] += prod(probability for _, probability in pieces)
    return dict(joined)


def choice(*branches: tuple[float, Flow | str]) -> Flow:
    """Exactly one branch, in proportion to its weight."""
    total = sum(weight for weight, _ in branches)
    mixed: Flow = defaultdict(float)
    for weight, branch in branches:
        for trace, probability in sequence(branch).items():
            mixed[trace] += probability * weight / total
    return dict(mixed)


def maybe(probability: float, *parts: Flow | str) -> Flow:
    return choice((probability, sequence(*parts)), (1 - probability, sequence()))


def any_order(*parts: Flow | str) -> Flow:
    return choice(*((1, sequence(*order)) for order in permutations(parts)))
