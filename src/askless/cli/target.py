"""The file that `-o` names: it may be replaced, unless that would lose something."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from askless.errors import AsklessError

if TYPE_CHECKING:
    from askless.study import Study


def inputs() -> list[Path]:
    """Every file that the running command was given, apart from its output."""
    given = click.get_current_context().params
    listed = (value if isinstance(value, tuple) else [value] for name, value in given.items() if name != "output")
    return [path for values in listed for path in values if isinstance(path, Path)]


def check_target(output: Path | None, study: Study | None = None) -> None:
    """Before the work, refuse to write a table over an input, the study's own table, or anything typed and not told."""
    from askless.exchange.untold import untold_work
    from askless.tables import check_output

    if output is None:
        return
    check_output(output, protect=[*inputs(), *_tables_of(study)])
    if not output.exists() or not output.stat().st_size:
        return
    try:
        untold = untold_work(output, study)
    except AsklessError as error:
        raise AsklessError(
            f"{output} is in the way, and may hold labels or other typing that was never told. Delete it, or write "
            f"to another name. Reading it gave: {error}"
        ) from None
    if untold:
        raise AsklessError(f"{output} was not replaced, because it holds {untold}")


def check_questions_target(output: Path | None, study: Study) -> None:
    """As `check_target`, for a file that must come back with labels."""
    if output and output.suffix.lower() == ".ris":
        raise AsklessError("A RIS file has no column to type labels in. Write the questions to .xlsx or .csv.")
    check_target(output, study)


def _tables_of(study: Study | None) -> list[Path]:
    if study is None:
        return []
    # A study that was moved or mailed may have brought its table along.
    beside = [study.path.with_name(source.name) for source in study.sources] if study.path else []
    return [*study.sources, *beside]
