import copy

import torch

from nsad.neural.optimiser import AdamW


def test_it_takes_the_steps_of_torchs_own():
    ours = torch.nn.Sequential(torch.nn.Linear(3, 3), torch.nn.Linear(3, 3))
    theirs, inputs = copy.deepcopy(ours), torch.arange(6.0).view(2, 3)
    optimiser = AdamW(ours)
    reference = torch.optim.AdamW(theirs.parameters(), 0.1, (0.9, 0.98), fused=True)
    for layer in (0, 0, 1, 0):  # a layer without a gradient must stand still
        for model in (ours, theirs):
            model[layer](inputs).square().sum().backward()
        optimiser.step(0.1)
        reference.step()
        reference.zero_grad()
    assert all(map(torch.equal, ours.parameters(), theirs.parameters()))
