import pytest

from nsad.log.read.options import ReadOptions
from nsad.log.read.reader import read_log
from nsad.log.read.source import Upload


@pytest.fixture(scope="session")
def read():
    """Reads text or bytes as an uploaded file."""

    def read(content, **options):
        data = content.encode() if isinstance(content, str) else content
        return read_log(Upload("log", data), ReadOptions(**options))

    return read


@pytest.fixture(scope="session")
def traces(read):
    """The activities of each case in a file."""

    def traces(content, **options):
        log = read(content, **options)
        return {case: log.trace(index) for index, case in enumerate(log.case_ids)}

    return traces
