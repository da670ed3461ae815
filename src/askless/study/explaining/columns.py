"""The columns and hints that moved a decision. One is taken away by putting other rows' cells in its place."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from askless.hints import NO_HINT
from askless.models.informed.inputs import Inputs
from askless.numerics.rows import row_blocks
from askless.study.explaining.effects import largest_effects
from askless.study.pool.features import BLOCK_CELLS, Features
from askless.study.pool.inputs import PoolInputs
from askless.study.pool.mixing import Mixer, column_bundles

# These bound the time. They were chosen on the tables that benchmarks/explain.py tunes on.
_NAMED = 5
_DONORS = 32
_CANDIDATES = 256  # that the donors are picked from
_SCREENED_ROWS = 800  # that the model is given in one round of screening, unless that leaves fewer donors than:
_FEWEST_DONORS = 3
_MOST_GROUPS = 128


class CellEffects(NamedTuple):
    """The largest first.

    Attributes:
        columns: By the places of the used columns. Several together hold an embedding.
        hints: By source.
    """

    columns: dict[tuple[int, ...], float]
    hints: dict[str, float]


def cell_effects(pool: PoolInputs, row: int, probability: Callable[[Inputs], np.ndarray]) -> CellEffects:
    """`probability` gives that of the decision, for each of some rows."""
    features = pool.features
    donors = _typical_rows(features)
    mixer = Mixer(pool, np.array([row]), donors)
    bundles = column_bundles(features)
    n_bundles = bundles.max() + 1
    hinted = [number for number, hints in enumerate(pool.hints) if hints.at(np.array([row]))[0][0] != NO_HINT]

    def mean_over(n_donors: int, is_away: np.ndarray) -> np.ndarray:
        is_hint_away = np.zeros((len(is_away), len(pool.hints)), bool)
        is_hint_away[:, hinted] = is_away[:, n_bundles:]
        versions, its_donors = np.divmod(np.arange(len(is_away) * n_donors), n_donors)
        found = []
        for block in row_blocks(len(versions), max(BLOCK_CELLS // features.width, 1)):
            some = versions[block]
            mixed = mixer.mixed(np.zeros_like(some), its_donors[block], is_away[:, bundles][some], is_hint_away[some])
            found.append(probability(mixed))
        return np.concatenate(found).reshape(-1, n_donors).mean(axis=1)

    def rough(is_away: np.ndarray) -> np.ndarray:
        return mean_over(min(max(_SCREENED_ROWS // len(is_away), _FEWEST_DONORS), len(donors)), is_away)

    def exact(is_away: np.ndarray) -> np.ndarray:
        return mean_over(len(donors), is_away)

    effects = CellEffects({}, {})
    for part, effect in largest_effects(rough, exact, n_bundles + len(hinted), _NAMED, _MOST_GROUPS).items():
        if part < n_bundles:
            effects.columns[tuple(np.flatnonzero(bundles == part).tolist())] = effect
        else:
            effects.hints[pool.hints[hinted[part - n_bundles]].source] = effect
    return effects


def _typical_rows(features: Features) -> np.ndarray:
    """Rows whose first few already have about the pool's mean features. This is herding (Welling, 2009)."""
    candidates = features.sample[:_CANDIDATES]
    centred = features.at(candidates)
    centred = centred - centred.mean(axis=0)
    standard = centred / centred.std(axis=0).clip(min=1e-12)
    # The lengths count too, or only the most average rows would be picked.
    squares = np.square(standard).sum(axis=1)
    spreads = (squares - squares.mean()) / max(squares.std(), 1e-12)
    moments = np.column_stack([standard, spreads * standard.shape[1] ** 0.5])
    products = moments @ moments.T
    imbalances = np.zeros(len(candidates))
    picked = []
    for _ in range(min(_DONORS, len(candidates))):
        picked.append(imbalances.argmin())
        imbalances += products[picked[-1]]
        imbalances[picked[-1]] = np.inf
    return candidates[picked]
