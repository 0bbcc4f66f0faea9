"""Times each feature in Python, with the log in memory, and as a whole command.

    python benchmarks/features.py LOG...

`python -m benchmarks.pages clicks LOG` does the same for the pages.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd
import speed
from speed_workloads import timed

import nsad
from nsad.declare.mining.proposals import proposals

VERDICTS = 30


def features(source: Path, work: Path) -> Iterator[tuple[str, Callable[[], object], list[object]]]:
    """Each one's name, its call, and its command without the log and the output."""
    log = nsad.read_log(source)
    model = nsad.train(log)
    found = nsad.findings(log, model)
    rules = [str(proposal.rule) for proposal in proposals(log)[:5]]
    allowed = found[["cause"]].drop_duplicates().head(20)
    verdicts = found[["case"]].drop_duplicates().head(VERDICTS)
    verdicts["verdict"] = np.resize(["anomaly", "legitimate"], len(verdicts))
    saved, decl, allow, judged = (work / name for name in ("m.nsad", "r.decl", "a.csv", "v.csv"))
    nsad.save_model(model, saved)
    decl.write_text("\n".join(rules), encoding="utf-8")
    allowed.to_csv(allow, index=False)
    verdicts.to_csv(judged, index=False)

    yield "Read", lambda: nsad.read_log(source), ["convert"]
    yield "Mine", lambda: nsad.mine(log), ["mine"]
    yield "Check deadlines", lambda: nsad.check(log, rules), ["check", "--rules", decl]
    yield "Why they are broken", lambda: nsad.why(log, rules), ["why", "--rules", decl]
    yield "Detect", lambda: nsad.detect(log), ["detect"]
    yield (
        f"Detect with {VERDICTS} verdicts",
        lambda: nsad.detect(log, verdicts=verdicts),
        ["detect", "--verdicts", judged],
    )
    yield (
        "Score with allowed causes and required rules",
        lambda: nsad.score(log, model, allow=allowed, require=rules),
        ["score", "--model", saved, "--allow", allow, "--require", decl],
    )


@click.command(help=__doc__)
@click.argument("logs", nargs=-1, type=click.Path(exists=True, resolve_path=True, path_type=Path))
def main(logs: tuple[Path, ...]) -> None:
    seconds: dict[str, dict[str, float]] = {}
    for log in logs:
        with TemporaryDirectory() as folder:
            work = Path(folder)
            for name, call, command in features(log, work):
                row = seconds.setdefault(name, {})
                row[f"{log.name}: Python"] = timed(call)["seconds"]
                whole = speed.nsad(*command, log, "--out", work / "out.parquet")
                row[f"{log.name}: command"] = whole["seconds"]
    click.echo(pd.DataFrame(seconds).T.to_markdown(floatfmt=".1f"))


if __name__ == "__main__":
    main()
