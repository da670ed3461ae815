"""What each mistake costs, and the decision that costs least."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median_low
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from askless.errors import AsklessError
from askless.wording import listing, suggestion

_MANY_CLASSES = 300  # From about here, a product with the whole matrix is the slower way.


def expected_costs(probabilities: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """n by K: Σⱼ c[i, j] p(j|x) for each decision i, where c[i, j] is the cost of predicting i when the truth is j."""
    if matrix.shape[1] >= _MANY_CLASSES:
        dearest = matrix.max(axis=0)
        savings = dearest - matrix
        if np.count_nonzero(savings, axis=1).max() <= 1:  # A mistake's cost depends only on the true class.
            risks = probabilities[..., savings.argmax(axis=1)] * -savings.max(axis=1)
            risks += (probabilities @ dearest)[..., None]
            return np.maximum(risks, 0, out=risks)
    return probabilities @ matrix.T


def cheapest(probabilities: np.ndarray, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's cheapest decision, as a position, and its expected cost. A tie goes to the later class."""
    risks = expected_costs(probabilities, matrix)
    least = risks.min(axis=1)
    # Sums that are equal on paper can differ in the last bit, depending on the order of their terms.
    tied = risks <= least[:, None] * (1 + 1e-13)
    return len(matrix) - 1 - tied[:, ::-1].argmax(axis=1), least


def class_array(classes: Iterable[Hashable]) -> np.ndarray:
    """The classes as an array in which each keeps its type: NumPy alone would turn [1, "a"] into text."""
    classes = list(classes)
    if len({type(name) for name in classes}) == 1 and isinstance(classes[0], int | float | np.number | np.bool_):
        return np.array(classes)
    return np.fromiter(classes, dtype=object, count=len(classes))


@dataclass(frozen=True)
class Costs:
    """The cost of each mistake, by class name. `Costs()` makes every mistake cost 1.

    >>> Costs.miss({"bad": 5}).decide([[0.9, 0.1], [0.8, 0.2]], ["good", "bad"]).tolist()
    ['good', 'bad']

    Attributes:
        misses: For a true class, the cost of deciding anything else.
        pairs: For (true, predicted), its cost. If there are any, every mistake must have one.
    """

    misses: Mapping[Hashable, float] = field(default_factory=dict)
    pairs: Mapping[tuple[Hashable, Hashable], float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        misses = {plain_name(name): _amount(cost, f"missing {name!r}") for name, cost in self.misses.items()}
        pairs = {
            (plain_name(true), plain_name(predicted)): _amount(cost, f"predicting {predicted!r} for a true {true!r}")
            for (true, predicted), cost in self.pairs.items()
        }
        object.__setattr__(self, "misses", misses)
        object.__setattr__(self, "pairs", pairs)

    @classmethod
    def miss(cls, costs: Mapping[Any, float]) -> Costs:
        """Deciding anything else for a row of a named class costs the given amount. Other mistakes cost 1."""
        return cls(misses=costs)

    @classmethod
    def from_pairs(cls, costs: Mapping[tuple[Any, Any], float]) -> Costs:
        """A cost for each (true, predicted). Every mistake needs one; a right decision costs 0 unless given."""
        return cls(pairs=costs)

    @classmethod
    def from_matrix(cls, matrix: ArrayLike, classes: Sequence[Any], *, rows: Literal["predicted", "true"]) -> Costs:
        """A K by K matrix in the order of `classes`. Say what its `rows` are: the wrong way round would be silent."""
        if rows not in ("predicted", "true"):
            raise AsklessError(f"rows must be 'predicted' or 'true', not {rows!r}.")
        size = len(classes)
        cells = np.asarray(_in_order(_in_order(matrix, classes, 0), classes, -1), dtype=object)
        if len(set(classes)) < size:
            raise AsklessError(f"The classes {listing(classes)} repeat a name. Give each once.")
        if cells.shape != (size, size):
            raise AsklessError(f"{size} classes need a {size} by {size} matrix of costs, not the shape {cells.shape}.")
        by_true = cells if rows == "true" else cells.T
        return cls(pairs={(t, p): by_true[i, j] for i, t in enumerate(classes) for j, p in enumerate(classes)})

    @property
    def classes(self) -> list[Hashable]:
        """The classes that the costs name."""
        return list(dict.fromkeys([*self.misses, *(name for pair in self.pairs for name in pair)]))

    def renamed(self, names: Mapping[Any, Any]) -> Costs:
        """The same costs under other names. Those of a class that `names` lacks are left out."""
        misses = {names[true]: cost for true, cost in self.misses.items() if true in names}
        pairs = {
            (names[true], names[predicted]): cost
            for (true, predicted), cost in self.pairs.items()
            if true in names and predicted in names
        }
        return Costs(misses, pairs)

    def extended(self, classes: Sequence[Any], new: Sequence[Any]) -> Costs:
        """These costs of `classes`, with costs on the same scale for the `new` ones.

        Missing a new class costs what missing a typical one does. Deciding it wrongly costs as much as the dearest
        other mistake on that row, so that a new class is never a cheap way out.

        >>> Costs.miss({"good": 200, "bad": 1000}).extended(["good", "bad"], ["ugly"]).misses["ugly"]
        200.0
        """
        if not self.pairs and len(self.misses) < len(classes):
            return self  # The user has left other classes at 1, so 1 is on their scale.
        dearest = dict(zip(classes, self.matrix(classes).max(axis=0).tolist(), strict=True))
        typical = median_low([cost for cost in dearest.values() if cost] or [1.0])
        if not self.pairs:
            return self if typical == 1 else Costs({**self.misses, **dict.fromkeys(new, typical)})
        every = [*classes, *new]
        added = {
            (true, predicted): dearest.get(true, typical)
            for true in every
            for predicted in every
            if true != predicted and not (true in dearest and predicted in dearest)
        }
        return Costs(self.misses, {**self.pairs, **added})

    def matrix(self, classes: Iterable[Any]) -> np.ndarray:
        """K by K in the order of `classes`: the cost of predicting i when the truth is j."""
        position = {name: index for index, name in enumerate(classes)}
        for name in self.classes:
            if name not in position:
                raise AsklessError(f"The costs name {name!r}, which is not a class. {suggestion(name, position)}")
        matrix = np.full((len(position), len(position)), np.nan if self.pairs else 1.0)
        for true, cost in self.misses.items():
            matrix[:, position[true]] = cost
        np.fill_diagonal(matrix, 0)
        for (true, predicted), cost in self.pairs.items():
            matrix[position[predicted], position[true]] = cost
        if np.isnan(matrix).any():
            predicted, true = (list(position)[index] for index in np.argwhere(np.isnan(matrix))[0])
            raise AsklessError(
                f"The costs do not say what predicting {predicted!r} for a true {true!r} costs. "
                "Give a cost for every mistake."
            )
        return matrix

    def decide(self, probabilities: ArrayLike, classes: Iterable[Any]) -> np.ndarray:
        """The cheapest label for each row of probabilities. A tie goes to the class that comes later in `classes`."""
        names = class_array(classes)
        return names[cheapest(_probabilities(probabilities, names), self.matrix(names))[0]]

    def expected(self, probabilities: ArrayLike, classes: Iterable[Any]) -> np.ndarray:
        """n by K: the expected cost of each decision for each row."""
        names = class_array(classes)
        return expected_costs(_probabilities(probabilities, names), self.matrix(names))


def plain_name(name: Hashable) -> Hashable:
    """A class as Python's own type, if it is one of NumPy's."""
    return name.item() if isinstance(name, np.generic) else name


def _amount(cost: Any, what: str) -> float:
    try:
        amount = float(cost)
    except (TypeError, ValueError):
        amount = math.nan
    if not 0 <= amount < math.inf:
        raise AsklessError(f"The cost of {what} is {cost!r}. Give a finite number, 0 or more.")
    return amount


def _in_order(table: Any, classes: Iterable[Any], axis: int) -> Any:
    """A pandas object that names the classes along this axis goes by those names. Anything else goes by position."""
    if not isinstance(table, pd.DataFrame | pd.Series):
        return table
    names = table.axes[axis]
    position = {name: index for index, name in enumerate(names)}
    wanted = list(classes)
    if isinstance(names, pd.RangeIndex) or len(names) != len(wanted) or set(position) != set(wanted):
        return table
    return table.take([position[name] for name in wanted], axis=axis % table.ndim)


def _probabilities(probabilities: ArrayLike, names: np.ndarray) -> np.ndarray:
    classes = len(names)
    table = np.atleast_2d(np.asarray(_in_order(probabilities, names, -1), dtype=float))
    if table.ndim != 2 or table.shape[1] != classes:
        raise AsklessError(f"{classes} classes need {classes} probabilities a row, not the shape {table.shape}.")
    if not (table >= 0).all():
        raise AsklessError("Some probabilities are negative or missing. Give numbers from 0 to 1.")
    return table
