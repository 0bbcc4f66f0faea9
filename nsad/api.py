"""The Python interface. Wherever a log is taken, a path or a data frame will do."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from nsad.declare import checking
from nsad.declare.decl import parse_rule, read_decl
from nsad.declare.mining import rule_table
from nsad.declare.rule import Rule
from nsad.declare.validation import validate
from nsad.detection.settings import Settings
from nsad.errors import NsadError
from nsad.log.boundaries import export_cuts
from nsad.log.eventlog import EventLog
from nsad.log.read import reader
from nsad.log.read.options import GUESS, ReadOptions
from nsad.log.write.writer import write_bytes
from nsad.progress import OnProgress, ignore_progress
from nsad.report.tables import cases_table

if TYPE_CHECKING:
    from nsad.detection.detector import Detector

Log: TypeAlias = EventLog | pd.DataFrame | Path | str
Rules: TypeAlias = Iterable[Rule | str] | Path | str  # such as ["Init[A]"], or a .decl file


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
    return checking.check(_as_log(log), _as_rules(rules)).to_frame()


def why(log: Log, rules: Rules) -> pd.DataFrame:
    """`rule, factor, value, cases, broken, share, share_elsewhere`: where breaches concentrate."""
    from nsad.analysis import why

    log = _as_log(log)
    return why.why(log, _as_rules(rules), export_cuts(log))


def train(
    log: Log,
    rules: Rules = (),
    *,
    method: str = Settings.method,
    attributes: Iterable[str] = (),
    seed: int = Settings.seed,
    on_progress: OnProgress = ignore_progress,
) -> "Detector":
    """Learns what is usual in the log, then that cases which fulfil `rules` are legitimate."""
    names = [attributes] if isinstance(attributes, str) else attributes
    settings = Settings(method=method, attributes=tuple(names), seed=seed)
    log, rules = _as_log(log), _as_rules(rules)
    validate(log, rules)  # now, and not only after the long pretraining
    from nsad.detection.detector import Detector

    pretrained = Detector.pretrain(log, settings, on_progress=on_progress)
    return pretrained.fine_tune(log, rules, on_progress=on_progress)


def score(log: Log, model: "Detector") -> pd.DataFrame:
    """`case, score, flagged, kind, position, reason` for every case, without training."""
    return cases_table(model.score(_as_log(log)))


def detect(log: Log, rules: Rules = (), **options: Any) -> pd.DataFrame:
    """`train` on the log, with its options, then `score` the same log."""
    log = _as_log(log)
    return score(log, train(log, rules, **options))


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


def _as_log(log: Log) -> EventLog:
    return log if isinstance(log, EventLog) else reader.read_log(log)


def _as_rules(rules: Rules) -> list[Rule]:
    if isinstance(rules, Path | str):
        return read_decl(rules)
    return [rule if isinstance(rule, Rule) else parse_rule(rule) for rule in rules]
