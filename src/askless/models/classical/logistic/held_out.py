"""Leave-one-out for logistic regression: a Newton step for each row, and a refit where that is not enough."""

from __future__ import annotations

import numpy as np
from scipy.linalg import lapack

from askless.models.classical.logistic.fit import LogisticFit, contrasts, row_hessians
from askless.models.classical.logistic.optimise import optimum
from askless.numerics.rows import row_blocks
from askless.numerics.softmax import softmax_in_place

# A row is refitted unless its probabilities are thought to be this close already. The promise to users is 0.01, and
# the error is only estimated, so this leaves a margin. It was set by hand, as was the number of steps.
TOLERANCE = 0.004
_CONJUGATE_STEPS = 12  # A row that needs more gets a plain refit.


def held_out(fit: LogisticFit, most_refined: int | None = None) -> tuple[np.ndarray, int]:
    """n by K: each row's probabilities under the optimum for the other rows, and how many may miss the tolerance.

    Of the rows that need more than one step, `most_refined` get it: those whose decision is likeliest to change.
    """
    downdates = _Downdates(fit)
    probabilities = softmax_in_place(contrasts(len(fit.targets)) @ downdates.scores.T)
    class_sizes = fit.targets.sum(axis=1)
    alone_in_class = class_sizes @ fit.targets == 1
    inexact = np.flatnonzero(_too_inexact(probabilities, downdates.error_bounds()) & ~alone_in_class)
    second, best = np.sort(probabilities[:, inexact], axis=0)[-2:]
    refined = np.sort(inexact[np.argsort(best - second)[:most_refined]])
    for block in row_blocks(len(refined), max(1, 2**16 // fit.targets.size)):
        probabilities[:, refined[block]] = downdates.refine(refined[block])
    for row in np.flatnonzero(alone_in_class).tolist():
        probabilities[:, row] = _refit_without(fit, row, fit.weights)
    return probabilities.T, len(inexact) - len(refined)


class _Downdates:
    """Newton steps for the problems that each lack one row, all from one factored Hessian H = UᵀU.

    Row i adds GᵢᵀAᵢGᵢ to the Hessian, where Gᵢ maps weights to its K - 1 scores, and Aᵢ is the Hessian of its loss in
    those scores. With the leverage Bᵢ = GᵢH⁻¹Gᵢᵀ and the gradient rᵢ of its loss, leaving it out moves its scores by
    Bᵢ(I - AᵢBᵢ)⁻¹rᵢ. Whitened weights are U times the weights, so that their Hessian is the identity.

    Attributes:
        scores: n by K - 1, each row's scores after its step.
    """

    def __init__(self, fit: LogisticFit) -> None:
        self._fit = fit
        self._contrasts = contrasts(len(fit.targets))
        self._whitening = lapack.dtrtri(fit.hessian_factor)[0]
        n_scores = len(fit.weights)
        leverages = np.empty((len(fit.design), n_scores, n_scores))
        for block in row_blocks(len(fit.design), max(64, 2**20 // (n_scores * fit.weights.size))):
            jacobians = self._jacobians(block)
            leverages[block] = np.einsum("iap,ibp->iab", jacobians, jacobians, optimize=n_scores > 3)

        self._hessians = row_hessians(fit.probabilities).transpose(2, 0, 1)
        remainders = np.eye(n_scores) - self._hessians @ leverages
        self._inflations = 1 / remainders if n_scores == 1 else np.linalg.inv(remainders)  # (I - AᵢBᵢ)⁻¹
        gradients = (fit.probabilities - fit.targets).T @ self._contrasts
        self._inflated_gradients = _times(self._inflations, gradients)
        score_changes = _times(leverages, self._inflated_gradients)
        self.scores = fit.design @ fit.weights.T + score_changes

        # How uncertain each row's scores are without it: the trace of Bᵢ(I - AᵢBᵢ)⁻¹.
        self._variances = np.abs(np.einsum("iab,iba->i", leverages, self._inflations))
        # A step of length δ in the Hessian's norm moves a score of variance v by at most δ√v.
        self._step_lengths = np.sqrt(np.abs(np.einsum("ia,ia->i", gradients, score_changes)))
        traces = np.einsum("iaa->i", leverages)
        self._largest_changes = self._step_lengths * np.sqrt(traces.max() * self._variances / traces)

    def error_bounds(self) -> np.ndarray:
        """How far one step can leave each row's scores from a refit's.

        The step assumes that no row's Hessian changes, and each does by at most the exponential of its scores' change.
        """
        hessian_changes = np.expm1(np.minimum(self._largest_changes, 50))
        return self._step_lengths * np.sqrt(self._variances) * hessian_changes / 2

    def refine(self, rows: np.ndarray) -> np.ndarray:
        """K by len(rows) probabilities: go on from the first step, for all the rows at once, by conjugate gradients.

        Each row's downdated Hessian is its preconditioner, so a step costs two products with the design.
        """
        fit = self._fit
        result = np.empty((len(fit.targets), len(rows)))
        # The arrays below have an entry for each problem that has not yet converged.
        active = np.arange(len(rows))
        jacobians = self._jacobians(rows)
        weights = fit.weights + self._unwhiten(np.einsum("ia,iap->ip", self._inflated_gradients[rows], jacobians))
        directions = np.zeros((len(rows), fit.weights.size))
        previous_gradients = np.zeros_like(directions)
        previous_decrements = np.ones(len(rows))
        for _ in range(_CONJUGATE_STEPS):
            left_out = rows[active]
            probabilities = softmax_in_place(self._class_scores(weights))
            result[:, active] = probabilities[:, np.arange(len(active)), left_out]
            gradients = self._whitened_gradients(weights, probabilities, left_out)
            steps = self._precondition(gradients, jacobians, left_out)
            decrements = np.abs(np.einsum("ip,ip->i", gradients, steps))
            # The full fit's Hessian can overstate what is left without the row.
            margins = 2 * np.exp(np.minimum(self._largest_changes[left_out], 3))
            go_on = _too_inexact(result[:, active], margins * np.sqrt(decrements * self._variances[left_out]))
            if not go_on.any():
                return result

            polak_ribiere = np.einsum("ip,ip->i", gradients - previous_gradients, steps) / previous_decrements
            directions = (steps + np.maximum(polak_ribiere, 0)[:, None] * directions)[go_on]
            active = active[go_on]
            weights = weights[go_on]
            jacobians = jacobians[go_on]
            previous_gradients = gradients[go_on]
            previous_decrements = decrements[go_on]

            changes = self._unwhiten(directions)
            curvatures = self._curvatures(changes, probabilities[:, go_on], rows[active])
            # Far from the optimum the curvature can vanish, and a step from it would have no bound.
            curvatures = np.maximum(curvatures, previous_decrements / 8)
            step_sizes = np.einsum("ip,ip->i", previous_gradients, directions) / curvatures
            weights -= step_sizes[:, None, None] * changes
        for index, reached in zip(active, weights, strict=True):
            start = min(fit.weights, reached, key=lambda guess: fit.at(guess).loss)
            result[:, index] = _refit_without(fit, rows[index], start)
        return result

    def _jacobians(self, rows: slice | np.ndarray) -> np.ndarray:
        """GᵢU⁻¹ for these rows: the map from whitened weights to each row's scores."""
        n_scores, n_terms = self._fit.weights.shape
        return (self._fit.design[rows] @ self._whitening.reshape(n_scores, n_terms, -1)).transpose(1, 0, 2)

    def _unwhiten(self, steps: np.ndarray) -> np.ndarray:
        return (steps @ self._whitening.T).reshape(-1, *self._fit.weights.shape)

    def _class_scores(self, weights: np.ndarray) -> np.ndarray:
        """K by m by n: every row's scores under each of m sets of weights."""
        return np.einsum("ka,iap->kip", self._contrasts, weights) @ self._fit.design.T

    def _whitened_gradients(self, weights: np.ndarray, probabilities: np.ndarray, left_out: np.ndarray) -> np.ndarray:
        """The gradient of each problem's loss, without its row."""
        fit = self._fit
        errors = probabilities - fit.targets[:, None]
        errors[:, np.arange(len(left_out)), left_out] = 0
        gradients = np.einsum("ka,kip->iap", self._contrasts, errors @ fit.design) + fit.precisions * weights
        return gradients.reshape(len(left_out), -1) @ self._whitening

    def _precondition(self, gradients: np.ndarray, jacobians: np.ndarray, left_out: np.ndarray) -> np.ndarray:
        """Each whitened gradient, times the inverse of the Hessian without its row, by Woodbury's identity."""
        in_scores = _times(self._hessians[left_out], _times(jacobians, gradients))
        corrections = _times(self._inflations[left_out], in_scores)
        return gradients + np.einsum("ia,iap->ip", corrections, jacobians)

    def _curvatures(self, changes: np.ndarray, probabilities: np.ndarray, left_out: np.ndarray) -> np.ndarray:
        """The second derivative of each problem's loss along its change of weights."""
        score_changes = self._class_scores(changes)
        score_changes[:, np.arange(len(left_out)), left_out] = 0
        weighted = probabilities * score_changes
        means = weighted.sum(axis=0)
        variances = np.einsum("kin,kin->i", weighted, score_changes) - np.einsum("in,in->i", means, means)
        return variances + np.einsum("iap,iap,p->i", changes, changes, self._fit.precisions)


def _refit_without(fit: LogisticFit, row: int, start: np.ndarray) -> np.ndarray:
    """The K probabilities of a row after a plain refit on the others, and on the classes that they have."""
    targets = np.delete(fit.targets, row, axis=1)
    present = targets.any(axis=1)
    Q = contrasts(int(present.sum()))
    weights = 2 * Q.T @ contrasts(len(targets))[present] @ start  # The same log odds, among the classes present.
    refitted = optimum(LogisticFit(np.delete(fit.design, row, axis=0), targets[present], fit.precisions, weights))
    probabilities = np.zeros(len(targets))
    probabilities[present] = softmax_in_place(Q @ refitted.weights @ fit.design[row])
    return probabilities


def _too_inexact(probabilities: np.ndarray, score_errors: np.ndarray) -> np.ndarray:
    """Whether errors of this size in the log odds could move a probability by more than the tolerance."""
    sensitivities = (probabilities * (1 - probabilities)).max(axis=0) + 1e-16
    exact_enough = sensitivities * np.expm1(np.minimum(score_errors, 50)) <= TOLERANCE
    return ~exact_enough  # An error that is NaN is not small enough.


def _times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.einsum("iab,ib->ia", matrices, vectors)
