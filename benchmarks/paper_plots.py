"""The two plots of docs/paper.md."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from paper_protocol import BASELINE, CONTROL, LTN

STYLES = {"sequence": ("#0072b2", "o"), "paper": ("#d55e00", "s"), "published": ("#555555", "^")}
DASHES = {BASELINE: "--", LTN: "-"}


def plot_tables(runs: pd.DataFrame, path: Path) -> None:
    figure = Figure((12, 5.6), layout="constrained")
    panels = figure.subplots(2, 5, sharex=True, sharey=True).flat
    for axes, (log, here) in zip(panels, runs.groupby("log", sort=False), strict=True):
        for (method, arm), line in here[here["arm"] != CONTROL].groupby(["method", "arm"]):
            colour, marker = STYLES[method]
            f1 = line.groupby("cases")["F1"].mean()
            axes.plot(f1, DASHES[arm], color=colour, marker=marker, ms=3, label=f"{method}: {arm}")
        axes.plot(here.groupby("cases")["floor"].mean(), ":", color="black", label="flag all")
        axes.set(title=log, ylim=(0, 1.04))
    figure.supxlabel("Rare legitimate cases")
    figure.supylabel("F1")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=7)
    figure.savefig(path, dpi=90)


def plot_ablation(runs: pd.DataFrame, path: Path) -> None:
    figure = Figure((12, 5.6), layout="constrained")
    panels = figure.subplots(2, 2, sharex=True, sharey=True).flat
    for axes, (title, here) in zip(panels, runs.groupby(["log", "method"]), strict=True):
        tuned = here[here["arm"] == LTN].groupby("template", sort=False)
        for column, marker in (("F1", "o"), ("satisfiability", "x")):
            means = tuned[column].mean()
            axes.plot(means, means.index, marker, label=column)
        baseline = here.loc[here["arm"] == BASELINE, "F1"].mean()
        axes.axvline(baseline, ls="--", color="grey", label="baseline F1")
        axes.axvline(here["floor"].mean(), ls=":", color="black", label="flag all")
        axes.set(title="{} log, {} method".format(*title), xlim=(0, 1.04))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    figure.savefig(path, dpi=90)
