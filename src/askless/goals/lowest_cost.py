"""The default goal: decide every row at the lowest cost."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from askless.costs import cheapest
from askless.goals.goal import Goal


@dataclass(frozen=True)
class LowestCost(Goal):
    """Every row gets the class of least expected cost. The advice is to stop once more labels no longer pay."""

    name = "lowest-cost"

    def decide(self, probabilities: np.ndarray, costs: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # A class with no label counts as a risk, and is never the decision: nothing says which rows are its.
        choices, expected = cheapest(probabilities, costs[seen])
        return seen[choices], expected
