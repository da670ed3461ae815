"""Everything about a study but its rows and labels."""

from __future__ import annotations

import json
import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from askless.costs import Costs
from askless.errors import AsklessError
from askless.features import Column
from askless.goals import Goal, LowestCost
from askless.study.store.classes import Classes
from askless.tables import from_json, name_key, to_json

CUSTOM = "custom:"  # begins the stored name of a model, strategy or encoder that is the user's own object


@dataclass(frozen=True, eq=False)
class Settings:
    """One version of the settings. A change makes another.

    Attributes:
        names: The columns of the first table.
        id: The column of ids. None if rows go by their number, or by a frame's index.
        id_name: What the ids are called in results.
        label: The column that labels are imported from, if there is one.
        kinds: The kinds that the user gave, by column.
        columns: What each column was taken to be, without the id, the label and the ignored ones.
        encoder: "auto", "none" or, as for `model` and `strategy`, CUSTOM and the name of a type.
        text_model: The sentence model for text columns, which each of them also carries.
    """

    uid: str
    seed: int
    classes: Classes
    costs: Costs
    price: float | None
    names: list[Hashable]
    id: Hashable | None
    id_name: Hashable
    label: Hashable | None
    ignored: list[Hashable]
    kinds: dict[Hashable, str]
    columns: list[Column]
    model: str
    strategy: str
    encoder: str
    text_model: str | None = None
    goal: Goal = field(default_factory=LowestCost)

    def __post_init__(self) -> None:
        if self.price is not None and not (isinstance(self.price, Real) and 0 <= self.price < math.inf):
            raise AsklessError(f"The price of a label is {self.price!r}. Give a finite number, 0 or more.")
        self.matrix  # noqa: B018 (refuses costs that leave out a mistake)

    @cached_property
    def matrix(self) -> np.ndarray:
        """The cost of predicting i when the truth is j."""
        matrix = self.costs.matrix(self.classes.names)
        matrix.flags.writeable = False
        return matrix

    @cached_property
    def used(self) -> list[Column]:
        return [column for column in self.columns if column.used]

    @cached_property
    def basis(self) -> tuple[Any, ...]:
        """Equal for settings that lead to the same decisions."""
        return self.matrix.tobytes(), [(column.name, column.kind, column.text_model) for column in self.used]

    def with_classes(self, more: Iterable[Any], costs: Costs | None) -> Settings:
        """More classes, other costs, or both. Mistakes that involve a new class cost 1 unless `costs` say otherwise."""
        classes = Classes([*self.classes.names, *more])
        if costs is None and self.costs.pairs:
            mistakes = {(true, other): 1.0 for true in classes.names for other in classes.names if true != other}
            misses = {pair: self.costs.misses.get(pair[0], cost) for pair, cost in mistakes.items()}
            costs = Costs.from_pairs(misses | dict(self.costs.pairs))
        return replace(self, classes=classes, costs=classes.in_costs(self.costs if costs is None else costs))

    def to_json(self) -> str:
        fields = {name: to_json(getattr(self, name)) for name in _PLAIN}
        return json.dumps(
            fields
            | {
                "classes": to_json(self.classes.names),
                "misses": to_json([[true, cost] for true, cost in self.costs.misses.items()]),
                "pairs": to_json([[*pair, cost] for pair, cost in self.costs.pairs.items()]),
                "kinds": to_json([[name, kind] for name, kind in self.kinds.items()]),
                "columns": [column.to_json() for column in self.columns],
                "text_model": self.text_model,
            }
        )

    @classmethod
    def from_json(cls, text: str) -> Settings:
        fields = json.loads(text)
        pairs = {(true, predicted): cost for true, predicted, cost in from_json(fields["pairs"])}
        return cls(
            classes=Classes(from_json(fields["classes"])),
            costs=Costs(dict(from_json(fields["misses"])), pairs),
            kinds=dict(from_json(fields["kinds"])),
            text_model=fields["text_model"],
            columns=[Column.from_json(column) for column in fields["columns"]],
            **{name: from_json(fields[name]) for name in _PLAIN},
        )


_PLAIN = ("uid", "seed", "price", "names", "id", "id_name", "label", "ignored", "model", "strategy", "encoder")


def own_name(name: str, taken: Iterable[Hashable]) -> str:
    """The name for a column of ours, beside the user's columns."""
    keys = set(map(name_key, taken))
    while name_key(name) in keys:
        name = f"askless_{name}"
    return name
