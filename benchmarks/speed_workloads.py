"""The pieces of work that speed.py runs, each in a fresh process: `speed_workloads.py NAME ARGS`.

Each prints its figures as JSON. Imports stand inside the functions, so that neither nsad nor
pm4py is charged for the other's memory.
"""

import json
import sys
from collections.abc import Callable
from itertools import permutations, product
from random import Random
from time import perf_counter
from typing import Any

Figures = dict[str, float]

SAMPLE = "paper"  # its first rare path has ten legitimate cases
PM4PY_COLUMNS = {
    "case": "case:concept:name",
    "activity": "concept:name",
    "timestamp": "time:timestamp",
}
PM4PY_TEMPLATES = {
    "Responded Existence": "responded_existence",
    "Co-Existence": "coexistence",
    "Response": "response",
    "Precedence": "precedence",
    "Succession": "succession",
    "Alternate Response": "altresponse",
    "Alternate Precedence": "altprecedence",
    "Chain Response": "chainresponse",
    "Chain Precedence": "chainprecedence",
    "Not Co-Existence": "noncoexistence",
}


def timed(work: Callable[[], object]) -> Figures:
    start = perf_counter()
    work()
    return {"seconds": perf_counter() - start}


def pm4py_frame(parquet: str) -> Any:
    import pandas as pd

    return pd.read_parquet(parquet).rename(columns=PM4PY_COLUMNS)


def extract(xes: str, parquet: str) -> Figures:
    from nsad.log.read.reader import read_log
    from nsad.log.write.writer import write_table

    write_table(read_log(xes).events[list(PM4PY_COLUMNS)], parquet)
    return {}


def write_copies(source: str, copies: str, xes: str) -> Figures:
    from pathlib import Path

    from nsad.log.read.reader import read_log
    from nsad.log.stacking import joined
    from nsad.log.write.writer import write_log

    log = read_log(source)
    cases = log.events["case"].cat
    renamed = (cases.rename_categories(cases.categories + f"/{n}") for n in range(int(copies)))
    log = joined([log.with_events(log.events.assign(case=ids)) for ids in renamed])
    return timed(lambda: write_log(log, Path(xes)))


def read(source: str) -> Figures:
    from nsad.log.read.reader import read_log

    return timed(lambda: read_log(source))


def hundred_rules(activities: list[str]) -> list[tuple[str, tuple[str, str]]]:
    return Random(0).sample(
        list(product(PM4PY_TEMPLATES, permutations(sorted(activities), 2))), 100
    )


def mine(parquet: str, **filters: float) -> Figures:
    from nsad.declare.mining import rule_table
    from nsad.log.read.reader import read_log

    log = read_log(parquet)
    return timed(lambda: rule_table.mine(log, **filters))


def mine_everything(parquet: str) -> Figures:
    return mine(parquet, max_support=1, min_confidence=0)


def pm4py_mine(parquet: str) -> Figures:
    import pm4py

    frame = pm4py_frame(parquet)
    return timed(lambda: pm4py.discover_declare(frame))


def pm4py_script(xes: str) -> Figures:
    import pm4py

    pm4py.discover_declare(pm4py.read_xes(xes))
    return {}


def check(parquet: str) -> Figures:
    from nsad.declare import checking
    from nsad.declare.rule import Rule
    from nsad.log.read.reader import read_log

    log = read_log(parquet)
    rules = [Rule(template, pair) for template, pair in hundred_rules(log.activities)]
    return timed(lambda: checking.check(log, rules))


def pm4py_check(parquet: str) -> Figures:
    import pm4py

    frame = pm4py_frame(parquet)
    model: dict[str, dict[tuple[str, str], dict[str, int]]] = {}
    for template, pair in hundred_rules(list(frame["concept:name"].unique())):
        model.setdefault(PM4PY_TEMPLATES[template], {})[pair] = {"support": 1, "confidence": 1}
    return timed(lambda: pm4py.conformance_declare(frame, model))


def simulate(cases: str, parquet: str, labels_file: str, rules_file: str) -> Figures:
    from pathlib import Path

    from nsad.declare.decl import format_decl
    from nsad.evaluation.samples import SAMPLES
    from nsad.log.write.writer import write_log

    log, labels = SAMPLES[SAMPLE].generate(int(cases))
    write_log(log, Path(parquet))
    labels.to_csv(labels_file, index=False)
    Path(rules_file).write_text(format_decl(SAMPLES[SAMPLE].rules[:1]), encoding="utf-8")
    return {"events": len(log.events)}


def quality(cases_file: str, labels_file: str) -> Figures:
    import pandas as pd

    from nsad.evaluation.metrics import measure, read_labels
    from nsad.evaluation.samples import SAMPLES

    cases, labels = pd.read_csv(cases_file), read_labels(labels_file)
    rare = (labels["path"] == SAMPLES[SAMPLE].process.rare_paths[0].name) & ~labels["anomalous"]
    flagged = cases.loc[cases["case"].isin(labels["case"][rare]), "flagged"]
    return {"f1": measure(cases, labels).f1, "rare": len(flagged), "flagged": int(flagged.sum())}


def rare_path_rank(rules_file: str) -> Figures:
    """The place of the first mined rule about the rare path, or 0 if there is none."""
    import pandas as pd

    from nsad.evaluation.samples import SAMPLES

    marker = SAMPLES[SAMPLE].rules[0].activities[0]
    about_it = pd.read_csv(rules_file)["rule"].str.contains(marker, regex=False)
    return {"rank": int(about_it.argmax()) + 1 if about_it.any() else 0}


def wander(cases: str, length: str, activities: str, parquet: str) -> Figures:
    """Cases that go one to four steps further round a ring of activities each time."""
    import numpy as np
    import pandas as pd

    rng, shape = np.random.default_rng(0), (int(cases), int(length))
    strides = rng.integers(1, 5, shape)
    strides[:, 0] = rng.integers(int(activities), size=shape[0])
    steps = strides.cumsum(axis=1) % int(activities)
    hours = rng.uniform(0, 8760, (shape[0], 1)) + rng.lognormal(size=shape).cumsum(axis=1)
    events = {
        "case": np.arange(shape[0]).repeat(shape[1]),
        "activity": "Step " + pd.Series(steps.ravel()).astype(str),
        "timestamp": pd.Timestamp("2025") + pd.to_timedelta(hours.ravel(), "h").round("s"),
        "resource": "Clerk "
        + pd.Series((steps % 10 * 3 + rng.integers(3, size=shape)).ravel()).astype(str),
    }
    pd.DataFrame(events).to_parquet(parquet)
    return {"variants": len(np.unique(steps, axis=0))}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
