"""Writing a study's decisions and its history, with the marks that let corrections in the file be told."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from askless.exchange import marks
from askless.exchange.class_names import ClassNames
from askless.exchange.export_columns import LABEL, MARK, NOTE, number_columns
from askless.study.store.settings import own_name
from askless.tables import Reading, cell_text, write_table
from askless.tables.cells import TEXT

if TYPE_CHECKING:
    from askless.study import Study


def write_decisions(
    study: Study, path: Path | None, table: Any = None, *, reading: Reading | None = None, force: bool = False
) -> Counter[Hashable]:
    """Write `study.export()`, and return how many rows were given each class. Referred rows count under None.

    A file gets two more columns, for notes and marks. Standard output, which feeds other programs, gets no marks, and
    notes only if there are some.
    """
    blocks = study.export(table, reading=reading, force=force, count_from=1)
    notes = study.notes() if table is None else pd.Series(dtype=object)
    naming = ClassNames(study).naming
    table_letters = marks.table_letters(study) if table is None and path else marks.ANOTHER_TABLE
    counts: Counter[Hashable] = Counter()

    def completed() -> Iterator[pd.DataFrame]:
        for block in blocks:
            ids = block.iloc[:, 0]
            labels = block.iloc[:, 1]
            counts.update(labels.value_counts().to_dict())
            counts[None] += int(labels.isna().sum())
            block_notes = _notes_of(ids, notes)
            if path or len(notes):
                block = _with_column(block, own_name(NOTE, block.columns), block_notes)
            yield _marked(block, labels, block_notes, table_letters, naming) if path else block

    write_table(completed(), path, numbers=number_columns(study))
    return counts


def write_history(study: Study, path: Path | None) -> int:
    """Write `study.history()`, with marks if it goes to a file, and return the number of lines."""
    history = study.history()
    names = {name: name for name in history}
    names |= {name: study.own_name(name) for name in history if name in (LABEL, "source", NOTE, study.id_name)}
    lines = history.rename(columns=names).reset_index()
    if path:
        lines = _marked(lines, lines[names[LABEL]], lines[names[NOTE]], marks.HISTORY, ClassNames(study).naming)
    write_table(lines, path)
    return len(lines)


def _notes_of(ids: pd.Series, notes: pd.Series) -> pd.Series:
    if notes.empty:
        return pd.Series(pd.array(pa.nulls(len(ids), pa.large_string()), dtype=TEXT))
    if ids.dtype.kind == "O":  # ids of several types are exported as text
        notes = notes.set_axis(notes.index.map(cell_text))
        ids = ids if isinstance(ids.dtype, pd.StringDtype) else ids.map(cell_text)
    return pd.Series(pd.array(notes, dtype=TEXT).take(notes.index.get_indexer(ids), allow_fill=True))


def _marked(block: pd.DataFrame, labels: pd.Series, notes: pd.Series, table_letters: str, naming: str) -> pd.DataFrame:
    name = own_name(MARK, block.columns)
    heads = marks.export_marks(block.iloc[:, 0], labels, [*block.columns, name], table_letters)
    return _with_column(block, name, pd.Series(pd.array(marks.with_tails(heads, notes, naming), dtype=TEXT)))


def _with_column(block: pd.DataFrame, name: str, cells: pd.Series) -> pd.DataFrame:
    return pd.concat([block, cells.set_axis(block.index).rename(name)], axis=1)
