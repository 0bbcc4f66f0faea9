"""`nsad why`."""

from pathlib import Path

import click

import nsad
from nsad.cli.console import read_and_report, say
from nsad.cli.options import INPUT, Reading, reads_log, writes


@click.command()
@reads_log
@click.option("--rules", "decl", required=True, type=INPUT, help="A .decl file.")
@writes(".csv, .xlsx or .parquet")
def why(source: str, reading: Reading, decl: Path, out: Path) -> None:
    """Show where each rule is broken most: periods, people and attributes."""
    from nsad.cli import outputs
    from nsad.declare.decl import read_decl
    from nsad.log.read.options import quoted
    from nsad.log.write.writer import write_table

    outputs.check(out, outputs.TABLES, source, decl)
    rules = read_decl(decl)
    log = read_and_report(source, reading)
    if unknown := {name for rule in rules for name in rule.activities} - set(log.activities):
        say(f"The rules name activities that never happen in this log: {quoted(sorted(unknown))}.")
    factors = nsad.why(log, rules)
    write_table(factors, out)
    if factors.empty:
        say(f"Nothing stands out beyond chance. Wrote {out}.")
    else:
        say(f"Factors that stand out: {len(factors):,}. Wrote {out}.")
        say("They go together with the breaches, which does not show that they cause them.")
