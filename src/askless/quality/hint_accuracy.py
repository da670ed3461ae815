"""How far a source of hints has proved right."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from askless.hints import NO_HINT, Hints
from askless.quality.draws import drawn_rows
from askless.quality.estimates import UNANSWERED, Estimate
from askless.quality.group_shares import group_shares
from askless.quality.intervals import ALPHA
from askless.quality.ledger import Ledger
from askless.quality.snapshots import Snapshot
from askless.wording import counted

_FEWEST_WATCHED = 10  # Rows of a snapshot with a hint. A mean over fewer would say little. Set by hand.


@dataclass(frozen=True)
class HintAccuracy:
    """What is known of one source. Only `accuracy` is a measurement of all its hints.

    Attributes:
        rows: How many have a hint from it. None if its column cannot be read.
        labelled: How many of those have a label, an audit that is under way aside.
        right: How many of those labels agree with the hint.
        chosen: How many of the labelled ones askless chose for being hard.
        drawn: How many of the labelled ones were drawn at random.
        accuracy: The share of all its hints that are right, from those draws, with a 95% interval that holds however
            often it is looked at. Its value is None where the draws could not reach all rows. None without draws.
        implied: Failing that, the share that the model of the latest questions expects to be right, among the rows
            without a label. It is no measurement, and that model has learned from the hints.
    """

    source: str
    rows: int | None
    labelled: int = 0
    right: int = 0
    chosen: int = 0
    drawn: int = 0
    accuracy: Estimate | None = None
    implied: float | None = None

    @classmethod
    def of(cls, hints: Hints, labels: dict[int, int], chosen: Collection[int]) -> HintAccuracy:
        """The counts. `chosen` are the rows that a strategy picked."""
        rows, is_right = _compared(hints, labels)
        return cls(
            hints.source, len(hints), len(rows), int(is_right.sum()), sum(row in chosen for row in rows.tolist())
        )

    def measured(self, hints: Hints, ledger: Ledger, unreached: int) -> HintAccuracy:
        """With the estimate from the ledger's draws, which may have been unable to take `unreached` rows."""
        rows, is_right = _compared(hints, dict(ledger.labels))
        # A hint is right or wrong as a row is of one class or another, and the rows with a hint are a group.
        verdicts = replace(
            ledger, classes=[False, True], labels=dict(zip(rows.tolist(), is_right.tolist(), strict=True))
        )
        drawn = int(np.sum(verdicts.answers(np.unique(drawn_rows(ledger.draws))) != UNANSWERED))
        if not drawn and len(rows) < len(hints):
            return self
        shares = group_shares(verdicts, lambda some: hints.at(some)[0] != NO_HINT, len(hints), unreached, 1 - ALPHA)
        return replace(self, drawn=drawn, accuracy=Estimate(*shares[1].tolist()))

    def guessed(self, hints: Hints, snapshot: Snapshot) -> HintAccuracy:
        """With what a snapshot implies."""
        codes, _ = hints.at(snapshot.positions)
        places = np.flatnonzero(codes != NO_HINT)
        if len(places) < _FEWEST_WATCHED:
            return self
        return replace(self, implied=float(snapshot.probabilities[places, codes[places]].mean(dtype=float)))

    def to_dict(self) -> dict[str, Any]:
        """The same, ready for JSON, with its words as `summary`."""
        return vars(self) | {"accuracy": self.accuracy and self.accuracy._asdict(), "summary": self.summary}

    @property
    def summary(self) -> str:
        """All of it in words, without the source's name."""
        if self.rows is None:
            return "Nothing is known while the table cannot be read."
        if not self.rows:
            return "No row has a hint from it."
        covers = f"Covers {counted(self.rows, 'row')}"
        if not self.labelled:
            return f"{covers}. No label has tested it yet."
        if self.labelled == self.rows:
            return f"{covers}, all labelled, and is right on {self.right:,} ({self.right / self.rows:.0%})."
        sentences = [f"{covers}."]
        if self.accuracy:
            share = self.accuracy.text("{:.0%}".format, bounds_only=False)
            sentences.append(f"It is right on {share} of them, going by {self.drawn:,} drawn at random.")
        agreement = f"It agrees with {self.right:,} of {counted(self.labelled, 'label')}"
        if self.chosen:
            which = "those are" if self.chosen == self.labelled else f"{self.chosen:,} of those are on"
            sentences.append(f"{agreement}, but {which} hard rows that askless chose, so that is not its accuracy.")
        elif not self.accuracy:
            sentences.append(f"{agreement}. Those rows need not be like the others, so that is not its accuracy.")
        if self.implied is not None:
            sentences.append(
                f"The model expects {self.implied:.0%} of the rest to be right: a guess, not a measurement."
            )
        return " ".join(sentences)

    def __str__(self) -> str:
        return f"{self.source!r}: {self.summary}"


def _compared(hints: Hints, labels: dict[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The labelled rows that have a hint, and whether each hint is the label."""
    rows = np.fromiter(labels, np.intp, len(labels))
    codes, _ = hints.at(rows)
    has_hint = codes != NO_HINT
    return rows[has_hint], (codes == np.fromiter(labels.values(), np.intp, len(labels)))[has_hint]
