"""Whether approving a rare path clears it, and nothing else."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from branches import pick_branch
from harness import SYNTHETIC, Bench, Row, anomalous, benchmark, read_labelled, share, show, subset

from nsad.declare.checking import check
from nsad.declare.rule import Rule
from nsad.detection.detector import Detector
from nsad.detection.result import Result
from nsad.detection.settings import Settings
from nsad.evaluation.anomalies import Case, Deviation, Source
from nsad.evaluation.injection import Injector, LabelledLog
from nsad.evaluation.samples import SAMPLES
from nsad.evaluation.simulation import simulate
from nsad.feedback.decisions import Allowance, Register, Tick
from nsad.log.eventlog import EventLog, Mask

LEGITIMATE_CASES = (3, 5, 10)
ANOMALIES_INSIDE, VIOLATIONS = 4, 1
UNSEEN_PER_PATH = 60
POSTPONED_BY = 2
HELD_OUT = SYNTHETIC[1::2]  # the naming and sharing of causes was chosen on the other logs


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
    rows = _approve(thinned, subset(whole, unseen), seed, [branch.rule])
    return [{"logs": f"synthetic, {legitimate} cases", "log": name, **row} for row in rows]


def on_sample(logs: Path, name: str, seed: int) -> list[Row]:
    sample = SAMPLES[name]
    rare = {path.name: UNSEEN_PER_PATH for path in sample.process.rare_paths}
    clean, _ = simulate(sample.process, 0, rare, seed + 1000)
    injector = Injector(clean, seed, sample.process.traces, foreign_steps=sample.foreign_steps)
    injector.plant(range(0, len(clean), 2))
    rows = _approve(sample.generate(seed=seed), injector.result(), seed, sample.rules)
    return [{"logs": "samples", "log": name, **row} for row in rows]


def on_common_steps(logs: Path, name: str, legitimate: int, seed: int) -> list[Row]:
    """A path without a step of its own: one comes later. It has no card, but causes."""
    whole, rng = read_labelled(logs, f"{name}-30"), np.random.default_rng(seed)
    variants, sound = whole.log.traces.variants, np.flatnonzero(~anomalous(whole))
    usual = whole.log.trace(sound[variants.counts[variants.of_case[sound]].argmax()])
    at = rng.integers(len(usual) - POSTPONED_BY)
    run = slice(at, at + POSTPONED_BY + 1)
    fitting = [case for case in sound if whole.log.trace(case)[run] == usual[run]]
    chosen = np.sort(rng.permutation(fitting)[: min(2 * UNSEEN_PER_PATH, len(fitting) // 2)])

    def postpone(case: Case, source: Source) -> Deviation:
        return [*case[:at], *case[run][1:], case[at], *case[run.stop :]], [at]

    postponing = Injector(whole.log, seed, legitimate=())
    postponing.plant(chosen, {"postponed": postpone})
    spoiling = Injector(postponing.result().log, seed)
    spoiling.plant(chosen[legitimate::2])
    log, labels = spoiling.result()
    on_path = np.isin(np.arange(len(log)), chosen)
    changed = LabelledLog(log, labels.where(pd.Series(on_path), whole.labels, axis=0))
    kept = np.append(chosen[:legitimate], chosen[legitimate::2][:ANOMALIES_INSIDE])
    seen = subset(changed, [np.flatnonzero(~on_path), kept])
    unseen = subset(changed, [np.setdiff1d(chosen, kept)])
    rows = _approve(seen, unseen, seed, path=log.case_ids[chosen])
    return [{"logs": "common steps only", "log": name, **row} for row in rows]


def _approve(
    seen: LabelledLog,
    unseen: LabelledLog,
    seed: int,
    rules: Sequence[Rule] = (),
    path: Sequence[str] = (),
) -> Iterator[Row]:
    """Ticks the rules, or allows the causes of the legitimate cases on the path."""

    def sides(log: EventLog) -> tuple[Mask, Mask]:
        conformance = check(log, rules)
        broken = conformance.violated.any(0)
        return (conformance.fulfilled.any(0) | log.case_ids.isin(path)) & ~broken, broken

    def figures(result: Result, labelled: LabelledLog) -> tuple[float, float, float]:
        (inside, broken), bad, found = sides(result.log), anomalous(labelled), result.open_findings
        named = result.cases_of(found[found["cause"].isin(map(str, rules))])
        rare, caught = (share(inside & side, result.flagged) for side in (~bad, bad))
        return rare, caught, share(broken & result.assessment.cuts.whole, named)

    detector = Detector.pretrain(seen.log, Settings(seed=seed))
    assessed, later = (detector.assess(labelled.log) for labelled in (seen, unseen))
    before = detector.resolve(seen.log, assessed)
    approved = np.flatnonzero(seen.log.case_ids.isin(path) & ~anomalous(seen))
    causes = before.findings.loc[before.findings["index"].isin(approved), "cause"].unique()
    register = Register((*map(Tick, rules), *map(Allowance, causes)))
    unrelated = ~np.any(sides(seen.log), axis=0)
    for stage, result in (
        ("before", before),
        ("after", detector.resolve(seen.log, assessed, register)),
    ):
        here = figures(result, seen)
        there = figures(detector.resolve(unseen.log, later, result.register), unseen)
        yield {
            "stage": stage,
            "rare flagged": here[0],
            "unseen rare flagged": there[0],
            "recall in t+": here[1],
            "recall in unseen t+": there[1],
            "violations named": pd.Series([here[2], there[2]]).mean(),
            "unrelated changed": share(unrelated, result.flagged != before.flagged),
        }


@benchmark
def main(bench: Bench) -> None:
    """Prints the shares of cases flagged around a tick. LOGS is the folder that holds labelled/."""
    runs = pd.concat(
        [
            bench.run(on_thinned_branch, product(SYNTHETIC, LEGITIMATE_CASES, bench.seeds)),
            bench.run(on_sample, product(SAMPLES, bench.seeds)),
            bench.run(on_common_steps, product(SYNTHETIC, LEGITIMATE_CASES[1:2], bench.seeds)),
        ]
    )
    show("The tick", runs.groupby(["logs", "stage"], sort=False).mean(numeric_only=True))
    ticks = runs[runs["logs"] != "common steps only"]
    halves = np.where(ticks["log"].isin(HELD_OUT), "held out", "tuned on")
    show("By half", ticks.groupby([halves, "stage"]).mean(numeric_only=True))


if __name__ == "__main__":
    main()
