"""Finds anomalous cases in process event logs, and learns which rare ones are legitimate."""

from typing import TYPE_CHECKING, Any

from nsad.errors import NsadError

if TYPE_CHECKING:
    from nsad.api import (
        check,
        detect,
        detect_folder,
        findings,
        load_model,
        mine,
        read_log,
        save_model,
        score,
        score_folder,
        train,
        update,
        why,
    )

__all__ = [
    "NsadError",
    "check",
    "detect",
    "detect_folder",
    "findings",
    "load_model",
    "mine",
    "read_log",
    "save_model",
    "score",
    "score_folder",
    "train",
    "update",
    "why",
]


def __getattr__(name: str) -> Any:
    # pandas takes longer to import than `nsad --help` may take in all.
    if name not in __all__:
        raise AttributeError(f"module 'nsad' has no attribute '{name}'")
    from nsad import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
