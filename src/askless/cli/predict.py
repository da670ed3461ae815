"""The command that decides every row."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from askless.cli.command import command
from askless.cli.options import PATH, output_option, reading_options, scheduler_option, study_argument
from askless.cli.output import say, tally
from askless.cli.studies import dask_client, opened
from askless.cli.target import check_target
from askless.errors import AsklessError
from askless.wording import counted

if TYPE_CHECKING:
    import pandas as pd

    from askless.tables import Reading


@command(
    "askless predict loans.study -o decisions.xlsx",
    "askless predict loans.study april.csv -o april-decisions.csv",
    "askless predict loans.study -o decisions.parquet --scheduler tcp://127.0.0.1:8786",
)
@study_argument
@click.argument("table", metavar="[OTHER_TABLE]", type=PATH, required=False)
@output_option()
@scheduler_option
@reading_options
def predict(path: Path, table: Path | None, output: Path | None, scheduler: str | None, reading: Reading) -> None:
    """Decide every row at the lowest expected cost.

    Writes the id, the label, each class's probability, the expected cost, whether the label was told or predicted,
    and the row's own cells. With OTHER_TABLE, it decides that table's rows and leaves the study as it is.
    """
    from askless.exchange.questions_file import number_columns
    from askless.tables import write_table

    if table and not output and not table.exists():
        raise AsklessError(f"There is no table {table} to decide. To write the decisions there, give -o before it.")
    decided: Counter[Any] = Counter()

    def tallied(blocks: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        for block in blocks:
            decided.update(block.iloc[:, 1].value_counts().to_dict())
            yield block

    with dask_client(scheduler) as client, opened(path, client) as study:
        check_target(output, study)
        blocks = study.export(table, reading=reading, count_from=1)
        write_table(tallied(blocks), output, numbers=number_columns(study))
        by_class = tally({name: decided[name] for name in study.classes})
        say(*study.remarks)
    say(f"Decided {counted(decided.total(), 'row')}: {by_class}." + (f" Wrote them to {output}." if output else ""))
