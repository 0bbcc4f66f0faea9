"""The order in which activities usually come, for events whose times do not say."""

import numpy as np
import torch
from torch import Tensor, nn

from nsad.log.eventlog import Integers, Mask, Traces
from nsad.neural.encoding import BLANK

REACH = 8  # events; how far apart two activities still say something about their order
MOST_COMPARED = 32  # distinct activities at one time
SELDOM = 0.02  # of the ways on from an activity, a share that may be noise


class UsualOrder(nn.Module):
    """`tied` marks the rows with the time of the row before. Their order is never read."""

    leads: Tensor  # by pair of activities, from -2 to 2: how surely the first comes first
    follows: Tensor  # whether the second is seen directly after the first

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("leads", torch.zeros(BLANK + 1, BLANK + 1, dtype=torch.int8))
        self.register_buffer("follows", torch.zeros_like(self.leads, dtype=torch.bool))

    def learn(self, cases: Traces, tied: Mask, activities: int) -> None:
        steps, moments = cases.values[sorted_ties(cases, tied), 0].astype(int), np.cumsum(~tied)
        pairs, weights = [], []
        for shift in range(1, REACH + 1):
            apart: Integers = moments[shift:] - moments[:-shift]
            ordered = (apart > 0) & (cases.owners[shift:] == cases.owners[:-shift])
            pairs.append((steps[:-shift] * activities + steps[shift:])[ordered])
            weights.append(1 / apart[ordered] ** 2)
        first = np.bincount(np.concatenate(pairs), np.concatenate(weights), activities**2)
        first = first.reshape(activities, -1).astype(np.float32)
        leads = np.rint(2 * (first - first.T) / (first + first.T + 0.1))
        self.leads = torch.from_numpy(leads.astype(np.int8))
        alone = ~(tied | np.roll(tied, -1))
        direct = (steps[:-1] * activities + steps[1:])[alone[:-1] & alone[1:]]
        counts = np.bincount(direct, minlength=activities**2).reshape(activities, -1)
        self.follows = torch.from_numpy(counts > SELDOM * counts.sum(1, keepdims=True))

    def arrange(self, cases: Traces, tied: Mask) -> Integers:
        """The rows, with those of one time by how many of the others they usually precede."""
        order = sorted_ties(cases, tied)
        places = np.flatnonzero(tied | np.roll(tied, -1))
        steps, moments = cases.values[order[places], 0], np.cumsum(~tied[places]) - 1
        is_new = np.diff(steps, prepend=-1) | np.diff(moments, prepend=-1) != 0
        firsts, distinct = np.flatnonzero(is_new), np.cumsum(is_new) - 1
        lead = self._leads(steps[firsts], moments[firsts])[distinct]
        # Activities that repeat take turns, as in a loop.
        repeats = np.bincount(distinct)[distinct] > 1
        of_loop = np.bincount(moments, lead * repeats) / np.bincount(moments, repeats).clip(1)
        turn = np.arange(len(places)) - firsts[distinct]
        keys = (-lead, turn, ~repeats, -np.where(repeats, of_loop[moments], lead), moments)
        order[places] = order[places[np.lexsort(keys)]]
        self._chain(order, cases, tied)
        return order

    def _chain(self, order: Integers, cases: Traces, tied: Mask) -> None:
        """At each place take an event that can follow, since a loop has no first activity."""
        steps, follows = self._known(cases.values[:, 0]), self.follows.numpy()
        leads = self.leads.numpy()
        moments, places = np.cumsum(~tied), np.flatnonzero(np.roll(tied, -1))
        owners = cases.owners[places]
        depths = np.arange(len(places)) - np.searchsorted(owners, owners)
        ahead = np.arange(2 * REACH)
        for rows in np.split(places[np.argsort(depths)], np.bincount(depths).cumsum()[:-1]):
            window = np.minimum(rows[:, None] + ahead, len(order) - 1)
            waiting = steps[order[window]]
            fits = follows[steps[order[rows - 1], None], waiting]
            fits &= moments[window] == moments[rows, None]
            first = np.take_along_axis(waiting, fits.argmax(1)[:, None], 1)
            picks = (fits * (1 + (leads[waiting, first] == 2))).argmax(1)[:, None]
            moved = ahead <= picks
            order[window[moved]] = order[(rows[:, None] + (ahead - 1) % (picks + 1))[moved]]

    def _known(self, steps: Integers) -> Integers:
        return np.where(steps < len(self.leads), steps, BLANK)

    def _leads(self, steps: Integers, moments: Integers) -> Integers:
        leads = self.leads.numpy()
        steps, totals = self._known(steps), np.zeros(len(steps), int)
        rows, moments = np.arange(len(steps)), np.append(moments, -1)
        for shift in range(1, MOST_COMPARED):
            rows = rows[moments[rows + shift] == moments[rows]]
            lead = leads[steps[rows], steps[rows + shift]]
            totals[rows] += lead
            totals[rows + shift] -= lead
        return totals


def sorted_ties(cases: Traces, tied: Mask) -> Integers:
    """The rows, with those of one time in the order of their codes."""
    order, places = np.arange(len(tied)), np.flatnonzero(tied | np.roll(tied, -1))
    order[places] = places[np.lexsort((*cases.values[places].T[::-1], np.cumsum(~tied[places])))]
    return order
