"""The command that gives a study hints from a file, or drops a source of hints."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from askless.cli.audit_guard import end_audit_option, minding_audit
from askless.cli.command import command
from askless.cli.options import PATH, reading_options, study_argument
from askless.cli.output import say
from askless.cli.studies import opened
from askless.errors import AsklessError

if TYPE_CHECKING:
    from askless.study import Study
    from askless.tables import Reading


@command(
    "askless hint loans.study guesses.csv",
    'askless hint loans.study scores.csv --source "old model" --hint decision --hint-confidence score',
    "askless hint loans.study --drop guesses",
)
@study_argument
@click.argument("file", type=PATH, required=False)
@click.option("--source", metavar="NAME", help="Whose guesses they are (default: the file's name).")
@click.option("--hint", "column", metavar="COL", help="The file's column of guesses, if it is not clear.")
@click.option("--hint-confidence", "confidence", metavar="COL", help="Its column that says how sure they are.")
@click.option("--drop", metavar="SOURCE", help="Stop using the hints of this source, or of this column.")
@end_audit_option
@reading_options
def hint(
    path: Path,
    file: Path | None,
    source: str | None,
    column: str | None,
    confidence: str | None,
    drop: str | None,
    end_audit: bool,
    reading: Reading,
) -> None:
    """Give guesses from a rule or another model.

    FILE has a line for each row: its id, a class and, if known, a confidence. A hint is never a label, and the study
    learns from its labels how far to trust each source. A source's new hint on a row replaces its old one. For hints
    in a column of the study's own table, use `askless set --hint`.
    """
    from askless.exchange.hints_file import read_hints

    if (file is None) == (drop is None):
        raise AsklessError("Give either a file of hints, or --drop and the name of a source.")
    with opened(path) as study:
        if file is None:
            _drop(study, str(drop), end_audit)
            return
        name = file.stem if source is None else source
        classes, confidences = read_hints(study, file, column, confidence, reading, say)
        step = minding_audit(study, lambda: study.hint(classes, source=name, confidence=confidences), end_audit)
        say(f"{'Recorded' if step.number else 'Nothing new'}: {step}")
        say(*(str(known) for known in study.status().hints if known.source == name))


def _drop(study: Study, source: str, end_audit: bool) -> None:
    minding_audit(study, lambda: study.drop_hints(source), end_audit)
    say(f"Dropped the hints of {source!r}.", *study.remarks or ["`askless undo` brings them back."])
