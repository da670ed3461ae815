"""Commands that record answers and take them back: tell, skip and undo."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from askless.cli.audit_guard import end_audit_option, minding_audit
from askless.cli.command import command
from askless.cli.goal_text import next_step
from askless.cli.options import PATH, reading_options, study_argument
from askless.cli.output import say
from askless.cli.people import by_option
from askless.cli.studies import opened
from askless.errors import AsklessError
from askless.wording import counted

if TYPE_CHECKING:
    from askless.exchange.answers import Answers
    from askless.study import Study
    from askless.study.results import Step
    from askless.tables import Reading


@command(
    "askless tell loans.study questions.xlsx",
    "askless tell loans.study decisions.xlsx",
    "askless tell loans.study corrections.csv --replace",
    "askless tell loans.study disputes.xlsx --by Ann --final",
)
@study_argument
@click.argument("file", type=PATH)
@click.option("--replace", is_flag=True, help="Let the file correct labels that are already stored.")
@by_option
@click.option("--final", is_flag=True, help="Settle these rows, whatever the votes on them are.")
@end_audit_option
@reading_options
def tell(path: Path, file: Path, replace: bool, by: str | None, final: bool, end_audit: bool, reading: Reading) -> None:
    """Record the labels that are typed in a file.

    FILE comes from ask, audit or doubts, or is any table of ids and labels. Of a file from predict or history, only
    the labels that were changed are recorded. A blank label records nothing, and ? sets the row aside. Remarks typed
    beside a row become its note. If any line is refused, nothing is recorded.

    A file from `ask --by` is that person's. A table with the columns id, person and label gives many people's votes.
    """
    from askless.exchange.answers import read_answers

    with opened(path) as study:
        answers = read_answers(study, file, reading, by)
        if answers.votes is not None and (by or final):
            raise AsklessError(f"{file} names the person on each line. Leave out --by and --final.")
        step = minding_audit(study, lambda: _record(study, answers, replace, final), end_audit)
        say(*answers.remarks, *_receipt(file, answers, step))
        if not answers.places and answers.votes is None:
            return
        now = study.status()
        measured = now.quality if now.quality and not now.quality.stale else None
        standing = now.goal if now.goal.is_stated else now.advice
        say(f"The study has {counted(now.labelled, 'label')}. {measured or standing}")
    say(*next_step(now, path, answers.by))


@command("askless skip loans.study 1041 77")
@study_argument
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@by_option
def skip(path: Path, ids: tuple[str, ...], by: str | None) -> None:
    """Set rows aside, so that they are not asked about.

    They still get a decision, and can be labelled later. `askless history` lists them. With --by, other people are
    still asked.
    """
    with opened(path) as study:
        say(_outcome(study.skip(ids, by=by)))


@command("askless undo loans.study")
@study_argument
@by_option
@end_audit_option
def undo(path: Path, by: str | None, end_audit: bool) -> None:
    """Reverse the latest tell, skip, add or class change.

    Run it again to go further back. What was done on the labelling page is undone there. Hints stay, and those that
    were dropped come back. A person's answers are taken back with --by.
    """
    with opened(path) as study:
        say(f"Took back: {minding_audit(study, lambda: study.undo(by=by), end_audit)}")


def _record(study: Study, answers: Answers, replace: bool, final: bool) -> Step:
    """Tell the labels and the notes in one transaction."""
    from askless.study.results import ConflictError

    if answers.votes is not None:
        try:
            return study.import_votes(answers.votes, replace=replace)
        except ConflictError as error:
            raise AsklessError(f"{error} Give --replace if the file is right.") from None
    with study.transaction():
        if answers.is_export and answers.skipped:
            _check_unlabelled(study, answers)
        try:
            step = study.tell(answers.labels, skip=answers.skipped, replace=replace, by=answers.by, final=final)
        except ConflictError as error:
            row, stored = next(iter(error.conflicts.items()))
            more = f" The file contradicts {len(error.conflicts):,} labels in all." if len(error.conflicts) > 1 else ""
            raise AsklessError(
                f"Row {row} is labelled {stored!r}, but {answers.places[row]} says {answers.labels[row]!r}.{more} "
                "Give --replace if the file is right."
            ) from None
        for row, note in answers.notes.items():
            study.note(row, note, seen=answers.notes_seen.get(row, ""), by=answers.by)
    return step


def _check_unlabelled(study: Study, answers: Answers) -> None:
    """Whoever types ? over a stored label expects it to go, and a skip would leave it."""
    labels = study.labels(by=answers.by or None).to_dict()
    for row in answers.skipped:
        if row in labels:
            raise AsklessError(
                f"Row {row} is labelled {labels[row]!r}, and the ? in {answers.places[row]} cannot take a label away. "
                "Type the right class there, or put the label back and write your doubt in the note column."
            )


def _receipt(file: Path, answers: Answers, step: Step) -> list[str]:
    """What was recorded, and what was not."""
    if answers.votes is not None:
        return [_outcome(step)]
    if not answers.places:
        lack = "changed" if answers.is_export else "filled in or changed"
        result = "" if answers.notes else ", so nothing has changed"
        summary = f"{file} has no label {lack}{result}. If you typed some, save the file first."
        if answers.is_export:
            summary += " A label typed back to what the file first said is no change: for that, use askless undo."
    else:
        summary = _outcome(step, answers.by)
    if answers.blank and answers.is_export:
        summary += f" Deleting a label, as on {counted(answers.blank, 'line')}, records nothing: type a class or ?."
    elif answers.blank and answers.places:
        summary += f" {counted(answers.blank, 'line')} had no label."
    lines = [summary]
    if answers.notes:
        lines.append(f"Kept {counted(len(answers.notes), 'note')}.")
    if answers.unrecorded:
        lines.append(f"The study has no place for {' and '.join(answers.unrecorded)}, so keep the file.")
    return lines


def _outcome(step: Step, by: str | None = None) -> str:
    whose = f" from {by}" if by else ""
    return f"{'Nothing new' if step.number is None else 'Recorded'}{whose}: {step}"
