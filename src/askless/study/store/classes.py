"""The classes, and which of them a label means."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from askless import limits
from askless.costs import Costs, class_array, plain_name
from askless.errors import AsklessError
from askless.tables import cell_key, cell_text, name_key
from askless.tables.cells import DOUBTFUL_GAPS, SURE_GAPS
from askless.wording import listing, suggestion

_FEW_CLASSES = 10  # Even the shortest label column may have this many. A judgement, not tuned.


@dataclass(frozen=True)
class ClassRecord:
    """A class that a study has, or once had.

    Attributes:
        former_names: What it was called before, oldest first.
        merged_into: The id of the class that its labels now count for.
    """

    name: Hashable
    description: str = ""
    former_names: tuple[Hashable, ...] = ()
    merged_into: int | None = None
    removed: bool = False

    @property
    def present(self) -> bool:
        return self.merged_into is None and not self.removed


class Classes:
    """A study's classes, made from their names or their records.

    A class has two numbers. Its *id* is its position among the `records`, never changes, and is what a study stores.
    Its *code* is its position among the present classes, and is what models and costs work with.

    Attributes:
        records: Every class that the study ever had, by id.
        names: The present classes, by code.
        ids: Their ids, by code.
        codes: By id, the code that a label of that class counts for. None for a removed class.
        layout: Equal for two versions of the classes in which every id has the same code.
    """

    def __init__(self, classes: Iterable[Any]) -> None:
        self.records = [one if isinstance(one, ClassRecord) else ClassRecord(plain_name(one)) for one in classes]
        self.ids = [id for id, record in enumerate(self.records) if record.present]
        self.names: list[Any] = [self.records[id].name for id in self.ids]
        _check_names(self.names)
        present = {id: code for code, id in enumerate(self.ids)}
        self.codes = [present.get(self.successor(id)) for id in range(len(self.records))]
        self.layout = tuple((id, code) for id, code in enumerate(self.codes) if code is not None)
        self.array = class_array(self.names)
        self._column = pd.Series(self.array).array
        self._exact = {name: code for code, name in enumerate(self.names)}
        self._spelled = {_spelling(name): code for code, name in enumerate(self.names)}
        keys = [cell_key(name) for name in self.names]
        uses = Counter(keys)
        self._numbered = {key: code for code, key in enumerate(keys) if uses[key] == 1}
        self._former = self._former_codes()

    @property
    def are_of_one_plain_type(self) -> bool:
        """Whether scikit-learn takes the names as labels."""
        return set(map(type, self.names)) in ({str}, {int}, {bool})

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def spellings(self) -> tuple[Any, ...]:
        """Equal for two versions of the classes in which every label means the same code."""
        return self.layout, tuple((record.name, record.former_names) for record in self.records)

    def successor(self, id: int) -> int:
        """The id of the class that this one has been merged into, through any number of merges; or else its own."""
        while (into := self.records[id].merged_into) is not None:
            id = into
        return id

    def name_of(self, id: int) -> Hashable:
        """What a label of the class with this id is called today."""
        return self.records[self.successor(id)].name

    def labels(self, codes: np.ndarray, missing: np.ndarray | None = None) -> Any:
        """The classes of these codes, as a column for a frame. With `missing`, its type is one that allows gaps."""
        if missing is None:
            return self._column.take(codes)
        column = pd.array(self.array) if self.array.dtype.kind in "iub" else self._column
        return column.take(np.where(missing, -1, codes), allow_fill=True)

    def present_code(self, label: Any) -> int | None:
        """The code of the class called `label`, in any letter case or spacing, or as another spelling of a number."""
        if isinstance(label, Hashable) and label in self._exact:
            return self._exact[label]
        return self._spelled.get(_spelling(label), self._numbered.get(cell_key(label)))

    def get(self, label: Any) -> int | None:
        """The code that a label counts for. It may use a name from before a renaming or a merge."""
        code = self.present_code(label)
        if code is None and _spelling(label) in self._former:
            return self._former[_spelling(label)][1]
        return code

    def code(self, label: Any, where: str = "") -> int:
        """Like `get`, but an unknown label is refused. `where` follows the label in the message."""
        code = self.get(label)
        if code is None:
            raise self.unknown(label, where)
        return code

    def id(self, name: Any, where: str = "") -> int:
        """The id of the class that has this name today. A former name is refused, since it could hit the wrong one."""
        code = self.present_code(name)
        if code is None:
            raise self.unknown(name, where)
        return self.ids[code]

    def unknown(self, label: Any, where: str) -> AsklessError:
        """The refusal of a label that is no present class."""
        text = cell_text(label)
        if not text:
            return AsklessError(f"An empty label{where} is not a class. Give one of {listing(self.names)}.")
        code = self.get(label)
        if code is not None:
            return AsklessError(f"{text!r}{where} is not a class any more. Its labels now say {self.names[code]!r}.")
        return AsklessError(f"{text!r}{where} is not a class. {suggestion(label, self.names)}")

    def former_names(self) -> dict[Any, Any]:
        """For each name that a class once had, what its labels say today. None if no one class has them."""
        moved = [
            (name, code) for name, code in self._former.values() if code != self.present_code(name) or code is None
        ]
        return {name: None if code is None else self.names[code] for name, code in moved}

    def by_code(self, by_id: np.ndarray) -> np.ndarray:
        """Stored probabilities in today's columns: merged classes are summed, removed ones dropped, new ones 0."""
        width = by_id.shape[-1]
        if width == len(self.records) == len(self):
            return by_id
        columns = np.zeros((*by_id.shape[:-1], len(self)), by_id.dtype)
        for id, code in self.layout:
            if id < width:
                columns[..., code] += by_id[..., id]
        return columns

    def by_id(self, by_code: np.ndarray) -> np.ndarray:
        """An array with a column for each present class, as it is stored: with one for each id."""
        if len(self.records) == len(self):
            return by_code
        columns = np.zeros((*by_code.shape[:-1], len(self.records)), by_code.dtype)
        columns[..., self.ids] = by_code
        return columns

    def in_costs(self, costs: Costs) -> Costs:
        """Costs from the user, with each class named as it was declared."""
        if not isinstance(costs, Costs):
            raise AsklessError(f"The costs cannot be a {type(costs).__name__}. Give Costs.miss or Costs.from_matrix.")
        named = costs.renamed({name: self.name_of(self.id(name, ", in the costs,")) for name in costs.classes})
        if len(named.misses) + len(named.pairs) < len(costs.misses) + len(costs.pairs):
            raise AsklessError("The costs give one mistake twice, with a class spelled in two ways. Keep one of them.")
        matrix = named.matrix(self.names)
        if (matrix <= matrix.diagonal()).all():
            raise AsklessError(
                "Under these costs no mistake costs more than the right decision, so any decision would do. "
                "Give at least one mistake a higher cost."
            )
        return named

    def _former_codes(self) -> dict[str, tuple[Hashable, int | None]]:
        """By spelling, each former name and its code today. A name that several classes had in turn has no code."""
        bearers: dict[str, dict[int | None, Hashable]] = defaultdict(dict)
        for record, code in zip(self.records, self.codes, strict=True):
            names = record.former_names if record.present else (*record.former_names, record.name)
            for name in names:
                bearers[_spelling(name)][code] = name
        former = {}
        for spelling, names_by_code in bearers.items():
            code, name = next(iter(names_by_code.items()))
            former[spelling] = name, code if len(names_by_code) == 1 else None
        return former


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
    spellings: dict[str, Counter[Any]] = defaultdict(Counter)
    for label, count in labels.value_counts(sort=False).items():
        if count and not is_blank(label):
            spelled = label.strip() if isinstance(label, str) else label
            spellings[_spelling(label)][spelled] += count
    # A file has no types of the user's choosing, and many programs save 1 as 1.0 or 1.0e+00. 01 and +1 stay text.
    padded = any(re.match(r"0\d|\+", key) for key in spellings)
    whole = all(re.fullmatch(r"-?\d{1,18}", cell_key(key)) for key in spellings)
    if from_file and whole and not padded:
        return sorted({int(cell_key(key)) for key in spellings})
    names = [_commonest(counts) for counts in spellings.values()]
    has_text = any(isinstance(name, str) for name in names)
    return sorted(names, key=_spelling if has_text else None)


def _commonest(spellings: Counter[Any]) -> Any:
    # Among equally common spellings, the choice must not depend on the order of the rows.
    return max(spellings, key=lambda name: (spellings[name], -len(str(name)), str(name)))


def _check_names(names: list[Any]) -> None:
    limits.check_classes(len(names))
    earlier: dict[Hashable, Any] = {}
    for name in names:
        if not isinstance(name, Hashable) or _spelling(name) in ("", "?"):
            raise AsklessError(f"{name!r} cannot be a class: it would read as no answer. Give it another name.")
        # 1 and True are equal and spelled differently; "a" and "A " are spelled alike and not equal.
        keys = [("value", name), ("spelling", _spelling(name))]
        for key in keys:
            if key in earlier:
                raise AsklessError(f"{name!r} is already a class, as {earlier[key]!r}. Give each class once.")
        earlier |= dict.fromkeys(keys, name)
    if len(names) < 2:
        found = f"only the class {listing(names)}" if names else "no class"
        raise AsklessError(f"There is {found}. Name at least two, with --classes or classes=.")


def _spelling(label: Any) -> str:
    return name_key(cell_text(label))
