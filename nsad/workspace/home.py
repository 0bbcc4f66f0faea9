"""The workspace folder: a store of projects for each visitor, and the secrets of the gate."""

import os
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nsad.errors import NsadError
from nsad.workspace.access import Gate, new_passcode

WORKSPACE_VARIABLE = "NSAD_WORKSPACE"
PASSCODE_VARIABLE = "NSAD_PASSCODE"

_OPENING = threading.Lock()  # two first visitors must not make a secret each


@dataclass(frozen=True)
class Home:
    path: Path
    chosen_passcode: str = ""  # if given, it is asked for even on this computer

    @classmethod
    def from_environment(cls) -> "Home":
        path = Path(os.environ.get(WORKSPACE_VARIABLE) or "~/.nsad").expanduser().absolute()
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise NsadError(f"Cannot keep projects in {path}: {error.strerror}.") from error
        return cls(path, os.environ.get(PASSCODE_VARIABLE, "").strip())

    def folder_of(self, visitor: str | None) -> Path:
        """None is the person at this computer, whose projects no visitor sees."""
        return self.path / "projects" if visitor is None else self.path / "visitors" / visitor

    def gate(self) -> Gate:
        with _OPENING:
            return self._gate()

    @cache  # noqa: B019 - one gate for the life of the server, as it counts wrong guesses
    def _gate(self) -> Gate:
        passcode = self.chosen_passcode or self._kept("passcode.txt", new_passcode)
        print(f"Visitors need this passcode: {passcode}", flush=True)
        return Gate(passcode, self._kept("key.txt", secrets.token_hex))

    def _kept(self, name: str, make: Callable[[], str]) -> str:
        """A secret that outlives a restart, so that a room stays signed in."""
        file = self.path / name
        with suppress(OSError):
            if secret := file.read_text(encoding="utf-8-sig").strip():
                return secret
        secret = make()
        with suppress(OSError):  # on a full or read-only disk it serves until the app stops
            file.touch(mode=0o600)
            file.write_text(secret)
        return secret
