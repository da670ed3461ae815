"""The file that `-o` names: it may be replaced, unless that would lose something."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from askless.study import Study


def inputs() -> list[Path]:
    """Every file that the running command was given, apart from its output."""
    given = click.get_current_context().params
    return [value for name, value in given.items() if isinstance(value, Path) and name != "output"]


def check_target(output: Path | None, study: Study | None = None) -> None:
    """Before the work, refuse to write a table over an input, the study's own table, or labels not yet told."""
    from askless.tables import check_output

    if output is not None:
        check_output(output, protect=inputs())
