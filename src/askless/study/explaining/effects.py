"""The few parts of a row that move a probability most, found by taking parts away.

A part is a column, a hint or a word. Each is first screened, by taking away only it and all but it. The best few then
share what they do together by their exact Shapley values (Shapley, 1953), while the rest of the row stays.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import permutations

import numpy as np

# Versions of the row by parts, True where a part is taken away, to the probability of each version.
Probe = Callable[[np.ndarray], np.ndarray]

# A part that speaks for the decision comes before any that speaks against it, if its effect is this share of the
# largest. Chosen on the tables that benchmarks/explain.py tunes on.
_MAIN_SHARE = 0.15
_CLEARLY = 0.02  # By so much, summed over its steps, another order must undo the decision faster. Chosen likewise.
_ROUNDING = 1e-6  # The default model works in single precision.


def largest_effects(rough: Probe, exact: Probe, n_parts: int, count: int, most_groups: int) -> dict[int, float]:
    """The effects of up to `count` parts, by part: the main ones for the decision, and then the others by size.

    `rough` screens the parts, in groups if they are more than `most_groups`.
    """
    parts = _shortlist(rough, n_parts, count, most_groups)
    subsets = (np.arange(2 ** len(parts))[:, None] >> np.arange(len(parts)) & 1).astype(bool)
    is_away = np.zeros((len(subsets), n_parts), bool)
    is_away[:, parts] = subsets
    probabilities = exact(is_away)
    effects = _shapley_values(probabilities, subsets)
    main, others = np.split(_ranking(effects), [_are_main(effects).sum()])
    order = [*_fastest_first(main, probabilities), *others]
    shown = (place for place in order if abs(effects[place]) > _ROUNDING)
    return {int(parts[place]): float(effects[place]) for place in shown}


def _shortlist(probe: Probe, n_parts: int, count: int, most_groups: int) -> np.ndarray:
    parts = np.arange(n_parts)
    while len(parts) > count:
        groups = np.array_split(parts, min(len(parts), max(most_groups, 3 * count)))
        effects = _screened(probe, groups, n_parts)
        # The last place goes to the largest effect that is left, which may be against the decision.
        best, others = np.split(_ranking(effects), [count - 1])
        best = np.append(best, others[np.abs(effects[others]).argmax()])
        parts = np.concatenate([groups[place] for place in best])
    return parts


def _screened(probe: Probe, groups: list[np.ndarray], n_parts: int) -> np.ndarray:
    """The mean of what each group adds to all other parts, and to none. The second finds parts that say the same."""
    alone = np.zeros((len(groups) + 1, n_parts), bool)
    for number, group in enumerate(groups):
        alone[number + 1, group] = True
    without, only = np.split(probe(np.vstack([alone, ~alone])), 2)
    return (without[0] - without[1:] + only[1:] - only[0]) / 2


def _shapley_values(probabilities: np.ndarray, subsets: np.ndarray) -> np.ndarray:
    """Each part's mean fall of the probability, over all orders of taking them away. Subset i has the bits of i."""
    count = subsets.shape[1]
    weights = np.array([1 / (count * math.comb(count - 1, size)) for size in range(count)])
    values = np.empty(count)
    for part in range(count):
        before = np.flatnonzero(~subsets[:, part])
        falls = probabilities[before] - probabilities[before + 2**part]
        values[part] = weights[subsets[before].sum(axis=1)] @ falls
    return values


def _fastest_first(parts: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """The parts in the order given, unless taking them away in another lowers the probability clearly sooner."""
    orders = np.array(list(permutations(parts)), np.intp)
    left = probabilities[np.cumsum(2**orders, axis=1)].sum(axis=1)
    return orders[left.argmin()] if left.min() < left[0] - _CLEARLY else parts


def _ranking(effects: np.ndarray) -> np.ndarray:
    """Places among the effects: the main ones for the decision, and then the others, each by size."""
    return np.lexsort((-np.abs(effects), ~_are_main(effects)))


def _are_main(effects: np.ndarray) -> np.ndarray:
    return effects >= _MAIN_SHARE * np.abs(effects).max(initial=0)
