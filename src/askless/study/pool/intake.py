"""Taking a table in: its ids, its labels and its columns, all checked before anything is stored."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from askless.errors import AsklessError
from askless.features import Column, TableEncoder, describe_columns, never_varies
from askless.features.values import column_values
from askless.limits import check_quadratic
from askless.progress import Progress
from askless.study.exports import is_export
from askless.study.pool.encoders import AsTheyAre
from askless.study.pool.features import Features, fixed_sample
from askless.study.pool.ids import first_gap, first_repeat
from askless.study.pool.pool import Part, Pool, Source, header_of, named_like
from askless.study.store.classes import Classes, check_class_like, classes_in, is_blank, may_be_blank
from askless.study.store.records import Answer, Origin
from askless.study.store.settings import CUSTOM, Settings, own_name
from askless.tables import Reading, Table, cell_text, name_key, read_table
from askless.tables.cells import TEXT, texts
from askless.tables.files.atomic import AnyPath
from askless.tables.files.parquet import ParquetPool, large_parquet

_COMPARED = 1_000  # rows, evenly spread, by which a table is known again


def read_source(table: Any, reading: Reading | None, wanted: Iterable[Any], progress: Progress | None) -> Source:
    """A table in memory, unless it is Parquet and too large for that."""
    large = large_parquet(Path(table), reading, progress) if isinstance(table, str | os.PathLike) else None
    return read_table(table, reading, wanted=wanted, escaped=_is_ours) if large is None else large


def _is_ours(table: Table) -> bool:
    """Whether askless wrote the file, and so put an apostrophe before each formula."""
    return is_export(table) or table.get("askless_check") is not None


def read_later(table: Any, reading: Reading | None, settings: Settings, progress: Progress | None) -> Source:
    """A table that should have a study's columns."""
    wanted = [settings.id, *(column.name for column in settings.used)]
    return with_id_column(named_like(read_source(table, reading, wanted, progress), settings), settings.id)


def with_id_column(source: Source, id: Any) -> Source:
    """If `id` names a frame's index rather than a column, the frame with that index as a column."""
    if isinstance(source, Table) and id is not None and source.cells.index.name == id and source.get(id) is None:
        return replace(source, cells=source.cells.reset_index())
    return source


def is_indexed(table: Any) -> bool:
    """Whether what the user passed has ids of its own, as a pandas frame has in its index."""
    if isinstance(table, Table):
        return table.source is None
    return isinstance(table, pd.DataFrame | pd.Series)


def first_part(table: Any, source: Source, id: Hashable | None, count_from: int) -> tuple[Part, Hashable]:
    """A table with its ids, and their name. With no `id` column or index, its rows are numbered from `count_from`."""
    header = header_of(source)
    if id is not None:
        return Part(source, None), id
    if not is_indexed(table):
        return Part(source, count_from), own_name("row", header.names)
    name = header.cells.index.name
    return Part(source, None), own_name(name if isinstance(name, str) else "row", header.names)


def origin_of(table: Any, part: Part) -> Origin:
    path = str(Path(table).resolve()) if isinstance(table, str | os.PathLike) else None
    if isinstance(part.source, ParquetPool):
        return Origin(len(part), part.first_id, path, part.source.fingerprint, part.header.reading)
    return Origin(len(part), part.first_id, path)


def check_filled(source: Source) -> None:
    if not len(source):
        raise AsklessError(f"There are no rows in {header_of(source).title}. Give a table with some.")


def check_ids(pool: Pool) -> None:
    """Refuse a last part whose ids cannot tell its rows from all the others."""
    ids = pool.ids.index
    if (gap := first_gap(ids)) is not None:
        raise AsklessError(f"The id is missing in {pool.place(gap)}. Give every row one.")
    if repeat := first_repeat(ids):
        first, second = repeat
        where = "the study" if first < pool.starts[-2] else pool.place(first)
        raise AsklessError(
            f"The id {cell_text(ids[second])} in {pool.place(second)} is also in {where}. "
            f"Give each row its own id in {ids.name!r}, or take the ids from another column."
        )


def check_new(pool: Pool) -> None:
    """Refuse a last part that is an earlier file again, perhaps with more rows below. No id would give it away."""
    *earlier, last = pool.parts
    if last.first_id is not None and last.header.source is not None:
        for number, part in enumerate(earlier):
            if len(part) <= len(last):
                rows = np.unique(np.linspace(0, len(part) - 1, _COMPARED).astype(np.intp))
                old, new = (pool.cells(rows + pool.starts[which]).reset_index(drop=True) for which in (number, -2))
                if old.equals(new):
                    raise AsklessError(
                        f"{last.header.title} begins with the {len(part):,} rows that the study has from "
                        f"{part.header.title}, which would then count twice. Add a file of new rows only."
                    )


def own_classes(part: Part, labels: pd.Series) -> list[Any]:
    """The classes in a label column, for a user who named none."""
    found = classes_in(labels, part.header.source is not None)
    doubtful = [name for name in found if may_be_blank(name)]
    # R writes NA in every cell that has no label. Where other cells are empty, NA is more likely a class.
    if doubtful and len(found) > 2 and not any(map(is_blank, labels.unique())):
        others = ",".join(cell_text(name) for name in found if name not in doubtful)
        raise AsklessError(
            f"In the column {labels.name!r}, {doubtful[0]!r} could be a class or a row without a label. "
            f"Name the classes, with --classes or classes=: {others} if it is none of them."
        )
    remedy = "Check the label column, or name the classes, with --classes or classes=."
    check_class_like(len(found), len(labels), labels.name, remedy)
    stems: dict[str, Any] = {}
    for name in found:
        if (twin := stems.setdefault(name_key(name).rstrip(".,;:"), name)) != name:
            raise AsklessError(
                f"In the column {labels.name!r}, {twin!r} and {name!r} look like one class. "
                "Spell them alike or, if they are two, name the classes, with --classes or classes=."
            )
    return found


def imported(pool: Pool, labels: pd.Series, classes: Classes, note: Callable[[str], None]) -> list[Answer]:
    """The filled cells of the last part's label column."""
    kinds, distinct = pd.factorize(labels)
    codes = np.full(len(distinct) + 1, -1)
    for kind, label in enumerate(distinct):
        if (code := classes.get(label)) is not None:
            codes[kind] = code
        elif may_be_blank(label):
            note(f"Cells of {labels.name!r} that say {label!r} count as no label: {np.sum(kinds == kind):,}.")
        elif not is_blank(label):
            raise classes.unknown(label, f" in {pool.parts[-1].place(int(np.argmax(kinds == kind)))}")
    filled = np.flatnonzero(codes[kinds] >= 0)
    rows = filled + pool.starts[-2]
    found = zip(rows.tolist(), pool.ids.index.take(rows).tolist(), codes[kinds[filled]].tolist(), strict=True)
    return [Answer(row, id, code, "imported") for row, id, code in found]


def with_columns(
    settings: Settings,
    pool: Pool,
    ignore: Iterable[Any],
    kinds: Mapping[Any, str],
    note: Callable[[str], None] | None = None,
) -> Settings:
    """The settings with these columns ignored, these kinds overridden, and what each column is then taken to be."""
    tables = [_glimpse(part, settings.seed) for part in pool.parts]
    first = tables[0]
    ignored = list(dict.fromkeys(map(first.find, ignore)))
    given = {first.find(name): kind for name, kind in kinds.items()}
    skip = [name for name in (settings.id, settings.label, *ignored) if name is not None]
    if clash := [name for name in given if name in skip]:
        raise AsklessError(f"The column {clash[0]!r} is the id, the label or ignored, so it cannot be given a kind.")
    kinds = settings.kinds | given
    if settings.encoder == "none":
        columns = [Column(name, "number") for name in first.names if name not in skip]
    else:
        columns = describe_columns(first, skip=skip, kinds=kinds)
        columns = [column if column.used else _reconsidered(column, tables, settings.encoder) for column in columns]
    if not any(column.used for column in columns):
        TableEncoder(columns).fit(first)  # refuses, and says why each column is of no use
    if settings.encoder == "none":
        for table in tables:
            AsTheyAre(columns).transform(table)
    for table in tables[1:]:
        column_values(table, columns, note if table is tables[-1] else None)
    settings = replace(settings, ignored=ignored, kinds=kinds, columns=_embedded(columns, settings.text_model))
    if settings.model == "quadratic" and not settings.encoder.startswith(CUSTOM):
        check_quadratic(Features(pool, settings, None).width)  # now, rather than once labelling has begun
    return settings


def with_text_model(settings: Settings, name: AnyPath | None) -> Settings:
    """The settings with this sentence model, or with "none". None changes nothing."""
    if name is None:
        return settings
    model = None
    if name != "none":
        from askless.features.pretrained.sentences import checked_name  # most studies have no use for it

        if settings.encoder != "auto":
            raise AsklessError("A text model is part of the default encoder. Leave out either it or your encoder.")
        if not any(column.is_prose for column in settings.columns):
            raise AsklessError("No column was taken as text, so a text model has no work. Give --kind COL=text too.")
        model = checked_name(name)
    return replace(settings, text_model=model, columns=_embedded(settings.columns, model))


def as_list(names: Any) -> list[Any]:
    """One name or id, or several. Text is never taken apart into letters."""
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str | bytes) else [names]


def _embedded(columns: Sequence[Column], model: str | None) -> list[Column]:
    return [column.with_text_model(model) for column in columns]


def _glimpse(part: Part, seed: int) -> Table:
    """All of a table in memory, and a sample of one that is not."""
    source = part.source
    return source if isinstance(source, Table) else source.take(np.sort(fixed_sample(len(source), seed)))


def _reconsidered(column: Column, tables: Sequence[Table], encoder: str) -> Column:
    """A column that was left out. The user's own encoder is shown it anyway, and added rows may have made it vary."""
    if encoder != "auto":
        return Column(column.name, "category", "as it is")
    names: list[Hashable] = [table.get(column.name) for table in tables]
    if len(tables) == 1 or not never_varies(column) or None in names:
        return column
    cells = pa.concat_arrays([texts(table.cells[name]) for table, name in zip(tables, names, strict=True)])
    joined = pd.DataFrame({column.name: pd.array(cells, dtype=TEXT)})
    return describe_columns(Table(joined, reading=tables[-1].reading))[0]
