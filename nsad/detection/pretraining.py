"""Learning what is usual in a log, without labels or rules."""

import numpy as np

from nsad.detection.model import Model, new_autoencoder
from nsad.detection.settings import Settings
from nsad.detection.thresholds import default_threshold
from nsad.errors import NsadError
from nsad.log.boundaries import export_cuts
from nsad.log.eventlog import ACTIVITY, CASE, RESOURCE, TIMESTAMP, EventLog, Integers
from nsad.neural.encoding import Vocabulary
from nsad.neural.training import initialise, train
from nsad.progress import OnProgress

MIN_CASES = 5
TRAINING_CELLS = 800_000  # events times columns; a larger log is sampled
MOST_NORMAL_TRACES = 1000


def pretrain(
    log: EventLog, vocabulary: Vocabulary, settings: Settings, on_progress: OnProgress
) -> Model:
    if len(log) < MIN_CASES:
        raise NsadError(
            f"Learning what is normal takes at least {MIN_CASES} cases, and the log has {len(log)}."
        )
    rng = np.random.default_rng(settings.seed)
    chosen, cuts = training_sample(log, vocabulary, rng), export_cuts(log)
    cases = vocabulary.encode(log, cuts).take(chosen)
    autoencoder = new_autoencoder(settings.method, vocabulary, int(cases.lengths.max()))
    initialise(autoencoder, rng)
    train(autoencoder, autoencoder.pretraining(cases, rng), "Pretraining", on_progress)

    scores = autoencoder.scores(cases)
    threshold = autoencoder.own_threshold(cases, scores, rng) or default_threshold(scores)
    normal = commonest_traces(log, chosen[(scores <= threshold) & cuts.whole[chosen]])
    return Model(vocabulary, autoencoder, threshold, normal or [log.trace(0)])


def training_sample(log: EventLog, vocabulary: Vocabulary, rng: np.random.Generator) -> Integers:
    order = rng.permutation(len(log))
    most_events = TRAINING_CELLS // len(vocabulary.names)
    fitting = np.searchsorted(np.cumsum(log.traces.lengths[order]), most_events, "right")
    return np.sort(order[: max(fitting, MIN_CASES)])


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
