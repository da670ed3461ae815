"""Commands that hand out rows to label: ask, audit and doubts."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from askless.cli.command import collector_paused, command
from askless.cli.goal_text import next_step
from askless.cli.options import AtLeast, Function, output_option, study_argument
from askless.cli.output import say
from askless.cli.people import by_option
from askless.cli.studies import opened
from askless.cli.target import check_questions_target
from askless.errors import AsklessError
from askless.wording import counted, quoted

if TYPE_CHECKING:
    import pandas as pd

    from askless.study import Study


def _rows_option(default: int) -> Function:
    text = f"How many rows (default {default})."
    return click.option("-n", "--rows", type=AtLeast(1), default=default, metavar="N", help=text)


@command("askless ask loans.study -o questions.xlsx", "askless ask loans.study -n 25 -o questions.csv")
@study_argument
@_rows_option(10)
@by_option
@output_option()
def ask(path: Path, rows: int, by: str | None, output: Path | None) -> None:
    """List the rows most worth labelling.

    Fill in the empty label column, with ? for a row that you cannot judge, and give the file to `askless tell`.
    Questions that are still open come first, so asking again loses nothing. With --by, each person gets rows of their
    own, and the file remembers the name.
    """
    with collector_paused(), opened(path) as study:
        check_questions_target(output, study)
        questions = study.ask(rows, by=by)
        now = study.status()  # Choosing the questions has renewed the forecast.
        if now.goal.is_stated and not now.goal.dead_end:  # The questions' own note explains that.
            say(now.goal.summary)
        audited = study.audit_progress()
        if audited and not audited.stale and len(questions):
            unfinished = f" Finish it first: it waits for {counted(audited.open, 'answer')}." if audited.open else ""
            say(f"Telling these labels will change the decisions, and so make the audit stale.{unfinished}")
        _hand_out(study, questions, path, output, by)
    if now.goal.is_stated and now.goal.reached:
        say("", "Since the goal is reached, you can leave these questions.", *next_step(now, path))
    if now.goal.dead_end:
        say(*next_step(now, path))


@command(
    "askless audit loans.study -o audit.xlsx",
    "askless tell loans.study audit.xlsx",
    "askless status loans.study",
    "askless audit loans.study --withdraw",
)
@study_argument
@_rows_option(60)
@by_option
@output_option()
@click.option("--withdraw", is_flag=True, help="Give up the audit. Its answers are learned from, and its rows go back.")
def audit(path: Path, rows: int, by: str | None, output: Path | None, withdraw: bool) -> None:
    """List rows whose labels will measure quality.

    Label every one and give the file to `askless tell`; then `askless status` shows the error of the decisions, with
    a 95% interval. A second audit narrows the interval. Any other new label makes the figure stale, so audit last.
    """
    if withdraw and output:
        raise AsklessError("--withdraw gives up the audit, and -o lists rows for it. Give one of them.")
    with opened(path) as study:
        if withdraw:
            _withdraw(study)
        else:
            check_questions_target(output, study)
            _hand_out(study, study.audit(rows, by=by), path, output, by)


@command("askless doubts loans.study -o doubts.xlsx", "askless tell loans.study doubts.xlsx --replace")
@study_argument
@click.option("-n", "--rows", type=AtLeast(1), metavar="N", help="At most this many rows (default all).")
@output_option()
def doubts(path: Path, rows: int | None, output: Path | None) -> None:
    """List the labels that are worth a second look.

    These are the labels that the others contradict, the most doubtful first. Correct any that are wrong, and give
    the file to `askless tell --replace`.
    """
    from askless.exchange.questions_file import write_questions

    with opened(path) as study:
        check_questions_target(output, study)
        doubtful = study.doubts().iloc[:rows]
        label_count = len(study.labels())
        write_questions(study, doubtful.round({"p_label": 3, "p_suggested": 3}), output)
    if doubtful.empty:
        say(f"The study has {counted(label_count, 'label')}, and none is contradicted by the others.")
    elif output:
        say(f"Wrote {counted(len(doubtful), 'doubtful label')} to {output}. Correct any that are wrong, then:")
        say(f"  askless tell {quoted(path)} {quoted(output)} --replace")


def _withdraw(study: Study) -> None:
    with study.transaction():
        audited = study.audit_progress()
        if audited is None or audited.stale:
            raise AsklessError("There is no audit to withdraw: none was drawn, or the last one has ended already.")
        study.withdraw_audit()
        now = study.audit_progress()
    if now and not now.stale:
        say(f"Took back the audit's {counted(audited.open, 'further row')}. Its earlier figures stand.")
        return
    say(
        f"Withdrew the audit. The model now learns from its {counted(audited.answered, 'answer')}, "
        f"and its {counted(audited.open, 'open row')} can be asked about again."
    )


def _hand_out(study: Study, rows: pd.DataFrame, path: Path, output: Path | None, by: str | None) -> None:
    from askless.exchange.questions_file import write_questions

    write_questions(study, rows[[]], output, by)
    if rows.attrs.get("note"):
        say(rows.attrs["note"])
    if output and len(rows):
        label_column = study.own_name("label")
        whose = f" for {by.strip()}" if by else ""
        say(f"Wrote {counted(len(rows), 'question')}{whose} to {output}. Fill in the column {label_column!r}, then:")
        say(f"  askless tell {quoted(path)} {quoted(output)}")
