"""Work that a double click must not do twice."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Result = TypeVar("Result")


class Once(Generic[Result]):
    """A second call, even while the first is at work, gets the result of the first."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._results: list[Result] = []

    def __call__(self, work: Callable[[], Result]) -> Result:
        with self._lock:
            if not self._results:
                self._results.append(work())
            return self._results[0]
