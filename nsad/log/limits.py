"""How large a log may be."""

from nsad.errors import NsadError

MAX_BYTES = 3 * 2**30  # of a file, and of what an archive unpacks to
MAX_EVENTS = 20_000_000
MAX_ACTIVITIES = 2_500
MAX_CASE_LENGTH = 20_000
MAX_COLUMNS = 2_000
MAX_LINE_LENGTH = 1_000_000  # of a CSV file
MAX_TAG_LENGTH = 2**26  # of an XML file; a comment counts as one

_PAST_ONE_MACHINE = (
    "Or put it in a folder as Parquet files: with nsad[dask] installed, `nsad detect` and "
    "`nsad score` take such a folder of any size (docs/cluster.md)."
)


def enforce(count: int, limit: int, what: str, advice: str = "Export a part of it.") -> None:
    if count > limit:
        if limit in (MAX_EVENTS, MAX_BYTES):
            advice += f" {_PAST_ONE_MACHINE}"
        raise NsadError(f"The log has more than {limit:,} {what}, which is the limit. {advice}")
