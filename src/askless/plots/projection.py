"""Rows as points on a flat map."""

from __future__ import annotations

import numpy as np

ROUNDS = 30  # of subspace iteration; where that is too few, the directions left to choose between are equally good
SCATTER = 0.008  # of the map's width, so that rows which fall on one spot show as a cloud


def project(features: np.ndarray) -> np.ndarray:
    """n by 2, from 0 to 1: the rows along the two directions in which they differ most.

    The directions come from subspace iteration with a fixed start. That takes O(nd) a round on any width of table,
    and keeps the map the same way up as labelled rows join it, where a singular vector may flip its sign.
    """
    centred = features - features.mean(axis=0)
    centred = np.pad(centred, [(0, 0), (0, max(0, 2 - centred.shape[1]))])
    rng = np.random.default_rng(0)
    directions = rng.normal(size=(centred.shape[1], 2))
    for _ in range(ROUNDS):
        directions, triangle = np.linalg.qr(centred.T @ (centred @ directions))
        directions *= np.copysign(1, triangle.diagonal())
    points = centred @ directions
    points -= np.median(points, axis=0)
    typical = np.abs(points).mean(axis=0)
    varies = typical > 1e-9 * typical.max()  # Otherwise rounding noise would be stretched across the map.
    eased = np.arcsinh(points[:, varies] / (2 * typical[varies]))  # so that a few outliers leave room for the rest
    points = np.full(points.shape, 0.5)
    points[:, varies] = (eased - eased.min(axis=0)) / np.ptp(eased, axis=0)
    return np.clip(points + rng.normal(scale=SCATTER, size=points.shape), 0, 1)
