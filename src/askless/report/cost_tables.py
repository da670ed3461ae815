"""A matrix of costs as tables that fit the width of a page, however many classes there are."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from askless.tables import cell_text

# Characters that fit beside the class names on A4, a column's padding counting as three. The tests print it to check.
GRID_WIDTH = 60
PADDING = 3


class CostGrid(NamedTuple):
    """Every cost, with a line for each true class and a column for each decision.

    Attributes:
        numbered: Whether the columns go by the classes' numbers, since their names would not fit.
        blocks: The decisions of each table, as positions among the classes.
        amounts: The costs as text, by true class and then decision.
    """

    numbered: bool
    blocks: list[list[int]]
    amounts: list[list[str]]


def amount(cost: float) -> str:
    """A cost as the user gave it."""
    return f"{cost:,.10g}"


def classes_by_miss_cost(costs: np.ndarray, classes: Sequence[Hashable]) -> dict[float, list[Hashable]] | None:
    """The classes that cost each amount to miss, the dearest first. None if the costs say more than that.

    `costs` is K by K, the cost of predicting i when the truth is j.
    """
    miss_costs = costs.max(axis=0)
    if not np.array_equal(costs, miss_costs * (1 - np.eye(len(classes)))):
        return None
    by_cost = defaultdict(list)
    for name, cost in zip(classes, miss_costs.tolist(), strict=True):
        by_cost[cost].append(name)
    return dict(sorted(by_cost.items(), reverse=True))


def cost_grid(costs: np.ndarray, classes: Sequence[Hashable]) -> CostGrid:
    amounts = [[amount(cost) for cost in line] for line in costs.T.tolist()]
    widest_amount = max(len(text) for line in amounts for text in line)
    named_width = sum(max(len(cell_text(name)), widest_amount) + PADDING for name in classes)
    numbered_column = max(len(f"#{len(classes)}"), widest_amount) + PADDING
    block_count = math.ceil(len(classes) / (GRID_WIDTH // numbered_column))
    blocks = [block.tolist() for block in np.array_split(np.arange(len(classes)), block_count)]
    return CostGrid(named_width > GRID_WIDTH, blocks, amounts)
