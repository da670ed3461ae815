"""The command line. Each command imports what it needs when it runs, so that `--help` loads only click."""

import click

from askless.cli import (
    answers,
    columns,
    compare,
    consult,
    demo,
    explain,
    hint,
    invite,
    label,
    people,
    predict,
    questions,
    report,
    settings,
    shares,
    simulate,
    status,
)
from askless.cli.command import Program

EXAMPLES = """\
askless start loans.csv --classes good,bad --miss bad=5
askless ask loans.study -o questions.xlsx
askless tell loans.study questions.xlsx
askless predict loans.study -o decisions.xlsx
askless start loans.csv --classes good,bad --accuracy 98%
askless start --help"""


@click.group(cls=Program, epilog=EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="askless", message="%(prog)s %(version)s")
def main() -> None:
    """Label a few rows of a table, and get a decision for every other row."""


for _command in (
    settings.start,
    label.label,
    invite.invite,
    questions.ask,
    answers.tell,
    answers.skip,
    answers.undo,
    consult.consult,
    questions.audit,
    status.status,
    people.agreement,
    predict.predict,
    explain.explain,
    shares.shares,
    hint.hint,
    settings.add,
    settings.change,
    questions.doubts,
    status.history,
    report.report,
    simulate.simulate,
    compare.compare,
    columns.columns,
    demo.demo,
):
    main.add_command(_command)
