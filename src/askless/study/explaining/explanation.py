"""What `Study.explain` returns."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from askless.notebook import summary
from askless.tables import cell_text

_SHOWN_CHARACTERS = 70  # of a cell, so that a line fits a terminal


@dataclass(frozen=True, eq=False)
class Explanation:
    """Why a row has its decision. An `effect` is what a part of the row adds to the probability of `label`.

    The parts that speak most for the label come first. One that speaks against it has an effect below 0.

    Attributes:
        label: The decision. Of a told row it is the label, and of a referred row the model's best guess.
        probability: Of that label. Of a told row it is the model's, which has usually learned from the row.
        source: "predicted", "told" or "referred".
        columns: By column: its `value` and `effect`.
        words: By word: its `column` and `effect`.
        hints: By source: its `hint` and `effect`.
        similar: By id, the most similar labelled rows: their `label`, `similarity` from 0 to 1, and main `cells`.
        notes: What else has a say in the decision, such as the costs.
    """

    id: Hashable
    label: Any
    probability: float
    source: str
    columns: pd.DataFrame
    words: pd.DataFrame
    hints: pd.DataFrame
    similar: pd.DataFrame
    notes: list[str]

    @property
    def headline(self) -> str:
        label = repr(cell_text(self.label))
        state = {"predicted": f"is decided {label}", "told": f"was labelled {label}", "referred": "is referred"}
        subject = f"its best guess, {label}," if self.source == "referred" else "that"
        return f"Row {cell_text(self.id)} {state[self.source]}. The model gives {subject} {self.probability:.1%}."

    def reasons(self) -> list[tuple[str, float]]:
        """The columns, hints and words, each in a few words and with its effect."""
        columns = [(_cell_in_words(name, value), effect) for name, value, effect in self.columns.itertuples()]
        hints = [(f"the hint {cell_text(hint)!r} of {name}", effect) for name, hint, effect in self.hints.itertuples()]
        words = [(f"the word {word!r} in {column}", effect) for word, column, effect in self.words.itertuples()]
        if words and len(columns) == 1 and not hints:  # That the only text matters goes without saying.
            return words
        stronger = [hint for hint in hints if hint[1] > self.columns["effect"].max()]
        return [*stronger, *columns, *(hint for hint in hints if hint not in stronger), *words]

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON, but for the user's own ids, classes and cells."""
        frames = {"columns": self.columns, "words": self.words, "hints": self.hints, "similar": self.similar}
        lists = {name: frame.reset_index().to_dict("records") for name, frame in frames.items()}
        return vars(self) | lists

    def __str__(self) -> str:
        lines = [self.headline, *self.notes]
        if reasons := self.reasons():
            lines += ["", "What moved that most, in percentage points:"]
            lines += [f"{points(effect):>7}  {reason}" for reason, effect in reasons]
        if len(self.similar):
            lines += ["", "The most similar labelled rows:"]
            rows = [(cell_text(id), cell_text(label), cells) for id, label, _, cells in self.similar.itertuples()]
            id_width, label_width = (max(len(row[place]) for row in rows) for place in (0, 1))
            lines += [f"  {id:{id_width}}  {label:{label_width}}  {cells}".rstrip() for id, label, cells in rows]
        return "\n".join(lines)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        facts = {reason: f"{points(effect)} points" for reason, effect in self.reasons()}
        return summary(self.headline, " ".join(self.notes), facts, self.similar)


def points(effect: float) -> str:
    """In percentage points: `+12.5`, `-0.03`. A decision that is all but certain has only small effects."""
    return f"{100 * effect:+.1f}" if abs(effect) >= 0.001 else f"{100 * effect:+.1g}"


def short_text(cell: Any, cells_in_line: int = 1) -> str:
    """On one line."""
    most = _SHOWN_CHARACTERS // cells_in_line
    text = " ".join(cell_text(cell).split())
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _cell_in_words(name: Hashable, value: Any) -> str:
    text = short_text(value)
    return f"{name} = {text}" if text else f"{name} is empty"
