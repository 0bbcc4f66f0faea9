"""How well the default detector finds and explains anomalies that it was not told about."""

from itertools import product
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from harness import SYNTHETIC, Bench, Row, anomalous, benchmark, read_labelled, share, show, subset

from nsad.detection.detector import Detector
from nsad.detection.settings import Settings
from nsad.evaluation.anomalies import EVALUATION_ONLY_KINDS
from nsad.evaluation.injection import LabelledLog, inject
from nsad.evaluation.metrics import measure
from nsad.evaluation.samples import SAMPLES
from nsad.evaluation.simulation import simulate
from nsad.log.eventlog import ACTIVITY, CASE, RESOURCE, TIMESTAMP, EventLog
from nsad.log.read.reader import read_log

TARGETS = {
    **{f"{name}-30": 0.99 for name in ("paper", "p2p", "small", "large", "huge", "wide")},
    "paper-05": 0.99,
    "medium-30": 0.98,
    "medium-30-four-attributes": 0.97,
    "gigantic-30": 0.94,
    "gigantic-05": 0.92,
    "declarations-30": 0.93,
    "declarations-05": 0.80,
    "receipt-30": 0.87,
    "receipt-05": 0.75,
    "sepsis-30": 0.68,
    "bpic13-30": 0.52,
}
SHARES = (0, 0.01, 0.15, 0.45)
REAL = ("bpic12", "bpic13-closed", "bpic15-1", "road-traffic", "sepsis")
REAL_SHARES = (0, 0.05, 0.3)
UNSEEN_SHARES = (0.05, 0.3)
SIMULATED_CASES = 3000
OUR_KINDS = {
    "skip": "missing",
    "insert": "unexpected",
    "rework": "repeated",
    "early": "order",
    "late": "order",
    "attribute": "attribute",
}


def detect(labelled: LabelledLog, seed: int) -> tuple[pd.DataFrame, Row]:
    log, labels = labelled
    attributes = tuple(name for name in log.events if name not in (CASE, ACTIVITY, TIMESTAMP))
    start = process_time()
    cases = Detector.pretrain(log, Settings(attributes=attributes, seed=seed)).score(log).cases
    seconds = process_time() - start
    metrics = measure(cases, labels)
    figures = {"F1": metrics.f1, "precision": metrics.precision, "recall": metrics.recall}
    return cases, figures | {"flagged": cases["flagged"].mean(), "CPU s": seconds}


def on_labelled(logs: Path, name: str, seed: int) -> list[Row]:
    labelled = read_labelled(logs, name)
    cases, figures = detect(labelled, seed)
    hits = cases["flagged"] & anomalous(labelled)
    found, truth = cases[hits], labelled.labels[hits]
    near = [
        any(abs(position - int(labelled)) <= 1 for labelled in positions.split())
        for position, positions in zip(found["position"], truth["positions"], strict=True)
    ]
    kind = (found["kind"] == truth["kind"].map(OUR_KINDS)).mean()
    return [{"log": name, **figures, "position": np.mean(near), "kind": kind}]


def at_share(logs: Path, name: str, wanted: float, seed: int) -> list[Row]:
    """The log with normal or anomalous cases left out until the share is as wanted."""
    whole = read_labelled(logs, f"{name}-30")
    rng = np.random.default_rng(seed)
    bad, good = (rng.permutation(np.flatnonzero(anomalous(whole) == side)) for side in (1, 0))
    size = min(len(good) / (1 - wanted), len(bad) / max(wanted, 1e-9))
    kept = subset(whole, [bad[: round(size * wanted)], good[: round(size * (1 - wanted))]])
    return [{"log": name, **_at(wanted, detect(kept, seed)[1])}]


def on_real(logs: Path, name: str, wanted: float, seed: int) -> list[Row]:
    """A real log's own oddities count as normal here, so F1 understates the detector."""
    events = read_log(logs / "real" / f"{name}.xes.gz").events
    log = EventLog(events.filter([CASE, ACTIVITY, TIMESTAMP, RESOURCE]))
    return [{"log": name, **_at(wanted, detect(inject(log, wanted, seed=seed), seed)[1])}]


def _at(wanted: float, figures: Row) -> Row:
    figure = "F1" if wanted else "flagged"
    return {f"{figure} at {wanted:.0%}": figures[figure]}


def with_unseen_kinds(logs: Path, name: str, wanted: float, seed: int) -> list[Row]:
    if name in SAMPLES:
        clean, _ = simulate(SAMPLES[name].process, SIMULATED_CASES, seed=seed)
    else:
        whole = read_labelled(logs, name)
        clean = whole.log.take(np.flatnonzero(~anomalous(whole)))
    labelled = inject(clean, wanted, EVALUATION_ONLY_KINDS, seed)
    cases, figures = detect(labelled, seed)
    flagged, kinds = cases["flagged"].to_numpy(), labelled.labels["kind"].to_numpy()
    recalls = {kind: share(kinds == kind, flagged) for kind in EVALUATION_ONLY_KINDS}
    overall = {key: figures[key] for key in ("precision", "recall")}
    return [{"anomalies": f"{wanted:.0%}", **overall, **recalls}]


@benchmark
def main(bench: Bench) -> None:
    """Prints F1, explanations and time. LOGS is the folder that holds labelled/ and real/."""
    runs = bench.run(on_labelled, product(TARGETS, bench.seeds)).groupby("log", sort=False)
    table = runs.mean().drop(columns="flagged")
    table.insert(1, "lowest F1", runs["F1"].min())
    table.insert(0, "target", pd.Series(TARGETS))
    show("Labelled logs", table)
    shares = bench.run(at_share, product(SYNTHETIC, SHARES, bench.seeds))
    show("Other shares of anomalies", shares.groupby("log", sort=False).mean(), ".4f")
    processes = [*SAMPLES, *(f"{name}-30" for name in SYNTHETIC)]
    unseen = bench.run(with_unseen_kinds, product(processes, UNSEEN_SHARES, bench.seeds))
    show("Kinds that training never simulates", unseen.groupby("anomalies", sort=False).mean())
    real = bench.run(on_real, product(REAL, REAL_SHARES, bench.seeds))
    show("Real logs with anomalies planted", real.groupby("log", sort=False).mean())


if __name__ == "__main__":
    main()
