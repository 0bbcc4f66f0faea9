"""Logs too large for one process: a folder of Parquet files, worked through in parts on Dask."""

from nsad.errors import NsadError

try:
    import distributed  # noqa: F401
except ImportError as error:
    raise NsadError(
        "A folder of Parquet files is worked through on Dask, which is not installed. "
        "Install it from nsad's checkout with: pip install '.[dask]'"
    ) from error
