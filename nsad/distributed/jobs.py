"""`detect` and `score` for a folder, from its files to the written results."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from nsad.detection.detector import Detector
from nsad.detection.format_1.model import Format1Model
from nsad.detection.settings import Settings
from nsad.distributed.cluster import connected
from nsad.distributed.folder import Folder
from nsad.distributed.output import check_places, write_results
from nsad.distributed.reading import SpreadLog, read_folder
from nsad.distributed.scoring import score
from nsad.distributed.survey import Survey
from nsad.distributed.training import train
from nsad.errors import NsadError
from nsad.feedback.decisions import Register
from nsad.log.read.options import GUESS, ReadOptions
from nsad.progress import OnProgress, ignore_progress
from nsad.report.totals import Totals


@dataclass(frozen=True, eq=False)
class Outcome:
    model: Detector
    totals: Totals
    notes: tuple[str, ...]  # the load report
    activities: frozenset[str]


@dataclass(frozen=True)
class Job:
    source: Path | str
    out: Path | str
    findings: Path | str | None = None
    scheduler: str | None = None
    reading: ReadOptions = GUESS
    on_progress: OnProgress = ignore_progress
    on_read: Callable[[str], None] = lambda report: None

    def check_places(self, *further_files: Path | None) -> None:
        check_places(self.source, self.out, self.findings, *further_files)

    def detect(
        self, settings: Settings, register: Register, verdicts: Mapping[str, str]
    ) -> Outcome:
        with self._reading(GUESS) as (log, survey, notes):
            model = train(log, survey, settings, register, verdicts, self.on_progress)
            scored = score(log.parts, survey, model, Register(), verdicts)
            totals = write_results(scored, self.out, self.findings)
        return Outcome(model, totals, notes, survey.activities)

    def score(self, model: Detector, register: Register, verdicts: Mapping[str, str]) -> Outcome:
        if isinstance(model.model, Format1Model):
            raise NsadError(
                "This model is from an earlier nsad, and takes its counts from the log that it "
                "scores. Train a new one to score a folder."
            )
        with self._reading(model.reading) as (log, survey, notes):
            scored = score(log.parts, survey, model, register, verdicts)
            totals = write_results(scored, self.out, self.findings)
        return Outcome(model, totals, notes, survey.activities)

    @contextmanager
    def _reading(self, like: ReadOptions) -> Iterator[tuple[SpreadLog, Survey, tuple[str, ...]]]:
        self.check_places()
        folder = Folder.at(self.source)
        with connected(self.scheduler, len(folder.pieces())) as client:
            log = read_folder(client, folder, self.reading, like, self.on_progress)
            survey = log.parts.total("Surveying", Survey.of, Survey.total)
            notes = (*folder.notes, str(survey), *log.notes)
            self.on_read("\n".join(notes))
            yield log, survey, notes
