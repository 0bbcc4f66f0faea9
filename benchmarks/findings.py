"""Whether the flags on real logs have true causes, and few enough of them to be answered."""

from itertools import combinations
from pathlib import Path
from time import perf_counter

import numpy as np
from harness import Bench, Row, anomalous, benchmark, share, show

from nsad.declare.checking import check
from nsad.detection.detector import Detector
from nsad.detection.findings import rule_in
from nsad.detection.resolution import Resolver
from nsad.detection.result import Result
from nsad.detection.settings import Settings
from nsad.evaluation.injection import inject
from nsad.feedback.decisions import Allowance, Register, Requirement
from nsad.log.read.reader import read_log

LARGEST, PLANTED = 20, 0.02


def on_real(logs: Path, file: str, seeds: int) -> list[Row]:
    log = read_log(logs / "real" / file)
    detectors = [Detector.pretrain(log, Settings(seed=seed)) for seed in range(min(seeds, 2))]
    before, *others = (detector.score(log) for detector in detectors)
    largest = before.causes.index[:LARGEST]
    allowed = Register(tuple(map(Allowance, largest)))
    required = [Requirement(rule) for cause in largest if (rule := rule_in(cause))]

    resolver, start = Resolver(log, before.assessment), perf_counter()
    forecast = resolver.resolve(allowed.adding(*required[:1])).cases
    seconds = perf_counter() - start
    after = resolver.resolve(allowed)
    tuned = detectors[0].fine_tune(log, allowed.adding(*required[:1]), pretrained=before.assessment)

    planted = inject(log, PLANTED)
    detector = Detector.pretrain(planted.log)
    found = detector.score(planted.log)
    left = detector.resolve(planted.log, found.assessment, allowed)
    hidden = anomalous(planted) & left.allowed
    return [
        {
            "log": file,
            "flags": before.flagged.sum(),
            "findings": len(before.findings),
            "causes": len(before.causes),
            "confirmed": _confirmed(before),
            "same cause in two seeds": np.mean(
                [_agreement(*two) for two in combinations([before, *others], 2)] or [np.nan]
            ),
            f"cleared by {LARGEST}": share(before.flagged, after.allowed),
            "forecast misses": (forecast["flagged"] != tuned.score(log).flagged).sum(),
            "effect, s": seconds,
            "planted and flagged": (anomalous(planted) & found.flagged).sum(),
            "hidden": hidden.sum(),
            "hidden though sound before": (hidden & ~before.flagged).sum(),
        }
    ]


def _confirmed(result: Result) -> float:
    """The share of findings whose cause is a rule that `check` says their case violates."""
    confirmed = 0
    for cause, cases in result.findings.groupby("cause")["index"]:
        if rule := rule_in(cause):
            confirmed += check(result.log, [rule]).violated[0, cases].sum()
    return confirmed / len(result.findings) if len(result.findings) else np.nan


def _agreement(first: Result, second: Result) -> float:
    """Of the cases that both flag, the share with the same causes."""
    causes = [one.findings.groupby("index")["cause"].agg(frozenset) for one in (first, second)]
    both = causes[0].index.intersection(causes[1].index)
    return (causes[0][both] == causes[1][both]).mean()


@benchmark
def main(bench: Bench) -> None:
    """Prints figures on findings and allowances. LOGS is the folder that holds real/."""
    files = sorted(
        {
            path.name.split(".")[0]: path.name for path in sorted((bench.logs / "real").iterdir())
        }.values()
    )
    rows = bench.run(on_real, [(file, len(bench.seeds)) for file in files])
    show("Findings on the real logs", rows.set_index("log"), ".2f")


if __name__ == "__main__":
    main()
