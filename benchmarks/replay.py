"""Replays real logs through `nsad update`, export by export, with anomalies planted in them.

python benchmarks/replay.py LOGS --seeds 1
"""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import Bench, Row, anomalous, benchmark, share, show

import nsad
from nsad.analysis.follow_up import OPEN, WAITING
from nsad.evaluation.injection import inject
from nsad.log.eventlog import CASE, TIMESTAMP, EventLog, Mask
from nsad.log.stacking import compact, joined
from nsad.log.write.writer import write_log
from nsad.workspace.history.history import History
from nsad.workspace.project_store import ProjectStore
from nsad.workspace.runs import restore_detector

EXPORTS = {"road-traffic": "Q", "bpic12": "W", "bpic20-domestic": "W"}
MOST_CASES, PLANTED, LEARNT = 20_000, 0.03, 0.5  # the last is the first export's share of events
COPIES = 4  # of road-traffic make a history of two million events


def part(log: EventLog, events: Mask | pd.Series) -> EventLog:
    return log.with_events(compact(log.events[events]))


def replay(logs: Path, name: str, seed: int) -> list[Row]:
    log = nsad.read_log(logs / "real" / f"{name}.xes.gz")
    log = log.take(np.sort(np.random.default_rng(seed).permutation(len(log))[:MOST_CASES]))
    return [{"log": name, **measure(log, EXPORTS[name], seed)}]


def measure(log: EventLog, unit: str, seed: int) -> Row:
    labelled = inject(log, PLANTED, seed=seed)
    log, planted = labelled.log, anomalous(labelled)
    periods = log.local_times.dt.to_period(unit)
    first = periods <= periods.sort_values().iloc[int(LEARNT * len(periods))]
    later = [periods == period for period in sorted(periods[~first].unique())]
    with TemporaryDirectory() as workspace:
        found = [nsad.update("Replay", part(log, events), workspace) for events in [first, *later]]
        project = ProjectStore(Path(workspace) / "projects").named("Replay")
        standing = History(project).findings()
        standing = standing[standing["state"].isin([OPEN, WAITING])]
        at_once = nsad.findings(log, restore_detector(project.latest_run().model))
    times_reported = sum(log.case_ids.isin(table[CASE]) for table in found)
    in_flow = planted & (labelled.labels["kind"] != "attribute").to_numpy()
    flagged, reported = log.case_ids.isin(at_once[CASE]), times_reported > 0
    replayed = log.case_ids.isin(log.events[CASE][~first])
    keys = [set(zip(table[CASE], table["cause"], strict=True)) for table in (standing, at_once)]
    return {
        "exports": len(later),
        "cases replayed": replayed.sum(),
        "sound, ever reported": share(replayed & ~planted & ~flagged, reported),
        "planted, reported": share(replayed & planted, reported),
        "planted, flagged at once": share(replayed & planted, flagged),
        "planted in the flow, reported": share(replayed & in_flow, reported),
        "planted, in several updates": share(replayed & planted, times_reported > 1),
        "findings written twice": pd.concat(found).duplicated([CASE, "cause"]).sum(),
        "findings that differ": len(keys[0] ^ keys[1]),
    }


def one_night(logs: Path) -> list[Row]:
    """The command, start-up included, on a project that has learnt from one copy's first years."""
    log = nsad.read_log(logs / "real" / "road-traffic.xes.gz")
    cases = log.events[CASE].cat
    copies = [
        log.with_events(log.events.assign(case=cases.rename_categories(cases.categories + f"/{n}")))
        for n in range(COPIES)
    ]
    log = joined(copies)
    days = log.events[TIMESTAMP]
    night = days[days >= "2012-06-05"].min()
    with TemporaryDirectory() as workspace:
        nsad.update("Fines", part(copies[0], copies[0].events[TIMESTAMP] < "2008"), workspace)
        nsad.update("Fines", part(log, days < night), workspace)
        write_log(part(log, days == night), export := Path(workspace) / "day.csv")
        command = ["update", "Fines", export, "--workspace", workspace, "--out", f"{export}.csv"]
        start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, "-m", "nsad", *command], check=True)
        seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = sum(after[:2]) - sum(before[:2])
    sizes = {"history": (days < night).sum(), "export": (days == night).sum()}
    return [{**sizes, "seconds": seconds, "CPU seconds": cpu}]


@benchmark
def main(bench: Bench) -> None:
    rows = bench.run(replay, [(name, seed) for name in EXPORTS for seed in bench.seeds])
    show("Replay", rows.groupby("log").mean(), ".4g")
    show("One night, in events", bench.run(one_night, [()]).set_index("history"), ".1f")


if __name__ == "__main__":
    main()
