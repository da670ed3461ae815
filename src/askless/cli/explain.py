"""The command that says why a row has its decision."""

from __future__ import annotations

from pathlib import Path

import click

from askless.cli.command import command
from askless.cli.options import json_option, study_argument
from askless.cli.output import print_json, show
from askless.cli.studies import opened


@command("askless explain loans.study 1042", "askless explain loans.study 1042 --json")
@study_argument
@click.argument("id")
@json_option
def explain(path: Path, id: str, as_json: bool) -> None:
    """Say why a row has its decision.

    It names the columns, words and hints that moved the decision most, and the most similar labelled rows.
    """
    with opened(path) as study:
        explanation = study.explain(id)
    if as_json:
        print_json(explanation.to_dict())
    else:
        show(*str(explanation).split("\n"))
