"""`nsad why`."""

from pathlib import Path

import click

import nsad
from nsad.cli.console import read_with_rules, say
from nsad.cli.options import INPUT, Reading, reads_log, writes


@click.command()
@reads_log
@click.option("--rules", "decl", required=True, type=INPUT, help="A .decl file.")
@writes(".csv, .xlsx or .parquet")
def why(source: str, reading: Reading, decl: Path, out: Path) -> None:
    """Show where each rule is broken most: periods, people and attributes."""
    from nsad.cli import outputs
    from nsad.log.write.writer import write_table

    outputs.check(out, outputs.TABLES, source, decl)
    log, rules = read_with_rules(source, reading, decl)
    factors = nsad.why(log, rules)
    write_table(factors, out)
    if factors.empty:
        say(f"Nothing stands out beyond chance. Wrote {out}.")
    else:
        say(f"Factors that stand out: {len(factors):,}. Wrote {out}.")
        say("They go together with the breaches, which does not show that they cause them.")
