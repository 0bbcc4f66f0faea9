"""The container of stored models and findings: a zip file with a versioned JSON header."""

import io
import json
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from nsad.errors import NsadError

HEADER = "nsad.json"
MAX_UNPACKED = 2**31
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_DAMAGE_INSIDE = (ValueError, LookupError, TypeError, AttributeError)


def pack(kind: str, version: int, header: Mapping[str, Any], parts: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    text = json.dumps({"kind": kind, "version": version, **header})
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in {HEADER: text.encode(), **parts}.items():
            # A bare ZipInfo has a fixed date, so equal contents give equal bytes.
            archive.writestr(zipfile.ZipInfo(name), data)
    return buffer.getvalue()


def with_header(data: bytes, changes: Mapping[str, Any]) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(parts.pop(HEADER)) | changes
    return pack(header["kind"], header["version"], header, parts)


@contextmanager
def open_archive(
    data: bytes, kind: str, version: int
) -> Iterator[tuple[dict[str, Any], Callable[[str], bytes]]]:
    """The header and a reader of parts. What goes wrong inside the block counts as damage."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
                raise NsadError(f"The {kind} file unpacks to more than {MAX_UNPACKED >> 30} GB.")
            header = json.loads(archive.read(HEADER))
            if header["kind"] != kind:
                raise KeyError(kind)
            if header["version"] > version:
                raise NsadError(
                    f"The {kind} file was saved by a newer version of nsad. Upgrade to open it."
                )
            yield header, archive.read
    except NsadError:
        raise
    except (*_DAMAGE, *_DAMAGE_INSIDE) as error:
        raise NsadError(f"This is not an nsad {kind} file, or it is damaged.") from error


def version_of(data: bytes, kind: str) -> int:
    with open_archive(data, kind, sys.maxsize) as (header, _):
        return header["version"]
