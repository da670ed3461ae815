"""The command that says how common each class is."""

from __future__ import annotations

from pathlib import Path

import click

from askless.cli.command import command
from askless.cli.findings import deliver
from askless.cli.options import json_option, output_option, study_argument
from askless.cli.studies import opened
from askless.cli.target import check_target


@command("askless shares loans.study", "askless shares loans.study --by region -o shares.xlsx")
@study_argument
@click.option("--by", metavar="COL", help="Give the shares within each value of this column.")
@output_option()
@json_option
def shares(path: Path, by: str | None, output: Path | None, as_json: bool) -> None:
    """Estimate each class's share of the rows.

    Each share has an interval from low to high. They rest on the rows that were drawn at random, under any goal or
    for an audit. `askless set --count` makes the questions narrow them.
    """
    from askless.study.store.settings import own_name

    with opened(path) as study:
        check_target(output, study)
        table = study.shares(by)
    groups = table.index.names[:-1]  # the user's column, which may be called `class` or `share` too
    table = table.rename(columns=lambda name: own_name(name, groups)).rename_axis([*groups, own_name("class", groups)])
    deliver(table, {"shares": table.reset_index()} if as_json else None, output)
