"""Joining the scores of several models into one set of probabilities."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from askless.numerics.softmax import softmax_in_place

_SPREAD = 0.2  # The prior standard deviation of one member's weight.
_TOGETHER = 0.7  # That of their sum.
_LEAN = 0.3  # That of the lean toward a class.


class Blend:
    """softmax(lean + Σ wₘ tₘ sₘ) over members m with scores s, fitted to their held-out scores.

    The temperature t puts each member on the scale of log probabilities. The weights w are then fitted together, under
    a firm pull toward equal: on a few hundred actively chosen labels, most differences between members are chance.

    Attributes:
        weights: Each member's share, summing to 1.
    """

    def __init__(self, held_out: Sequence[np.ndarray], codes: np.ndarray) -> None:
        scores = np.stack([(member - member.mean(axis=1, keepdims=True)).T for member in held_out], dtype=float)
        members, classes, rows = scores.shape
        sizes = np.sqrt(np.square(scores).mean(axis=(1, 2))) + 1e-9
        one = np.ones(1)
        temperatures = np.array(
            [
                max(fit_weights(member[None] / size, codes, one, one[None])[0], 0.1) / size
                for member, size in zip(scores, sizes, strict=True)
            ]
        )
        leans = np.broadcast_to(np.eye(classes)[:, :, None], (classes, classes, rows))
        covariance = np.diag(np.repeat([_SPREAD**2, _LEAN**2], [members, classes]))
        covariance[:members, :members] += (_TOGETHER / members) ** 2
        mean = np.repeat([1 / members, 0], [members, classes])
        terms = np.concatenate([scores * temperatures[:, None, None], leans])
        fitted = fit_weights(terms, codes, mean, covariance, positive=members)
        weights, self._leans = fitted[:members] + 1e-3, fitted[members:]
        self.weights, self._factors = weights / weights.sum(), weights * temperatures

    def probabilities(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        """n by K, from each member's n by K scores."""
        total = sum(factor * member for factor, member in zip(self._factors, scores, strict=True)) + self._leans
        return softmax_in_place(np.ascontiguousarray(total.T)).T


def fit_weights(
    terms: np.ndarray, codes: np.ndarray, mean: np.ndarray, covariance: np.ndarray, positive: int = 0
) -> np.ndarray:
    """The most probable w, under a normal prior, when row i is of class k with odds exp(Σₘ wₘ terms[m, k, i]).

    The first `positive` weights may not be negative. Newton's method, with steps kept short enough to be safe.
    """
    precision, weights = np.linalg.inv(covariance), mean.astype(float)
    flat, observed = terms.reshape(len(terms), -1), terms[:, codes, np.arange(len(codes))].sum(axis=1)
    for _ in range(20):
        weighted = terms * softmax_in_place((weights @ flat).reshape(terms.shape[1:]))
        expected = weighted.sum(axis=1)
        slope = observed - expected.sum(axis=1) - precision @ (weights - mean)
        curvature = weighted.reshape(flat.shape) @ flat.T - expected @ expected.T + precision
        free = (weights > 0) | (slope > 0) | (np.arange(len(weights)) >= positive)
        step = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        size = np.abs(step).max(initial=0)
        weights[free] += step / max(1, size)
        weights[:positive] = weights[:positive].clip(min=0)
        if size < 0.02:
            break
    return weights
