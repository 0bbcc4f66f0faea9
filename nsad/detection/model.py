"""What training leaves behind: the pretrained model."""

import pkgutil
from dataclasses import dataclass
from typing import Any

import numpy as np

from nsad.detection.settings import AUTOENCODERS, FORMAT_1_AUTOENCODERS
from nsad.detection.ties import lowest_errors, tied_rows
from nsad.log.eventlog import EventLog, Floats, Mask, Traces
from nsad.log.window import Cuts
from nsad.neural.autoencoder import Scorer
from nsad.neural.batching import batches_of
from nsad.neural.encoding import Vocabulary
from nsad.progress import OnProgress, Progress, ignore_progress

ROWS_AT_ONCE = 1_000_000


@dataclass(frozen=True, eq=False)
class Model:
    vocabulary: Vocabulary
    autoencoder: Scorer
    threshold: float
    normal_traces: list[list[str]]  # commonest first

    def errors(
        self, log: EventLog, cuts: Cuts, on_progress: OnProgress = ignore_progress
    ) -> Traces:
        """By row and column: each case's start marker, events and end marker; flow, then values.

        Events keep the log's own order. A gap shows at the row after it.
        """
        cases = self.vocabulary.encode(log, cuts)
        tied, errors = tied_rows(log, cases), np.empty(cases.values.shape, np.float32)
        batches = batches_of(np.arange(len(cases)), cases.lengths, ROWS_AT_ONCE)
        for done, batch in enumerate(batches, start=1):
            rows = cases.events_of(batch)
            errors[rows] = self._in_best_order(cases.take(batch), tied[rows])
            on_progress(Progress("Scoring", done, len(batches)))
        return Traces(errors, cases.offsets)

    def _in_best_order(self, cases: Traces, tied: Mask) -> Floats:
        usual, pool = self.autoencoder.order, self.autoencoder.pool
        if usual is None or not tied.any():
            return self._measure(cases)
        order = usual.arrange(cases, tied)
        return lowest_errors(cases, tied, order, self._measure, pool, self.threshold)

    def _measure(self, cases: Traces) -> Floats:
        errors = self.autoencoder.errors(cases)
        if self.autoencoder.knows_values_only:
            errors[:, 1:][(cases.values >= self.vocabulary.sizes)[:, 1:]] = 0
        return errors


def new_autoencoder(method: str, vocabulary: Vocabulary, longest: int, version: int = 2) -> Any:
    """Untrained, for a model file of this version. Only that of format 1 cannot learn."""
    location = (FORMAT_1_AUTOENCODERS if version == 1 else AUTOENCODERS)[method]
    return pkgutil.resolve_name(location)(vocabulary.sizes, longest)
