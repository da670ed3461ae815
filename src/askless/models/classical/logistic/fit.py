"""Penalised multinomial logistic regression on plain arrays: the loss, its derivatives and the evidence.

K classes have K - 1 rows of weights W. A row x of the design has the scores QWx, where Q is `contrasts(K)`, so no class
is a baseline, and each weight in the log odds of any two classes has the prior N(0, 1 / precision).
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert, lapack

from askless.errors import AsklessError
from askless.numerics.rows import row_blocks
from askless.numerics.softmax import from_log_odds

# The Hessian of this many weights takes 275 MiB.
HESSIAN_WEIGHTS = 6_000


@cache
def contrasts(n_classes: int) -> np.ndarray:
    """K by K - 1, with orthogonal columns that sum to 0, and any two rows at distance 1."""
    return -helmert(n_classes).T / np.sqrt(2)


def row_hessians(probabilities: np.ndarray) -> np.ndarray:
    """K - 1 by K - 1 by n: Qᵀ(diag p - ppᵀ)Q, the Hessian of each row's loss, from K by n probabilities."""
    if len(probabilities) == 2:
        return (probabilities[0] * probabilities[1])[None, None]
    Q = contrasts(len(probabilities))
    means = Q.T @ probabilities
    return (Q.T[:, None] * Q.T) @ probabilities - means[:, None] * means


class _Evaluation(NamedTuple):
    probabilities: np.ndarray
    loss: float
    gradient: np.ndarray


def _evaluate_classes(scores: np.ndarray, targets: np.ndarray) -> _Evaluation:
    """For some rows' K - 1 by n scores Wx: their probabilities, their loss, and its gradient in those scores."""
    Q = contrasts(len(targets))
    by_class = np.dot(Q, scores)
    by_class -= by_class.max(axis=0)
    of_labels = np.einsum("ki,ki", by_class, targets)
    probabilities = np.exp(by_class, out=by_class)
    totals = probabilities.sum(axis=0)
    probabilities /= totals
    return _Evaluation(probabilities, np.log(totals).sum() - of_labels, Q.T @ (probabilities - targets))


def _evaluate_two_classes(scores: np.ndarray, targets: np.ndarray) -> _Evaluation:
    """The same at half the cost, where the one score is the log odds of the second class."""
    (log_odds,) = scores
    probabilities = from_log_odds(log_odds).T
    # The smaller probability may have underflowed, so its logarithm is taken as the larger one's less the gap.
    gaps = np.maximum(log_odds, 0) - log_odds * targets[1]
    loss = gaps.sum() - np.log(np.maximum(*probabilities)).sum()
    return _Evaluation(probabilities, loss, probabilities[1:] - targets[1:])


@dataclass
class LogisticFit:
    """The loss, its derivatives and the probabilities at one set of weights.

    Attributes:
        design: n by p, with the column of ones first.
        targets: K by n, each row's class, one-hot.
        precisions: The prior precision of each of the p terms.
        weights: K - 1 by p.
    """

    design: np.ndarray
    targets: np.ndarray
    precisions: np.ndarray
    weights: np.ndarray

    def at(self, weights: np.ndarray) -> LogisticFit:
        """The same problem at other weights."""
        return LogisticFit(self.design, self.targets, self.precisions, weights)

    def moved(self, step: np.ndarray) -> LogisticFit:
        """The same problem after subtracting a flat step from the weights."""
        return self.at(self.weights - step.reshape(self.weights.shape))

    @property
    def probabilities(self) -> np.ndarray:
        """Each row's class probabilities, K by n."""
        return self._evaluation.probabilities

    @property
    def loss(self) -> float:
        """The negative log of likelihood times prior, without the prior's constant."""
        return self._evaluation.loss

    @property
    def gradient(self) -> np.ndarray:
        """The gradient of the loss, flattened."""
        return self._evaluation.gradient

    @cached_property
    def _evaluation(self) -> _Evaluation:
        """One pass over the rows gives all three."""
        evaluate = _evaluate_two_classes if len(self.targets) == 2 else _evaluate_classes
        probabilities = np.empty(self.targets.shape)
        gradient = self.precisions * self.weights
        loss = np.vdot(gradient, self.weights) / 2
        for block in self._blocks():
            rows = self.design[block]
            of_block = evaluate(self.weights @ rows.T, self.targets[:, block])
            probabilities[:, block] = of_block.probabilities
            loss += of_block.loss
            gradient += of_block.gradient @ rows
        return _Evaluation(probabilities, float(loss), gradient.ravel())

    def _blocks(self) -> list[slice]:
        """Blocks of rows that stay in the cache from one product to the next."""
        numbers_per_row = self.design.shape[1] + 4 * len(self.targets)
        return row_blocks(len(self.design), max(2**17 // numbers_per_row, 1024))

    @cached_property
    def hessian_factor(self) -> np.ndarray:
        """The upper triangular U with UᵀU the Hessian, for the weights read row by row."""
        n_scores, n_terms = self.weights.shape
        size = self.weights.size
        if size > HESSIAN_WEIGHTS:
            raise AsklessError(
                f"This logistic model has {size:,} weights, and leave-one-out and evidence handle {HESSIAN_WEIGHTS:,}. "
                "Use fewer columns, or degree 1."
            )
        hessian = np.zeros((n_scores, n_terms, n_scores, n_terms))
        for block in self._blocks():
            rows = self.design[block]
            by_row = row_hessians(self.probabilities[:, block])
            for score in range(n_scores):  # LAPACK reads one triangle only.
                weighted = (by_row[score, : score + 1, None] * rows.T).reshape(-1, len(rows))
                hessian[score, :, : score + 1] += (rows.T @ weighted.T).reshape(n_terms, -1, n_terms)
        matrix = hessian.reshape(size, size)
        diagonal = matrix.reshape(-1)[:: size + 1]
        # With next to no penalty, collinear terms leave flat directions. Damping the step does not move the optimum.
        diagonal += np.tile(self.precisions, n_scores) + 1e-12 * diagonal.max() + 1e-300
        upper, failed = lapack.dpotrf(matrix.T, overwrite_a=True)
        if failed:
            raise AsklessError("The logistic fit lost all its precision. Scale the columns, or raise the penalty.")
        return upper

    def log_evidence(self) -> float:
        """Laplace's approximation to log p(y|X), at the optimum."""
        if not self.weights.size:
            return 0.0
        log_prior_constant = len(self.weights) * np.log(self.precisions).sum() / 2
        half_log_determinant = np.log(self.hessian_factor.diagonal()).sum()
        return float(log_prior_constant - self.loss - half_log_determinant)
