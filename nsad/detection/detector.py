"""The detector: pretrained on a log, fine-tuned on ticked rules, and able to score any log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nsad.declare.rule import Rule
from nsad.declare.validation import validate
from nsad.detection.assessment import Assessment
from nsad.detection.model import Model, Tuning
from nsad.detection.pretraining import pretrain, vocabulary_of
from nsad.detection.scoring import find
from nsad.detection.settings import LossWeights, Settings
from nsad.detection.tuning import fine_tune
from nsad.log.eventlog import EventLog
from nsad.neural.training import one_thread
from nsad.progress import OnProgress, ignore_progress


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
        return cls(settings, pretrain(log, vocabulary_of(log, settings), settings, on_progress))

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
        rng = np.random.default_rng(self.settings.seed)
        tuning = fine_tune(self.model, log, rules, weights, rng, on_progress)
        return Detector(self.settings, self.model, tuning)

    @one_thread()
    def score(self, log: EventLog, on_progress: OnProgress = ignore_progress) -> Assessment:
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
