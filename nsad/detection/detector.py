"""The detector: pretrained on a log, fine-tuned on ticked rules, and able to score any log."""

import copy
import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from nsad.declare.checking import check
from nsad.declare.rule import Rule
from nsad.declare.validation import validate
from nsad.detection.excuses import Excuse, find_excuse
from nsad.detection.findings import Findings
from nsad.detection.scoring import Model, Tuning, find
from nsad.detection.settings import AUTOENCODERS, LossWeights, Settings
from nsad.detection.thresholds import DEFAULT_HEURISTIC, HEURISTICS
from nsad.errors import NsadError
from nsad.log.boundaries import export_cuts
from nsad.log.eventlog import ACTIVITY, CASE, RESOURCE, TIMESTAMP, EventLog, Integers, Traces
from nsad.neural.autoencoder import Autoencoder
from nsad.neural.encoding import Booleans, Vocabulary, event_rows
from nsad.neural.knowledge import Axiom, Knowledge, satisfiability
from nsad.neural.training import initialise, one_thread, train
from nsad.progress import OnProgress, ignore_progress

MIN_CASES = 5
TRAINING_CELLS = 800_000  # events times columns; a larger log is sampled
MOST_NORMAL_TRACES = 1000
MOST_CASES_PER_RULE = 2000


@dataclass(frozen=True, eq=False)
class Detector:
    settings: Settings
    model: Model
    tuning: Tuning | None = None
    chosen_threshold: float | None = None

    @classmethod
    @one_thread()
    def pretrain(
        cls,
        log: EventLog,
        settings: Settings = Settings(),
        on_progress: OnProgress = ignore_progress,
    ) -> "Detector":
        if len(log) < MIN_CASES:
            raise NsadError(
                f"Learning what is normal takes at least {MIN_CASES} cases, "
                f"and the log has {len(log)}."
            )
        rng = np.random.default_rng(settings.seed)
        vocabulary = Vocabulary.of(log, _columns(log, settings))
        chosen = _training_sample(log, len(vocabulary.names), rng)
        cuts = export_cuts(log)
        cases = vocabulary.encode(log, cuts.already_begun, cuts.still_running).take(chosen)
        autoencoder = new_autoencoder(settings, vocabulary, int(cases.lengths.max()))
        initialise(autoencoder, rng)
        train(autoencoder, autoencoder.pretraining(cases, rng), "Pretraining", on_progress)

        scores = autoencoder.pool(autoencoder.errors(cases), cases.offsets)
        threshold = autoencoder.own_threshold(cases, scores, rng) or _heuristic(scores)
        whole = ~(cuts.already_begun | cuts.still_running)[chosen]
        normal = _commonest_traces(log, chosen[(scores <= threshold) & whole])
        return cls(settings, Model(vocabulary, autoencoder, threshold, normal or [log.trace(0)]))

    @one_thread()
    def fine_tune(
        self,
        log: EventLog,
        rules: Sequence[Rule],
        weights: LossWeights = LossWeights(),
        on_progress: OnProgress = ignore_progress,
    ) -> "Detector":
        """A detector that knows these rules and no others. It starts from the pretrained model."""
        rules = sorted(set(rules))
        if not rules:
            return Detector(self.settings, self.model)
        validate(log, rules)
        model, rng = self.model, np.random.default_rng(self.settings.seed)
        vocabulary, pretrained = model.vocabulary, model.autoencoder
        cuts = export_cuts(log)
        cases = vocabulary.encode(log, cuts.already_begun, cuts.still_running)
        known = np.logical_and.reduceat(
            cases.values[:, 0] < vocabulary.sizes[0], cases.offsets[:-1]
        )
        verdicts = check(log, rules)
        ordinary = np.ones(len(log), bool)
        excuses: list[Excuse] = []
        positives = list(verdicts.covered)
        if pretrained.selective:
            errors = pretrained.errors(cases)
            ordinary = pretrained.pool(errors[:, :1], cases.offsets) <= model.threshold
            value_errors = dict(zip(vocabulary.attributes, errors[event_rows(cases), 1:].T))
            for index in range(len(rules)):
                excuse, positives[index] = find_excuse(
                    log, positives[index] & known, ~ordinary, value_errors
                )
                excuses.append(excuse)

        def some(mask: Booleans) -> Traces:
            return cases.take(rng.permutation(np.flatnonzero(mask))[:MOST_CASES_PER_RULE])

        axioms = [
            Axiom(
                rule,
                [*map(vocabulary.activity_code, rule.activities)],
                some(positive),
                some(violated),
            )
            for rule, positive, violated in zip(rules, positives, verdicts.violated, strict=True)
        ]
        chosen = _training_sample(log, len(vocabulary.names), rng)
        replayed = cases.take(chosen[ordinary[chosen]] if ordinary[chosen].any() else chosen)
        knowledge = Knowledge(axioms, replayed, weights.reconstruction, weights.satisfiability)
        tuned = copy.deepcopy(pretrained)
        train(tuned, tuned.fine_tuning(knowledge, rng), "Fine-tuning", on_progress)

        with torch.no_grad():
            levels = satisfiability(axioms, tuned.reconstruct, rng, most_cases=200)
        threshold = model.threshold
        if not tuned.selective:
            sample = cases.take(chosen)
            threshold = _heuristic(tuned.pool(tuned.errors(sample), sample.offsets))
        whole = ~(cuts.already_begun | cuts.still_running)
        approved = _commonest_traces(log, np.flatnonzero(np.any(positives, axis=0) & whole))
        reached = {name: level.item() for name, level in levels.items()}
        tuning = Tuning(tuple(rules), tuned, threshold, tuple(excuses), approved, reached)
        return Detector(self.settings, model, tuning)

    @one_thread()
    def score(self, log: EventLog, on_progress: OnProgress = ignore_progress) -> Findings:
        return find(log, self.model, self.tuning, self.threshold, on_progress)

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.tuning.rules if self.tuning else ()

    @property
    def satisfiability(self) -> Mapping[str, float]:
        return self.tuning.satisfiability if self.tuning else {}

    @property
    def threshold(self) -> float:
        own = (self.tuning or self.model).threshold
        return own if self.chosen_threshold is None else self.chosen_threshold

    def with_threshold(self, threshold: float | None) -> "Detector":
        return replace(self, chosen_threshold=threshold)


def new_autoencoder(settings: Settings, vocabulary: Vocabulary, longest: int) -> Autoencoder:
    return pkgutil.resolve_name(AUTOENCODERS[settings.method])(vocabulary.sizes, longest)


def _columns(log: EventLog, settings: Settings) -> list[str]:
    for unfit in {CASE, TIMESTAMP}.intersection(settings.attributes):
        raise NsadError(f"'{unfit}' is different for nearly every case, so it cannot be learnt.")
    resource = [RESOURCE] if RESOURCE in log.events and log.events[RESOURCE].count() else []
    return list(dict.fromkeys([ACTIVITY, *resource, *settings.attributes]))


def _training_sample(log: EventLog, columns: int, rng: np.random.Generator) -> Integers:
    order = rng.permutation(len(log))
    fitting = np.searchsorted(
        np.cumsum(log.traces.lengths[order]), TRAINING_CELLS // columns, "right"
    )
    return np.sort(order[: max(fitting, MIN_CASES)])


def _heuristic(scores: np.ndarray) -> float:
    return HEURISTICS[DEFAULT_HEURISTIC](scores)


def _commonest_traces(log: EventLog, cases: Integers) -> list[list[str]]:
    of_case = log.traces.variants.of_case[cases]
    _, firsts, counts = np.unique(of_case, return_index=True, return_counts=True)
    commonest = firsts[np.argsort(-counts, kind="stable")[:MOST_NORMAL_TRACES]]
    return [log.trace(case) for case in cases[commonest]]
