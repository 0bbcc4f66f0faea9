"""Readable names beside a log's activity codes. Rules and files keep the codes alone."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from nsad.log.activity_names import readable_names
from nsad.workspace.caching import per_project
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry

_PREFERENCE = "names column"


@dataclass(frozen=True, eq=False)
class Names:
    by_code: Mapping[str, str]

    def of(self, code: str) -> str:
        name = self.by_code.get(code, code)
        return name if name == code or name.endswith(f"({code})") else f"{name} ({code})"

    def rewrite(self, sentence: str) -> str:
        """Names each activity that stands in single quotes."""
        if not self.by_code:
            return sentence
        return self._quoted.sub(lambda match: f"'{self.of(match[1])}'", sentence)

    @cached_property
    def _quoted(self) -> re.Pattern[str]:
        longest_first = sorted(self.by_code, key=len, reverse=True)  # a code may hold a quote
        return re.compile(f"'({'|'.join(map(re.escape, longest_first))})'")


def name_columns(project: Project) -> list[str]:
    """The columns that can be chosen. Most logs have none."""
    return list(_readable_names(project.first_log))


def chosen_name_column(project: Project) -> str | None:
    return project.database.preference(_PREFERENCE)


def choose_name_column(project: Project, column: str | None) -> None:
    project.database.prefer(_PREFERENCE, column)


def names_of(project: Project) -> Names:
    """From the chosen column of every log, as a later one may bring new activities."""
    column = chosen_name_column(project)
    entries = reversed(project.reviewable()) if column else []
    found = (_readable_names(entry).get(column or "", {}) for entry in entries)
    return Names({code: name for names in found for code, name in names.items()})


@per_project(64)
def _readable_names(entry: LogEntry) -> dict[str, dict[str, str]]:
    return readable_names(entry.log)
