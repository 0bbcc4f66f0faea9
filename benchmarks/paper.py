"""The paper's Tables 2 and 3 and its ablation, for both methods. docs/paper.md has the choices."""

from itertools import product
from pathlib import Path
from statistics import mode

import numpy as np
import pandas as pd
from branches import holding
from harness import SYNTHETIC, Bench, Row, anomalous, benchmark, show
from paper_plots import plot_ablation, plot_tables
from paper_protocol import RARE_CASES, REAL, Experiment

from nsad.declare.rule import Rule
from nsad.detection.settings import METHODS, Settings

PUBLISHED = Path(__file__).with_name("published.csv")  # F1 as printed in Tables 2 and 3
ABLATION_LOGS, ABLATION_CASES = ("paper", "bpic12"), 50


def by_rare_cases(logs: Path, name: str, method: str, seed: int) -> list[Row]:
    experiment = Experiment(logs, name, Settings(method, seed=seed))
    return [
        {"log": name, "method": method, "cases": rare, **row}
        for rare in RARE_CASES
        for row in (experiment.baseline(rare), *experiment.fine_tuned(rare, experiment.branch.rule))
    ]


def by_template(logs: Path, name: str, method: str, seed: int) -> list[Row]:
    experiment = Experiment(logs, name, Settings(method, seed=seed))
    rows = [{"template": "none", "rule": "", **experiment.baseline(ABLATION_CASES)}]
    for rule in _seven_rules(experiment):
        tuned = experiment.fine_tuned(ABLATION_CASES, rule)
        rows += [{"template": rule.template, "rule": str(rule), **row} for row in tuned]
    return [{"log": name, "method": method, **row} for row in rows]


def _seven_rules(experiment: Experiment) -> list[Rule]:
    """Each about the rare activity, with the partner that suits the template."""
    log, normal, branch = experiment.whole.log, ~anomalous(experiment.whole), experiment.branch
    rare = branch.activity
    traces = [log.trace(case) for case in np.flatnonzero(branch.cases & normal)]
    first = mode(trace[0] for trace in traces)
    next_step = mode(trace[trace.index(rare) + 1] for trace in traces if trace[-1] != rare)
    rival = max(log.activities, key=lambda one: np.sum(normal & (holding(log, one) ^ branch.cases)))
    return [
        Rule("Responded Existence", (rare, branch.follower)),
        branch.rule,
        Rule("Chain Response", (rare, next_step)),
        Rule("Precedence", (first, rare)),
        Rule("Succession", (rare, branch.follower)),
        Rule("Choice", (rare, rival)),
        Rule("Exclusive Choice", (rare, rival)),
    ]


@benchmark
def main(bench: Bench) -> None:
    """Prints the tables and draws the plots. LOGS is the folder that holds labelled/ and real/."""
    ours = bench.run(by_rare_cases, product([*SYNTHETIC, *REAL], METHODS, bench.seeds))
    published = pd.read_csv(PUBLISHED).melt(["log", "arm"], var_name="cases", value_name="F1")
    runs = pd.concat([published.astype({"cases": int}).assign(method="published"), ours])
    runs["source"] = runs["method"] + ": " + runs["arm"]
    show("F1 by rare cases", runs.pivot_table("F1", ["log", "source"], "cases", sort=False), ".2f")
    means = runs.pivot_table("F1", "log", "source", sort=False)
    show("Mean F1", means.assign(floor=ours.groupby("log")["floor"].mean()), ".2f")
    alarms = runs.pivot_table("rare flagged", "source", "cases", sort=False)
    show("Rare legitimate cases flagged", alarms, ".2f")
    plot_tables(runs, bench.work / "paper-tables.png")

    ablation = bench.run(by_template, product(ABLATION_LOGS, METHODS, bench.seeds))
    for figure in ("F1", "satisfiability"):
        table = ablation.pivot_table(figure, ["log", "rule"], ["method", "arm"], sort=False)
        show(f"Ablation: {figure}", table.set_axis(map(": ".join, table.columns), axis=1), ".2f")
    plot_ablation(ablation, bench.work / "paper-ablation.png")


if __name__ == "__main__":
    main()
