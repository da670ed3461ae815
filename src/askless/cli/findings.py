"""What the commands that print findings share: labelled rows in, and a table, JSON or a report out."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from askless import report
from askless.cli.options import (
    id_option,
    ignore_option,
    json_option,
    kind_option,
    output_option,
    table_argument,
    together,
)
from askless.cli.output import aligned, print_json, say, show
from askless.cli.studies import opened
from askless.cli.target import check_target, inputs
from askless.errors import AsklessError

if TYPE_CHECKING:
    import pandas as pd

    from askless.simulation.labelled_table import Examples
    from askless.study import Study
    from askless.tables import Reading
    from askless.tables.files.several import Paths

_RATES = ("error", "stability", "luck", "share", "true", "estimate", "low", "high")  # how their columns' names end

table_options = together(
    table_argument,
    click.option("--label", metavar="COL", help="The column of labels. Rows without one are left out."),
    id_option,
    ignore_option,
    kind_option,
)
result_options = together(
    output_option("Write the table to a file, or a page with plots to an .html one."), json_option
)


def required_label(label: str | None, table: Path | Paths) -> str:
    """The value of --label, which only a study can do without."""
    if label is None:
        raise AsklessError(f"Say which column of {table} holds the labels, with --label.")
    return label


def read_examples(
    table: Path | Paths,
    label: str | None,
    ignore: Sequence[str | None],
    reading: Reading,
    output: Path | None,
    group: str | None = None,
) -> Examples:
    """The labelled rows of a table or of a study, once it is clear that `output` can be written."""
    from askless.simulation.labelled_table import Examples

    if isinstance(table, Path) and _is_study(table):
        with opened(table) as study:
            check_output(output, study)
            return Examples.of_study(study, ignore=ignore, group=group)
    check_output(output)
    return Examples.read(table, required_label(label, table), ignore=ignore, group=group, reading=reading)


def check_output(output: Path | None, study: Study | None = None) -> None:
    """Before the work, refuse an output that cannot or should not be written."""
    if output and _is_page(output):
        report.check_report(output, inputs())
    else:
        check_target(output, study)


def deliver(
    table: pd.DataFrame,
    figures: dict[str, Any] | None,
    output: Path | None,
    page: Callable[[], str] | None = None,
    readable: pd.DataFrame | None = None,
) -> None:
    """Print the `figures` as JSON, if given, and write the `table`, or the HTML that `page` makes.

    A terminal is shown the table, or its `readable` form, in aligned columns. A pipe gets CSV.
    """
    from askless.tables import write_table

    if figures is not None:
        print_json(figures)
    if page and output and _is_page(output):
        report.write_report(page(), output)
    elif output or (figures is None and not sys.stdout.isatty()):
        write_table(table.round(4).reset_index(), output)
    elif figures is None and len(table):
        show(*lines_of(table if readable is None else readable), "")
    if output:
        say(f"Wrote {output}.")


def _is_study(path: Path) -> bool:
    from askless.tables.files.atomic import is_database

    return is_database(path) if path.is_file() else path.suffix == ".study"


def _is_page(output: Path) -> bool:
    return output.suffix.lower() in (".html", ".htm")


def lines_of(table: pd.DataFrame) -> list[str]:
    """A table of results in aligned columns, with its rates as percentages."""
    from askless.notebook import figure

    def cells(name: str, column: pd.Series) -> pd.Series:
        is_rate = column.dtype.kind == "f" and name.endswith(_RATES)
        shown = "{:.1%}".format if is_rate else figure
        return column.astype(object).map(shown, na_action="ignore").fillna("")

    columns = {str(name).replace("_", " "): cells(str(name), column) for name, column in table.reset_index().items()}
    return aligned([list(columns), *zip(*columns.values(), strict=True)])
