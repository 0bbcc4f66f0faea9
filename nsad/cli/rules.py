"""`nsad mine` and `nsad check`."""

from pathlib import Path

import click

import nsad
from nsad.cli.console import read_and_report, read_with_rules, say
from nsad.cli.options import (
    INPUT,
    SHARE,
    Reading,
    reads_log,
    writes,
)


@click.command()
@reads_log
@click.option("--max-support", type=SHARE, help="Largest share of cases that activate a rule.")
@click.option("--min-confidence", type=SHARE, help="Smallest share of those that fulfil it.")
@writes(".csv, .xlsx, .parquet or .decl")
def mine(source: str, reading: Reading, out: Path, **filters: float | None) -> None:
    """List the rules that rare behaviour follows, most useful first."""
    from nsad.cli import outputs

    outputs.check(out, outputs.RULES, source)
    given = {name: share for name, share in filters.items() if share is not None}
    rules = nsad.mine(read_and_report(source, reading), **given)
    outputs.write_rules(rules, out)
    say(f"Rules found: {len(rules):,}. Wrote {out}.")
    if rules.empty:
        say("A higher --max-support or a lower --min-confidence may find some.")
    if left_out := rules.attrs["left_out"]:
        say(f"Less useful rules left out: {left_out:,}. Narrow the filters to get a whole list.")


@click.command()
@reads_log
@click.option("--rules", "decl", required=True, type=INPUT, help="A .decl file.")
@writes(".csv, .xlsx or .parquet")
def check(source: str, reading: Reading, decl: Path, out: Path) -> None:
    """Say which cases fulfil, violate or never activate each rule."""
    from nsad.cli import outputs
    from nsad.declare import checking
    from nsad.log.write.writer import write_batches

    outputs.check(out, outputs.TABLES, source, decl)
    log, rules = read_with_rules(source, reading, decl)
    verdicts = checking.check(log, rules)
    write_batches(verdicts.to_frames(), out)
    violating = verdicts.violated.any(axis=0).sum()
    say(f"Cases that violate a rule: {violating:,} of {len(log):,}. Wrote {out}.")
    if pending := verdicts.pending.any(axis=0).sum():
        say(f"Cases with a deadline that had not passed when the export ended: {pending:,}.")
