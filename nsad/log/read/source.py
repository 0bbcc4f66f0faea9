"""From a path or an upload to its unpacked bytes."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import IO, TextIO, cast

import chardet

from nsad.errors import NsadError
from nsad.log import limits
from nsad.log.read.options import ChoiceNeeded, quoted

BLOCK_BYTES = 2**22
GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
_ASCII = bytes(range(128))


@dataclass(frozen=True)
class Upload:
    """A file that arrived as bytes. Its name is only ever shown, never opened."""

    name: str
    data: bytes = field(repr=False)


Source = PathLike[str] | str | Upload


def name_of(source: Source) -> str:
    return source.name if isinstance(source, Upload) else Path(source).name or str(source)


@contextmanager
def opened(source: Source) -> Iterator[IO[bytes]]:
    """A seekable stream of the content, which is known to be whole and within the size limit."""
    name = name_of(source)
    try:
        with ExitStack() as stack:
            stream: IO[bytes] = stack.enter_context(_open(source))
            _enforce_size(stream.seek(0, io.SEEK_END))
            if peek(stream).startswith(ZIP):
                stream = stack.enter_context(_unzip(stream))
            if peek(stream).startswith(GZIP):
                stream = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=stream)))
                for _ in blocks(stream):  # its stated size cannot be trusted
                    _enforce_size(stream.tell())
            if not peek(stream):
                raise NsadError(f"'{name}' is empty.")
            yield stream
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise NsadError(f"'{name}' is incomplete or damaged. Fetch or export it again.") from error
    except OSError as error:
        raise NsadError(f"Cannot read '{name}': {error.strerror or error}.") from error


def peek(stream: IO[bytes], size: int = 4096) -> bytes:
    """The first bytes; the stream is left at its start."""
    stream.seek(0)
    head = stream.read(size)
    stream.seek(0)
    return head


def blocks(stream: IO[bytes]) -> Iterator[bytes]:
    stream.seek(0)
    return iter(lambda: stream.read(BLOCK_BYTES), b"")


def encoding_of(stream: IO[bytes]) -> str:
    """Judged where the text first tells: in a large export that may be far from the start."""
    telling = (stream.tell() - len(b.lstrip(_ASCII)) for b in blocks(stream) if not b.isascii())
    stream.seek(max(0, next(telling, 0) - 128) // 4 * 4)
    sample = stream.read(2**16)
    # A superset allows for characters past the sample, which is ASCII only if the whole file is.
    encoding = chardet.detect(
        sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=not sample.isascii()
    )["encoding"]
    if encoding is None:
        raise NsadError("The file is not text, or it is damaged.")
    return encoding


@contextmanager
def decoded(stream: IO[bytes], encoding: str) -> Iterator[TextIO]:
    stream.seek(0)
    try:
        text = io.TextIOWrapper(stream, encoding)
    except (LookupError, ValueError) as error:
        raise ChoiceNeeded(f"There is no encoding '{encoding}'.", "encoding") from error
    try:
        with text:
            yield text
    except UnicodeError as error:
        question = f"The file is damaged, or is not text in the encoding '{encoding}'."
        raise ChoiceNeeded(question, "encoding") from error


def read_text(source: Source) -> str:
    with opened(source) as stream:
        return peek(stream, -1).decode(encoding_of(stream), errors="replace")


def _open(source: Source) -> IO[bytes]:
    if isinstance(source, Upload):
        return io.BytesIO(source.data)
    if "://" in str(source):
        raise NsadError(f"'{source}' is a web address. Download the file and give its path.")
    return Path(source).expanduser().open("rb")


def _unzip(stream: IO[bytes]) -> IO[bytes]:
    """The one log in an archive. A workbook is an archive too, and stays packed."""
    archive = zipfile.ZipFile(stream)
    _enforce_size(sum(member.file_size for member in archive.infolist()))
    names = archive.namelist()
    if "[Content_Types].xml" in names or "mimetype" in names:
        return stream
    files = [name for name in names if not name.endswith("/") and not _is_clutter(name)]
    if len(files) != 1:
        raise NsadError(
            f"The archive must hold one log, but holds {quoted(files) or 'none'}. Unpack it first."
        )
    try:
        return archive.open(files[0])
    except (RuntimeError, ValueError) as error:
        raise NsadError(
            "The archive is encrypted, damaged or oddly packed. Unpack it first."
        ) from error


def _is_clutter(name: str) -> bool:
    path = PurePosixPath(name.lower())
    return path.name.startswith((".", "readme", "licen")) or path.suffix in (".md", ".pdf")


def _enforce_size(size: int) -> None:
    limits.enforce(size, limits.MAX_BYTES, "bytes unpacked")
