"""Commands that show where a study stands: status and history."""

from __future__ import annotations

import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from askless.cli.command import command
from askless.cli.goal_text import goal_lines, goal_title, next_step
from askless.cli.options import json_option, output_option, study_argument
from askless.cli.output import aligned, print_json, say, show, tally
from askless.cli.people import team_lines
from askless.cli.settings_text import terms_lines
from askless.cli.studies import opened
from askless.cli.target import check_target
from askless.errors import AsklessError
from askless.wording import counted, quoted

if TYPE_CHECKING:
    from askless.quality.audit import Quality
    from askless.study import Study
    from askless.study.results import Status

_LIST_WIDTH = 80
_MOST_ROWS_READ = 50_000  # A longer table would slow the status. The report and the page still name its leaks.


@command("askless status loans.study", "askless status loans.study --json")
@study_argument
@json_option
def status(path: Path, as_json: bool) -> None:
    """Show how the goal stands, and whether to go on."""
    from askless.quality.audit import not_measured

    with opened(path) as study:
        now = study.status()
        if as_json:
            print_json(now.to_dict())
            return
        is_stated = now.goal.is_stated
        lines = [
            ("Goal", goal_title(study.goal)),
            *([*goal_lines(now.goal), ("", "")] if is_stated else []),
            ("Rows", f"{now.rows:,}"),
            ("Labelled", f"{now.labelled:,} ({tally(now.counts)})"),
            ("Skipped", f"{now.skipped:,}"),
            ("Open", counted(now.open, "question")),
            *team_lines(study, now),
            *terms_lines(study),
            ("Model", f"{now.model}, with the strategy {now.strategy}"),
            *([("", now.rests_on)] if now.rests_on else []),
            *_picture_lines(study),
            *(("" if place else "Hints", str(known)) for place, known in enumerate(now.hints)),
            *_leak_lines(study),
            *_audit_lines(now),
        ]
    if now.quality or not is_stated:
        lines.append(("Quality", str(now.quality or not_measured(now.unanswered))))
    if not is_stated:
        lines.append(("Advice", str(now.advice)))
    show(*aligned(lines, wrap=sys.stdout.isatty()))
    if now.quality and not now.quality.under_way:
        show("", *_class_quality_lines(now.quality))
    if now.audit and now.audit.open:
        say("", "To list the audit's open rows, or to give it up:")
        say(f"  askless audit {quoted(path)} -n {now.audit.open} -o audit.xlsx")
        say(f"  askless audit {quoted(path)} --withdraw")
    elif is_stated:
        say("", *next_step(now, path))
    elif now.price is None and now.advice.gain is not None and now.unanswered:
        say("", "To give the price of a label, in the units of the costs:", f"  askless set {quoted(path)} --price P")


@command("askless history loans.study", "askless history loans.study -o labels.xlsx")
@study_argument
@output_option()
def history(path: Path, output: Path | None) -> None:
    """List the labels, with their times, sources and notes.

    Skips and undos are listed too, oldest first. Times are in UTC.
    """
    from askless.exchange.decisions_file import write_history

    with opened(path) as study:
        check_target(output, study)
        line_count = write_history(study, output)
    if output:
        say(f"Wrote {counted(line_count, 'line')} to {output}.")


def _picture_lines(study: Study) -> list[tuple[str, str]]:
    if not any(column.kind == "picture" for column in study.columns):
        return []
    from askless.features.kinds.picture import fault_remark

    faults = study.picture_faults()
    return [("Pictures", fault_remark(dict(zip(faults["path"], faults["fault"], strict=True))))] if len(faults) else []


def _leak_lines(study: Study) -> list[tuple[str, str]]:
    """All else in the status is known without the table, and is still shown while that is out of reach."""
    if len(study) > _MOST_ROWS_READ:
        return []
    try:
        return [("Warning", remark) for remark in study.leaks()]
    except AsklessError as error:
        return [("Table", str(error))]


def _audit_lines(now: Status) -> list[tuple[str, str]]:
    audit = now.audit
    was_cut_short = audit is not None and audit.stale and audit.answered < audit.drawn
    if audit is None or not (audit.withdrawn or audit.open or was_cut_short):
        return []
    state = "under way"
    if audit.stale:
        state = "withdrawn" if audit.withdrawn else "ended by a change to the study or its model"
    return [("Audit", f"{state}, with {audit.answered:,} of {counted(audit.drawn, 'row')} answered")]


def _class_quality_lines(quality: Quality) -> list[str]:
    """A line for each class that the audit says something about, and then the names of the others."""
    from askless.quality.audit import TOO_FEW

    table = [("Class", "Precision", "Recall")]
    unmeasured = []
    for name, precision, recall in quality.by_class():
        if precision == recall == TOO_FEW:
            unmeasured.append(repr(str(name)))
        else:
            table.append((str(name), precision, recall))
    lines = aligned(table) if len(table) > 1 else []
    if unmeasured:
        sentence = f"For these classes there are {TOO_FEW}: {', '.join(unmeasured)}."
        lines += textwrap.wrap(sentence, _LIST_WIDTH, break_long_words=False, break_on_hyphens=False)
    return lines
