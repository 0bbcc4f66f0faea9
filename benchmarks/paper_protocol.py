"""The paper's set-up: train on normal cases, of which a chosen number take a rare branch."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from branches import Branch, pick_branch
from harness import SYNTHETIC, Row, anomalous, read_labelled, share, subset

from nsad.declare.rule import Rule
from nsad.detection.detector import Detector
from nsad.detection.explanation import Explainer
from nsad.detection.pretraining import pretrain, vocabulary_of
from nsad.detection.settings import LossWeights, Settings
from nsad.detection.thresholds import HEURISTICS
from nsad.evaluation.injection import LabelledLog, inject
from nsad.evaluation.metrics import measure
from nsad.feedback.decisions import Register, Tick
from nsad.log.boundaries import export_cuts
from nsad.log.eventlog import CASE, EventLog
from nsad.log.read.options import ReadOptions
from nsad.log.read.reader import read_log
from nsad.log.window import Waits
from nsad.neural.training import one_thread
from nsad.progress import ignore_progress

RARE_CASES = (10, 25, 50, 100, 150, 200, 250, 300)
REAL = {"bpic12": "bpic12.xes.gz", "bpic13": "bpic13-closed.xes.gz"}
LONGEST_REAL, MOST_REAL, ANOMALY_SHARE = 12, 6000, 0.3  # as in the paper's Table 1
BASELINE, LTN, CONTROL = "baseline", "LTN", "λ_sat = 0"


@dataclass(frozen=True)
class Experiment:
    logs: Path
    name: str
    settings: Settings

    @cached_property
    def whole(self) -> LabelledLog:
        if self.name in SYNTHETIC:
            return read_labelled(self.logs, f"{self.name}-30")
        options = ReadOptions(lifecycle="combine", resource="")
        log = read_log(self.logs / "real" / REAL[self.name], options)
        short = log.take(np.flatnonzero(log.traces.lengths <= LONGEST_REAL)[:MOST_REAL])
        return inject(short, ANOMALY_SHARE, seed=self.settings.seed)

    @cached_property
    def branch(self) -> Branch:
        return pick_branch(self.whole, max(RARE_CASES), np.random.default_rng(self.settings.seed))

    def baseline(self, rare: int) -> Row:
        return {"arm": BASELINE, **self._figures(self._pretrained(rare), rare)}

    def fine_tuned(self, rare: int, rule: Rule) -> list[Row]:
        rows = []
        for arm, weights in ((LTN, LossWeights()), (CONTROL, LossWeights(satisfiability=0))):
            ticked = Register((Tick(rule),))
            tuned = self._without_rare.fine_tune(self._training_log(rare), ticked, weights=weights)
            level = tuned.satisfiability.get(str(rule))
            rows.append({"arm": arm, **self._figures(tuned, rare), "satisfiability": level})
        return rows

    def _version(self, rare: int) -> LabelledLog:
        """The log with the branch thinned to so many normal cases, and its anomalies alike."""
        rng = np.random.default_rng(self.settings.seed)
        inside, bad = self.branch.cases, anomalous(self.whole)
        good, wrong = (rng.permutation(np.flatnonzero(inside & side)) for side in (~bad, bad))
        kept = [good[:rare], wrong[: rare * len(wrong) // len(good)]]
        return subset(self.whole, [np.flatnonzero(~inside), *kept])

    def _training_log(self, rare: int) -> EventLog:
        version = self._version(rare)
        return version.log.take(np.flatnonzero(~anomalous(version)))

    @one_thread()
    def _pretrained(self, rare: int) -> Detector:
        vocabulary = vocabulary_of(self.whole.log, self.settings)
        log = self._training_log(rare)
        model = pretrain(log, export_cuts(log), vocabulary, self.settings, ignore_progress)
        explainer = Explainer.learn(log, vocabulary.attributes)
        return Detector(self.settings, model, explainer, Waits())

    @cached_property
    def _without_rare(self) -> Detector:
        return self._pretrained(0)

    def _figures(self, detector: Detector, rare: int) -> Row:
        version = self._version(rare)
        result = detector.score(version.log)
        cases = result.cases

        def f1(flagged: pd.Series) -> float:
            return measure(cases.assign(flagged=flagged), version.labels).f1

        flagged, scores = cases["flagged"], cases["score"]
        if self.settings.method == "paper":  # by the error alone, at the best of Nolle's heuristics
            tuned = detector.tuning.autoencoder if detector.tuning else detector.model.autoencoder
            encoded = detector.model.vocabulary.encode(version.log, result.assessment.cuts)
            scores = pd.Series(tuned.scores(encoded))
            flagged = max((scores > rule(scores) for rule in HEURISTICS.values()), key=f1)
        on_branch = cases[CASE].isin(self.whole.log.case_ids[self.branch.cases]).to_numpy()
        return {
            "F1": f1(flagged),
            "floor": f1(flagged | True),
            "rare flagged": share(on_branch & ~anomalous(version), flagged.to_numpy()),
        }
