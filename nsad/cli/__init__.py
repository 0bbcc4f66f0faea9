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
    cls=PlainErrors,
    commands=COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="nsad", prog_name="nsad")
def main() -> None:
    """Find anomalous cases in process event logs.

    \b
    Start with `nsad app`. Without the app, the job takes three commands:
      nsad mine LOG --out rules.decl
        (then delete the rules that you do not approve)
      nsad detect LOG --rules rules.decl --save-model m.nsad --out cases.csv
      nsad score NEXT_LOG --model m.nsad --out report.html
    """
