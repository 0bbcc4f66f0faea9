"""The detector: pretrained on a log, fine-tuned on what people say, and able to score any log."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from nsad.cores import meanwhile
from nsad.detection.assessment import Assessment
from nsad.detection.explanation import Explainer
from nsad.detection.findings import join_findings
from nsad.detection.format_1.cuts import estimated_cuts
from nsad.detection.format_1.model import Format1Model
from nsad.detection.model import Model
from nsad.detection.perspectives.base import Perspective
from nsad.detection.perspectives.catalogue import PERSPECTIVES
from nsad.detection.perspectives.people.perspective import People
from nsad.detection.pretraining import pretrain, vocabulary_of
from nsad.detection.resolution import Resolver
from nsad.detection.result import OPEN, Result
from nsad.detection.scoring import assess
from nsad.detection.settings import LossWeights, Settings
from nsad.detection.teaching import draw_lessons
from nsad.detection.tuning import Tuning, fine_tune
from nsad.errors import NsadError
from nsad.feedback.decisions import Register
from nsad.log.attributes import check_attributes, is_numeric
from nsad.log.eventlog import EventLog
from nsad.log.read.options import GUESS, ReadOptions
from nsad.log.window import Waits, Window
from nsad.neural.training import one_thread
from nsad.progress import OnProgress, ignore_progress

Verdicts = Mapping[str, str]  # by case id, anomaly or legitimate


@dataclass(frozen=True, eq=False)
class Detector:
    settings: Settings
    model: Model
    # A model of format 1 has no counts and no waits, and takes those of the log that it scores.
    explainer: Explainer | None = None
    waits: Waits | None = None
    perspectives: Mapping[str, Perspective] = field(default_factory=dict)
    reading: ReadOptions = GUESS  # of its log, for reading later ones alike
    register: Register = Register()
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
        columns = check_attributes(log, settings.attributes)
        amounts = [column for column in columns if is_numeric(log, column)]
        named = replace(settings, attributes=tuple(c for c in columns if c not in amounts))
        vocabulary, waits = vocabulary_of(log, named), Waits.learn(log)

        def count() -> tuple[Explainer, dict[str, Perspective]]:
            fitted = {name: one.fit(log, amounts) for name, one in PERSPECTIVES.items()}
            return Explainer.learn(log, vocabulary.attributes), fitted

        with meanwhile(count) as counted:
            model = pretrain(log, waits.cuts(log, Window.of(log)), vocabulary, named, on_progress)
        explainer, perspectives = counted.result()
        settings = replace(settings, attributes=columns)
        return cls(settings, model, explainer, waits, perspectives, log.options)

    @one_thread()
    def fine_tune(
        self,
        log: EventLog,
        register: Register = Register(),
        verdicts: Verdicts | None = None,
        weights: LossWeights = LossWeights(),
        on_progress: OnProgress = ignore_progress,
        pretrained: Assessment | None = None,
    ) -> "Detector":
        """A detector that knows this and nothing else, as it starts from the pretrained model.

        `pretrained` is that model's assessment of the log, if it is at hand.
        """
        start = replace(self, register=Register(), tuning=None, chosen_threshold=None)
        if not register and not verdicts:
            return start
        if isinstance(self.model, Format1Model):
            raise NsadError("This model is from an earlier nsad. Train a new one to fine-tune it.")
        assessment, judged = pretrained or start.assess(log), _by_index(log, verdicts)
        baseline = Resolver(log, assessment).resolve(register)
        lessons = draw_lessons(baseline, judged, weights)
        taught = replace(assessment, lessons=lessons, verdicts=judged)
        result = Resolver(log, taught).resolve(baseline.register)
        tuning = fine_tune(self.model, self.settings, result, weights, on_progress)
        return replace(start, register=result.register, tuning=tuning)

    @one_thread()
    def assess(
        self,
        log: EventLog,
        window: Window | None = None,
        verdicts: Verdicts | None = None,
        on_progress: OnProgress = ignore_progress,
        pretrained: Assessment | None = None,
    ) -> Assessment:
        """`window` is the export's, if the log is only a part of it."""
        assessment = pretrained or self._assess_untuned(log, window, on_progress)
        assessment = replace(assessment, verdicts=_by_index(log, verdicts))
        if self.tuning is None:
            return assessment
        assessment = replace(assessment, lessons=self.tuning.lessons)
        findings = Resolver(log, assessment).resolve(self.register).findings
        decided = findings.loc[findings["closed_by"] != OPEN, "index"].unique()
        scores = np.full(len(log), np.nan, np.float32)
        if len(decided):
            tuned = replace(self.model, autoencoder=self.tuning.autoencoder)
            errors = tuned.errors(log.take(decided), assessment.cuts.take(decided))
            scores[decided] = tuned.autoencoder.pool(errors.values, errors.offsets)
        return replace(assessment, tuned_scores=scores)

    def score(
        self,
        log: EventLog,
        register: Register = Register(),
        verdicts: Verdicts | None = None,
        window: Window | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> Result:
        """Under the model's own decisions, and those of `register`."""
        assessment = self.assess(log, window, verdicts, on_progress)
        return self.resolve(log, assessment, register)

    def resolve(
        self, log: EventLog, assessment: Assessment, register: Register = Register()
    ) -> Result:
        resolver = Resolver(log, assessment, self.threshold)
        return resolver.resolve(self.register.adding(*register.decisions))

    @property
    def satisfiability(self) -> Mapping[str, float]:
        return self.tuning.satisfiability if self.tuning else {}

    @property
    def threshold(self) -> float:
        return self.model.threshold if self.chosen_threshold is None else self.chosen_threshold

    def with_threshold(self, threshold: float | None) -> "Detector":
        return replace(self, chosen_threshold=threshold)

    def with_workload(self, workload: pd.Series) -> "Detector":
        """For a part of a log: new names are judged by this work of the whole."""
        perspectives = {
            name: replace(one, workload=workload) if isinstance(one, People) else one
            for name, one in self.perspectives.items()
        }
        return replace(self, perspectives=perspectives)

    def _assess_untuned(
        self, log: EventLog, window: Window | None, on_progress: OnProgress
    ) -> Assessment:
        model, window = self.model, Window.of(log) if window is None else window
        cuts = self.waits.cuts(log, window) if self.waits else estimated_cuts(log)
        found = (perspective.findings(log, cuts) for perspective in self.perspectives.values())
        with meanwhile(partial(join_findings, found)) as others:
            errors = model.errors(log, cuts, on_progress)
        explainer = self.explainer or Explainer.learn(log, model.vocabulary.attributes)
        assessment = assess(log, cuts, window, model, errors, explainer, others.result())
        excused = model.rules if isinstance(model, Format1Model) else ()
        return replace(assessment, excused=tuple(map(str, excused)))


def _by_index(log: EventLog, verdicts: Verdicts | None) -> dict[int, str]:
    places = log.case_ids.get_indexer(list(verdicts or {})).tolist()
    return {at: word for at, word in zip(places, (verdicts or {}).values(), strict=True) if at >= 0}
