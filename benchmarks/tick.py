"""Whether a tick keeps its promises, and what the logic term adds to it."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from branches import pick_branch
from harness import SYNTHETIC, Bench, Row, anomalous, benchmark, read_labelled, share, show, subset

from nsad.declare.checking import check
from nsad.declare.rule import Rule
from nsad.detection.detector import Detector
from nsad.detection.settings import LossWeights, Settings
from nsad.evaluation.injection import Injector, LabelledLog
from nsad.evaluation.samples import SAMPLES
from nsad.evaluation.simulation import simulate

LEGITIMATE_CASES = (3, 5, 10)
ANOMALIES_INSIDE, VIOLATIONS = 4, 1
UNSEEN_PER_PATH = 60
BEFORE, AFTER, CONTROL = "before the tick", "after", "after, λ_sat = 0"


def on_thinned_branch(logs: Path, name: str, legitimate: int, seed: int) -> list[Row]:
    whole, rng = read_labelled(logs, f"{name}-30"), np.random.default_rng(seed)
    branch = pick_branch(whole, 100, rng)
    fulfilled, bad = check(whole.log, [branch.rule]).fulfilled[0], anomalous(whole)
    groups = (~bad, bad & fulfilled, bad & ~fulfilled)
    kept, unseen = zip(
        *(
            np.split(rng.permutation(np.flatnonzero(branch.cases & group)), [count])
            for group, count in zip(groups, (legitimate, ANOMALIES_INSIDE, VIOLATIONS), strict=True)
        ),
        strict=True,
    )
    thinned = subset(whole, [np.flatnonzero(~branch.cases), *kept])
    rows = _tick(thinned, subset(whole, unseen), [branch.rule], seed)
    return [{"logs": f"synthetic, {legitimate} cases", "log": name, **row} for row in rows]


def on_sample(logs: Path, name: str, seed: int) -> list[Row]:
    sample = SAMPLES[name]
    rare = {path.name: UNSEEN_PER_PATH for path in sample.process.rare_paths}
    clean, _ = simulate(sample.process, 0, rare, seed + 1000)
    injector = Injector(clean, seed, sample.process.traces, foreign_steps=sample.foreign_steps)
    injector.plant(range(0, len(clean), 2))
    rows = _tick(sample.generate(seed=seed), injector.result(), sample.rules, seed)
    return [{"logs": "samples", "log": name, **row} for row in rows]


def _tick(
    seen: LabelledLog, unseen: LabelledLog, rules: Sequence[Rule], seed: int
) -> Iterator[Row]:
    pretrained = Detector.pretrain(seen.log, Settings(seed=seed))
    before = pretrained.score(seen.log).cases["flagged"]
    verdicts = check(seen.log, rules)
    unrelated = ~(verdicts.fulfilled | verdicts.violated).any(0)
    for stage, ticked, weights in (
        (BEFORE, [], LossWeights()),
        (AFTER, rules, LossWeights()),
        (CONTROL, rules, LossWeights(satisfiability=0)),
    ):
        start = process_time()
        detector = pretrained.fine_tune(seen.log, ticked, weights)
        cases = detector.score(seen.log).cases
        seconds = process_time() - start
        here = _figures(cases, seen, rules)
        there = _figures(detector.score(unseen.log).cases, unseen, rules)
        yield {
            "stage": stage,
            "rare flagged": here["rare"],
            "unseen rare flagged": there["rare"],
            "recall in t+": here["inside"],
            "recall in unseen t+": there["inside"],
            "violations named": pd.Series([here["named"], there["named"]]).mean(),
            "unrelated changed": share(unrelated, (cases["flagged"] != before).to_numpy()),
            "satisfiability": pd.Series(detector.satisfiability, dtype=float).mean(),
            "CPU s": seconds,
        }


def _figures(cases: pd.DataFrame, labelled: LabelledLog, rules: Sequence[Rule]) -> Row:
    verdicts = check(labelled.log, rules)
    violated, flagged = verdicts.violated.any(0), cases["flagged"].to_numpy()
    positive, bad = verdicts.fulfilled.any(0) & ~violated, anomalous(labelled)
    named = [
        any(str(rule) in reason for rule, broken in zip(rules, column, strict=True) if broken)
        for reason, column in zip(cases["reason"], verdicts.violated.T, strict=True)
    ]
    return {
        "rare": share(positive & ~bad, flagged),
        "inside": share(positive & bad, flagged),
        "named": share(violated & (cases["cut"] == "").to_numpy(), flagged & named),
    }


@benchmark
def main(bench: Bench) -> None:
    """Prints the shares of cases flagged around a tick. LOGS is the folder that holds labelled/."""
    runs = pd.concat(
        [
            bench.run(on_thinned_branch, product(SYNTHETIC, LEGITIMATE_CASES, bench.seeds)),
            bench.run(on_sample, product(SAMPLES, bench.seeds)),
        ]
    )
    show("The tick", runs.groupby(["logs", "stage"], sort=False).mean(numeric_only=True))


if __name__ == "__main__":
    main()
