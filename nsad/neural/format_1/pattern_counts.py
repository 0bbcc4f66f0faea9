"""How many other cases share each small pattern around an event."""

from abc import ABC, abstractmethod

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from nsad.log.eventlog import Floats, Integers, Mask, Traces
from nsad.neural.encoding import row_positions
from nsad.neural.sequence.pattern_counts import Hashes, hashed

FLOW_FEATURES, VALUE_FEATURES = 26, 28


class PatternCounts(nn.Module, ABC):
    """Saved models hold these hashes: changing a pattern needs a new format version."""

    keys: Tensor  # sorted
    counts: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("keys", torch.zeros(1, dtype=torch.int64))
        self.register_buffer("counts", torch.zeros(1))

    def _of_others(self, cases: Traces) -> Floats:
        """By pattern, row and column."""
        own = (self._look_up(self._identity(cases)) > 0)[cases.owners, None]
        return np.maximum(self._look_up(self._patterns(cases)) - own, 0)

    def _look_up(self, patterns: Hashes) -> Floats:
        codes, distinct = pd.factorize(patterns.ravel())
        keys = self.keys.numpy()
        places = np.searchsorted(keys, distinct) % len(keys)
        counts = self.counts.numpy()[places] * (keys[places] == distinct)
        return counts[codes].reshape(patterns.shape)

    @abstractmethod
    def _patterns(self, cases: Traces) -> Hashes: ...

    @abstractmethod
    def _identity(self, cases: Traces) -> Hashes:
        """By case, the key that tells whether it was among those counted."""


class FlowCounts(PatternCounts):
    def features(self, cases: Traces) -> Floats:
        """By row: how common its trace, its step and the runs of steps around it are."""
        counts = self._of_others(cases)
        _, step, before, pair, next_pair, earlier_pair, shortcut, *triples = logs = _log(counts)
        shares = [pair - before, pair - step, next_pair - step, triples[0] - earlier_pair]
        shares += [triples[1] - pair, triples[1] - next_pair, pair - shortcut]
        repeats = (cases.values == _neighbour(cases.values, cases, -1))[:, :1]
        return np.hstack([*(logs - 1), *(counts == 0), *shares, repeats], dtype=np.float32)

    def _patterns(self, cases: Traces) -> Hashes:
        step = cases.values[:, :1]
        earlier, before, after = (_neighbour(step, cases, shift) for shift in (-2, -1, 1))
        runs = [(step,), (before,), (before, step), (step, after), (earlier, before)]
        runs += [(before, after), (earlier, before, step), (before, step, after)]
        trace = hashed(self._identity(cases))[cases.owners, None]
        hashes = [hashed(len(run), *run) for run in runs]
        return np.stack([trace, *hashes])

    def _identity(self, cases: Traces) -> Hashes:
        return _whole(cases.values[:, :1], cases)


class ValueCounts(PatternCounts):
    def features(self, cases: Traces) -> Floats:
        """By row and attribute: how common its value is, alone and in each context."""
        counts = self._of_others(cases)
        logs, beside_others = np.split(_log(counts), [11])
        value, step, before, after, with_step, with_before, with_after, *longer = logs
        steps, with_steps, handover, with_handover = longer
        shares = [with_step - step, with_before - before, with_after - after, with_steps - steps]
        shares += [with_handover - handover, with_step - value]
        oddest = beside_others.min(0)
        shares += [oddest - value, (beside_others - value.T[:, :, None]).min(0), oddest - 1]
        features = [*(logs - 1), *(counts[[0, 4, 10]] == 0), *(2 * share for share in shares)]
        return np.stack([*features, *_echoes(cases)], -1, dtype=np.float32)

    def _patterns(self, cases: Traces) -> Hashes:
        step, value = cases.values[:, :1], cases.values[:, 1:]
        step_before = _neighbour(step, cases, -1)
        before, after = (_neighbour(value, cases, shift) for shift in (-1, 1))
        columns = np.arange(value.shape[1])
        patterns = [hashed(1, columns, alone) for alone in (value, before, after)]
        patterns.insert(1, hashed(2, columns, step))
        patterns += [hashed(3, columns, step, value)]
        patterns += [hashed(4, columns, before, value), hashed(4, columns, value, after)]
        for kind, context in enumerate((step_before, before), start=5):
            in_context = hashed(kind, columns, context, step)
            patterns += [in_context, hashed(in_context, value)]
        patterns += [hashed(7, columns, other, value[:, [other]], value) for other in columns]
        return np.stack(patterns)

    def _identity(self, cases: Traces) -> Hashes:
        return _whole(cases.values, cases)


def _echoes(cases: Traces) -> list[Mask]:
    """Whether each value is also the one before, the one after, or elsewhere in its case."""
    value = cases.values[:, 1:]
    before, after = (_neighbour(value, cases, shift) for shift in (-1, 1))
    in_case = _within_case(hashed(np.arange(value.shape[1]), value), cases)
    elsewhere = [in_case.duplicated(keep).reshape(value.shape) for keep in ("first", "last")]
    return [value == before, value == after, before == after, *elsewhere]


def _log(counts: Floats) -> Floats:
    return np.log(counts + 0.3) / 3


def _whole(values: Integers, cases: Traces) -> Hashes:
    return np.add.reduceat(hashed(row_positions(cases), *values.T), cases.offsets[:-1])


def _within_case(patterns: Hashes, cases: Traces) -> pd.Index:
    return pd.Index((patterns + hashed(cases.owners[:, None])).ravel())


def _neighbour(values: Integers, cases: Traces, shift: int) -> Integers:
    rows = np.arange(len(values)) + shift
    return values[np.clip(rows, cases.offsets[cases.owners], cases.offsets[cases.owners + 1] - 1)]
