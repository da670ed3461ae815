"""Rows whose labels are known, as `simulate`, `compare` and `columns` take them from a table or from a study."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.hints import Hints
from askless.study.arguments import as_list
from askless.study.pool.features import fixed_sample
from askless.study.pool.hint_checks import check_roles, checked_column, find_hint_columns, named_columns
from askless.study.pool.hint_columns import HintColumns
from askless.study.pool.intake import read_source
from askless.study.pool.parts import Part
from askless.study.store.classes import Classes, check_class_like, classes_in
from askless.tables import Reading, Table
from askless.tables.references.papers import bookkeeping_columns
from askless.wording import counted

if TYPE_CHECKING:
    from askless.study.study import Study


@dataclass(frozen=True, eq=False)
class Examples:
    """Labelled rows.

    Attributes:
        table: Without the label, the id, the group and the ignored columns.
        groups: Each row's cell in the group column, if there is one.
        remarks: What the user should know about how they were read.
        kinds: What a study took each column to be.
        actively_chosen: Whether a strategy picked any of them.
        hints: For each column of the table that holds hints, the column of its confidences, or None.
    """

    table: Table
    labels: np.ndarray
    groups: np.ndarray | None
    remarks: list[str]
    kinds: Mapping[Hashable, str] = field(default_factory=dict)
    actively_chosen: bool = False
    hints: Mapping[Hashable, Hashable | None] = field(default_factory=dict)

    @classmethod
    def read(
        cls,
        table: Any,
        label: Any,
        *,
        ignore: Iterable[Any] = (),
        group: Any = None,
        hint: Any = None,
        hint_confidence: Any = None,
        reading: Reading | None = None,
        spelled_as: Examples | None = None,
    ) -> Examples:
        """The rows of any table that have a label. `label` names a column, or is the labels themselves."""
        apart = [name for name in (*as_list(ignore), group) if name is not None]
        in_table = not pd.api.types.is_list_like(label)
        wanted = [*apart, *named_columns(hint, hint_confidence)]
        whole = read_source(table, reading, [label, *wanted] if in_table else wanted, None, label if in_table else None)
        if isinstance(whole, Table):
            rows = np.arange(len(whole))
            remarks = list(whole.notes)
        else:
            rows = np.sort(fixed_sample(len(whole), 0))
            remarks = [f"A random {len(rows):,} of the {len(whole):,} rows were read."]
        found = whole.take(rows)
        if in_table:
            apart.append(label)
            cells = found.cells[found.find(label)]
        elif np.shape(label) == (len(whole),):
            cells = pd.Series(list(label)).take(rows)
        else:
            raise AsklessError(
                f"The labels have the shape {np.shape(label)}. Give one for each of {len(whole):,} rows."
            )
        names = classes_in(cells, found.source is not None)
        if in_table and not spelled_as:
            check_class_like(len(names), len(cells), cells.name, "Check the label column.")
        if spelled_as and names:
            known = Classes(pd.unique(spelled_as.labels))
            names = [*known.names, *(name for name in names if known.get(name) is None)]
        if len(names) < 2:
            has = f"only the class {names[0]!r}" if names else "no label"
            raise AsklessError(f"There is {has} in {found.title}. Give rows of at least two classes.")
        classes = Classes(names)
        places, spellings = pd.factorize(cells)
        codes = np.array([*map(classes.get, spellings), None], dtype=float)[places]  # NaN for no label
        is_labelled = ~np.isnan(codes)
        if not is_labelled.all():
            remarks.append(f"Rows left out for having no label: {np.sum(~is_labelled):,}.")
            found = found.take(np.flatnonzero(is_labelled))
        codes = codes[is_labelled].astype(int)
        groups = None if group is None else found.cells[found.find(group)].to_numpy()
        parts = [Part(found, None)]
        columns = find_hint_columns(parts, hint, hint_confidence)
        check_roles(columns, None, cells.name if in_table else None)
        checked = tuple(checked_column(column, parts, classes, remarks.append) for column in columns)
        remarks += [_alone(hints, codes) for hints in HintColumns(checked, classes).read(found) if len(hints)]
        pairs = {column.name: column.confidence for column in columns}
        if found.holds_references:
            apart += bookkeeping_columns(found)
        dropped = set(map(found.find, apart)) - {*pairs, *pairs.values()}
        return cls(found.drop(dropped), classes.array[codes], groups, remarks, hints=pairs)

    @classmethod
    def of_study(cls, study: Study, *, ignore: Iterable[Any] = (), group: Any = None) -> Examples:
        """A study's labelled rows, in the columns that it learns from."""
        labels = study.labels()
        if labels.nunique() < 2:
            raise AsklessError("This study has labels of fewer than two classes. Label more rows first.")
        cells = Table(study.rows(labels.index), "the study")
        values = Table(study.values(labels.index))
        apart = {cells.find(name) for name in (*as_list(ignore), group) if name is not None}
        groups = None if group is None else cells.cells[cells.find(group)].to_numpy()
        kinds = {column.name: column.kind for column in study.columns if column.used and column.name not in apart}
        chosen = bool((study.history()["source"] == "asked").any())
        is_embedded = any(column.is_prose and column.is_slow_to_encode for column in study.columns)
        remarks = ["Text is judged by its words alone here, without the study's sentence model."] if is_embedded else []
        return cls(values.drop(apart & set(values.names)), labels.to_numpy(), groups, remarks, kinds, chosen)


def _alone(hints: Hints, codes: np.ndarray) -> str:
    """How good a source is with no model, which is what a replay has to beat."""
    wrong = np.mean(hints.codes != codes[hints.rows])
    return f"By themselves, the hints of {hints.source!r} are wrong on {wrong:.1%} of {counted(len(hints), 'row')}."
