"""Leave-one-out for logistic regression: a Newton step for each row, and a refit where that is not enough."""

from __future__ import annotations

import numpy as np
from scipy.linalg import lapack

from askless.models.classical.logistic.fit import LogisticFit, contrasts, curvatures, optimum
from askless.numerics.rows import row_blocks
from askless.numerics.softmax import softmax_in_place

# A row is refitted unless its probabilities are thought to be this close already.
TOLERANCE = 0.004
_SHARED_STEPS = 12


def held_out(fit: LogisticFit) -> np.ndarray:
    """n by K: each row's probabilities under the optimum for the other rows."""
    steps = _Steps(fit)
    probabilities = steps.probabilities(steps.scores)
    lone = fit.targets.sum(axis=1) @ fit.targets == 1
    doubtful = np.flatnonzero(_unsure(probabilities, steps.error_bounds()) & ~lone)
    for block in row_blocks(len(doubtful), max(1, 2**16 // fit.targets.size)):
        probabilities[:, doubtful[block]] = steps.refit(doubtful[block])
    for row in np.flatnonzero(lone).tolist():
        probabilities[:, row] = _refit_alone(fit, row, fit.weights)
    return probabilities.T


class _Steps:
    """Newton steps for the problems that each lack one row, all from one factored Hessian H = UᵀU.

    Row i adds GᵢᵀAᵢGᵢ to the Hessian, where Gᵢ maps weights to its K - 1 scores and Aᵢ is its curvature. With
    Bᵢ = GᵢH⁻¹Gᵢᵀ and rᵢ the slope of its loss, leaving it out moves its scores by (I - BᵢAᵢ)⁻¹Bᵢrᵢ.
    """

    def __init__(self, fit: LogisticFit) -> None:
        self.fit, self.Q = fit, contrasts(len(fit.targets))
        sides = len(fit.weights)
        self.whitening = lapack.dtrtri(fit.root)[0]
        self.leverages = np.empty((len(fit.design), sides, sides))
        for block in row_blocks(len(fit.design), max(64, 2**20 // (sides * fit.weights.size))):
            white = self._white(block)
            self.leverages[block] = np.einsum("iap,ibp->iab", white, white, optimize=sides > 3)
        self.bends = curvatures(fit.probabilities).transpose(2, 0, 1)
        kept = np.eye(sides) - self.bends @ self.leverages
        self.boosts = 1 / kept if sides == 1 else np.linalg.inv(kept)
        self.slopes = (fit.probabilities - fit.targets).T @ self.Q
        self.pushes = _times(self.boosts, self.slopes)
        self.moves = _times(self.leverages, self.pushes)
        self.scores = fit.design @ fit.weights.T + self.moves
        # How uncertain each row's scores are without it: the trace of (I - BᵢAᵢ)⁻¹Bᵢ.
        self.variances = np.abs(np.einsum("iab,iba->i", self.leverages, self.boosts))
        # A step of length δ in the Hessian's norm moves a score of variance v by at most δ√v.
        self.lengths = np.sqrt(np.abs(np.einsum("ia,ia->i", self.slopes, self.moves)))
        own = np.einsum("iaa->i", self.leverages)
        self.widest_moves = self.lengths * np.sqrt(own.max() * self.variances / own)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return softmax_in_place(self.Q @ scores.T)

    def error_bounds(self) -> np.ndarray:
        """How far one step can leave each row's scores from a refit's.

        The step assumes that no row's curvature changes, and each does by at most the exponential of its move.
        """
        return self.lengths * np.sqrt(self.variances) * np.expm1(np.minimum(self.widest_moves, 50)) / 2

    def refit(self, rows: np.ndarray) -> np.ndarray:
        """K by len(rows): go on from the first step, for all the rows at once, by conjugate gradients.

        Each row's downdated Hessian is its preconditioner, so a step costs two products with the design.
        """
        fit, result = self.fit, np.empty((len(self.Q), len(rows)))
        white, left = self._white(rows), np.arange(len(rows))
        weights = fit.weights + self._unwhiten(np.einsum("ia,iap->ip", self.pushes[rows], white))
        direction, before = np.zeros((len(rows), fit.weights.size)), np.zeros((len(rows), fit.weights.size))
        last_gain = np.ones(len(rows))
        for _ in range(_SHARED_STEPS):
            out, each = rows[left], np.arange(len(left))
            probabilities = softmax_in_place(self._scores(weights))
            result[:, left] = probabilities[:, each, out]
            errors = probabilities - fit.targets[:, None]
            errors[:, each, out] = 0
            slopes = np.einsum("ka,kip->iap", self.Q, errors @ fit.design) + fit.precisions * weights
            gradient = slopes.reshape(len(left), -1) @ self.whitening
            pull = _times(self.boosts[out], _times(self.bends[out], _times(white, gradient)))
            step = gradient + np.einsum("ia,iap->ip", pull, white)
            gain = np.abs(np.einsum("ip,ip->i", gradient, step))
            # The full fit's curvature can overstate what is left without the row.
            margins = 2 * np.exp(np.minimum(self.widest_moves[out], 3))
            going = _unsure(result[:, left], margins * np.sqrt(gain * self.variances[out]))
            if not going.any():
                return result
            conjugate = np.maximum(np.einsum("ip,ip->i", gradient - before, step) / last_gain, 0)
            direction = (step + conjugate[:, None] * direction)[going]
            left, weights, white = left[going], weights[going], white[going]
            before, last_gain = gradient[going], gain[going]
            change = self._unwhiten(direction)
            bend = self._bend(change, probabilities[:, going], rows[left])
            # Far from the optimum the curvature can vanish, and a step from it would have no bound.
            size = np.einsum("ip,ip->i", before, direction) / np.maximum(bend, last_gain / 8)
            weights -= size[:, None, None] * change
        for index, start in zip(left, weights, strict=True):
            nearer = min(fit.weights, start, key=lambda guess: fit.at(guess).loss)
            result[:, index] = _refit_alone(fit, rows[index], nearer)
        return result

    def _white(self, rows: slice | np.ndarray) -> np.ndarray:
        """GᵢU⁻¹ for these rows."""
        sides, terms = self.fit.weights.shape
        return (self.fit.design[rows] @ self.whitening.reshape(sides, terms, -1)).transpose(1, 0, 2)

    def _unwhiten(self, steps: np.ndarray) -> np.ndarray:
        return (steps @ self.whitening.T).reshape(-1, *self.fit.weights.shape)

    def _scores(self, weights: np.ndarray) -> np.ndarray:
        """K by m by n: every row's scores under each of m sets of weights."""
        return np.einsum("ka,iap->kip", self.Q, weights) @ self.fit.design.T

    def _bend(self, changes: np.ndarray, probabilities: np.ndarray, out: np.ndarray) -> np.ndarray:
        """The second derivative of each problem's objective along its change of weights."""
        moves = self._scores(changes)
        moves[:, np.arange(len(out)), out] = 0
        weighted = probabilities * moves
        means = weighted.sum(axis=0)
        variances = np.einsum("kin,kin->i", weighted, moves) - np.einsum("in,in->i", means, means)
        return variances + np.einsum("iap,iap,p->i", changes, changes, self.fit.precisions)


def _refit_alone(fit: LogisticFit, row: int, start: np.ndarray) -> np.ndarray:
    """The K probabilities of a row after a plain refit on the others, and on the classes that they have."""
    targets = np.delete(fit.targets, row, axis=1)
    present = targets.any(axis=1)
    Q = contrasts(int(present.sum()))
    weights = 2 * Q.T @ contrasts(len(targets))[present] @ start
    refitted = optimum(LogisticFit(np.delete(fit.design, row, axis=0), targets[present], fit.precisions, weights))
    probabilities = np.zeros(len(targets))
    probabilities[present] = softmax_in_place(Q @ refitted.weights @ fit.design[row])
    return probabilities


def _unsure(probabilities: np.ndarray, score_errors: np.ndarray) -> np.ndarray:
    """Whether errors of this size in the log odds could move a probability by more than the tolerance."""
    spread = (probabilities * (1 - probabilities)).max(axis=0) + 1e-16
    return ~(spread * np.expm1(np.minimum(score_errors, 50)) <= TOLERANCE)


def _times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.einsum("iab,ib->ia", matrices, vectors)
