"""The folder of results, which appears whole or not at all."""

import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from nsad.distributed.scoring import Scored
from nsad.errors import NsadError
from nsad.log.write.atomic import sync_folder
from nsad.log.write.writer import write_batches, write_table
from nsad.report.totals import Totals

_OUR_FILE = re.compile(r"cases-\d+\.parquet")
_FILE_ENDINGS = (".csv", ".gz", ".xlsx", ".xes", ".html")


def check_places(source: Path | str, out: Path | str, *files: Path | str | None) -> None:
    """Refuses, before the long work, outputs that would harm the log or someone's files."""
    folder = _resolved(out)
    if folder.suffix.lower() in _FILE_ENDINGS:
        raise NsadError(
            f"Cannot write '{out}': a folder's result is a folder of Parquet files. "
            "Leave out the ending."
        )
    for path in filter(None, (out, *files)):
        if _resolved(path).is_relative_to(_resolved(source)):
            raise NsadError(f"Cannot write '{path}': it would become part of the log.")
    for path in filter(None, files):
        if _resolved(path).is_relative_to(folder):
            raise NsadError(f"Cannot write '{path}': '{out}' is for the table of cases alone.")
    if not folder.parent.is_dir():
        raise NsadError(f"Cannot write '{out}': there is no folder '{folder.parent}'.")
    if not os.access(folder.parent, os.W_OK):
        raise NsadError(f"Cannot write '{out}': its folder is read-only.")
    _refuse_to_replace_others(folder)


def write_results(parts: Iterable[Scored], out: Path | str, findings: Path | str | None) -> Totals:
    """Holds one part at a time. Nothing is replaced before the last is written."""
    totals = Totals()

    def findings_by_part(folder: Path) -> Iterator[pd.DataFrame]:
        nonlocal totals
        for number, part in enumerate(parts):
            write_table(part.cases, folder / f"cases-{number:05}.parquet")
            totals += part.totals
            yield part.findings

    with _replacing_folder(_resolved(out)) as draft:
        if findings:
            write_batches(findings_by_part(draft), findings)
        else:
            for _ in findings_by_part(draft):
                pass
    return totals


@contextmanager
def _replacing_folder(target: Path) -> Iterator[Path]:
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    earlier = draft.with_suffix(".old")
    try:
        draft.mkdir()
        yield draft
        _refuse_to_replace_others(target)
        if target.exists():
            shutil.copymode(target, draft)
            target.rename(earlier)
        draft.rename(target)
        sync_folder(target.parent)
    except OSError as error:
        raise NsadError(f"Cannot write '{target}': {error.strerror or error}.") from error
    finally:
        if earlier.exists() and not target.exists():
            earlier.rename(target)
        for folder in (draft, earlier):
            shutil.rmtree(folder, ignore_errors=True)


def _refuse_to_replace_others(folder: Path) -> None:
    if folder.is_file():
        raise NsadError(f"Cannot write '{folder}': it is a file, and the result is a folder.")
    if folder.is_dir() and not all(_OUR_FILE.fullmatch(path.name) for path in folder.iterdir()):
        raise NsadError(f"Cannot write '{folder}': it holds other files. Choose a new folder.")


def _resolved(path: Path | str) -> Path:
    return Path(path).expanduser().resolve()
