"""What the benchmarks of quality share: labelled logs, and runs that are kept and resumed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, wraps
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from code_version import code_version
from joblib import Memory, Parallel, delayed
from tqdm import tqdm

from nsad.evaluation.injection import NORMAL, LabelledLog
from nsad.log.eventlog import ACTIVITY, CASE, RESOURCE, TIMESTAMP, EventLog, Integers, Mask
from nsad.log.read.reader import read_log

SYNTHETIC = ("paper", "p2p", "small", "medium", "large", "huge", "gigantic", "wide")

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Bench:
    logs: Path
    work: Path
    seeds: range
    jobs: int

    def run(self, trial: Callable[..., list[Row]], settings: Iterable[tuple]) -> pd.DataFrame:
        """The rows of `trial(logs, *setting)` for each setting. Finished trials are not rerun."""
        kept = delayed(Memory(self.work, verbose=0).cache(trial))
        calls = [kept(self.logs, *setting) for setting in settings]
        results = Parallel(self.jobs, return_as="generator")(calls)
        progress = tqdm(results, trial.__name__, len(calls), leave=False, disable=None)
        return pd.DataFrame([row for rows in progress for row in rows])


def benchmark(main: Callable[[Bench], None]) -> click.Command:
    @click.command()
    @click.argument("logs", type=click.Path(exists=True, file_okay=False, path_type=Path))
    @click.option("--work", default="build/benchmarks", help="Where finished trials are kept.")
    @click.option("--seeds", default=3, show_default=True)
    @click.option("--jobs", default=2, show_default=True, help="Trials at once, a core each.")
    @wraps(main)
    def command(logs: Path, work: str, seeds: int, jobs: int) -> None:
        main(Bench(logs.resolve(), Path(work) / code_version(), range(seeds), jobs))

    return command


def show(title: str, table: pd.DataFrame, digits: str = ".3f") -> None:
    click.echo(f"\n## {title}\n\n{table.reset_index().to_markdown(index=False, floatfmt=digits)}")


@cache
def read_real(logs: Path, name: str) -> EventLog:
    """Its steps, times and staff."""
    events = read_log(logs / "real" / f"{name}.xes.gz").events
    return EventLog(events.filter([CASE, ACTIVITY, TIMESTAMP, RESOURCE]))


def read_labelled(logs: Path, name: str, folder: str = "labelled", part: str = "") -> LabelledLog:
    log = read_log(logs / folder / f"{name}{part}.csv.gz")
    labels = pd.read_csv(logs / folder / f"{name}.labels.csv.gz", dtype=str, na_filter=False)
    return LabelledLog(log, labels.set_index(CASE).loc[log.case_ids].reset_index())


def subset(labelled: LabelledLog, parts: Sequence[Integers]) -> LabelledLog:
    cases = np.sort(np.concatenate(parts))
    return LabelledLog(labelled.log.take(cases), labelled.labels.iloc[cases].reset_index(drop=True))


def anomalous(labelled: LabelledLog) -> Mask:
    return (labelled.labels["kind"] != NORMAL).to_numpy()


def share(among: Mask, flags: Mask) -> float:
    return float(flags[among].mean()) if among.any() else np.nan
