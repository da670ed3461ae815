"""What a study asks of its goal."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np

from askless.goals.advice import Advice
from askless.quality.audit import Audit, Quality
from askless.quality.history import History
from askless.querying import Round, Strategy


@dataclass(frozen=True)
class Goal(ABC):
    """A goal chooses the questions, decides the rows, estimates how good that is, and advises when to stop.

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

    @abstractmethod
    def advise(self, history: History, price: float | None) -> Advice:
        """Whether to go on labelling, at this price of a label if there is one."""

    def choose(self, strategy: Strategy, round: Round, count: int) -> np.ndarray:
        """The next questions, as positions among `round.candidates`. By default they are the study's strategy's."""
        return strategy.choose(round, count)

    def estimate(
        self, audit: Audit, answers: np.ndarray, classes: Sequence[Hashable], *, stale: bool, open: int
    ) -> Quality | None:
        """What an audit's sample says of the decisions: by default, their error and cost. See `Audit.quality`."""
        return audit.quality(answers, classes, stale=stale, open=open)
