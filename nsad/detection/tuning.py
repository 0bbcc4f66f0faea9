"""Teaching a copy of the pretrained model the ticked rules."""

import copy
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from nsad.declare.checking import check
from nsad.declare.rule import Rule
from nsad.detection.excuses import Excuse, find_excuse
from nsad.detection.model import Model, Tuning, measure
from nsad.detection.pretraining import commonest_traces, training_sample
from nsad.detection.settings import LossWeights
from nsad.detection.thresholds import default_threshold
from nsad.log.boundaries import export_cuts
from nsad.log.eventlog import EventLog, Mask, Traces
from nsad.neural.batching import subsample
from nsad.neural.encoding import event_rows
from nsad.neural.knowledge import Axiom, Knowledge, satisfiability
from nsad.neural.training import train
from nsad.progress import OnProgress, ignore_progress

MOST_CASES_PER_RULE, MOST_CASES_MEASURED = 2000, 200


def fine_tune(
    model: Model,
    log: EventLog,
    rules: Sequence[Rule],
    weights: LossWeights,
    rng: np.random.Generator,
    on_progress: OnProgress,
) -> Tuning:
    vocabulary, cuts, verdicts = model.vocabulary, export_cuts(log), check(log, rules)
    cases = vocabulary.encode(log, cuts)
    excuses: Sequence[Excuse] = ()
    positives, ordinary = verdicts.covered, np.ones(len(log), bool)
    if model.autoencoder.selective:
        excuses, positives, ordinary = _select(model, log, cases, verdicts.covered)

    few = partial(subsample, cases, most=MOST_CASES_PER_RULE, rng=rng)
    axioms = [
        Axiom(rule, [*map(vocabulary.activity_code, rule.activities)], few(plus), few(minus))
        for rule, plus, minus in zip(rules, positives, verdicts.violated, strict=True)
    ]
    chosen = training_sample(log, vocabulary, rng)
    replayed = cases.take(chosen[ordinary[chosen]] if ordinary[chosen].any() else chosen)
    knowledge = Knowledge(axioms, replayed, weights.reconstruction, weights.satisfiability)
    tuned = copy.deepcopy(model.autoencoder)
    train(tuned, tuned.fine_tuning(knowledge, rng), "Fine-tuning", on_progress)

    with torch.no_grad():
        levels = satisfiability(axioms, tuned.reconstruct, rng, MOST_CASES_MEASURED)
    return Tuning(
        tuple(rules),
        tuned,
        model.threshold if tuned.selective else default_threshold(tuned.scores(replayed)),
        tuple(excuses),
        commonest_traces(log, np.flatnonzero(positives.any(0) & cuts.whole)),
        {name: level.item() for name, level in levels.items()},
    )


def _select(
    model: Model, log: EventLog, cases: Traces, covered: Mask
) -> tuple[Sequence[Excuse], Mask, Mask]:
    """Each rule's excuse, its cases that are fit to learn from, and the cases of ordinary flow."""
    vocabulary, errors = model.vocabulary, measure(model.autoencoder, cases, ignore_progress)
    ordinary = model.autoencoder.pool(errors[:, :1], cases.offsets) <= model.threshold
    value_errors = dict(zip(vocabulary.attributes, errors[event_rows(cases), 1:].T, strict=True))
    known = np.logical_and.reduceat(cases.values[:, 0] < vocabulary.sizes[0], cases.offsets[:-1])
    distinct = {mask.tobytes(): mask & known for mask in covered}  # many rules cover the same cases
    found = {key: find_excuse(log, mask, ~ordinary, value_errors) for key, mask in distinct.items()}
    excuses, witnesses = zip(*(found[mask.tobytes()] for mask in covered), strict=True)
    return excuses, np.array(witnesses), ordinary
