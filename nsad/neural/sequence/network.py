"""The network that turns an event's features into the log odds of a fault."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, linear

HIDDEN = 48


class MonotoneNetwork(nn.Module):
    """The rarer a pattern, the odder the event, whatever the weights.

    So a deviation that the noise never imitates is still odder than a milder one that it does.
    """

    centre: Tensor
    scale: Tensor

    def __init__(self, counted: int, plain: int, names: int) -> None:
        """Of the features, the first `counted` are how common something is."""
        super().__init__()
        self.counted = counted
        self.first = nn.Linear(counted + plain, HIDDEN)
        self.names = nn.Parameter(torch.zeros(names, HIDDEN))
        self.second = nn.Linear(HIDDEN, HIDDEN // 2)
        self.last = nn.Linear(HIDDEN // 2, 1)
        self.register_buffer("centre", torch.zeros(counted + plain))
        self.register_buffer("scale", torch.ones(counted + plain))

    @torch.no_grad()
    def start_from(self, *examples: Tensor) -> None:
        """Weights of one sign add up where others cancel, so they start small."""
        features = torch.cat(examples)
        self.centre, self.scale = features.mean(0), 1 / (features.std(0, correction=0) + 0.3)
        self.names.zero_()
        for layer in (self.first, self.second, self.last):
            layer.weight /= 2

    def forward(self, features: Tensor, names: Tensor) -> Tensor:
        """By event. `names` are the few that stand around it, if any; they shift the limit."""
        weight = self.first.weight
        weight = torch.cat([-weight[:, : self.counted].abs(), weight[:, self.counted :]], 1)
        weight = weight * self.scale
        hidden = linear(features, weight, self.first.bias - weight @ self.centre)
        if names.numel():
            hidden = hidden + embedding_bag(names, self.names, mode="sum")
        for layer in (self.second, self.last):
            hidden = linear(_bend(hidden), layer.weight.abs(), layer.bias)
        return hidden[:, 0]


def _bend(hidden: Tensor) -> Tensor:
    """Half of the units bend up and half down. With one kind, the network would be convex."""
    signs = 1 - 2 * (torch.arange(hidden.shape[1]) % 2.0)
    return (hidden * signs).relu_() * signs
