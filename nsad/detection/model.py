"""What training leaves behind: the pretrained model."""

import pkgutil
from dataclasses import dataclass

import numpy as np

from nsad.detection.settings import AUTOENCODERS
from nsad.log.boundaries import Cuts
from nsad.log.eventlog import EventLog, Floats, Traces
from nsad.neural.autoencoder import Autoencoder
from nsad.neural.batching import batches_of
from nsad.neural.encoding import Vocabulary
from nsad.progress import OnProgress, Progress, ignore_progress

ROWS_AT_ONCE = 1_000_000


@dataclass(frozen=True, eq=False)
class Model:
    vocabulary: Vocabulary
    autoencoder: Autoencoder
    threshold: float
    normal_traces: list[list[str]]  # commonest first

    def errors(
        self, log: EventLog, cuts: Cuts, on_progress: OnProgress = ignore_progress
    ) -> Traces:
        """By row and column: each case's start marker, events and end marker; flow, then values.

        Events keep the log's own order. A gap shows at the row after it.
        """
        cases = self.vocabulary.encode(log, cuts)
        errors = measure(self.autoencoder, cases, on_progress)
        if self.autoencoder.selective:
            new_staff = (cases.values >= self.vocabulary.sizes)[:, 1:]
            errors[:, 1:][new_staff] = 0
        return Traces(errors, cases.offsets)


def new_autoencoder(method: str, vocabulary: Vocabulary, longest: int) -> Autoencoder:
    return pkgutil.resolve_name(AUTOENCODERS[method])(vocabulary.sizes, longest)


def measure(autoencoder: Autoencoder, cases: Traces, on_progress: OnProgress) -> Floats:
    batches = batches_of(np.arange(len(cases)), cases.lengths, ROWS_AT_ONCE)
    errors = []
    for done, batch in enumerate(batches, start=1):
        errors.append(autoencoder.errors(cases.take(batch)))
        on_progress(Progress("Scoring", done, len(batches)))
    return np.concatenate(errors)
