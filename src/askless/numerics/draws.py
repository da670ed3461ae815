"""Random draws for compiled code. Numba keeps their state for each thread, apart from NumPy's."""

from __future__ import annotations

import numpy as np

from askless.numerics.compiled import compiled


@compiled
def seed_draws(seed: int) -> None:
    """Start this thread's draws afresh."""
    np.random.seed(seed)  # noqa: NPY002


@compiled
def draw_uniform() -> float:
    """A number from 0 up to 1."""
    return np.random.random()  # noqa: NPY002


@compiled
def draw_index(size: int) -> int:
    """A whole number from 0 to `size` - 1."""
    return int(draw_uniform() * size)


@compiled
def draw_without_replacement(items: np.ndarray, place: int) -> int:
    """One step of a Fisher-Yates shuffle: swap a random item from `place` on into `place`, and return it."""
    other = place + draw_index(len(items) - place)
    items[place], items[other] = items[other], items[place]
    return items[place]
