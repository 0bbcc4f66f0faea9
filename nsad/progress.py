"""How long work reports on itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int
    loss: float | None = None
    satisfiability: Mapping[str, float] = field(default_factory=dict)  # by rule name


# A listener cancels the work by raising.
OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """The listener of callers who do not watch."""
