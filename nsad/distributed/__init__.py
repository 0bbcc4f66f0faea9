"""Logs too large for one process: a folder of Parquet files, worked through in parts on Dask."""
