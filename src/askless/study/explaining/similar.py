"""The labelled rows that are most like a given one, above all in the columns that moved its decision."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from askless.study.pool.features import Features
from askless.study.pool.mixing import column_bundles

# These were set by hand.
_SHOWN = 5
_SAMPLE_ROWS = 256  # on which each column's spread is measured
_EVEN_SHARE = 0.5  # Of the weight, which all columns share equally. The rest goes by their effects.
_FARTHEST = 4  # times the usual distance. A rare value in one column must not outweigh all the others.


def most_similar(
    features: Features, row: int, labelled: np.ndarray, effects: Mapping[tuple[int, ...], float]
) -> dict[int, float]:
    """By position, the most similar first: 1 for equal features, and 0 for rows as unlike as two random ones."""
    labelled = labelled[labelled != row]
    if not len(labelled):
        return {}
    origins = features.encoder.origins_
    bundles = column_bundles(features)
    groups = np.arange(features.width) if origins is None else bundles[origins]
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    usual = 2 * np.bincount(groups, features.at(features.sample[:_SAMPLE_ROWS]).var(axis=0))
    weights = np.full(len(usual), 1 / len(usual))
    if origins is not None and effects:
        moved = np.bincount([bundles[places[0]] for places in effects], np.abs(list(effects.values())), len(usual))
        weights = _EVEN_SHARE * weights + (1 - _EVEN_SHARE) * moved[: len(usual)] / moved.sum()
    own = features.at(np.array([row]))

    def distances(positions: np.ndarray) -> np.ndarray:
        by_group = np.zeros((len(usual), len(positions)))
        np.add.at(by_group, groups[starts], np.add.reduceat(np.square(features.at(positions) - own), starts, 1).T)
        return weights @ np.minimum(by_group / usual[:, None].clip(min=1e-12), _FARTHEST)

    found = np.concatenate(list(map(distances, features.blocks(labelled))))
    nearest = np.argsort(found, stable=True)[:_SHOWN]
    return {int(labelled[place]): max(1 - float(found[place]), 0.0) for place in nearest}
