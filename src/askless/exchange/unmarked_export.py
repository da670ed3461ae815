"""Whether a file of decisions or history that has no marks is still as it was written.

Such a file cannot be told. It may be replaced only if each of its lines proves to be untouched.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from askless.costs import cheapest
from askless.exchange.export_columns import LABEL, NOTE, added_columns, is_history, table_columns
from askless.exchange.marks import label_letters, note_letters
from askless.exchange.returned_file import ReturnedFile
from askless.exchange.workbook_extras import WorkbookExtras, workbook_extras
from askless.study.exports import REFERRED, our_column
from askless.tables import cell_key
from askless.tables.cells import distinct_texts, texts

if TYPE_CHECKING:
    from askless.study import Study

_TOLERANCE = 1e-6  # a spreadsheet saves about nine digits of a probability to CSV


def is_untouched(study: Study, file: ReturnedFile) -> bool:
    known = [study.id_name] if is_history(file.header) else [*table_columns(study), study.label_name]
    if added_columns(file.header, known, study.classes) or workbook_extras(file.path) != WorkbookExtras():
        return False
    note_column = our_column(file.header, NOTE)
    if note_column is not None and note_column not in known:
        stored = set(map(note_letters, [*study.notes(), ""]))
        for block in file.blocks([note_column]):
            if not set(map(note_letters, block[note_column].dropna())) <= stored:
                return False
    return _is_the_history(study, file) if is_history(file.header) else _follows_from_probabilities(study, file)


def _is_the_history(study: Study, file: ReturnedFile) -> bool:
    columns = [file.header.get(study.id_name), our_column(file.header, "step"), our_column(file.header, LABEL)]
    if None in columns:
        return False
    stored = {tuple(map(cell_key, line)) for line in study.history()[["step", "label"]].itertuples(name=None)}
    lines = (line for block in file.blocks(columns) for line in block.itertuples(index=False, name=None))
    return all(tuple(map(cell_key, line)) in stored for line in lines)


def _follows_from_probabilities(study: Study, file: ReturnedFile) -> bool:
    """Whether each line has the label and the expected cost that its probabilities give under today's costs.

    A referred line must still have no label.
    """
    classes = study.classes
    label_column = our_column(file.header, LABEL)
    cost_column = our_column(file.header, "expected_cost")
    columns = {code: our_column(file.header, f"p_{name}") for code, name in enumerate(classes)}
    written = [code for code, column in columns.items() if column is not None]  # a class may have been added since
    if label_column is None or cost_column is None or not written:
        return False
    costs = study.costs.matrix(classes)[np.ix_(written, written)]
    place_of_label = {label_letters(classes[code]): place for place, code in enumerate(written)}
    figure_columns = [cost_column, *(columns[code] for code in written)]
    source_column = our_column(file.header, "source")
    for block in file.blocks([label_column, *figure_columns, *filter(None, [source_column])]):
        if source_column is not None:
            is_referred = block[source_column].isin([REFERRED])
            if block.loc[is_referred, label_column].notna().any():
                return False
            block = block[~is_referred]
        figures = block[figure_columns].apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan)
        codes, labels = distinct_texts(texts(block[label_column]))
        places = np.array([place_of_label.get(label_letters(label), -1) for label in labels.to_pylist()], int)[codes]
        decided, expected = cheapest(figures[:, 1:], costs)
        if (places != decided).any() or not np.allclose(expected, figures[:, 0], rtol=_TOLERANCE, atol=0):
            return False
    return True
