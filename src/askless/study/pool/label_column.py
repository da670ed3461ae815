"""Finding the classes in a table's label column."""

from __future__ import annotations

from typing import Any

import pandas as pd

from askless.errors import AsklessError
from askless.study.pool.parts import Part
from askless.study.store.classes import check_class_like, classes_in, is_blank, may_be_blank
from askless.tables import cell_text, name_key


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
        lookalike = stems.setdefault(name_key(name).rstrip(".,;:"), name)
        if lookalike != name:
            raise AsklessError(
                f"In the column {labels.name!r}, {lookalike!r} and {name!r} look like one class. "
                "Spell them alike or, if they are two, name the classes, with --classes or classes=."
            )
    return found
