"""Evidence for models that have no closed form of p(y|X): how well they predict each label from the rows before it."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.special import logsumexp

from askless.numerics.threads import on_cores

ORDERS = 8  # Set by hand. Each costs one pass over the rows.


def mean_over_orders(log_product: Callable[[np.ndarray], float], rows: int, seed: int) -> float:
    """The log of the mean, over seeded orders of the rows, of Πₜ p(yₜ | xₜ, earlier rows)."""
    rng = np.random.default_rng(seed)
    orders = [rng.permutation(rows) for _ in range(ORDERS)]
    return float(logsumexp(on_cores(log_product, orders)) - np.log(ORDERS))
