"""The options by which people give their names, and the command that shows how far they agree."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from askless.cli.command import command
from askless.cli.options import json_option, output_option, study_argument
from askless.cli.output import aligned, print_json, say, show
from askless.cli.studies import opened
from askless.cli.target import check_target
from askless.wording import counted, listing, quoted

if TYPE_CHECKING:
    import pandas as pd

    from askless.study import Study
    from askless.study.results import Status

_MOST_LINES = 10  # of confused classes, and of disputes

by_option = click.option("--by", metavar="NAME", help="The person who labels, if there are several.")


def _share(ctx: click.Context, param: click.Parameter, text: str | None) -> float | None:
    """`20%` or `0.2`. A bare 1 could be 1% or all."""
    if text is None:
        return None
    has_sign = text.strip().endswith("%")
    try:
        share = float(text.strip().removesuffix("%")) / (100 if has_sign else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1 or (share == 1 and not has_sign):
        raise click.BadParameter(f"it is {text!r}. Give a share from 0% to 100%, such as 20%.")
    return share


overlap_option = click.option(
    "--overlap", metavar="SHARE", callback=_share, help="The share of the questions that two people answer, as 20%."
)


@command("askless agreement loans.study", "askless agreement loans.study -o disputes.xlsx")
@study_argument
@output_option("Write the disputes to this file, to settle them.")
@json_option
def agreement(path: Path, output: Path | None, as_json: bool) -> None:
    """Show how far the people agree, and their disputes.

    It gives Krippendorff's alpha with a 95% interval, each person's reliability and the classes that get confused.
    To settle the disputes, write them to a file, fill in its labels, and give it to `askless tell --final`.
    """
    from askless.exchange.questions_file import write_disputes

    with opened(path) as study:
        check_target(output, study)
        found = study.agreement()
        if output:
            write_disputes(study, found.disputes, output)
    if as_json:
        print_json(found.to_dict())
        return
    show(str(found))
    for lines in (_people_lines(found.people), _confusion_lines(found.confusions), _dispute_lines(found.disputes)):
        if len(lines) > 1:
            show("", *aligned(lines))
    disputes = counted(len(found.disputes), "dispute")
    if output and found.disputes.empty:
        say("", f"There is no dispute to settle, so {output} has no rows.")
    elif output:
        say("", f"Wrote {disputes} to {output}. Fill in the right labels, then:")
        say(f"  askless tell {quoted(path)} {quoted(output)} --final")
    elif len(found.disputes):
        say("", f"To settle the {disputes}:", f"  askless agreement {quoted(path)} -o disputes.xlsx")
    elif not found.overlap and not found.rows:
        say("", "To set an overlap:", f"  askless set {quoted(path)} --overlap 20%")


def team_lines(study: Study, now: Status) -> list[tuple[str, str]]:
    """For the status, if people have given their names."""
    if not now.people:
        return []
    return [("People", listing(now.people)), ("Agreement", str(study.agreement())), ("Disputes", f"{now.disputes:,}")]


def _people_lines(people: pd.DataFrame) -> list[tuple[str, ...]]:
    lines: list[tuple[str, ...]] = [("Person", "Votes", "On shared rows", "Agrees with others", "Reliability")]
    for name, votes, shared, agrees, reliability in people.itertuples():
        shares = (f"{agrees:.0%}", f"{reliability:.0%}") if shared else ("-", "-")
        lines.append((name or "(no name)", f"{votes:,}", f"{shared:,}", *shares))
    return lines


def _confusion_lines(confusions: pd.DataFrame) -> list[tuple[str, ...]]:
    lines: list[tuple[str, ...]] = [("Class", "Confused with", "Rows", "Share of the disagreement")]
    for name, other, rows, share in confusions.head(_MOST_LINES).itertuples(index=False):
        lines.append((str(name), str(other), f"{rows:,}", f"{share:.0%}"))
    return lines


def _dispute_lines(disputes: pd.DataFrame) -> list[tuple[str, ...]]:
    from askless.study.agreement import votes_text

    lines: list[tuple[str, ...]] = [("Disputed row", "Label for now", "Votes")]
    for id, label, _, votes in disputes.head(_MOST_LINES).itertuples():
        lines.append((str(id), str(label), votes_text(votes)))
    return lines
