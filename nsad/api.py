"""The Python interface. Wherever a log is taken, a path or a data frame will do."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from nsad.declare import checking
from nsad.declare.mining import rule_table
from nsad.declare.validation import validate
from nsad.detection.settings import Settings
from nsad.errors import NsadError
from nsad.feedback.arguments import Allowed, Rules, Verdicts, as_register, as_rules, as_verdicts
from nsad.log.boundaries import export_cuts
from nsad.log.eventlog import EventLog
from nsad.log.read import reader
from nsad.log.read.options import GUESS, ReadOptions
from nsad.log.write.writer import write_bytes
from nsad.progress import OnProgress, ignore_progress
from nsad.report.tables import cases_table, findings_rows

if TYPE_CHECKING:
    from nsad.detection.detector import Detector
    from nsad.detection.result import Result
    from nsad.distributed.jobs import Outcome

Log: TypeAlias = EventLog | pd.DataFrame | Path | str


def read_log(
    source: pd.DataFrame | Path | str, *, like: ReadOptions = GUESS, **options: Any
) -> EventLog:
    """Reads a log once for several calls, or with `ReadOptions` such as `case="Order"`.

    The result's `events` is a data frame, and its `notes` list every assumption made.
    `like=earlier.options` reads a later file as an earlier one was read.
    """
    return reader.read_log(source, ReadOptions(**options), like)


def mine(
    log: Log,
    max_support: float = rule_table.DEFAULT_MAX_SUPPORT,
    min_confidence: float = rule_table.DEFAULT_MIN_CONFIDENCE,
) -> pd.DataFrame:
    """`rule, support, confidence, activated, fulfilled, sentence`, most useful first."""
    return rule_table.mine(_as_log(log), max_support, min_confidence)


def check(log: Log, rules: Rules) -> pd.DataFrame:
    """`case, rule, verdict` for every case and rule: fulfilled, violated, pending or vacuous."""
    return checking.check(_as_log(log), as_rules(rules)).to_frame()


def why(log: Log, rules: Rules) -> pd.DataFrame:
    """`rule, factor, value, cases, broken, share, share_elsewhere`: where breaches concentrate."""
    from nsad.analysis import why

    log = _as_log(log)
    return why.why(log, as_rules(rules), export_cuts(log))


def train(
    log: Log,
    rules: Rules = (),
    *,
    allow: Allowed = (),
    require: Rules = (),
    verdicts: Verdicts | None = None,
    method: str = Settings.method,
    attributes: Iterable[str] = (),
    seed: int = Settings.seed,
    on_progress: OnProgress = ignore_progress,
) -> "Detector":
    """Learns what is usual in the log, then fine-tunes on the ticked `rules` and the `verdicts`.

    The model keeps all the decisions.
    """
    settings = _settings(method, attributes, seed)
    log, register = _as_log(log), as_register(rules, allow, require)
    validate(log, register.required_rules)  # now, and not only after the long pretraining
    judged = as_verdicts(verdicts, log)
    from nsad.detection.detector import Detector

    pretrained = Detector.pretrain(log, settings, on_progress=on_progress)
    if register.ticks or judged:
        return pretrained.fine_tune(log, register, judged, on_progress=on_progress)
    return replace(pretrained, register=register)


def score(log: Log, model: "Detector", **decisions: Any) -> pd.DataFrame:
    """`case, score, flagged, kind, position, reason` for every case, without training.

    It takes `allow`, `require` and `verdicts`, in addition to the model's own decisions.
    """
    return cases_table(result_of(log, model, **decisions))


def findings(log: Log, model: "Detector", **decisions: Any) -> pd.DataFrame:
    """`case, cause, kind, position, reason` for every open finding, with the options of `score`."""
    return findings_rows(result_of(log, model, **decisions))


def detect(log: Log, rules: Rules = (), **options: Any) -> pd.DataFrame:
    """`train` on the log, with its options, then `score` the same log."""
    log = _as_log(log)
    return score(log, train(log, rules, **options), verdicts=options.get("verdicts"))


def result_of(
    log: Log,
    model: "Detector",
    *,
    allow: Allowed = (),
    require: Rules = (),
    verdicts: Verdicts | None = None,
    on_progress: OnProgress = ignore_progress,
) -> "Result":
    log, register = _as_log(log, model.reading), as_register((), allow, require)
    return model.score(log, register, as_verdicts(verdicts, log), on_progress=on_progress)


def detect_folder(
    folder: Path | str,
    out: Path | str,
    rules: Rules = (),
    *,
    findings: Path | str | None = None,
    scheduler: str | None = None,
    allow: Allowed = (),
    require: Rules = (),
    verdicts: Verdicts | None = None,
    method: str = Settings.method,
    attributes: Iterable[str] = (),
    seed: int = Settings.seed,
    on_progress: OnProgress = ignore_progress,
    **options: Any,
) -> "Outcome":
    """`detect` for a folder of Parquet files, on Dask. The folder `out` gets the table of cases.

    `options` are those of `read_log`. The result has the `model`, the `totals` and the `notes`.
    """
    from nsad.distributed.jobs import Job

    job = Job(folder, out, findings, scheduler, ReadOptions(**options), on_progress)
    settings = _settings(method, attributes, seed)
    return job.detect(settings, as_register(rules, allow, require), as_verdicts(verdicts))


def score_folder(
    folder: Path | str,
    model: "Detector",
    out: Path | str,
    *,
    findings: Path | str | None = None,
    scheduler: str | None = None,
    allow: Allowed = (),
    require: Rules = (),
    verdicts: Verdicts | None = None,
    on_progress: OnProgress = ignore_progress,
    **options: Any,
) -> "Outcome":
    """The same for `score`."""
    from nsad.distributed.jobs import Job

    job = Job(folder, out, findings, scheduler, ReadOptions(**options), on_progress)
    return job.score(model, as_register((), allow, require), as_verdicts(verdicts))


def update(
    project: str,
    log: Log,
    workspace: Path | str | None = None,
    *,
    out: Path | str | None = None,
    force: bool = False,
    on_progress: OnProgress = ignore_progress,
    **options: Any,
) -> pd.DataFrame:
    """Adds an export to the named project, which it makes and trains the first time.

    Gives `case, cause, kind, position, reason` for the findings not reported before, and says what
    it did in `attrs["notes"]`. If they cannot be written to `out`, the project stays as it was.
    """
    from nsad.workspace.history import nightly

    def read(like: ReadOptions) -> EventLog:
        return (
            log if isinstance(log, EventLog) else reader.read_log(log, ReadOptions(**options), like)
        )

    name = Path(log).name if isinstance(log, Path | str) else "A table from Python"
    return nightly.update(workspace, project, name, read, out, force, on_progress)


def save_model(model: "Detector", path: Path | str) -> None:
    from nsad.storage.model_file import dump_model

    write_bytes(dump_model(model), path)


def load_model(path: Path | str) -> "Detector":
    try:
        data = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise NsadError(f"Cannot read '{path}': {error.strerror}.") from error
    from nsad.storage.model_file import restore_model

    return restore_model(data)


def _settings(method: str, attributes: Iterable[str], seed: int) -> Settings:
    names = [attributes] if isinstance(attributes, str) else attributes
    return Settings(method=method, attributes=tuple(names), seed=seed)


def _as_log(log: Log, like: ReadOptions = GUESS) -> EventLog:
    return log if isinstance(log, EventLog) else reader.read_log(log, like=like)
