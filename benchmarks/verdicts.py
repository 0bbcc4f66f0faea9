"""What fine-tuning learns from verdicts. The planted labels stand in for the analyst."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from harness import SYNTHETIC, Bench, Row, anomalous, benchmark, read_labelled, share, show

from nsad.detection.detector import Detector
from nsad.detection.questions import most_instructive
from nsad.detection.resolution import Resolver
from nsad.detection.result import Result
from nsad.detection.settings import LossWeights, Settings
from nsad.detection.teaching import draw_lessons
from nsad.evaluation.anomalies import Case, Deviation, Source, twice
from nsad.evaluation.injection import Injector, inject
from nsad.feedback.verdicts import ANOMALY, LEGITIMATE
from nsad.log.eventlog import Mask
from nsad.log.read.reader import read_log

REAL = ("bpic12", "bpic13-closed", "bpic15-1", "bpic20-domestic", "road-traffic", "sepsis")
COUNTS, ASKED_AT_ONCE, PLANTED = (0, 10, 30, 100), 10, 0.05
MALPRACTICE, HABIT = 0.08, 0.005  # of the cases


def taught(result: Result, verdicts: dict[int, str], satisfiability: float = 1) -> Result:
    """The flags after fine-tuning, without the part of it that only changes scores."""
    lessons = draw_lessons(result, verdicts, LossWeights(satisfiability=satisfiability))
    return Resolver(result.log, replace(result.assessment, lessons=lessons)).resolve()


def on_real(logs: Path, name: str, seed: int) -> list[Row]:
    planted = inject(read_log(logs / "real" / f"{name}.xes.gz"), PLANTED, seed=seed)
    start = Detector.pretrain(planted.log, Settings(seed=seed)).score(planted.log)
    bad, judged = anomalous(planted), np.zeros(len(planted.log), bool)
    result, verdicts, rows = start, {}, []
    for count in range(0, COUNTS[-1] + 1, ASKED_AT_ONCE):
        if count in COUNTS:
            for logic, flags in (("LTN", result), ("λ_sat = 0", taught(start, verdicts, 0))):
                figures = _figures(flags.flagged[~judged], bad[~judged])
                rows.append({"log": name, "verdicts": count, "logic": logic, **figures})
        asked = most_instructive(result, judged & bad, judged & ~bad)[:ASKED_AT_ONCE]
        judged[asked] = True
        verdicts |= {case: ANOMALY if bad[case] else LEGITIMATE for case in asked.tolist()}
        result = taught(start, verdicts)
    return rows


def _figures(flagged: Mask, bad: Mask) -> Row:
    return {
        "F1": 2 * (flagged & bad).sum() / (flagged.sum() + bad.sum()),
        "errors": (flagged != bad).sum(),
    }


def on_habits(logs: Path, name: str, seed: int) -> list[Row]:
    """One step is often skipped, which is wrong. Another is now and then done twice, harmlessly."""
    whole, rng = read_labelled(logs, f"{name}-30"), np.random.default_rng(seed)
    log = whole.log.take(np.flatnonzero(~anomalous(whole)))
    inner = np.delete(log.traces.values, log.traces.offsets[:-1])
    skipped, repeated = (log.activities[code] for code in np.argsort(-np.bincount(inner))[:2])

    def skip(case: Case, source: Source) -> Deviation:
        return [event for event in case if event.activity != skipped], [0]

    injector, order = Injector(log, seed), rng.permutation(len(log)).tolist()
    ends = (np.cumsum([MALPRACTICE, HABIT, 0.02]) * len(log)).astype(int)
    injector.plant(order[: ends[0]], {"malpractice": skip})
    injector.plant(order[ends[0] : ends[1]], {"habit": twice(repeated)})
    injector.plant(order[ends[1] : ends[2]])
    log, labels = injector.result()
    start, kinds = Detector.pretrain(log, Settings(seed=seed)).score(log), labels["kind"].to_numpy()
    rows = []
    for kind, count, word in (("malpractice", 5, ANOMALY), ("habit", 3, LEGITIMATE)):
        own = kinds == kind
        verdicts = dict.fromkeys(rng.permutation(np.flatnonzero(own))[:count].tolist(), word)
        flagged = np.flatnonzero(
            start.flagged & ~np.isin(kinds, ("normal", "malpractice", "habit"))
        )
        # Ten verdicts in all, of which the last is a mistake.
        others = dict.fromkeys(rng.permutation(flagged)[: 9 - count].tolist(), ANOMALY)
        mistake = (
            {int(rng.choice(np.flatnonzero(kinds == "normal"))): ANOMALY}
            if word == ANOMALY
            else {int(rng.choice(flagged)): LEGITIMATE}
        )
        for given, all_verdicts in (
            ("right", verdicts),
            ("one in ten wrong", verdicts | others | mistake),
        ):
            after = taught(start, all_verdicts).flagged
            unjudged = ~np.isin(np.arange(len(log)), list(all_verdicts))
            rows.append(
                {
                    "lesson": kind,
                    "verdicts": given,
                    "flagged before": share(own & unjudged, start.flagged),
                    "flagged after": share(own & unjudged, after),
                    "unrelated changed": share(~own & unjudged, after != start.flagged),
                }
            )
    return rows


@benchmark
def main(bench: Bench) -> None:
    """Prints what verdicts change. LOGS is the folder that holds labelled/ and real/."""
    habits = bench.run(on_habits, product(SYNTHETIC, bench.seeds))
    show("A few verdicts", habits.groupby(["lesson", "verdicts"], sort=False).mean(), ".4f")
    runs = bench.run(on_real, product(REAL, bench.seeds))
    for figure in ("F1", "errors"):
        table = runs.pivot_table(figure, ["log", "logic"], "verdicts")
        show(f"{figure} on the cases without a verdict", table)


if __name__ == "__main__":
    main()
