"""Joining the scores of several models into one set of log odds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from askless.numerics.rows import spread_sample
from askless.numerics.softmax import softmax_in_place

# Prior standard deviations. Chosen with benchmarks/paired.py, on the tables that it tunes on.
_TOTAL_DEVIATION = 0.7  # Of the sum of the weights.
_INTERCEPT_DEVIATION = 1.2  # Of a class's intercept, times the classes: with many, each has few rows to fit it on.
_LEAST_SHARE = 0.08  # A member with less is dropped, which costs no accuracy and spares its predictions.
_LEAST_FACTOR = 0.1  # Of scores whose root mean square is 1, so that no member is turned upside down.
_LEAST_WEIGHT = 1e-3  # So that the weights have a sum to be shares of.
_NEWTON_STEPS = 20
_NEWTON_TOLERANCE = 0.02
BLEND_ROWS = 3000  # Labels that a blend and its calibration are fitted on. A bound on the work, set by hand.


class Prior(NamedTuple):
    """Of one member's weight.

    Attributes:
        mean: Against the other members' means.
        deviation: The standard deviation, where the means sum to 1.
    """

    mean: float
    deviation: float


class Blend:
    """b + Σ wₘ tₘ sₘ over members m with scores s, fitted to their held-out scores. b has an intercept for each class.

    The factor t puts each member on the scale of log probabilities. The weights w are then fitted together, under
    firm priors: on a few hundred actively chosen labels, most differences between members are chance.

    Args:
        held_out: Each member's n by K scores.
        rows: Which of the n to fit on.

    Attributes:
        weights: Each member's share, summing to 1. It is 0 for one that is dropped.
        kept: The numbers of the other members.
    """

    def __init__(
        self, held_out: Sequence[np.ndarray], priors: Sequence[Prior], codes: np.ndarray, rows: np.ndarray
    ) -> None:
        n_members = len(held_out)
        n_classes = held_out[0].shape[1]
        codes = codes[rows]
        factors = np.empty(n_members)
        terms = np.empty((n_members, n_classes, len(rows)))
        for number, scores in enumerate(held_out):
            centred = scores - scores.mean(axis=1, keepdims=True, dtype=float)
            size = np.sqrt(np.square(centred).mean()) + 1e-9
            terms[number] = centred[rows].T / size
            factor = _log_odds_factor(terms[number], codes)
            terms[number] *= factor
            factors[number] = factor / size

        weights, self._intercepts = _weights_and_intercepts(terms, codes, priors)
        self.kept = np.flatnonzero(weights >= _LEAST_SHARE * weights.sum()).tolist()
        if len(self.kept) < n_members:
            kept_priors = [priors[number] for number in self.kept]
            weights, self._intercepts = _weights_and_intercepts(terms[self.kept], codes, kept_priors)
        self.weights = np.bincount(self.kept, weights / weights.sum(), n_members)
        self._factors = weights * factors[self.kept]

    def scores(self, by_member: Sequence[np.ndarray]) -> np.ndarray:
        """n by K log odds, from each kept member's n by K scores."""
        weighted = (factor * scores for factor, scores in zip(self._factors, by_member, strict=True))
        return sum(weighted) + self._intercepts


def _weights_and_intercepts(
    terms: np.ndarray, codes: np.ndarray, priors: Sequence[Prior]
) -> tuple[np.ndarray, np.ndarray]:
    n_members, n_classes, _ = terms.shape
    means, deviations = np.transpose(priors)
    means = means / means.sum()
    covariance = np.diag(np.append(deviations, np.full(n_classes, _INTERCEPT_DEVIATION / n_classes)) ** 2)
    covariance[:n_members, :n_members] += (_TOTAL_DEVIATION / n_members) ** 2
    fitted = fit_weights(terms, codes, np.append(means, np.zeros(n_classes)), covariance, positive=n_members)
    return fitted[:n_members] + _LEAST_WEIGHT, fitted[n_members:]


def rows_to_blend_on(codes: np.ndarray) -> np.ndarray:
    """The labelled rows whose held-out scores the blend and its calibration are fitted on.

    The only row of a class is left out: the members without it have never seen that class, so its score says nothing.
    """
    rows = np.flatnonzero(np.bincount(codes)[codes] > 1)
    return rows[spread_sample(len(rows), BLEND_ROWS)]


def _log_odds_factor(scores: np.ndarray, codes: np.ndarray) -> float:
    """What turns one member's K by n held-out scores, whose root mean square is 1, into log odds."""
    (factor,) = fit_weights(scores[None], codes, mean=np.ones(1), covariance=np.eye(1))
    return max(factor, _LEAST_FACTOR)


def fit_weights(
    terms: np.ndarray, codes: np.ndarray, mean: np.ndarray, covariance: np.ndarray, positive: int = 0
) -> np.ndarray:
    """The most probable w, under a normal prior, when row i is of class k with odds exp(Σₘ wₘ terms[m, k, i]).

    If the prior has K entries more than there are terms, the last K weights are intercepts, one added to each class.
    The first `positive` weights may not be negative. Newton's method, with each step halved until it gains: with many
    classes the likelihood is far from quadratic, and whole steps can swing to and fro without end.
    """
    precision = np.linalg.inv(covariance)
    n_terms, n_classes, n_rows = terms.shape
    has_intercepts = len(mean) > n_terms
    flat = terms.reshape(n_terms, n_classes * n_rows)
    rows = np.arange(n_rows)
    observed = terms[:, codes, rows].sum(axis=1)
    if has_intercepts:
        observed = np.append(observed, np.bincount(codes, minlength=n_classes))
    unbounded = np.arange(len(mean)) >= positive

    def evaluate(weights: np.ndarray) -> tuple[np.ndarray, float]:
        """The K by n probabilities, and the log posterior."""
        scores = (weights[:n_terms] @ flat).reshape(n_classes, n_rows)
        if has_intercepts:
            scores += weights[n_terms:, None]
        probabilities = softmax_in_place(scores)
        log_likelihood = np.log(probabilities[codes, rows] + 1e-300).sum()
        return probabilities, log_likelihood - (weights - mean) @ precision @ (weights - mean) / 2

    weights = mean.astype(float)
    probabilities, log_posterior = evaluate(weights)
    for _ in range(_NEWTON_STEPS):
        expected, information = _moments(terms, probabilities, has_intercepts)
        gradient = observed - expected - precision @ (weights - mean)
        hessian = information + precision
        free = (weights > 0) | (gradient > 0) | unbounded
        step = np.zeros(len(weights))
        step[free] = np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        step /= max(1, np.abs(step).max())
        while True:
            trial = np.where(unbounded, weights + step, np.maximum(weights + step, 0))
            if np.abs(step).max() < _NEWTON_TOLERANCE:
                return trial
            probabilities, trial_log_posterior = evaluate(trial)
            if trial_log_posterior >= log_posterior:
                break
            step /= 2
        weights, log_posterior = trial, trial_log_posterior
    return weights


def _moments(terms: np.ndarray, probabilities: np.ndarray, has_intercepts: bool) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the covariance of the terms over a row's classes, each summed over the rows.

    An intercept's term is 1 for its class and 0 for the others. Written out, those would take K by K by n numbers.
    """
    weighted = terms * probabilities
    means = weighted.sum(axis=1)
    products = weighted.reshape(len(terms), -1) @ terms.reshape(len(terms), -1).T
    if has_intercepts:
        by_class = weighted.sum(axis=2)
        products = np.block([[products, by_class], [by_class.T, np.diag(probabilities.sum(axis=1))]])
        means = np.vstack([means, probabilities])
    return means.sum(axis=1), products - means @ means.T
