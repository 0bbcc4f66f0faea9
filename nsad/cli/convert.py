"""`nsad convert`."""

from pathlib import Path

import click

from nsad.cli.console import read_and_report, say
from nsad.cli.options import Reading, reads_log, writes


@click.command()
@reads_log
@writes(".csv, .xlsx, .parquet or .xes")
def convert(source: str, reading: Reading, out: Path) -> None:
    """Write the log as it was read, in order."""
    from nsad.cli import outputs
    from nsad.log.write.writer import write_log

    outputs.check(out, outputs.LOGS, source)
    write_log(read_and_report(source, reading), out)
    say(f"Wrote {out}.")
