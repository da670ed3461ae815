"""A goal's answer to the question whether to go on labelling."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any

from askless.notebook import summary


@dataclass(frozen=True)
class Advice:
    """Whether to go on labelling.

    Attributes:
        stop: Whether more labels are no longer worth it.
        reason: Why, in plain words.
        gain: The cost that the next `labels` labels should save over all rows: with no costs given, a number of
            mistakes. None until there is a history to judge from, and again after a change to the study.
        labels: 50, or the rows that are left.
        price: That of one label, in the units of the costs, if given.
        missed: For each class that is rare or has no label yet, about how many of its rows the decisions miss.
    """

    stop: bool
    reason: str
    gain: float | None
    labels: int
    price: float | None
    missed: dict[Any, float] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """The same, ready for JSON."""
        return asdict(self) | {"missed": {str(name): rows for name, rows in self.missed.items()}}

    def __str__(self) -> str:
        return self.reason

    def _repr_html_(self) -> str:
        return summary("Advice", self.reason)
