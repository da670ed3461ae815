"""The arguments and options that several commands share."""

from __future__ import annotations

import csv
import dataclasses
import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from askless.errors import AsklessError
from askless.models.registry import MODELS

if TYPE_CHECKING:
    from askless.costs import Costs
    from askless.tables import Reading
    from askless.tables.files.several import Paths

Function = Callable[..., Any]

# Whoever opens the file says what is wrong with it, in the same words as from Python.
PATH = click.Path(path_type=Path, readable=False)


class AtLeast(click.ParamType):
    """A whole number. click's own range would show as `[x>=1]`, in the help and in the message."""

    name = "number"

    def __init__(self, least: int) -> None:
        self.least = least

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        if not str(value).isdecimal() or int(value) < self.least:
            self.fail(f"it is {value!r}. Give a whole number, {self.least} or more.", param, ctx)
        return int(value)


def names(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> list[str]:
    """For `multiple=True`: `--ignore a,b --ignore c` as one list."""
    return split_names(texts)


def split_names(texts: Iterable[str]) -> list[str]:
    """The names between the commas. A name with a comma in it is quoted as in CSV."""
    lines = csv.reader([line for text in texts for line in text.splitlines()], skipinitialspace=True)
    return [name.strip() for line in lines for name in line if name.strip()]


def pairs(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    """For `multiple=True`: `--miss a=5,b=2 --miss c=3` as one mapping."""
    found: dict[str, str] = {}
    for pair in names(ctx, param, texts):
        name, _, value = (part.strip() for part in pair.rpartition("="))
        if not name or not value:
            raise click.BadParameter(f"{pair!r} is not of the form {param.metavar}. Decimals take a point.")
        if found.setdefault(name, value) != value:
            raise click.BadParameter(f"{name!r} is given twice, as {found[name]} and {value}. Keep one.")
    return found


def one_table(ctx: click.Context, param: click.Parameter, paths: tuple[Path, ...]) -> Path | Paths | None:
    """For `nargs=-1`: the one path, or several that are to be read as one table."""
    if len(paths) < 2:
        return next(iter(paths), None)
    for path in paths[1:]:
        if not path.suffix and not path.exists():  # As in `--classes good bad`.
            raise click.UsageError(f"Got unexpected extra argument ({path})", ctx)
    from askless.tables.files.several import Paths

    return Paths(paths)


def together(*options: Function) -> Function:
    """Several options as one decorator, in the order of the help."""

    def decorate(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


study_argument = click.argument("path", metavar="STUDY", type=PATH)
table_argument = click.argument("table", metavar="TABLE...", type=PATH, nargs=-1, required=True, callback=one_table)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
seed_option = click.option(
    "--seed", type=AtLeast(0), default=0, metavar="N", help="Seed of all random choices (default 0)."
)
id_option = click.option("--id", "id_column", metavar="COL", help="The column that names each row.")
ignore_option = click.option(
    "--ignore", multiple=True, callback=names, metavar="COL,...", help="Columns that the model must not use."
)
kind_option = click.option(
    "--kind",
    "kinds",
    multiple=True,
    callback=pairs,
    metavar="COL=KIND",
    help="Take a column as a number, category, date, text, vector or picture.",
)
text_model_option = click.option(
    "--text-model",
    metavar="NAME",
    help="The sentence model for text: a name on the Hugging Face Hub, a folder, or none (default: an English one).",
)
model_option = click.option("--model", default="auto", metavar="NAME", help=f"One of {', '.join(MODELS)}.")
picture_model_option = click.option(
    "--picture-model",
    metavar="NAME",
    help="Embed pictures with this model: a name on the Hub (default facebook/dinov2-small), or a folder.",
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Do the work on the Dask cluster at this address."
)
cost_options = together(
    click.option(
        "--miss",
        multiple=True,
        callback=pairs,
        metavar="CLASS=COST",
        help="The cost of missing a row of this class. Other mistakes cost 1.",
    ),
    click.option("--costs", "costs_file", type=PATH, metavar="FILE", help="A table of true,predicted,cost."),
)


def output_option(
    text: str = "Write to a .csv, .tsv, .xlsx, .parquet or .ris file, not to standard output.",
) -> Function:
    return click.option("-o", "--output", type=PATH, metavar="FILE", help=text)


def reading_options(function: Function) -> Function:
    """The options that settle an ambiguous file. The command receives them as one argument, `reading`."""

    @click.option("--sheet", metavar="NAME", help="The workbook's sheet, by name or number.")
    @click.option("--header", type=AtLeast(0), metavar="LINE", help="The line of column names; 0 for none.")
    @click.option("--delimiter", metavar="CHAR", help="What separates cells: a character, tab or space.")
    @click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark in numbers.")
    @click.option("--dates", type=click.Choice(["dmy", "mdy", "ymd"]), help="The order of day, month and year.")
    @click.option("--encoding", metavar="NAME", help="A text file's encoding, such as windows-1252 or shift-jis.")
    @functools.wraps(function)
    def with_reading(**given: Any) -> None:
        from askless.tables import Reading

        settled = {field.name: given.pop(field.name) for field in dataclasses.fields(Reading)}
        function(reading=Reading(**settled), **given)

    return with_reading


def given_costs(miss: dict[str, str], costs_file: Path | None, reading: Reading | None = None) -> Costs | None:
    """The costs from `--miss` or `--costs`, with the classes named as the user typed them."""
    from askless.costs import Costs
    from askless.exchange.costs_file import read_costs

    if miss and costs_file:
        raise AsklessError("--miss and --costs both say what mistakes cost. Give one of them.")
    if costs_file:
        return read_costs(costs_file, reading)
    return Costs.miss(miss) if miss else None  # type: ignore[arg-type]  # Costs reads the amounts.
