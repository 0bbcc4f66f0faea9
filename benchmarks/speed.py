"""Times nsad against its targets, with pm4py in the same run, and prints a Markdown table.

    python benchmarks/speed.py FOLDER_OF_REAL_LOGS [--row NAME]... [--work FOLDER]

Finished rows are kept in the work folder, so an interrupted run carries on where it stopped.
Times are wall-clock and memory is a process's peak, so use a quiet Linux or macOS machine.
"""

import json
import os
import platform
import subprocess
import sys
import tarfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from time import perf_counter

import click
from code_version import ROOT, code_version

Figures = dict[str, float]
Outcome = tuple[str, bool]  # what was measured, and whether it meets the target

WORKLOADS = Path(__file__).resolve().with_name("speed_workloads.py")
BASELINE = "8085786"  # the commit of release 0.1.0
REAL = ("bpic12", "bpic13-closed", "bpic15-1", "bpic20-domestic", "road-traffic", "sepsis")
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


def run(*arguments: object, code: Path = ROOT) -> tuple[Figures, str]:
    """Runs Python in a child. This process stays small, since a child inherits its peak memory."""
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        start = perf_counter()
        command = [sys.executable, *map(str, arguments)]
        child = subprocess.Popen(command, stdout=output, stderr=errors, cwd=code)
        _, status, usage = os.wait4(child.pid, 0)
        figures = {"seconds": perf_counter() - start, "gb": usage.ru_maxrss * MAXRSS_BYTES / 1e9}
        figures["cpu"] = usage.ru_utime + usage.ru_stime
        output.seek(0)
        errors.seek(0)
        if status:
            raise click.ClickException(f"{' '.join(command)} failed:\n{errors.read()[-2000:]}")
        return figures, output.read()


def nsad(*arguments: object) -> Figures:
    return run("-m", "nsad", *arguments)[0]


def workload(*arguments: object) -> Figures:
    """The process's figures, overridden by those that the workload reports itself."""
    figures, output = run(WORKLOADS, *arguments)
    return figures | json.loads(output.splitlines()[-1])


@dataclass(frozen=True)
class Files:
    logs: Path
    work: Path

    def xes(self, name: str) -> Path:
        return self.logs / f"{name}.xes.gz"

    def parquet(self, name: str) -> Path:
        """The log as nsad reads it, so that both sides get the same events and columns."""
        path = self.work / f"{name}.parquet"
        workload("extract", self.xes(name), path)
        return path

    def simulated(self, cases: int) -> tuple[Path, Path, Path, int]:
        """A log, its labels, the rule for its ten-case rare path, and its number of events."""
        log, labels, rules = (self.work / f"{cases}.{end}" for end in ("parquet", "csv", "decl"))
        return log, labels, rules, int(workload("simulate", cases, log, labels, rules)["events"])

    @property
    def baseline(self) -> Path:
        folder = self.work / BASELINE
        if not folder.exists():
            archive = subprocess.check_output(["git", "archive", BASELINE, "nsad"], cwd=ROOT)
            with tarfile.open(fileobj=BytesIO(archive)) as tar:
                tar.extractall(folder, filter="data")
        return folder

    @property
    def out(self) -> Path:
        return self.work / "out.csv"


def race(ours: Figures, theirs: Figures, factor: int) -> Outcome:
    ratio = theirs["seconds"] / ours["seconds"]
    return (
        f"{ratio:.1f}× ({ours['seconds']:.2f} s, pm4py {theirs['seconds']:.2f} s)",
        ratio >= factor,
    )


def within(seconds: float, limit: float) -> Outcome:
    return f"{seconds:.2f} s", seconds <= limit


def mine_in_memory(name: str, files: Files) -> Outcome:
    log = files.parquet(name)
    ours, theirs = workload("mine_everything", log), workload("pm4py_mine", log)
    times, fast = race(ours, theirs, 50)
    memory = f"{ours['gb']:.2f} GB, pm4py {theirs['gb']:.2f} GB"
    return f"{times}; {memory}", fast and ours["gb"] <= theirs["gb"] / 10


def mine_whole_process(files: Files) -> Outcome:
    log = files.xes("bpic12")
    return race(nsad("mine", log, "--out", files.out), workload("pm4py_script", log), 6)


def mine_many_activities(files: Files) -> Outcome:
    return within(workload("mine", files.parquet("bpic15-1"))["seconds"], 5)


def check_rules(files: Files) -> Outcome:
    log = files.parquet("bpic12")
    return race(workload("check", log), workload("pm4py_check", log), 20)


def detect_tenfold(files: Files) -> Outcome:
    runs = []
    for cases in (10_000, 100_000):
        log, labels, rules, _ = files.simulated(cases)
        seconds = nsad("detect", log, "--out", files.out)["seconds"]
        runs.append(workload("quality", files.out, labels) | {"seconds": seconds})
    small, large = runs
    nsad("detect", log, "--rules", rules, "--out", files.out)
    ticked = workload("quality", files.out, labels)
    nsad("mine", log, "--out", files.out)
    rank = workload("rare_path_rank", files.out)["rank"]
    ratio = large["seconds"] / small["seconds"]
    text = (
        f"{ratio:.1f}× ({large['seconds']:.0f} s, {small['seconds']:.0f} s); "
        f"F1 {large['f1']:.3f}, {small['f1']:.3f}; "
        f"rare path {f'mined at rank {rank}' if rank else 'not mined'}, "
        f"{large['flagged']} of {large['rare']} flagged before the tick, {ticked['flagged']} after"
    )
    return text, ratio <= 4 and large["f1"] >= small["f1"] and rank > 0 and not ticked["flagged"]


def detect_beside_baseline(name: str, files: Files) -> Outcome:
    log = files.xes(name) if name in REAL else files.simulated(5000)[0]
    command = ("-m", "nsad", "detect", log, "--out", files.out)
    now, then = (run(*command, code=code)[0]["seconds"] for code in (ROOT, files.baseline))
    return f"{now / then:.2f} ({now:.1f} s against {then:.1f})", now <= then / 2


def detect_extreme(shape: tuple[int, int, int], limit: float, files: Files) -> Outcome:
    log = files.work / "extreme.parquet"
    variants = workload("wander", *shape, log)["variants"]
    figures = nsad("detect", log, "--out", files.out)
    text = f"{figures['cpu']:.0f} CPU s, {figures['gb']:.1f} GB ({variants:,} variants)"
    return text, figures["cpu"] <= limit


def detect_ten_million(files: Files) -> Outcome:
    log, labels, _, events = files.simulated(1_001_000)
    figures = nsad("detect", log, "--out", files.out)
    f1 = workload("quality", files.out, labels)["f1"]
    text = f"{figures['seconds']:.0f} s, {figures['gb']:.1f} GB ({events:,} events, F1 {f1:.3f})"
    return text, figures["seconds"] <= 180 and figures["gb"] <= 6


def check_streamed(files: Files) -> Outcome:
    log, rules = files.xes("road-traffic"), files.work / "mined.decl"
    nsad("mine", log, "--out", rules)
    figures = nsad("check", log, "--rules", rules, "--out", files.out)
    size = files.out.stat().st_size / 1e9
    files.out.unlink()
    text = f"{figures['seconds']:.0f} s, {figures['gb']:.1f} GB (a file of {size:.1f} GB)"
    return text, figures["gb"] <= 1


def large_xes(files: Files) -> Outcome:
    xes = files.work / "large.xes"
    writing = workload("write_copies", files.xes("bpic12"), 38, xes)
    reading, size = workload("read", xes), xes.stat().st_size
    xes.unlink()
    both = (f"{one['seconds']:.0f} s, {one['gb']:.1f} GB" for one in (writing, reading))
    return f"{'; '.join(both)} ({size / 1e9:.1f} GB)", max(writing["gb"], reading["gb"]) <= 2


def print_help(files: Files) -> Outcome:
    return within(median(nsad("--help")["seconds"] for _ in range(5)), 0.3)


ROWS: dict[str, tuple[str, str, Callable[[Files], Outcome]]] = {
    **{
        f"mine-{name}": (
            f"Mining every rule of {name}, log in memory",
            "50× pm4py, a tenth of its memory",
            partial(mine_in_memory, name),
        )
        for name in ("bpic12", "road-traffic")
    },
    "mine-process": ("`nsad mine` on bpic12, whole process", "6× pm4py", mine_whole_process),
    "mine-bpic15-1": ("Mining bpic15-1, default filters", "5 s", mine_many_activities),
    "check": ("Checking 100 rules on bpic12", "20× pm4py", check_rules),
    "detect-tenfold": (
        "`nsad detect` on 100,000 cases against 10,000",
        "4× the time, F1 no lower, rare path cleared",
        detect_tenfold,
    ),
    **{
        f"detect-{name.replace(' ', '-')}": (
            f"`nsad detect` on {name}",
            f"half the time of {BASELINE}",
            partial(detect_beside_baseline, name),
        )
        for name in (*REAL, "5,000 simulated cases")
    },
    **{
        f"detect-{name}": (
            f"`nsad detect`, {title}",
            f"{limit} CPU s",
            partial(detect_extreme, shape, limit),
        )
        for name, title, shape, limit in (
            ("long", "ten cases of 19,000 events", (10, 19_000, 30), 20),
            ("wide", "2,400 activities, a million events", (50_000, 20, 2400), 45),
            ("varied", "200,000 cases, hardly two alike", (200_000, 12, 30), 25),
        )
    },
    "detect-10m": ("10 million events from Parquet to flags", "180 s, 6 GB", detect_ten_million),
    "check-streamed": ("`nsad check`, road-traffic with its mined rules", "1 GB", check_streamed),
    "xes": ("Writing and reading 2 GB of XES", "2 GB each", large_xes),
    "help": ("`nsad --help`", "0.3 s", print_help),
}


@click.command(help=__doc__)
@click.argument("logs", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--row", "rows", multiple=True, type=click.Choice(ROWS), help="Default: every row.")
@click.option("--work", default="build/speed", show_default=True, type=click.Path(path_type=Path))
@click.option("--again", is_flag=True, help="Measure finished rows anew.")
def main(logs: Path, rows: tuple[str, ...], work: Path, again: bool) -> None:
    work = work.resolve() / code_version()
    work.mkdir(parents=True, exist_ok=True)
    machine = f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}"
    click.echo(f"{machine}, pm4py {version('pm4py')}\n")
    click.echo("| Work | Target | Measured | Met |\n|---|---|---|---|")
    for name in rows or ROWS:
        title, target, measure = ROWS[name]
        kept = work / f"{name}.json"
        if again or not kept.exists():
            kept.write_text(json.dumps(measure(Files(logs.resolve(), work))))
        measured, met = json.loads(kept.read_text())
        click.echo(f"| {title} | {target} | {measured} | {'yes' if met else 'no'} |")


if __name__ == "__main__":
    main()
