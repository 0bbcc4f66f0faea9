"""Results that are kept with their project, and go when it is deleted."""

import gc
import threading
from collections import OrderedDict
from collections.abc import Callable
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import pyarrow as pa

_MOST_PROJECTS = 32  # enough for a workshop's room

_Function = TypeVar("_Function", bound=Callable[..., Any])
_caches: OrderedDict[Path, dict[object, Callable[..., Any]]] = OrderedDict()
_lock = threading.Lock()


def per_project(size: int) -> Callable[[_Function], _Function]:
    """Like `lru_cache`, with `size` results for each project.

    The first argument names the project by its `path`, as a `Project`, `Database`, `Blob` or
    `LogEntry` does.
    """

    def decorate(function: _Function) -> _Function:
        @wraps(function)
        def cached(owner: Any, *arguments: Any, **named: Any) -> Any:
            with _lock:
                functions = _functions_of(owner.path)
                if function not in functions:
                    functions[function] = lru_cache(size)(function)
            return functions[function](owner, *arguments, **named)

        return cast(_Function, cached)

    return decorate


def forget(path: Path) -> None:
    with _lock:
        _caches.pop(path, None)


def release_memory() -> None:
    """Results refer to each other, and Arrow keeps what was freed, unless it is asked."""
    gc.collect()
    pa.default_memory_pool().release_unused()


def _functions_of(path: Path) -> dict[object, Callable[..., Any]]:
    functions = _caches.pop(path, {})
    if path.exists():  # a job may outlast its project
        _caches[path] = functions
        if len(_caches) > _MOST_PROJECTS:
            _caches.popitem(last=False)
    return functions
