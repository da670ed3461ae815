"""The labelled rows that are most like a given one, above all in the columns that moved its decision."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from askless.features import TableEncoder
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
    embedded = features.encoder.embedded_ if isinstance(features.encoder, TableEncoder) else []

    def distances(positions: np.ndarray) -> np.ndarray:
        others = features.at(positions)
        squares = np.zeros((len(usual), len(positions)))
        np.add.at(squares, groups[starts], np.add.reduceat(np.square(others - own), starts, 1).T)
        ratios = np.minimum(squares / usual[:, None].clip(min=1e-12), _FARTHEST)
        for column in embedded:  # The zeros of an empty cell are near every text or picture, and like none.
            is_one_empty = others[:, column.span].any(axis=1) != own[:, column.span].any()
            ratios[bundles[column.origin], is_one_empty] = _FARTHEST
        return weights @ ratios

    found = np.concatenate(list(map(distances, features.blocks(labelled))))
    nearest = np.argsort(found, stable=True)[:_SHOWN]
    return {int(labelled[place]): max(1 - float(found[place]), 0.0) for place in nearest}
