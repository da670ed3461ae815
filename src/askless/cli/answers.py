"""Commands that record answers and take them back: tell, skip and undo."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from askless.cli.command import command
from askless.cli.options import PATH, reading_options, study_argument
from askless.cli.output import quoted, say
from askless.cli.studies import opened
from askless.errors import AsklessError
from askless.wording import counted

if TYPE_CHECKING:
    from askless.study.results import Status, Step
    from askless.tables import Reading


@command("askless tell loans.study questions.xlsx", "askless tell loans.study corrections.csv --replace")
@study_argument
@click.argument("file", type=PATH)
@click.option("--replace", is_flag=True, help="Let the file correct labels that are already stored.")
@reading_options
def tell(path: Path, file: Path, replace: bool, reading: Reading) -> None:
    """Record the labels that are filled in a file.

    FILE comes from ask, audit or doubts, or is any table of ids and labels. A blank label leaves its question open,
    and ? sets the row aside. If any line is refused, nothing is recorded.
    """
    from askless.exchange.questions_file import read_answers
    from askless.study.results import ConflictError

    with opened(path) as study:
        answers = read_answers(study, file, reading)
        say(*answers.notes)
        if not answers.places:
            say(f"{file} has no label filled in, so nothing has changed. If you typed some, save the file first.")
            return
        try:
            step = study.tell(answers.labels, skip=answers.skipped, replace=replace)
        except ConflictError as error:
            row, stored = next(iter(error.conflicts.items()))
            more = f" The file contradicts {len(error.conflicts):,} labels in all." if len(error.conflicts) > 1 else ""
            raise AsklessError(
                f"Row {row} is labelled {stored!r}, but {answers.places[row]} says {answers.labels[row]!r}.{more} "
                "Give --replace if the file is right."
            ) from None
        say(_outcome(step) + (f" {counted(answers.blank, 'line')} had no label." if answers.blank else ""))
        now = study.status()
        measured = now.quality if now.quality and not now.quality.stale else None
        say(f"The study has {counted(now.labelled, 'label')}. {measured or now.advice}")
    say("Next:", f"  askless {_next_command(now, quoted(path))}")


@command("askless skip loans.study 1041 77")
@study_argument
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def skip(path: Path, ids: tuple[str, ...]) -> None:
    """Set rows aside, so that they are not asked about.

    They still get a decision, and can be labelled later. `askless history` lists them.
    """
    with opened(path) as study:
        say(_outcome(study.skip(ids)))


@command("askless undo loans.study")
@study_argument
def undo(path: Path) -> None:
    """Reverse the latest tell or skip.

    Run it again to go further back. What was done on the labelling page is undone there.
    """
    with opened(path) as study:
        say(f"Took back: {study.undo()}")


def _next_command(now: Status, study: str) -> str:
    audit = now.audit if now.audit and not now.audit.stale else None
    if not now.unanswered or (audit and not audit.open):
        return f"predict {study} -o decisions.xlsx"
    if audit:
        return f"audit {study} -n {audit.open} -o audit.xlsx"
    return f"audit {study} -o audit.xlsx" if now.advice.stop else f"ask {study} -o questions.xlsx"


def _outcome(step: Step) -> str:
    return f"{'Recorded' if step.told or step.skipped else 'Nothing new'}: {step}"
