"""Torch's AdamW kernel without `torch.optim`, whose first step imports a compiler for seconds."""

import torch
from torch import nn

SETTINGS = {"beta1": 0.9, "beta2": 0.98, "weight_decay": 0.01, "eps": 1e-8}


class AdamW:
    def __init__(self, model: nn.Module) -> None:
        # For each: the running means of its gradient and of the square, and the steps taken.
        self._state = [
            (weights, torch.zeros_like(weights), torch.zeros_like(weights), torch.zeros(()))
            for weights in model.parameters()
        ]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Moves the weights that have a gradient, and clears it."""
        moving = [(w, w.grad, *rest) for w, *rest in self._state if w.grad is not None]
        if moving:
            weights, gradients, means, squares, steps = map(list, zip(*moving, strict=True))
            for one, count in zip(weights, steps, strict=True):
                one.grad = None
                count += 1
            torch.ops.aten._fused_adamw_(
                *(weights, gradients, means, squares, [], steps),
                lr=rate,
                amsgrad=False,
                maximize=False,
                **SETTINGS,
            )
