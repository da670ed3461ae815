"""What a study asks of its goal."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np


@dataclass(frozen=True)
class Goal(ABC):
    """A goal decides rows, scores them as questions, says what an audit estimates, and advises when to stop.

    Its fields are its parameters. A study stores them as JSON, under the goal's `name`.
    """

    name: ClassVar[str]

    def parameters(self) -> dict[str, Any]:
        return asdict(self)

    @abstractmethod
    def decide(self, probabilities: np.ndarray, costs: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's class, and the expected cost of deciding so.

        Args:
            probabilities: n by K.
            costs: K by K, the cost of predicting i when the truth is j.
            seen: The classes that have a label, sorted.
        """
