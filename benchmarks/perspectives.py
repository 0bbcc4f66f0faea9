"""Time, amounts and people: how quiet they are, and what they find of planted anomalies."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pm4py
from harness import Bench, Row, anomalous, benchmark, share, show

from nsad.detection.findings import join_findings
from nsad.detection.perspectives.catalogue import PERSPECTIVES
from nsad.evaluation import processes, tampering
from nsad.evaluation.injection import LabelledLog, all_normal, inject
from nsad.evaluation.simulation import simulate
from nsad.evaluation.tampering import Tampering, tamper
from nsad.log.boundaries import export_cuts
from nsad.log.eventlog import ACTIVITY, CASE, TIMESTAMP, EventLog, Floats, Mask
from nsad.log.read.reader import read_log

PLANTED, CASES, PEER_EVENTS = 0.005, 5_000, 60_000
WAITS = {"slow": tampering.slow(), "forgotten": tampering.forgotten(), "rushed": tampering.rushed()}


@dataclass(frozen=True)
class Setting:
    amounts: Sequence[str] = ()
    four_eyes: tuple[str, str] | None = None
    at_most: tuple[str, str] | None = None

    @property
    def kinds(self) -> dict[str, Tampering]:
        kinds = dict(WAITS)
        if self.amounts:
            kinds["inflated"] = tampering.inflated(self.amounts)
        if self.at_most:
            kinds["overpaid"] = tampering.exceeding(*self.at_most)
        if self.four_eyes:
            kinds["same person"] = tampering.same_person(*self.four_eyes)
            kinds["ping-pong"] = tampering.ping_pong
        return kinds


SIMULATED = {
    "purchasing": Setting(
        ("amount", "invoiced", "paid"),
        ("Create requisition", "Approve order"),
        ("paid", "invoiced"),
    ),
    "claims": Setting(("claimed", "paid"), ("Assess damage", "Approve claim"), ("paid", "claimed")),
    "hospital": Setting(four_eyes=("Triage", "Diagnose")),
    "paper_writing": Setting(four_eyes=("Conclude", "Final Decision")),
}
REAL = {
    "bpic12.xes.gz": Setting(("case:AMOUNT_REQ",), ("A_ACCEPTED", "A_APPROVED")),
    "sepsis.xes.gz": Setting(("CRP", "Leucocytes", "LacticAcid", "Age")),
    "road-traffic.xes.gz": Setting(("amount", "expense", "paymentAmount", "totalPaymentAmount")),
    "bpic13-closed.xes.gz": Setting(),
    "bpic15-1.xes.gz": Setting(("case:SUMleges",)),
    "bpic20-domestic.xes.gz": Setting(("(case)_Amount",)),
    "patients.csv": Setting(),
}
SETTINGS = SIMULATED | REAL


@cache
def load(logs: Path, name: str, seed: int = 0) -> EventLog:
    if name in SIMULATED:
        return simulate(getattr(processes, name)(), CASES, seed=seed)[0]
    return load(logs, name) if seed else read_log(logs / "real" / name)


def judge(
    learnt: EventLog, log: EventLog, amounts: Sequence[str], names: Sequence[str] = (*PERSPECTIVES,)
) -> pd.DataFrame:
    cuts = export_cuts(log)
    return join_findings(
        PERSPECTIVES[name].fit(learnt, amounts).findings(log, cuts) for name in names
    )


def flags(log: EventLog, findings: pd.DataFrame) -> Mask:
    return np.isin(np.arange(len(log)), findings["index"])


def planted(log: EventLog, kinds: Mapping[str, Tampering], seed: int) -> LabelledLog:
    return tamper(all_normal(log), kinds, round(PLANTED * len(log)), seed)


def as_it_is(logs: Path, name: str) -> list[Row]:
    log, amounts = load(logs, name), SETTINGS[name].amounts
    cuts, flagged, seconds, found = export_cuts(log), {}, {}, []
    for title, perspective in PERSPECTIVES.items():
        start = time.process_time()
        found.append(perspective.fit(log, amounts).findings(log, cuts))
        seconds[title] = time.process_time() - start
        flagged[title] = flags(log, found[-1]).mean()
    findings = join_findings(found)
    halves = (log.take(np.arange(start, len(log), 2)) for start in (0, 1))
    one, other = (judge(half, log, amounts) for half in halves)
    both = one.merge(other, on=["index", "kind", "position"])
    return [
        {"log": name, **flagged, "all": flags(log, findings).mean()}
        | {"causes": findings["cause"].nunique(), "CPU s": sum(seconds.values())}
        | {"same cause": (both["cause_x"] == both["cause_y"]).mean()}
    ]


def without_times(logs: Path, path: Path) -> list[Row]:
    log = read_log(path)
    labels = path.with_name(path.name.replace(".csv", ".labels.csv"))
    odd = pd.read_csv(labels, dtype=str).query("kind != 'normal'")[CASE] if labels.exists() else []
    normal = ~log.case_ids.isin(odd)
    return [{"log": path.name, "false alarms": share(normal, flags(log, judge(log, log, ())))}]


def recall(logs: Path, name: str, seed: int, flow: float) -> list[Row]:
    """With all kinds at once, and anomalies of flow in a share `flow` of the cases."""
    log, setting = load(logs, name, seed), SETTINGS[name]
    each = round(PLANTED * len(log))
    labelled = learnt = tamper(inject(log, flow, seed=seed), setting.kinds, each, seed)
    if setting.four_eyes:
        labelled = tamper(
            learnt, {"new name": tampering.stranger(setting.four_eyes[1])}, each, seed
        )
    findings, kinds = judge(learnt.log, labelled.log, setting.amounts), labelled.labels["kind"]
    found = pd.Series(flags(log, findings)).groupby(kinds).mean()
    wanted = [kind for kind in (*setting.kinds, "new name") if kind in found]
    return [{"log": name, "flow": flow, **found[wanted], "false alarms": found["normal"]}]


def beside_pm4py(logs: Path, name: str, seed: int) -> list[Row]:
    log = load(logs, name, seed)
    # The profile is quadratic in the length of a case.
    size = min(len(log), round(PEER_EVENTS * len(log) / len(log.events)))
    log = log.take(np.sort(np.random.default_rng(seed).choice(len(log), size, replace=False)))
    labelled = planted(log, WAITS, seed)
    truth, ours = (
        anomalous(labelled),
        flags(log, judge(labelled.log, labelled.log, SETTINGS[name].amounts, ["time"])),
    )
    zetas = largest_zetas(labelled.log)
    best = max(f1(truth, zetas >= zeta) for zeta in np.unique(zetas[truth]))
    return [{"log": name, "nsad": 1 - f1(truth, ours), "pm4py": 1 - best}]


def largest_zetas(log: EventLog) -> Floats:
    """For each case, the threshold up to which pm4py's temporal profile reports it."""
    names = {CASE: "case:concept:name", ACTIVITY: "concept:name", TIMESTAMP: "time:timestamp"}
    frame = log.events[list(names)].astype({CASE: str, ACTIVITY: str}).rename(columns=names)
    frame["time:timestamp"] = pd.to_datetime(frame["time:timestamp"], utc=True)
    profile = pm4py.discover_temporal_profile(frame)
    deviations = pm4py.conformance_temporal_profile(frame, profile, zeta=2)
    return np.array([max((each[-1] for each in case), default=0) for case in deviations])


def f1(truth: Mask, flagged: Mask) -> float:
    return float(2 * (truth & flagged).sum() / (truth.sum() + flagged.sum()))


@benchmark
def main(bench: Bench) -> None:
    """Prints the tables of docs/perspectives.md."""
    show("Flagged, as it is", bench.run(as_it_is, product(SETTINGS)).set_index("log"), ".4f")
    files = sorted(
        [*bench.logs.glob("labelled/*[0-9].csv.gz"), *bench.logs.glob("independent/*0.csv.gz")]
    )
    show("Logs without times", bench.run(without_times, product(files)).set_index("log"), ".4f")
    runs = bench.run(
        recall, [*product(SIMULATED, bench.seeds, (0, 0.05)), *product(REAL, bench.seeds, [0])]
    )
    show("Recall", runs.groupby(["log", "flow"], sort=False).mean())
    errors = (
        bench.run(beside_pm4py, product(SETTINGS, bench.seeds)).groupby("log", sort=False).mean()
    )
    show("Error (1 - F1) on waits", errors.assign(ratio=errors["nsad"] / errors["pm4py"]))


if __name__ == "__main__":
    main()
