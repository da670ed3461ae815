"""Rows as points on a flat map."""

from __future__ import annotations

import numpy as np

# Neither is tuned: they only change how the map looks.
ITERATIONS = 30  # where that is too few, the directions left to choose between are equally good
JITTER = 0.008  # of the map's width, so that rows which fall on one spot show as a cloud


def project(features: np.ndarray) -> np.ndarray:
    """n by 2, from 0 to 1: the rows along the two directions in which they differ most."""
    rng = np.random.default_rng(0)
    points = _spread_over_square(_principal_components(features, rng))
    return np.clip(points + rng.normal(scale=JITTER, size=points.shape), 0, 1)


def _principal_components(features: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The first two, by subspace iteration from a fixed start.

    That takes O(nd) an iteration on any width of table, and keeps the map the same way up as labelled rows join it,
    where a singular vector may flip its sign.
    """
    centred = features - features.mean(axis=0)
    missing_columns = max(0, 2 - centred.shape[1])
    centred = np.pad(centred, [(0, 0), (0, missing_columns)])
    directions = rng.normal(size=(centred.shape[1], 2))
    for _ in range(ITERATIONS):
        directions, triangle = np.linalg.qr(centred.T @ (centred @ directions))
        directions *= np.copysign(1, triangle.diagonal())  # QR leaves the signs open
    return centred @ directions


def _spread_over_square(points: np.ndarray) -> np.ndarray:
    """Each coordinate from 0 to 1, or 0.5 if it does not vary."""
    offsets = points - np.median(points, axis=0)
    typical = np.abs(offsets).mean(axis=0)
    varies = typical > 1e-9 * typical.max()  # Otherwise rounding noise would be stretched across the map.
    eased = np.arcsinh(offsets[:, varies] / (2 * typical[varies]))  # so that a few outliers leave room for the rest
    spread = np.full(points.shape, 0.5)
    spread[:, varies] = (eased - eased.min(axis=0)) / np.ptp(eased, axis=0)
    return spread
