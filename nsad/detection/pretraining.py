"""Learning what is usual in a log, without labels or rules."""

import numpy as np

from nsad.detection.model import Model, new_autoencoder
from nsad.detection.settings import Settings
from nsad.detection.thresholds import default_threshold
from nsad.detection.ties import tied_rows
from nsad.errors import NsadError
from nsad.log.eventlog import (
    ACTIVITY,
    CASE,
    RESOURCE,
    TIMESTAMP,
    EventLog,
    Floats,
    Integers,
    Traces,
)
from nsad.log.window import Cuts
from nsad.neural.encoding import Vocabulary
from nsad.neural.sampling import rare_first_sample, uniform_sample
from nsad.neural.training import initialise
from nsad.neural.usual_order import sorted_ties
from nsad.progress import OnProgress

MIN_CASES = 5
TRAINING_ROWS, TRAINING_CELLS = 300_000, 800_000  # cells are rows times columns; more is sampled
MOST_NORMAL_TRACES = 1000


def pretrain(
    log: EventLog, cuts: Cuts, vocabulary: Vocabulary, settings: Settings, on_progress: OnProgress
) -> Model:
    if len(log) < MIN_CASES:
        raise NsadError(
            f"Learning what is normal takes at least {MIN_CASES} cases, and the log has {len(log)}."
        )
    rng = np.random.default_rng(settings.seed)
    cases = vocabulary.encode(log, cuts)
    tied, rows = tied_rows(log, cases), TRAINING_CELLS // len(vocabulary.names)
    if settings.method == "paper":
        chosen = uniform_sample(log.traces, rows, MIN_CASES, rng)
        weights: Floats = np.ones(len(chosen))
    else:
        cases = Traces(cases.values[sorted_ties(cases, tied)], cases.offsets)
        chosen, weights = rare_first_sample(cases, min(rows, TRAINING_ROWS), MIN_CASES, rng)
    tied, cases = tied[cases.events_of(chosen)], cases.take(chosen)
    autoencoder = new_autoencoder(settings.method, vocabulary, int(cases.lengths.max()))
    if order := autoencoder.order:
        order.learn(cases, tied, vocabulary.sizes[0])
        cases = Traces(cases.values[order.arrange(cases, tied)], cases.offsets)
    initialise(autoencoder, rng)
    scores, threshold = autoencoder.pretrain(cases, weights, rng, on_progress)
    threshold = threshold or default_threshold(scores)
    normal = commonest_traces(log, chosen[(scores <= threshold) & cuts.whole[chosen]])
    return Model(vocabulary, autoencoder, threshold, normal or [log.trace(0)])


def commonest_traces(log: EventLog, cases: Integers) -> list[list[str]]:
    of_case = log.traces.variants.of_case[cases]
    _, firsts, counts = np.unique(of_case, return_index=True, return_counts=True)
    commonest = firsts[np.argsort(-counts, kind="stable")[:MOST_NORMAL_TRACES]]
    return [log.trace(case) for case in cases[commonest]]


def vocabulary_of(log: EventLog, settings: Settings) -> Vocabulary:
    for unfit in {CASE, TIMESTAMP}.intersection(settings.attributes):
        raise NsadError(f"'{unfit}' is different for nearly every case, so it cannot be learnt.")
    resource = [RESOURCE] if RESOURCE in log.events and log.events[RESOURCE].count() else []
    return Vocabulary.of(log, [ACTIVITY, *resource, *settings.attributes])
