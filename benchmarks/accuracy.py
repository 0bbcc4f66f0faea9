"""How well the default network finds anomalies that it was not told about."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import product
from pathlib import Path
from time import process_time
from unittest.mock import patch

import numpy as np
import pandas as pd
from harness import Bench, Row, anomalous, benchmark, read_labelled, read_real, show

from nsad.detection.pretraining import pretrain, vocabulary_of
from nsad.detection.settings import Settings
from nsad.evaluation.anomalies import EVALUATION_ONLY_KINDS, NOLLE_KINDS
from nsad.evaluation.injection import LabelledLog, inject
from nsad.evaluation.shapes import SHAPES, simulate_shape
from nsad.log.boundaries import export_cuts
from nsad.log.eventlog import ACTIVITY, CASE, RESOURCE, TIMESTAMP, EventLog, Mask
from nsad.log.read.reader import read_log
from nsad.neural.sequence.relations import Relations
from nsad.neural.training import one_thread
from nsad.progress import ignore_progress

# The constants were chosen on these processes, and on every other problem of the contest.
TUNED_ON = ("paper", "small", "huge", "gigantic", "receipt", "sepsis", "tavares4", "bpic15", "road")
CLEAN = ("huge-30", "gigantic-30", "large-30", "medium-30", "tavares2-00", "tavares4-00", *SHAPES)
REAL = ("sepsis", "bpic15-1", "road-traffic", "bpic12", "bpic13-closed")
UNSEEN = ("huge-30", "large-30", *SHAPES)
KINDS = {"Nolle's": NOLLE_KINDS, "never simulated": EVALUATION_ONLY_KINDS}
PLANTED, SIMULATED_CASES = 0.05, 2000


def detect(log: EventLog, seed: int, test: EventLog | None = None) -> tuple[Mask, Row]:
    """The network's own flags: findings on time, amounts and people are measured apart."""
    own = (CASE, ACTIVITY, TIMESTAMP, RESOURCE)
    settings = Settings(attributes=tuple(name for name in log.events if name not in own), seed=seed)
    with one_thread():
        start = process_time()
        model = pretrain(
            log, export_cuts(log), vocabulary_of(log, settings), settings, ignore_progress
        )
        seconds = process_time() - start
        test = test or log
        errors = model.errors(test, export_cuts(test))
    scores = model.autoencoder.pool(errors.values, errors.offsets)
    return scores > model.threshold, {"training CPU s": seconds}


def measured(labelled: LabelledLog, seed: int) -> Row:
    (flags, cost), truth = detect(labelled.log, seed), anomalous(labelled)
    hits = np.sum(flags & truth)
    figures = {"precision": hits / max(flags.sum(), 1), "recall": hits / truth.sum()}
    return {"F1": 2 * hits / (flags.sum() + truth.sum()), **figures, **cost}


def named(name: str) -> Row:
    return {"half": "tuned on" if name.startswith(TUNED_ON) else "held out", "log": name}


def clean_log(logs: Path, name: str, seed: int) -> EventLog:
    if name in SHAPES:
        return simulate_shape(SHAPES[name], SIMULATED_CASES, seed)
    if name.endswith("-00"):
        return read_log(logs / "independent" / f"{name}.csv.gz")
    whole = read_labelled(logs, name)
    return whole.log.take(np.flatnonzero(~anomalous(whole)))


@contextmanager
def without_rule_inputs() -> Iterator[None]:
    """Every relation has no partner, so it only repeats the count of the step."""
    sets = Relations._sets
    with patch.object(Relations, "_sets", lambda *arguments: 0 * sets(*arguments)):
        yield


def on_labelled(logs: Path, folder: str, name: str, seed: int) -> list[Row]:
    return [{**named(name), **measured(read_labelled(logs, name, folder), seed)}]


def on_contest(logs: Path, name: str, rule_inputs: bool, seed: int) -> list[Row]:
    """The contest's measure: the harmonic mean of the shares of each class judged rightly."""
    folder = logs / "independent" / "contest"
    test = read_labelled(folder, name, "", ".test")
    with nullcontext() if rule_inputs else without_rule_inputs():
        flags, _ = detect(read_log(folder / f"{name}.train.csv.gz"), seed, test.log)
    found, spared = flags[anomalous(test)].mean(), 1 - flags[~anomalous(test)].mean()
    half = ("tuned on", "held out")[labelled_names(folder).index(name) % 2]
    column = "score" if rule_inputs else "without rule inputs"
    return [{"half": half, "year": name[:4], column: 2 * found * spared / (found + spared)}]


def on_clean(logs: Path, name: str, seed: int) -> list[Row]:
    return [{**named(name), "flagged": detect(clean_log(logs, name, seed), seed)[0].mean()}]


def with_planted(logs: Path, name: str, kinds: str, seed: int) -> list[Row]:
    """A real log's own oddities count as normal here, so F1 understates the detector."""
    log = read_real(logs, name) if name in REAL else clean_log(logs, name, seed)
    labelled = inject(log, PLANTED, KINDS[kinds], seed)
    return [{**named(name), "kinds": kinds, **measured(labelled, seed)}]


def with_two_seeds(logs: Path, name: str, seed: int) -> list[Row]:
    log = read_real(logs, name)
    (first, cost), (second, _) = detect(log, seed), detect(log, seed + 1)
    shared = np.sum(first & second) / max(np.sum(first | second), 1)
    return [{**named(name), "flagged": np.mean([first, second]), "shared": shared, **cost}]


def labelled_names(folder: Path) -> list[str]:
    return sorted(path.name.split(".")[0] for path in folder.glob("*.labels.csv.gz"))


@benchmark
def main(bench: Bench) -> None:
    """Prints accuracy and time. LOGS holds labelled/, independent/ and real/."""

    def report(title: str, runs: pd.DataFrame, digits: str = ".3f") -> None:
        keys = [column for column in ("half", "kinds", "log", "year") if column in runs]
        show(title, runs.groupby(keys).mean(), digits)

    seeds, contest = bench.seeds, labelled_names(bench.logs / "independent" / "contest")
    labelled = [
        (folder, name, seed)
        for folder in ("labelled", "independent")
        for name, seed in product(labelled_names(bench.logs / folder), seeds)
    ]
    report("Contest", bench.run(on_contest, product(contest, (True, False), seeds)))
    report("Labelled logs", bench.run(on_labelled, labelled))
    planted = [*product(REAL, ["Nolle's"], seeds), *product(SHAPES, ["Nolle's"], seeds)]
    planted += product(UNSEEN, ["never simulated"], seeds)
    report("5% planted", bench.run(with_planted, planted))
    report("No anomalies", bench.run(on_clean, product(CLEAN, seeds)), ".4f")
    report("Real logs, and two seeds' flags", bench.run(with_two_seeds, product(REAL, seeds)))


if __name__ == "__main__":
    main()
