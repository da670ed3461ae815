"""Everything about a study but its rows and labels."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from askless.costs import Costs
from askless.errors import AsklessError
from askless.features import Column
from askless.goals import Find, Goal, LowestCost
from askless.limits import check_instructions
from askless.study.store.class_texts import class_text
from askless.study.store.classes import Classes
from askless.tables import name_key

CUSTOM = "custom:"  # begins the stored name of a model, strategy or encoder that is the user's own object
RAW = "raw"  # the stored encoder of a study whose model is the user's own pipeline, which takes the raw cells


@dataclass(frozen=True)
class HintColumn:
    """A column whose cells are guesses at the class.

    Attributes:
        confidence: The column that says how sure each guess is, if there is one.
        in_percent: Whether a bare number there is out of 100, rather than out of 1.
    """

    name: Hashable
    confidence: Hashable | None = None
    in_percent: bool = False

    @property
    def source(self) -> str:
        return str(self.name)


@dataclass(frozen=True, eq=False)
class Settings:
    """One version of the settings. A change makes another.

    Attributes:
        names: The columns of the first table.
        id: The column of ids. None if rows go by their number, or by a frame's index.
        id_name: What the ids are called in results.
        label: The column that labels are imported from, if there is one.
        kinds: The kinds that the user gave, by column.
        columns: What each column was taken to be, without the id, the label, the hints and the ignored ones.
        encoder: "auto", "none", RAW or, as for `model` and `strategy`, CUSTOM and the name of a type.
        text_model: The sentence model for text columns, which each of them also carries.
        picture_model: The same for columns of pictures.
        is_text_model_chosen: False until the study has a text column, unless the user has said "none".
        instructions: The owner's words to those who label. No model reads them.
        overlap: The share of the questions that are drawn at random, for two people to answer.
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
    picture_model: str | None = None
    is_text_model_chosen: bool = False
    goal: Goal = field(default_factory=LowestCost)
    hint_columns: tuple[HintColumn, ...] = ()
    instructions: str = ""
    overlap: float = 0.0

    def __post_init__(self) -> None:
        if self.price is not None and not (isinstance(self.price, Real) and 0 <= self.price < math.inf):
            raise AsklessError(f"The price of a label is {self.price!r}. Give a finite number, 0 or more.")
        check_instructions(self.instructions)
        if not (isinstance(self.overlap, Real) and 0 <= self.overlap <= 1):
            raise AsklessError(f"The overlap is {self.overlap!r}. Give a share from 0 to 1, such as 0.2 for 20%.")
        if not isinstance(self.goal, Goal):
            raise AsklessError(f"The goal cannot be {self.goal!r}. Give one from askless.goals, such as LowestCost().")
        if isinstance(self.goal, Find):  # From here on it spells its class as the study does.
            name = self.classes.name_of(self.classes.id(self.goal.sought, ", the class to find,"))
            object.__setattr__(self, "goal", self.goal.seeking(name))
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
    def is_slow_to_encode(self) -> bool:
        return any(column.is_slow_to_encode for column in self.used)

    @cached_property
    def basis(self) -> tuple[Any, ...]:
        """All in the settings that decisions rest on. It is equal for settings that lead to the same ones."""
        goal = self.goal.seeking(self.sought) if isinstance(self.goal, Find) else self.goal
        return self.classes.layout, self.matrix.tobytes(), self.learned_from, self.class_texts, self.hinted_from, goal

    @property
    def reads_embeddings(self) -> bool:
        """Whether the model and the encoder are the default ones, which have their own way with texts and pictures."""
        return self.encoder == "auto" and self.model in ("auto", f"{CUSTOM}AutoClassifier")

    @property
    def keeps_cells(self) -> bool:
        """Whether the user's own encoder or pipeline is given the cells, rather than the values read from them."""
        return self.encoder == RAW or self.encoder.startswith(CUSTOM)

    @cached_property
    def class_texts(self) -> tuple[str, ...]:
        """Each class's name and description in words, by code. There are none unless the model reads them."""
        if not self.reads_embeddings or not any(column.is_prose for column in self.used):
            return ()
        texts = tuple(class_text(self.classes.records[id]) for id in self.classes.ids)
        return texts if any(texts) else ()

    @property
    def has_telling_names(self) -> bool:
        """Whether the names alone can tell the classes apart. One of them may be all the rest."""
        return bool(self.class_texts) and self.class_texts.count("") <= 1

    @cached_property
    def hinted_from(self) -> tuple[Any, ...]:
        """Equal for settings under which the table's cells give the same hints."""
        return (self.hint_columns, self.classes.spellings) if self.hint_columns else ()

    @cached_property
    def hint_names(self) -> list[Hashable]:
        """The columns of hints and of their confidences. They are never features, and nobody who labels sees them."""
        names = (name for column in self.hint_columns for name in (column.name, column.confidence))
        return list(dict.fromkeys(name for name in names if name is not None))

    @cached_property
    def sought(self) -> int | None:
        """The id of the class that the goal is to find, if it is to find one."""
        return self.classes.id(self.goal.sought) if isinstance(self.goal, Find) else None

    @cached_property
    def sought_ids(self) -> list[int]:
        """That id, and those of the classes that were merged into it."""
        return [id for id in range(len(self.classes.records)) if self.classes.successor(id) == self.sought]

    @cached_property
    def learned_from(self) -> list[Any]:
        """Equal for settings under which the model sees the same features."""
        return [column.recipe for column in self.used]


def own_name(name: str, taken: Iterable[Hashable]) -> str:
    """The name for a column of ours, beside the user's columns."""
    keys = set(map(name_key, taken))
    while name_key(name) in keys:
        name = f"askless_{name}"
    return name
