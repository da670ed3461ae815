"""The classes, and which of them a label means."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from askless import limits
from askless.costs import Costs, class_array
from askless.errors import AsklessError
from askless.tables import cell_key, cell_text, name_key
from askless.tables.cells import DOUBTFUL_GAPS, SURE_GAPS
from askless.wording import listing, suggestion

_FEW_CLASSES = 10  # even the shortest label column may have this many


class Classes:
    """The declared classes, in order. A class's code is its position, which never changes."""

    def __init__(self, names: Iterable[Any]) -> None:
        self.names = [name.item() if isinstance(name, np.generic) else name for name in names]
        limits.check_classes(len(self.names))
        self._spelled: dict[str, int] = {}
        for code, name in enumerate(self.names):
            if not isinstance(name, Hashable) or _spelling(name) in ("", "?"):
                raise AsklessError(f"{name!r} cannot be a class: it would read as no answer. Give it another name.")
            earlier = self._spelled.setdefault(_spelling(name), code)
            if earlier != code or self.names.index(name) != code:
                same = self.names[min(earlier, self.names.index(name))]
                raise AsklessError(f"{name!r} is already a class, as {same!r}. Give each class once.")
        if len(self.names) < 2:
            found = f"only the class {listing(self.names)}" if self.names else "no class"
            raise AsklessError(f"There is {found}. Name at least two, with --classes or classes=.")
        self.array = class_array(self.names)
        self._column = pd.Series(self.array).array
        self._exact = {name: code for code, name in enumerate(self.names)}
        keys = [cell_key(name) for name in self.names]
        uses = Counter(keys)
        self._numbered = {key: code for code, key in enumerate(keys) if uses[key] == 1}

    def __len__(self) -> int:
        return len(self.names)

    def labels(self, codes: np.ndarray) -> Any:
        """The classes of these codes, as a column for a frame."""
        return self._column.take(codes)

    def get(self, label: Any) -> int | None:
        """The code of the class that `label` is, in any letter case or spacing, or as another spelling of a number."""
        if isinstance(label, Hashable) and (code := self._exact.get(label)) is not None:
            return code
        return self._spelled.get(_spelling(label), self._numbered.get(cell_key(label)))

    def code(self, label: Any, where: str = "") -> int:
        """Like `get`, but an unknown label is refused. `where` follows the label in the message."""
        if (code := self.get(label)) is None:
            raise self.unknown(label, where)
        return code

    def unknown(self, label: Any, where: str) -> AsklessError:
        if not cell_text(label):
            return AsklessError(f"An empty label{where} is not a class. Give one of {listing(self.names)}.")
        return AsklessError(f"{cell_text(label)!r}{where} is not a class. {suggestion(label, self.names)}")

    def in_costs(self, costs: Costs) -> Costs:
        """The same costs, with each class named as it was declared."""
        if not isinstance(costs, Costs):
            raise AsklessError(f"The costs cannot be a {type(costs).__name__}. Give Costs.miss or Costs.from_matrix.")

        def named(label: Any) -> Hashable:
            return self.names[self.code(label, ", in the costs,")]

        misses = {named(true): cost for true, cost in costs.misses.items()}
        pairs = {(named(true), named(predicted)): cost for (true, predicted), cost in costs.pairs.items()}
        if len(misses) + len(pairs) < len(costs.misses) + len(costs.pairs):
            raise AsklessError("The costs give one mistake twice, with a class spelled in two ways. Keep one of them.")
        return Costs(misses, pairs)


def is_blank(label: Any) -> bool:
    """Whether a cell of a label column says that there is no label."""
    return _spelling(label) in SURE_GAPS


def may_be_blank(label: Any) -> bool:
    """Whether it is a word such as NA or none, which some use for no label and others for a class."""
    return _spelling(label) in DOUBTFUL_GAPS


def check_class_like(classes: int, rows: int, column: Hashable, remedy: str) -> None:
    """Refuse a label column that holds measurements or ids."""
    if classes > max(_FEW_CLASSES, rows / 2):
        raise AsklessError(
            f"The column {column!r} has {classes:,} different values in {rows:,} rows, which do not look like classes. "
            f"{remedy}"
        )


def classes_in(labels: pd.Series, from_file: bool) -> list[Any]:
    """The classes of a partly filled column, sorted, each in its commonest spelling."""
    spellings: dict[str, Counter[Any]] = {}
    for label, count in labels.value_counts(sort=False).items():
        if count and not is_blank(label):
            spelled = label.strip() if isinstance(label, str) else label
            spellings.setdefault(_spelling(label), Counter())[spelled] += count
    # A file has no types of the user's choosing, and many programs save 1 as 1.0 or 1.0e+00. 01 and +1 stay text.
    padded = any(re.match(r"0\d|\+", key) for key in spellings)
    if from_file and not padded and all(re.fullmatch(r"-?\d{1,18}", cell_key(key)) for key in spellings):
        return sorted({int(cell_key(key)) for key in spellings})
    # Among equally common spellings, the choice must not depend on the order of the rows.
    names = [max(seen, key=lambda name: (seen[name], -len(str(name)), str(name))) for seen in spellings.values()]
    return sorted(names, key=_spelling if any(isinstance(name, str) for name in names) else None)


def _spelling(label: Any) -> str:
    return name_key(cell_text(label))
