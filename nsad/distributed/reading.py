"""From a folder to parts that hold whole cases, each read as the whole log would be.

The reader's choices are made once, on a *probe* of random cases. What it still takes from the rows
at hand, such as whether there are start times, it sees in *witnesses*: a few rows from all over
the log, which are read with every part and then dropped.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import dask.dataframe
import numpy as np
import pandas as pd
from distributed import Client, Future

from nsad.distributed.cluster import Spread
from nsad.distributed.folder import Folder, Piece
from nsad.distributed.parts import Part, draws_of
from nsad.log.eventlog import CASE, EventLog, Floats, Mask
from nsad.log.read.building import build_log
from nsad.log.read.columns import ROLES, choose_columns, guess_columns
from nsad.log.read.later_files import carried_over
from nsad.log.read.options import BadRows, ReadOptions
from nsad.log.read.raw_table import RawTable, as_categories
from nsad.progress import OnProgress

PROBE_ROWS = 200_000
_ORDINARY_WITNESSES = 500
_ROW, _DRAW, _WITNESS = "nsad:row", "nsad:draw", "\0witness "


@dataclass(frozen=True)
class SpreadLog:
    parts: Spread[Part]
    probe: EventLog
    notes: tuple[str, ...]


def read_folder(
    client: Client, folder: Folder, options: ReadOptions, like: ReadOptions, on_progress: OnProgress
) -> SpreadLog:
    case = _case_column(folder, options, like)
    pieces = Spread.of(client, folder.pieces(), on_progress)
    probing = partial(_probe_rows, case, PROBE_ROWS / folder.rows)
    rows = pieces.total("Looking at the files", probing, pd.concat)
    with _naming_files(folder):
        probe = build_log(RawTable(rows), replace(options, case=case), like)
        absent = {role: "" for role in ROLES if getattr(probe.options, role) is None}
        settled = replace(probe.options, **absent)  # type: ignore[arg-type]
        building = partial(_part, settled, _witnesses(pieces, rows, settled))
        built = Spread(client, _shuffled(client, folder, case), on_progress).map(building)
        sizes = list(built.each("Gathering cases", lambda part: len(part.events)))
    filled = [future for future, size in zip(built.futures, sizes, strict=True) if size]
    notes = probe.notes[1:]
    if len(rows) < folder.rows:
        notes = (f"This was settled on a sample of {len(rows):,} rows, and counts those:", *notes)
    return SpreadLog(replace(built, futures=filled), probe, notes)


def _case_column(folder: Folder, options: ReadOptions, like: ReadOptions) -> str:
    head = [piece.read() for piece in folder.pieces() if piece.groups[0].rows.start <= PROBE_ROWS]
    table = RawTable(pd.concat(head).head(PROBE_ROWS))
    options = carried_over(table, options, like)
    return guess_columns(table, options)[CASE] or choose_columns(table, options)[CASE]


def _with_draws(case: str, frame: pd.DataFrame) -> tuple[pd.DataFrame, Floats]:
    """Ids as the reader spells them. Rows without one are drawn singly, lest they pile up."""
    ids = as_categories(frame[case])
    codes, draws = ids.cat.codes.to_numpy(), np.append(draws_of(ids.cat.categories), 0)
    draws = draws[codes]
    draws[codes < 0] = draws_of(frame.index[codes < 0].astype(str))
    return frame.assign(**{case: ids.astype(str)}), draws


def _probe_rows(case: str, share: float, piece: Piece) -> pd.DataFrame:
    frame, draws = _with_draws(case, piece.read())
    return frame[(draws < share) | _first_values(frame)]


def _first_values(frame: pd.DataFrame) -> Mask:
    """The rows in which a column is filled for the first time."""
    return frame.index.isin([frame[name].first_valid_index() or 0 for name in frame])


def _witnesses(pieces: Spread[Piece], probe: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    rows = [probe[_first_values(probe)], probe.iloc[:: -(-len(probe) // _ORDINARY_WITNESSES)]]
    if options.transition:  # a start is named by whether its activity is ever completed
        naming = options.classifier.split("+") if options.classifier else [options.activity]
        kinds = [*dict.fromkeys([*naming, options.transition])]
        rows.append(
            pieces.total(
                "Looking at the lifecycle",
                lambda piece: piece.read().drop_duplicates(kinds),
                lambda frames: pd.concat(frames).drop_duplicates(kinds),
            )
        )
    found = pd.concat(frame.drop(columns=options.case) for frame in rows)
    found = found[~found.index.duplicated()]
    return found.assign(**{str(options.case): _WITNESS + found.index.astype(str)})[probe.columns]


def _shuffled(client: Client, folder: Folder, case: str) -> list[Future[pd.DataFrame]]:
    """Each frame has all rows of its cases."""

    def numbered(frame: pd.DataFrame) -> pd.DataFrame:
        frame, draws = _with_draws(case, frame)
        return frame.assign(**{_DRAW: draws, _ROW: frame.index}).reset_index(drop=True)

    with dask.config.set({"dataframe.convert-string": False}):
        rows = dask.dataframe.from_map(
            lambda piece: numbered(piece.read()), folder.pieces(), meta=numbered(folder.no_rows())
        )
        parts = -(-folder.rows // folder.piece_rows)
        shuffled = rows.shuffle(_DRAW, ignore_index=True, npartitions=parts, shuffle_method="p2p")
        return client.compute(shuffled.to_delayed())


def _part(options: ReadOptions, witnesses: pd.DataFrame, rows: pd.DataFrame) -> Part:
    """Rows return to the order of the files, which settles ties."""
    rows = rows.drop(columns=_DRAW).set_index(_ROW).sort_index()
    table = pd.concat([rows, witnesses[~witnesses.index.isin(rows.index)]])
    log = build_log(RawTable(table), options)
    ids = table[options.case].drop_duplicates()
    first_rows = ids.index.to_numpy()[pd.Index(ids).get_indexer(log.case_ids)]
    return Part(log.events, options, first_rows).take(~log.case_ids.str.startswith(_WITNESS))


@contextmanager
def _naming_files(folder: Folder) -> Iterator[None]:
    try:
        yield
    except BadRows as error:
        listing = error.question.partition(": ")[2]
        listing = re.sub(r"(^|; )row (\d+)", lambda m: m[1] + folder.place_of(int(m[2])), listing)
        raise BadRows(f"Some events cannot be read: {listing}") from error
