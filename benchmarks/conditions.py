"""Times 100 rules with conditions on BPIC12, beside Declare4Py, and compares the verdicts.

    python benchmarks/conditions.py bpic12.xes.gz [--peer PYTHON] [--cases N]

Declare4Py is no dependency. `--peer` names the Python of an environment that has it.
"""

import argparse
import json
import subprocess
import tempfile
import time
from itertools import cycle
from pathlib import Path

import numpy as np

from nsad.declare.checking import check
from nsad.declare.decl import format_decl, parse_rule
from nsad.declare.rule import Rule
from nsad.declare.templates import TEMPLATES
from nsad.log.eventlog import EventLog, Mask
from nsad.log.read.reader import read_log

RULES = 100
# Declare4Py checks no template that both activities activate, and lacks Not Init and Not End.
SHARED = [name for name, one in TEMPLATES.items() if one.mined and len(one.triggers) < 2]
ACTIVATIONS = [
    "A.AMOUNT_REQ > 10000",
    "A.org:resource is not 112",
    "A.AMOUNT_REQ <= 5000 or A.org:resource in (112, 11169, 10609)",
]
# Declare4Py 2.2 fails on `same` and `different`, so it could not be timed on them.
TARGETS = [
    "",
    "T.org:resource not in (10609, 11169)",
    "T.AMOUNT_REQ >= 7000",
    "T.org:resource is 112",
]
WINDOWS = ["", "0,1,h", "0,72,h", "10,600,m", ""]
NAMES = {
    "case": "case:concept:name",
    "activity": "concept:name",
    "timestamp": "time:timestamp",
    "resource": "org:resource",
}

PEER = """
import json, sys, time
import pandas as pd
from pm4py.objects.log import obj
from Declare4Py.D4PyEventLog import D4PyEventLog
from Declare4Py.ProcessModels.DeclareModel import DeclareModel
from Declare4Py.ProcessMiningTasks.ConformanceChecking.MPDeclareAnalyzer import MPDeclareAnalyzer

events = pd.read_parquet(sys.argv[1] + "/events.parquet")
traces = {}
for row in events.to_dict("records"):
    known = {key: value for key, value in row.items() if pd.notna(value)}
    known["time:timestamp"] = known["time:timestamp"].to_pydatetime()
    traces.setdefault(row["case:concept:name"], obj.Trace()).append(obj.Event(known))
keys = {"pm4py:param:activity_key": "concept:name", "pm4py:param:timestamp_key": "time:timestamp"}
log = D4PyEventLog(log=obj.EventLog(list(traces.values()), properties=keys))
model = DeclareModel().parse_from_file(sys.argv[1] + "/rules.decl")
began = time.process_time()
results = MPDeclareAnalyzer(log, model, consider_vacuity=True).run().model_check_res
seconds = time.process_time() - began
violated = [[one.state.name == "VIOLATED" for one in case] for case in results]
with open(sys.argv[1] + "/answer.json", "w") as file:
    json.dump([seconds, violated], file)
"""


def draw_rules(log: EventLog) -> list[Rule]:
    """Each template in turn, on two common steps that stand close together in some case."""
    rng, rules = np.random.default_rng(0), {}
    templates, values, owners = cycle(SHARED), log.traces.values, log.traces.owners
    while len(rules) < RULES:
        first = rng.integers(len(values) - 3)
        second = first + rng.integers(1, 4)
        if owners[first] == owners[second] and values[first] != values[second]:
            template = TEMPLATES[name := next(templates)]
            pair = [log.activities[code] for code in values[[first, second]]][: template.arity]
            target = rng.choice(TARGETS) if template.links else ""
            conditions = f"|{rng.choice(ACTIVATIONS)} |{target} |{rng.choice(WINDOWS)}"
            rules[parse_rule(f"{name}[{', '.join(pair)}] {conditions}")] = None
    return list(rules)


def ask_peer(python: Path, log: EventLog, rules: list[Rule]) -> tuple[float, Mask]:
    """Its CPU seconds for checking alone, and by [rule, case] what it finds violated."""
    events = log.events[list(NAMES)].rename(columns=NAMES)
    with tempfile.TemporaryDirectory() as folder:
        events.assign(AMOUNT_REQ=log.numbers("AMOUNT_REQ")).to_parquet(f"{folder}/events.parquet")
        Path(folder, "rules.decl").write_text(format_decl(rules), encoding="utf-8")
        subprocess.run([python, "-c", PEER, folder], check=True, stdout=subprocess.DEVNULL)
        seconds, violated = json.loads(Path(folder, "answer.json").read_text(encoding="utf-8"))
    return seconds, np.array(violated).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--cases", type=int, help="check only the first cases")
    arguments = parser.parse_args()
    log = read_log(arguments.log)
    rules = draw_rules(log)
    log = log.take(np.arange(len(log))[: arguments.cases])  # a fresh log, with nothing cached
    began = time.process_time()
    verdicts = check(log, rules)
    ours = time.process_time() - began
    print(f"{len(rules)} rules on {len(log):,} cases. nsad: {ours:.2f} CPU seconds.")
    if arguments.peer:
        theirs, violated = ask_peer(arguments.peer, log, rules)
        print(f"Declare4Py: {theirs:.1f} CPU seconds, {theirs / ours:.0f} times as long.")
        # Declare4Py takes every case for finished, so it has no pending deadlines.
        differing = (violated != (verdicts.violated | verdicts.pending)).sum(axis=1)
        print(f"{(differing == 0).sum()} rules get the same verdict in every case. The others:")
        for rule, cases in zip(rules, differing, strict=True):
            if cases:
                print(f"{cases:7,} cases  {rule}")


if __name__ == "__main__":
    main()
