"""The file that `-o` names: it may be replaced, unless that would lose something."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from askless.errors import AsklessError

if TYPE_CHECKING:
    from askless.study import Study

# Nobody fills in a larger file, and reading yesterday's decisions for millions of rows would take too long.
_LARGEST_QUESTIONS_FILE = 16 * 2**20


def inputs() -> list[Path]:
    """Every file that the running command was given, apart from its output."""
    given = click.get_current_context().params
    return [value for name, value in given.items() if isinstance(value, Path) and name != "output"]


def check_target(output: Path | None, study: Study | None = None) -> None:
    """Before the work, refuse to write a table over an input, the study's own table, or labels not yet told."""
    from askless.exchange.questions_file import holds_untold_labels
    from askless.tables import check_output

    if output is None:
        return
    sources = list(study.sources) if study is not None else []
    # A study that was moved or mailed may have brought its table along.
    beside = [Path(study.path).with_name(source.name) for source in sources if study and study.path]
    check_output(output, protect=[*inputs(), *sources, *beside])
    if not output.exists() or not 0 < output.stat().st_size <= _LARGEST_QUESTIONS_FILE:
        return
    try:
        untold = holds_untold_labels(output, study)
    except AsklessError as error:
        raise AsklessError(
            f"{output} is in the way, and may hold labels that were never told. Delete it, or write to another name. "
            f"Reading it gave: {error}"
        ) from None
    if untold:
        raise AsklessError(
            f"{output} holds labels that have not been told, and writing to it would lose them. "
            "Record them with askless tell, or write to another name."
        )
