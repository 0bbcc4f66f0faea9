"""Fine-tuning: a copy of the network learns the decisions, and verdicts become lessons."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np
import torch

from nsad.declare.checking import check
from nsad.declare.values import Values
from nsad.detection.model import Model
from nsad.detection.result import OPEN, Result
from nsad.detection.settings import LossWeights, Settings
from nsad.feedback.lessons import Lessons
from nsad.log.eventlog import Integers, Mask, Traces
from nsad.neural.autoencoder import Autoencoder
from nsad.neural.batching import batches_of
from nsad.neural.dense.autoencoder import DenseAutoencoder
from nsad.neural.fault_axioms import teaching_plan
from nsad.neural.knowledge import Axiom, Knowledge, satisfiability
from nsad.neural.logic import condition_masks
from nsad.neural.training import train
from nsad.progress import OnProgress

MOST_CASES_REPLAYED, MOST_CASES_MEASURED = 5000, 100
ROWS_TAUGHT = 1500  # of decided cases, and as many of ordinary ones


@dataclass(frozen=True, eq=False)
class Tuning:
    autoencoder: Autoencoder
    lessons: Lessons
    satisfiability: Mapping[str, float]  # by rule


def fine_tune(
    model: Model,
    settings: Settings,
    result: Result,
    weights: LossWeights,
    on_progress: OnProgress,
) -> Tuning:
    """`result` says which findings are closed, and by which decisions and lessons."""
    log, rng = result.log, np.random.default_rng(settings.seed)
    cases = model.vocabulary.encode(log, result.assessment.cuts)
    known = set(model.vocabulary.activities)
    rules = sorted(rule for rule in result.register.required_rules if known >= {*rule.activities})
    axioms, values = [], Values(log, result.assessment.end)
    for rule in rules:
        conformance = check(log, [rule], result.assessment.end)
        codes = [*map(model.vocabulary.activity_code, rule.activities)]
        sides = conformance.covered[0] & ~result.flagged, conformance.violated[0]
        kept, broken = map(np.flatnonzero, sides)
        masks = partial(condition_masks, values, rule)
        axioms.append(Axiom(rule, codes, cases, kept, broken, masks))
    ordinary = np.flatnonzero(result.flagged if result.flagged.all() else ~result.flagged)
    replayed = cases.take(rng.permutation(ordinary)[:MOST_CASES_REPLAYED])
    knowledge = Knowledge(axioms, replayed, weights.reconstruction, weights.satisfiability)

    tuned = copy.deepcopy(cast(Autoencoder, model.autoencoder))
    if isinstance(tuned, DenseAutoencoder):
        plan = tuned.fine_tuning(knowledge, rng)
    else:
        decided = result.cases_of(result.findings[result.findings["closed_by"] != OPEN])
        taught = np.concatenate([_batch_of(result, group, rng) for group in (decided, ~decided)])
        allowed = _allowed_rows(result, decided, cases)[cases.events_of(taught)]
        plan = teaching_plan(tuned, knowledge, cases.take(taught), allowed, model.threshold, rng)
    train(tuned, plan, "Fine-tuning", on_progress)
    with torch.no_grad():
        levels = satisfiability(axioms, tuned.reconstruct, rng, MOST_CASES_MEASURED)
    reached = {name: level.item() for name, level in levels.items()}
    return Tuning(tuned, result.assessment.lessons, reached)


def _batch_of(result: Result, among: Mask, rng: np.random.Generator) -> Integers:
    """A batch of these cases, with one of each variant before a second of any."""
    cases, traces = rng.permutation(np.flatnonzero(among)), result.log.traces
    firsts = np.unique(traces.variants.of_case[cases], return_index=True)[1]
    order = np.concatenate([cases[np.sort(firsts)], np.delete(cases, firsts)])
    return batches_of(order, traces.lengths, ROWS_TAUGHT)[0]


def _allowed_rows(result: Result, decided: Mask, cases: Traces) -> Mask:
    """Those of the decided cases, but for the rows around their open findings."""
    allowed, found = decided[cases.owners], result.open_findings
    rows = cases.offsets[found["index"]] + found["position"].to_numpy()
    allowed[np.concatenate([rows - 1, rows, rows + 1]).clip(max=len(allowed) - 1)] = False
    return allowed
