"""What a study asks of its goal."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from askless.costs import cheapest
from askless.goals.advice import Advice
from askless.goals.outcome import Outcome
from askless.quality.audit import Audit, Quality
from askless.quality.history import History
from askless.quality.ledger import Frozen, Ledger
from askless.querying import Round, Strategy


class Rule(NamedTuple):
    """How rows are decided.

    Attributes:
        frozen: The labels of the model that decides. None for today's.
        least_confidence: A row whose decision is less probable than this is referred to people.
    """

    frozen: Frozen | None = None
    least_confidence: float = 0.0


@dataclass(frozen=True)
class Goal(ABC):
    """A goal chooses the questions, decides the rows, estimates how good that is, and advises when to stop.

    Its fields are its parameters. A study stores them as JSON, under the goal's `name`.
    """

    name: ClassVar[str]
    refers: ClassVar[bool] = False  # whether it may leave rows without a decision

    def parameters(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def title(self) -> str:
        """The goal in a few words."""
        return self.name

    def costs(self, given: np.ndarray) -> np.ndarray:
        """The costs by which rows are chosen and decided. By default they are the study's."""
        return given

    def decide(self, probabilities: np.ndarray, costs: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's class, and the expected cost of deciding so. By default it is the cheapest class.

        Args:
            probabilities: n by K.
            costs: K by K, the cost of predicting i when the truth is j.
            seen: The classes that have a label, sorted.
        """
        # A class with no label counts as a risk, and is never the decision: nothing says which rows are its.
        own_costs = self.costs(costs)
        choices, expected = cheapest(probabilities, own_costs[seen])
        if own_costs is not costs:
            expected = np.sum(probabilities * costs[seen[choices]], axis=1)
        return seen[choices], expected

    def rule(self, ledger: Ledger) -> Rule:
        """Which model decides, and which rows it refers. By default today's model decides them all."""
        return Rule()

    @abstractmethod
    def advise(self, history: History, price: float | None) -> Advice:
        """Whether to go on labelling, at this price of a label if there is one."""

    def assess(self, history: History) -> tuple[Advice, Outcome]:
        """The advice, and how the goal stands. By default it is reached when the advice is to stop."""
        advice = self.advise(history, history.price)
        needed = 0 if advice.stop else None
        outcome = Outcome(self.name, self.parameters(), self.title, advice.stop, advice.reason, history.labels, needed)
        return advice, outcome

    def choose(self, strategy: Strategy, round: Round, count: int) -> np.ndarray:
        """The next questions, as positions among `round.candidates`. By default they are the study's strategy's."""
        return strategy.choose(round, count)

    def estimate(
        self, audit: Audit, answers: np.ndarray, classes: Sequence[Hashable], *, stale: bool, open: int
    ) -> Quality | None:
        """What an audit's sample says of the decisions: by default, their error and cost. See `Audit.quality`."""
        return audit.quality(answers, classes, stale=stale, open=open)
