"""The simulated sample logs. `python -m nsad.evaluation.samples` writes them anew."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from textwrap import fill

import numpy as np

from nsad.bundle import BUNDLE
from nsad.declare.decl import format_decl
from nsad.declare.rule import Rule
from nsad.evaluation import processes
from nsad.evaluation.anomalies import twice
from nsad.evaluation.injection import Injector, LabelledLog
from nsad.evaluation.simulation import Process, simulate
from nsad.evaluation.tampering import (
    Tampering,
    exceeding,
    inflated,
    rushed,
    same_person,
    slow,
    tamper,
)

FOLDER = BUNDLE / "sample_logs"
CASES = 2000
ANOMALY_SHARE = 0.05
ANOMALIES_PER_RARE_PATH = 2
CASES_PER_TAMPERING = 3


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    story: str
    process: Process
    never_twice: str  # on each rare path, one anomalous case repeats this step
    foreign_steps: tuple[str, ...]  # what is inserted where it has no business
    tamperings: Mapping[str, Tampering]  # by label: anomalies of time, amount and staff
    controls: tuple[str, ...]  # rules with conditions that every normal case keeps

    @property
    def amounts(self) -> list[str]:
        """The numeric columns."""
        return self.process.money.columns if self.process.money else []

    @property
    def log_path(self) -> Path:
        return FOLDER / f"{self.name}.csv"

    @property
    def labels_path(self) -> Path:
        return FOLDER / f"{self.name}.labels.csv"

    @property
    def rules_path(self) -> Path:
        return FOLDER / f"{self.name}.decl"

    @property
    def rules(self) -> list[Rule]:
        """The ticks that approve the legitimate rare paths."""
        return [path.rule for path in self.process.rare_paths]

    def generate(self, cases: int = CASES, seed: int = 0) -> LabelledLog:
        """A log of this process. Its labels also give each case's rare `path`, or ""."""
        rare = {path.name: path.cases + ANOMALIES_PER_RARE_PATH for path in self.process.rare_paths}
        log, paths = simulate(self.process, cases - sum(rare.values()), rare, seed)
        rng = np.random.default_rng(seed)
        injector = Injector(log, seed, self.process.traces, foreign_steps=self.foreign_steps)
        for name in rare:
            chosen = rng.choice(paths.index[paths == name], ANOMALIES_PER_RARE_PATH, replace=False)
            injector.plant(chosen[:1], {"rework": twice(self.never_twice)})
            injector.plant(chosen[1:])
        remaining = round(ANOMALY_SHARE * cases) - ANOMALIES_PER_RARE_PATH * len(rare)
        injector.plant(rng.choice(paths.index[paths == ""], remaining, replace=False))
        # Early cases, so that a delay does not outlast the log.
        early = np.flatnonzero(paths[: len(paths) // 2] == "")
        log, labels = tamper(injector.result(), self.tamperings, CASES_PER_TAMPERING, seed, early)
        return LabelledLog(log, labels.assign(path=paths))


SAMPLES = {
    sample.name: sample
    for sample in (
        Sample(
            "purchasing",
            "Purchasing",
            "A simulated year of purchase orders, from requisition to payment. Three rare paths "
            "are allowed: in an emergency the goods come first and the approval follows, large "
            "purchases also go before the board, and damaged goods are returned for "
            "a credit note. Other orders skip a check, take steps out of turn or are paid twice. "
            "A few lie unsent for weeks, are approved in seconds or by their own requester, are "
            "far too large, or are paid above the invoice.",
            processes.purchasing(),
            "Pay invoice",
            ("Change bank details", "Override price", "Split order", "Edit delivery address"),
            {
                "slow": slow("Send order"),
                "rushed": rushed("Approve order"),
                "inflated": inflated(("amount", "invoiced", "paid")),
                "overpaid": exceeding("paid", "invoiced"),
                "same person": same_person("Create requisition", "Approve order"),
            },
            (
                "Not Chain Response[Approve order, Send order] | | |7,inf,d",
                "Not Precedence[Check budget, Approve order] | | |0,1,m",
                "Absence[Refer to board] |A.amount <= 50000 |",
                "Responded Existence[Send order, Refer to board] |A.amount > 50000 | |",
                "Not Response[Receive invoice, Pay invoice] | |T.paid > A.invoiced |",
                "Not Responded Existence[Create requisition, Approve order] | |same resource |",
            ),
        ),
        Sample(
            "hospital",
            "Hospital",
            "A simulated year of visits to an emergency department. Three rare paths are "
            "allowed: a patient who is resuscitated is registered only later, an infectious "
            "patient is isolated and the room disinfected, and a few patients are transferred to "
            "another hospital. Other visits miss a step, have the wrong staff or are billed twice. "
            "A few patients wait a day to be seen, or are operated on seconds after consenting.",
            processes.hospital(),
            "Send bill",
            ("Edit record", "Change insurer", "Cancel test", "Withdraw narcotics"),
            {"slow": slow("Examine patient"), "rushed": rushed("Operate")},
            (
                "Response[Triage, Examine patient] | | |0,12,h",
                "Not Precedence[Obtain consent, Operate] | | |0,1,m",
            ),
        ),
        Sample(
            "paper",
            "Paper writing",
            "Simulated research papers, from the first idea to the editor's decision. Three rare "
            "paths are allowed: a paper develops a method instead of a hypothesis, a registered "
            "report is reviewed before its experiment, and a few authors appeal. Other papers "
            "skip a step, take steps out of turn or are submitted twice. "
            "A few are reviewed in seconds, or by their own author.",
            processes.paper_writing(),
            "Submit",
            ("Change Authors", "Replace Data", "Contact Reviewer", "Edit Results"),
            {"rushed": rushed("Review"), "same person": same_person("Review", "Submit")},
            (
                "Not Precedence[Submit, Review] | | |0,1,h",
                "Not Responded Existence[Submit, Review] | |same resource |",
            ),
        ),
    )
}

_INTRODUCTION = """\
# Sample logs

These logs are **simulated**: no real people or organisations stand behind them.
`python -m nsad.evaluation.samples` writes this folder.

| File | Holds |
|---|---|
| `NAME.csv` | the events: `case, activity, timestamp, resource`, and any amounts |
| `NAME.labels.csv` | each case's `kind` of anomaly (or `normal`), `positions` and rare `path` |
| `NAME.decl` | the rules that approve the rare paths |

Labels are for measuring only. The detector never reads them. The rare paths are shaped to look
like mistakes until they are approved, so these logs show the product and are no benchmark.
"""


def describe(sample: Sample) -> str:
    rows = "".join(
        f"| {path.name} | {path.cases} | {ANOMALIES_PER_RARE_PATH} | `{path.rule}` |\n"
        for path in sample.process.rare_paths
    )
    controls = "\n".join(sample.controls)
    return (
        f"\n## {sample.title} (`{sample.log_path.name}`)\n\n{fill(sample.story, 100)}\n\n"
        f"| Rare path | Legitimate cases | Anomalous cases | Rule |\n|---|---|---|---|\n{rows}"
        f"\nRules with conditions that every normal case keeps:\n\n```\n{controls}\n```\n"
    )


def sample_files() -> dict[Path, str]:
    """The text of every file in the folder."""
    files = {FOLDER / "README.md": _INTRODUCTION + "".join(map(describe, SAMPLES.values()))}
    for sample in SAMPLES.values():
        log, labels = sample.generate()
        files[sample.log_path] = log.events.to_csv(
            index=False, lineterminator="\n", date_format="%Y-%m-%d %H:%M:%S"
        )
        files[sample.labels_path] = labels.to_csv(index=False, lineterminator="\n")
        files[sample.rules_path] = format_decl(sample.rules)
    return files


if __name__ == "__main__":
    for path, text in sample_files().items():
        path.write_text(text, encoding="utf-8", newline="\n")
