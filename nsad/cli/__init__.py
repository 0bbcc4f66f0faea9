"""The command line. Commands import what they need as they run, so that `--help` is quick."""

import click

from nsad.cli import app, convert, detection, rules, update, why
from nsad.cli.console import PlainErrors

COMMANDS = [
    app.app,
    convert.convert,
    rules.mine,
    rules.check,
    detection.detect,
    detection.score,
    update.update,
    why.why,
]


@click.group(
    cls=PlainErrors, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="nsad", prog_name="nsad")
def main() -> None:
    """Find anomalous cases in process event logs.

    Start with `nsad app`, or with `nsad detect LOG --out cases.csv`.
    """
