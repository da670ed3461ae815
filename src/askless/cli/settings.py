"""Commands that make a study and change it: start, set and add."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from askless.cli.audit_guard import end_audit_option, minding_audit
from askless.cli.class_options import ClassChanges, class_change_options, classes_file_option
from askless.cli.command import command
from askless.cli.goal_options import GoalOptions, goal_options
from askless.cli.goal_text import next_step
from askless.cli.hint_options import hint_arguments, hint_options
from askless.cli.options import (
    cost_options,
    given_costs,
    id_option,
    ignore_option,
    kind_option,
    model_option,
    names,
    output_option,
    picture_model_option,
    reading_options,
    seed_option,
    study_argument,
    table_argument,
    text_model_option,
    together,
)
from askless.cli.output import aligned, progress_bars, say
from askless.cli.people import overlap_option
from askless.cli.settings_text import class_lines, column_lines, settings_lines
from askless.cli.studies import opened
from askless.errors import AsklessError
from askless.wording import counted, quoted

if TYPE_CHECKING:
    from askless.tables import Reading
    from askless.tables.files.several import Paths

setting_options = together(
    click.option("--add-class", "added", multiple=True, callback=names, metavar="CLASS", help="One more class."),
    classes_file_option,
    click.option("--instructions", metavar="TEXT", help="Shown to those who label, on the page and in workbooks."),
    goal_options,
    cost_options,
    click.option(
        "--price", type=str.lower, metavar="P", help="What a label costs, in the units of the costs, or none."
    ),
    overlap_option,
    ignore_option,
    kind_option,
    hint_options,
    text_model_option,
    picture_model_option,
)


@command(
    "askless start loans.csv --classes good,bad --id loan_id --miss bad=5",
    "askless start loans.csv --classes good,bad --accuracy 98%",
    "askless start pubmed.nbib scopus.ris --classes relevant,other --find relevant --recall 95%",
    "askless start loans.xlsx --label risk --ignore name,email -o review.study",
    "askless start tickets.csv --classes-file classes.csv",
    "askless start photos/ --classes cat,dog",
    "askless start loans.csv --classes good,bad --hint old_decision --hint-confidence old_score",
)
@table_argument
@click.option("--classes", multiple=True, callback=names, metavar="A,B,...", help="What a row can be.")
@id_option
@click.option("--label", metavar="COL", help="A column of labels that you already have; makes --classes optional.")
@output_option("The study to make (default: the table's name with .study, in this folder).")
@setting_options
@model_option
@click.option("--strategy", default="value", metavar="NAME", help="value, least-confident, margin or random.")
@seed_option
@reading_options
def start(
    table: Path | Paths,
    classes: list[str],
    id_column: str | None,
    label: str | None,
    output: Path | None,
    added: list[str],
    classes_file: Path | None,
    instructions: str | None,
    goal_options: GoalOptions,
    miss: dict[str, str],
    costs_file: Path | None,
    price: str | None,
    overlap: float | None,
    ignore: list[str],
    kinds: dict[str, str],
    hints: list[str],
    hint_confidences: list[str],
    text_model: str | None,
    picture_model: str | None,
    model: str,
    strategy: str,
    seed: int,
    reading: Reading,
) -> None:
    """Make a study from a table or a folder of pictures.

    TABLE is a CSV or other text file, a workbook, Parquet, JSON Lines or a file of references, which may be
    compressed. Several files, or a folder of them, are read as one table. The subfolders of a folder of pictures are
    labels under `--label folder`. A column is given by its name, or by its number from 1. Without --id, the rows are
    numbered from 1. An existing study is never overwritten.
    """
    from askless.exchange.classes_file import read_classes
    from askless.study import Study
    from askless.tables import Reading
    from askless.tables.files.write import FORMATS

    path = output or _study_named_after(table if isinstance(table, Path) else table[0])
    if path.suffix.lower() in FORMATS:
        raise AsklessError(f"-o names the study to make, and {path} would pass for a table. End the name in .study.")
    if classes and classes_file:
        raise AsklessError("--classes and --classes-file both name the classes. Give one, and more with --add-class.")
    described = read_classes(classes_file, say) if classes_file else {}
    # The table's sheet and header line say nothing about the costs file.
    costs = given_costs(miss, costs_file, Reading(decimal=reading.decimal))
    with (
        progress_bars() as progress,
        Study.create(
            path,
            table,
            classes=classes or list(described) or None,
            descriptions={name: text for name, text in described.items() if text},
            instructions=instructions or "",
            goal=goal_options.goal(),
            add_classes=added,
            id=id_column,
            label=label,
            ignore=ignore,
            kinds=kinds,
            **hint_arguments(hints, hint_confidences),
            costs=costs,
            price=_price(price),
            overlap=overlap,
            text_model=text_model,
            picture_model=picture_model,
            model=model,
            strategy=strategy,
            seed=seed,
            count_from=1,
            reading=reading,
            progress=progress,
        ) as study,
    ):
        say(f"Started {path} with {counted(len(study), 'row')}, {len(study.labels()):,} of them labelled.")
        say(*study.remarks, "", *column_lines(study), "", *aligned(settings_lines(study)), "")
        if study.rests_on and study.labels().empty:
            say(f"`askless predict` works already. {study.rests_on}", "")
    say("If a column was misread, `askless set` takes --kind and --ignore. Next:")
    say(
        f"  askless ask {quoted(path)} -o questions.xlsx",
        "Or, to label in a browser:",
        f"  askless label {quoted(path)}",
    )


@command(
    "askless set loans.study --miss bad=8 --price 0.5",
    "askless set loans.study --route 98% --confidence 99%",
    "askless set loans.study --add-class fraud --kind postcode=category --ignore notes",
    'askless set loans.study --rename-class bad=default --describe "default=Not repaid, or 90 days late"',
    name="set",
)
@study_argument
@setting_options
@class_change_options
@end_audit_option
@reading_options
def change(
    path: Path,
    added: list[str],
    classes_file: Path | None,
    instructions: str | None,
    goal_options: GoalOptions,
    miss: dict[str, str],
    costs_file: Path | None,
    price: str | None,
    overlap: float | None,
    ignore: list[str],
    kinds: dict[str, str],
    hints: list[str],
    hint_confidences: list[str],
    text_model: str | None,
    picture_model: str | None,
    renames: tuple[str, ...],
    merges: tuple[str, ...],
    removals: tuple[str, ...],
    descriptions: tuple[str, ...],
    end_audit: bool,
    reading: Reading,
) -> None:
    """Change the goal, classes, costs or columns.

    Labels are kept. A new goal or new costs replace the old. --recall, --margin or --confidence alone adjusts the
    present goal. --ignore adds to the ignored columns, and --kind brings one back. --hint adds to the columns of
    hints. With no option, it shows the settings and lists every class.
    """
    from askless.exchange.classes_file import read_classes
    from askless.tables import name_key

    costs = given_costs(miss, costs_file, reading)
    listed = read_classes(classes_file, say, reading.encoding) if classes_file else {}
    with opened(path) as study:
        goal = goal_options.goal(study.goal)
        changes = ClassChanges.parse(study, added, listed, renames, merges, removals, descriptions)
        # Forgetting to repeat a column must not let the model use it.
        still_ignored = [name for name in study.ignored if name_key(name) not in map(name_key, kinds)]

        def apply() -> None:
            study.set(
                add_classes=changes.added,
                rename_classes=changes.renamed,
                merge_classes=changes.merged,
                remove_classes=changes.removed,
                descriptions=changes.described,
                instructions=instructions,
                goal=goal,
                costs=costs,
                ignore=[*still_ignored, *ignore] if ignore or kinds else None,
                kinds=kinds,
                **hint_arguments(hints, hint_confidences, study.hint_columns),
                price=_price(price),
                overlap=overlap,
                clear_price=price == "none",
                text_model=text_model,
                picture_model=picture_model,
            )

        revision = study.revision
        minding_audit(study, apply, end_audit)
        say(*study.remarks)
        if study.revision == revision:
            say(*class_lines(study, study.classes), "")
        elif changes.touched:
            say(*class_lines(study, changes.touched), "")
        say(*column_lines(study), "", *aligned(settings_lines(study)))
        if goal:
            now = study.status()
            say("", now.goal.summary, *next_step(now, path))


@command("askless add loans.study april.csv")
@study_argument
@table_argument
@end_audit_option
@reading_options
def add(path: Path, table: Path | Paths, end_audit: bool, reading: Reading) -> None:
    """Add more rows, and keep the labels.

    TABLE has the study's columns, in any order. Labels in the study's label column are imported. Rows, papers and
    pictures that the study has already are left out. `askless undo` takes the rows out again.
    """
    with opened(path) as study:
        ids = minding_audit(study, lambda: study.add(table, reading=reading), end_audit)
        labelled = int(study.labels().index.isin(ids).sum())
        say(*study.remarks)
        say(f"Added {counted(len(ids), 'row')}, {labelled:,} of them labelled. The study has {len(study):,}.")


def _study_named_after(table: Path) -> Path:
    from askless.tables.files.archives import COMPRESSED_SUFFIXES

    stem = table.absolute().stem
    return Path(f"{Path(stem).stem if table.suffix.lower() in COMPRESSED_SUFFIXES else stem}.study")


def _price(text: str | None) -> float | None:
    if text is None or text == "none":
        return None
    try:
        return float(text)
    except ValueError:
        raise AsklessError(f"The price is {text!r}. Give a number such as 0.5, or none.") from None
