"""`nsad detect` on a folder too large for one process: its time, its memory and its flags."""

import os
import signal
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import click
import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from distributed import Client

import nsad
from nsad.distributed.cluster import local_cluster
from nsad.evaluation.injection import NORMAL, inject
from nsad.evaluation.samples import SAMPLES
from nsad.evaluation.simulation import simulate
from nsad.progress import Progress

SAMPLE = SAMPLES["purchasing"]
BATCH_CASES, ANOMALY_SHARE = 96_500, 0.01  # a batch has about a million events


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("work", type=click.Path(path_type=Path))
@click.option("--millions", default=100, show_default=True, help="Of events.")
def simulated(work: Path, millions: int) -> None:
    """Writes WORK/log, with a file for each month, so that cases lie in several."""
    (work / "log").mkdir(parents=True)
    writers: dict[int, pq.ParquetWriter] = {}
    anomalies, held = [], []
    for batch in range(millions):
        clean, _ = simulate(SAMPLE.process, BATCH_CASES, seed=batch)
        log, labels = inject(clean, ANOMALY_SHARE, seed=batch)
        anomalies.append(f"{batch}/" + labels["case"][labels["kind"] != NORMAL].astype(str))
        ids = log.events["case"].cat.rename_categories(lambda name, n=batch: f"{n}/{name}")
        table = pa.Table.from_pandas(log.events.assign(case=ids), preserve_index=False)
        plain = [
            f.with_type(pa.string()) if pa.types.is_dictionary(f.type) else f for f in table.schema
        ]
        held.append(table.cast(pa.schema(plain)))
        if len(held) == 5 or batch == millions - 1:
            table, held = pa.concat_tables(held).sort_by("timestamp"), []
            months = pc.month(table["timestamp"]).to_numpy()
            for month in np.unique(months):
                if month not in writers:
                    writers[month] = pq.ParquetWriter(work / f"log/{month}.parquet", table.schema)
                writers[month].write_table(table.filter(months == month))
    for writer in writers.values():
        writer.close()
    pd.concat(anomalies).to_frame().to_parquet(work / "anomalies.parquet")


@main.command()
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.option("--workers", default=2, show_default=True)
@click.option("--memory", default="4GB", show_default=True, help="Of each worker.")
@click.option("--kill", is_flag=True, help="Then score again, and kill a worker halfway.")
def detect(work: Path, workers: int, memory: str, kill: bool) -> None:
    """Measures `detect` on WORK/log."""
    seconds, last = Counter[str](), [time.perf_counter(), "Starting"]

    def clock(progress: Progress) -> None:
        now = time.perf_counter()
        seconds[last[1]] += now - last[0]
        last[:] = now, progress.stage

    with _Meter() as meter, local_cluster(workers, memory) as cluster:
        options = {"scheduler": cluster.scheduler_address, "findings": work / "found.parquet"}
        outcome = nsad.detect_folder(
            work / "log", work / "cases", attributes=SAMPLE.amounts, on_progress=clock, **options
        )
        clock(Progress("", 0, 0))
        click.echo("\n".join(outcome.notes[:2]))
        click.echo(", ".join(f"{stage} {spent:.0f} s" for stage, spent in seconds.items()))
        click.echo(f"In all {seconds.total():.0f} s. {meter}")
        click.echo(_accuracy(work))
        nsad.save_model(outcome.model, work / "model.nsad")
        if kill:
            _score_with_a_death(work, cluster.scheduler_address)


def _accuracy(work: Path) -> str:
    flagged = pd.read_parquet(work / "cases", columns=["case"], filters=[("flagged", "=", True)])
    anomalies = pd.read_parquet(work / "anomalies.parquet")
    hits = flagged["case"].isin(anomalies["case"]).sum()
    return f"Precision {hits / len(flagged):.3f}, recall {hits / len(anomalies):.3f}."


def _score_with_a_death(work: Path, scheduler: str) -> None:
    def kill(progress: Progress) -> None:
        if progress.stage == "Scoring" and progress.done == progress.total // 2:
            with Client(scheduler, set_as_default=False) as client:
                os.kill(min(client.run(os.getpid).values()), signal.SIGKILL)

    start, model = time.perf_counter(), nsad.load_model(work / "model.nsad")
    nsad.score_folder(work / "log", model, work / "again", scheduler=scheduler, on_progress=kill)
    click.echo(f"Scoring again, with a worker killed: {time.perf_counter() - start:.0f} s.")
    before, after = (sorted((work / name).iterdir()) for name in ("cases", "again"))
    same = all(pq.read_table(a) == pq.read_table(b) for a, b in zip(before, after, strict=True))
    click.echo("The same results." if same else "OTHER RESULTS.")


class _Meter(threading.Thread):
    """Samples the memory and processor time of this process and of those that it started."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.peaks, self.seconds = Counter[int](), dict[int, float]()
        self.ended = threading.Event()

    def __enter__(self) -> "_Meter":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.ended.set()

    def run(self) -> None:
        while not self.ended.wait(0.2):
            for process in (psutil.Process(), *psutil.Process().children()):
                with suppress(psutil.Error):
                    pid = process.pid
                    self.peaks[pid] = max(self.peaks[pid], process.memory_info().rss)
                    self.seconds[pid] = sum(process.cpu_times()[:2])

    def __str__(self) -> str:
        worker = max(peak for pid, peak in self.peaks.items() if pid != os.getpid())
        return (
            f"CPU {sum(self.seconds.values()):.0f} s. Peak memory: a worker {worker / 1e9:.1f} GB, "
            f"the command with the scheduler {self.peaks[os.getpid()] / 1e9:.1f} GB."
        )


if __name__ == "__main__":
    main()
