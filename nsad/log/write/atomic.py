"""A file appears whole or not at all, even if the power fails."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from nsad.errors import NsadError


@contextmanager
def replacing(path: Path | str) -> Iterator[IO[bytes]]:
    """A draft that replaces `path` when the block ends. A failure leaves what was there."""
    target = Path(path).expanduser().resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        try:
            with draft.open("wb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
            sync_folder(target.parent)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise NsadError(f"Cannot write '{path}': {error.strerror or error}.") from error


def sync_folder(folder: Path) -> None:
    """Makes a rename in the folder last."""
    with suppress(OSError):  # Windows and some network drives cannot sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
