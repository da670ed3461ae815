"""Penalised multinomial logistic regression on plain arrays: the fit, its curvature and its evidence.

K classes have K - 1 rows of weights W. A row x of the design has the scores QWx, where Q is `contrasts(K)`, so no class
is a baseline, and each weight in the log odds of any two classes has the prior N(0, 1 / precision).
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.linalg import helmert, lapack

from askless.errors import AsklessError
from askless.numerics.rows import row_blocks

# The intercept's prior is wide, a standard deviation of about 3 in log odds, but proper, as the evidence needs.
INTERCEPT_PRECISION = 0.1
# Past this many weights, factoring the Hessian at each step costs more than the steps that it saves.
NEWTON_WEIGHTS = 160
# Past this many, not even the Hessian of a sample pays for itself.
PILOT_WEIGHTS = 600
# The Hessian of this many weights takes 275 MiB.
HESSIAN_WEIGHTS = 6_000


@cache
def contrasts(n_classes: int) -> np.ndarray:
    """K by K - 1, with orthogonal columns that sum to 0, and any two rows at distance 1."""
    return -helmert(n_classes).T / np.sqrt(2)


def curvatures(probabilities: np.ndarray) -> np.ndarray:
    """K - 1 by K - 1 by n: Qᵀ(diag p - ppᵀ)Q, the second derivative of each row's loss, from K by n probabilities."""
    if len(probabilities) == 2:
        return (probabilities[0] * probabilities[1])[None, None]
    Q = contrasts(len(probabilities))
    means = Q.T @ probabilities
    return (Q.T[:, None] * Q.T) @ probabilities - means[:, None] * means


@dataclass
class LogisticFit:
    """The objective, its derivatives and the probabilities at one set of weights.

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
        """K by n."""
        return self._pass[0]

    @property
    def loss(self) -> float:
        """The negative log of likelihood times prior, without the prior's constant."""
        return self._pass[1]

    @property
    def gradient(self) -> np.ndarray:
        """Of the loss, flat."""
        return self._pass[2]

    @cached_property
    def _pass(self) -> tuple[np.ndarray, float, np.ndarray]:
        Q, probabilities = contrasts(len(self.targets)), np.empty(self.targets.shape)
        gradient = self.precisions * self.weights
        loss = np.vdot(gradient, self.weights) / 2
        for block in self._blocks():
            rows, targets = self.design[block], self.targets[:, block]
            scores = np.dot(Q, self.weights @ rows.T)
            scores -= scores.max(axis=0)
            loss -= np.einsum("ki,ki", scores, targets)
            totals = np.exp(scores, out=scores).sum(axis=0)
            loss += np.log(totals).sum()
            np.divide(scores, totals, out=probabilities[:, block])
            gradient += Q.T @ (probabilities[:, block] - targets) @ rows
        return probabilities, float(loss), gradient.ravel()

    def _blocks(self) -> list[slice]:
        """Rows that stay in the cache from one product to the next."""
        return row_blocks(len(self.design), max(2**17 // (self.design.shape[1] + 4 * len(self.targets)), 1024))

    @cached_property
    def root(self) -> np.ndarray:
        """The upper triangular U with UᵀU the Hessian, for the weights read row by row."""
        (sides, terms), size = self.weights.shape, self.weights.size
        if size > HESSIAN_WEIGHTS:
            raise AsklessError(
                f"This logistic model has {size:,} weights, and leave-one-out and evidence handle {HESSIAN_WEIGHTS:,}. "
                "Use fewer columns, or degree 1."
            )
        hessian = np.zeros((sides, terms, sides, terms))
        for block in self._blocks():
            rows, bends = self.design[block], curvatures(self.probabilities[:, block])
            for side in range(sides):
                weighted = (bends[side, : side + 1, None] * rows.T).reshape(-1, len(rows))
                hessian[side, :, : side + 1] += (rows.T @ weighted.T).reshape(terms, -1, terms)
        matrix = hessian.reshape(size, size)
        diagonal = matrix.reshape(-1)[:: size + 1]
        # With next to no penalty, collinear terms leave flat directions. Damping the step does not move the optimum.
        diagonal += np.tile(self.precisions, sides) + 1e-12 * diagonal.max() + 1e-300
        upper, failed = lapack.dpotrf(matrix.T, overwrite_a=True)
        if failed:
            raise AsklessError("The logistic fit lost all its precision. Scale the columns, or raise the penalty.")
        return upper

    def log_evidence(self) -> float:
        """Laplace's approximation to log p(y|X), at the optimum."""
        if not self.weights.size:
            return 0.0
        prior = len(self.weights) * np.log(self.precisions).sum() / 2
        return float(prior - self.loss - np.log(self.root.diagonal()).sum())


def fit_logistic(
    design: np.ndarray, codes: np.ndarray, n_classes: int, penalty: float = 1.0, start: np.ndarray | None = None
) -> LogisticFit:
    """The most probable weights, from `start` if given. The first column of the n by p `design` must be ones."""
    precisions = np.full(design.shape[1], float(penalty))
    precisions[0] = min(penalty, INTERCEPT_PRECISION)
    targets = (codes == np.arange(n_classes)[:, None]).astype(np.float64)
    weights = np.zeros((n_classes - 1, design.shape[1])) if start is None else start
    return optimum(LogisticFit(design, targets, precisions, weights))


def optimum(fit: LogisticFit) -> LogisticFit:
    """The best weights for the problem of `fit`, starting from its own."""
    rows, size = len(fit.design), fit.weights.size
    if not size:
        return fit
    sampled = max(rows // 16, 40 * size, 1000)
    if size <= PILOT_WEIGHTS and rows >= 4 * sampled:
        # A sample gives a start and a Hessian that are nearly right, so the whole table is read only a few times.
        picks = np.sort(np.random.default_rng(0).integers(rows, size=sampled))
        precisions = np.maximum(fit.precisions * sampled / rows, 0.01)
        pilot = optimum(LogisticFit(fit.design.T[:, picks].T, fit.targets[:, picks], precisions, fit.weights))
        fit, settled = _quasi_newton(fit.at(pilot.weights), pilot.root * np.sqrt(rows / sampled), 1e-6, steps=15)
    elif size > NEWTON_WEIGHTS:
        steps = min(size, 70 + size // 16)  # These cost about as much as Newton's method would.
        fit, settled = _quasi_newton(fit, None, 1e-8, steps if size <= HESSIAN_WEIGHTS else 20_000)
    else:
        settled = False
    # Slow progress means rare columns or a weak penalty, and then the true Hessian is worth its price.
    return fit if settled else _newton(fit)


def _newton(fit: LogisticFit) -> LogisticFit:
    for _ in range(200):
        step = lapack.dpotrs(fit.root, fit.gradient)[0]
        if step @ fit.gradient < 1e-9 * (1 + fit.loss):
            return fit.moved(step)
        fit = _descend(fit, step)
    raise AsklessError("The logistic fit did not converge. Scale the columns, or raise the penalty.")


def _quasi_newton(fit: LogisticFit, root: np.ndarray | None, tolerance: float, steps: int) -> tuple[LogisticFit, bool]:
    """L-BFGS, whose first guess at the Hessian is a multiple of rootᵀroot, or of the identity.

    It has settled when a step's squared length, in standard deviations of the posterior, is under the tolerance.
    """

    def solve(vector: np.ndarray) -> np.ndarray:
        return vector if root is None else lapack.dpotrs(root, vector)[0]

    memory: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=8)
    scale = 1 / len(fit.design) if root is None else 1.0
    for _ in range(steps):
        step, shares = fit.gradient.copy(), []
        for move, turn, bend in reversed(memory):
            shares.append(move @ step / bend)
            step -= shares[-1] * turn
        step = scale * solve(step)
        for move, turn, bend in memory:
            step += (shares.pop() - turn @ step / bend) * move
        if step @ fit.gradient < tolerance:
            return fit.moved(step), True
        before, fit = fit, _descend(fit, step)
        move, turn = (fit.weights - before.weights).ravel(), fit.gradient - before.gradient
        if (bend := move @ turn) > 0:
            memory.append((move, turn, bend))
            scale = bend / (turn @ solve(turn))
    return fit, False


def _descend(fit: LogisticFit, step: np.ndarray) -> LogisticFit:
    """Take the step, halved until the loss falls by a fair part of what the slope promises."""
    gain = step @ fit.gradient
    while (moved := fit.moved(step)).loss > fit.loss - gain / 100 and gain > 1e-12 * fit.loss:
        step, gain = step / 2, gain / 2
    return moved
