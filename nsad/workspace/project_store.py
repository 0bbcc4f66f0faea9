"""One person's projects: a folder with a file for each."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from nsad.errors import NsadError
from nsad.evaluation.metrics import read_labels
from nsad.evaluation.samples import Sample
from nsad.log.eventlog import EventLog
from nsad.log.read.reader import read_log
from nsad.workspace.caching import forget, release_memory
from nsad.workspace.database import DIGESTS_IN_USE, Blob, Database, now, reading_records
from nsad.workspace.first_recipe import judge_amounts_at_first
from nsad.workspace.project import Project

EXPORT_SUFFIX = ".nsadproject"
_SUFFIX = ".sqlite"
_ABANDONED_AFTER_SECONDS = 24 * 3600


@dataclass(frozen=True)
class ProjectStore:
    folder: Path

    def survey(self) -> tuple[list[Project], dict[Project, str]]:
        """The projects that open, last opened first, and what is wrong with each of the others."""
        opened, faults = {}, {}
        for path in self.folder.glob(f"*{_SUFFIX}"):
            project = Project(Database(path))
            try:
                _read_records(project)
                opened[project] = project.opened
            except NsadError as error:
                faults[project] = str(error)
        return sorted(opened, key=opened.__getitem__, reverse=True), faults

    def open(self, id: str) -> Project:
        """`id` may come from a link, so it is looked up and never made into a path."""
        for path in self.folder.glob(f"*{_SUFFIX}"):
            if path.stem == id:
                project = Project(Database(path))
                _read_records(project)
                return project
        raise NsadError("That project is not among yours. It may have been deleted.")

    def named(self, name: str) -> Project | None:
        """None only if there surely is none: a project that does not open may be the one."""
        projects, faults = self.survey()
        alike = [project for project in projects if project.name == name]
        if len(alike) > 1:
            raise NsadError(f"{len(alike)} projects are named '{name}'. Rename one in the app.")
        if not alike and faults:
            project, fault = next(iter(faults.items()))
            raise NsadError(f"'{name}' may be the project in {project.path}. {fault}")
        return alike[0] if alike else None

    def create(
        self,
        file_name: str,
        log: EventLog,
        *,
        title: str = "",
        story: str = "",
        labels: pd.DataFrame | None = None,
    ) -> Project:
        with self.creating(file_name, log, title, story) as project:
            if labels is not None:
                project.set_labels(project.first_log, labels)
        return _published(project.path)

    @contextmanager
    def creating(
        self, file_name: str, log: EventLog, title: str = "", story: str = ""
    ) -> Iterator[Project]:
        """A new project, which appears only if the block ends well."""
        name = self._unused_name(title or file_name)
        with self._draft() as path:
            project = Project(Database.create(path))
            project.database.change("INSERT INTO project VALUES (?, ?, ?)", name, now(), story)
            project.add_log(file_name, log)
            yield project
            self._publish(path)

    def create_from_sample(self, sample: Sample) -> Project:
        project = self.create(
            sample.log_path.name,
            read_log(sample.log_path),
            title=f"{sample.title} (simulated)",
            story=sample.story,
            labels=read_labels(sample.labels_path),
        )
        judge_amounts_at_first(project, sample.amounts)
        return project

    def import_project(self, exported: bytes) -> Project:
        """Always as a new project, so that no import replaces work."""
        with self._draft() as path:
            project = Project(Database.from_export(exported, path))
            _read_records(project)
            _read_blobs(project)
            project.rename(self._unused_name(project.name))
            project.mark_opened()
            return self._publish(path)

    def delete(self, project: Project) -> None:
        try:
            for path in (project.path, project.path.with_name(f"{project.path.name}-journal")):
                path.unlink(missing_ok=True)
        except OSError as error:
            raise NsadError(f"The project cannot be deleted: {error.strerror}.") from error
        forget(project.path)
        release_memory()

    def _unused_name(self, wanted: str) -> str:
        taken = {project.name for project in self.survey()[0]}
        numbered = (f"{wanted} ({number})" for number in range(2, len(taken) + 2))
        return next(name for name in (wanted, *numbered) if name not in taken)

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        """A place to put a project together, where nobody sees it half made."""
        path = self.folder / f"{secrets.token_hex(8)}.draft"
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._sweep()
            yield path
        except OSError as error:
            raise NsadError(f"The project cannot be saved: {error.strerror}.") from error
        finally:
            forget(path)
            with suppress(OSError):
                path.unlink()

    def _sweep(self) -> None:
        """A kill leaves a draft behind, which holds a log that no page could delete."""
        for path in self.folder.glob("*.draft*"):
            with suppress(FileNotFoundError):  # another tab has just published it
                if time.time() - path.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                    path.unlink()

    def _publish(self, draft: Path) -> Project:
        draft.rename(draft.with_suffix(_SUFFIX))
        return _published(draft)


def _published(draft: Path) -> Project:
    return Project(Database(draft.with_suffix(_SUFFIX)))


def _read_records(project: Project) -> None:
    """Meets a fault now, and not halfway down some page."""
    with reading_records():
        _ = project.name, project.opened, project.first_log, project.runs()
        _ = project.decisions.register(), project.decisions.withdrawn()


def _read_blobs(project: Project) -> None:
    """A file must hold every value that it names, undamaged."""
    for (digest,) in project.database.query(DIGESTS_IN_USE):
        Blob(digest, project.database).read()
