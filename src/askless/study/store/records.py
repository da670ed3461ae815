"""What a study keeps: a history of entries that only grows, and the questions that it has asked."""

from __future__ import annotations

import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from askless.quality.audit import Audit
from askless.quality.ledger import Move
from askless.study.store.settings import Settings
from askless.tables import Reading

Action = Literal["add", "set", "classes", "tell", "undo", "note", "audit", "withdraw", "move", "hint", "drop"]
Kind = Literal["label", "skip", "undo", "final"]


class Answer(NamedTuple):
    """What one person said about one row. It is never changed: a later answer outvotes it, or takes it back.

    Attributes:
        row: The row's position in the pool.
        kind: A "final" label settles the row. An "undo" takes back the answer of the step that its own step undoes.
        class_id: None for a skip. For an undo, the class that the row went back to, if it has one.
        source: How the row was chosen: "asked", "random", "audit", "imported" or "volunteered".
        by: The person. Empty where none was named.
    """

    row: int
    id: Hashable
    kind: Kind
    class_id: int | None
    source: str
    by: str = ""


class Note(NamedTuple):
    row: int
    id: Hashable
    text: str


@dataclass(frozen=True, eq=False)
class GivenHints:
    """What one source said about some rows. In a step, the rows are sorted and each comes once.

    Attributes:
        class_ids: NO_HINT where the source was asked, and gave no usable class.
        confidences: From 0 to 1. NaN where none was stated.
    """

    source: str
    rows: np.ndarray
    class_ids: np.ndarray
    confidences: np.ndarray

    @classmethod
    def none(cls, source: str) -> GivenHints:
        return cls(source, np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))

    def subset(self, places: np.ndarray) -> GivenHints:
        return GivenHints(self.source, self.rows[places], self.class_ids[places], self.confidences[places])


class Origin(NamedTuple):
    """Where some of the pool's rows came from.

    Attributes:
        first_id: The id of the first of them, if askless numbered them.
        path: The path of their file, if they had one.
        fingerprint: The fingerprint of a Parquet pool, which is referred to. None if the study holds the cells.
        reading: How such a pool spells its numbers and dates, as far as the user said.
        names: The columns of a table that was added. Those of the first table are in the settings.
        more_paths: The other files, where several were read as one table.
    """

    rows: int
    first_id: int | None
    path: str | None
    fingerprint: str | None = None
    reading: Reading | None = None
    names: Sequence[Hashable] = ()
    more_paths: Sequence[str] = ()


class Recipe(NamedTuple):
    """What turns labels into questions and decisions, exactly enough to tell when that has changed.

    Each part is ready for JSON. It has the `name` that the settings have, the `digest` of the parameters if it is the
    user's own object, and under `built_in` the recipe of each of askless's models that it is or contains.
    """

    model: dict[str, Any]
    strategy: dict[str, Any]
    encoder: dict[str, Any]

    def decides_like(self, other: Recipe) -> bool:
        """Whether the same labels lead to the same decisions. The strategy only chooses questions."""
        return self.model == other.model and self.encoder == other.encoder


class Draw(NamedTuple):
    """How many places of its queue an audit has drawn by now. Only its first draw has the plan and the recipe.

    The plan's decisions are class ids, and its costs have a row and a column for each id.
    """

    drawn: int
    plan: Audit | None = None
    recipe: Recipe | None = None


class Entry(NamedTuple):
    """One step of the history. The store fills in `step` and `time`.

    Attributes:
        action: "classes" is a change of the settings that touches the classes, and "set" any other.
        undoes: For an undo, the step that it takes back.
        settings: All of them from this step on, if it changes any.
        move: A stated goal's batch of questions, by class id, and the recipe that it was made with.
        hints: Those of a "hint" step. A "drop" has none but names their source.
    """

    action: Action
    asker: str = ""
    answers: Sequence[Answer] = ()
    undoes: int | None = None
    settings: Settings | None = None
    origin: Origin | None = None
    note: Note | None = None
    draw: Draw | None = None
    move: tuple[Move, Recipe] | None = None
    hints: GivenHints | None = None
    step: int = 0
    time: str = ""


class Question(NamedTuple):
    """A row that was handed out. It is kept after the answer, because calibration reads it.

    Attributes:
        number: Counts the questions, in the order of asking.
        probabilities: The model's own when it was asked, as little-endian doubles. None if there was no model.
        expires: When the asker's hold ends, in seconds since 1970. None for never.
        chance: The chance that the row had of being drawn. None if it was not drawn by chance.
        purpose: "teach", "check" if it was asked to test the model, or why a second opinion is wanted.
        by: For a second opinion, the `name_key` of the person whom it is for. Empty for a row's first question.
        step: The study's revision when it was asked. None until the store has filled in this and the `recipe`.
    """

    row: int
    id: Hashable
    number: int
    source: str
    probabilities: bytes | None
    asker: str
    expires: float | None
    chance: float | None = None
    purpose: str = "teach"
    by: str = ""
    step: int | None = None
    recipe: Recipe | None = None

    @property
    def is_drawn(self) -> bool:
        """Whether a stated goal drew it at random, so that its answer is evidence for a claim."""
        return self.purpose == "check" and self.source == "random"

    def held(self) -> bool:
        return self.expires is None or self.expires > time.time()


class SnapshotStamp(NamedTuple):
    """When a snapshot was kept: after how many answers to questions, at which step, and by which recipe."""

    asked: int
    step: int
    recipe: Recipe
