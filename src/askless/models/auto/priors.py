"""What is expected of each member before its held-out scores are seen, given the shape of the table."""

from __future__ import annotations

import numpy as np

from askless.models.auto.blend import Prior

# All were chosen with benchmarks/paired.py, on the tables that it tunes on.
# Where the columns are of one kind, as measurements of a signal are, the shape of the pool often tells the most.
_IF_ALIKE = {
    "relevance": Prior(1, 0.15),
    "forest": Prior(1.3, 0.2),
    "clusters": Prior(0.4, 0.4),
    "graph": Prior(0.7, 0.4),
    "additive": Prior(1.1, 0.2),
}
# Where numbers and categories are mixed, distances mean less, and labels are noisier.
_POOL_MEMBERS = ("clusters", "graph")
_POOL_FACTOR = 0.2  # Of those members' means.
_DEVIATION_FACTOR = 0.35  # Of every member's.
_EARLY_LABELS = 40  # With so many, the additive member's mean is doubled.
_FULL_MIX = 0.2  # The rarer kind's share of the columns, from which on a table counts as wholly mixed.


def mix_of(feature_groups: np.ndarray, flags: np.ndarray) -> float:
    """From 0, if the columns are all numbers or all categories, to 1."""
    share_of_numbers = float(np.mean(np.bincount(feature_groups, ~flags) > 0))
    return min(min(share_of_numbers, 1 - share_of_numbers) / _FULL_MIX, 1)


def prior_of(member: str, mix: float, n_labels: int) -> Prior:
    """Between the prior for columns that are alike and that for mixed ones."""
    mean, deviation = _IF_ALIKE[member]
    if member in _POOL_MEMBERS:
        mean *= 1 + mix * (_POOL_FACTOR - 1)
    if member == "additive":
        mean *= 1 + mix * _EARLY_LABELS / n_labels
    return Prior(mean, deviation * (1 + mix * (_DEVIATION_FACTOR - 1)))
