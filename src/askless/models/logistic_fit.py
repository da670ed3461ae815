"""Penalised multinomial logistic regression on plain arrays: the fit, its curvature and its evidence.

K classes have K - 1 rows of weights W. A row x of the design has the scores QWx, where Q is `contrasts(K)`, so no class
is a baseline, and each weight in the log odds of any two classes has the prior N(0, 1 / precision).
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.linalg import helmert, lapack
from scipy.optimize import minimize

from askless.errors import AsklessError
from askless.models.base import NoEvidence

# The intercept's prior is wide, a standard deviation of about 3 in log odds, but proper, as the evidence needs.
INTERCEPT_PRECISION = 0.1
# Past this many weights, factoring the Hessian at each step costs more than the steps that it saves.
NEWTON_WEIGHTS = 160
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

    def __post_init__(self) -> None:
        scores = contrasts(len(self.targets)) @ self.weights @ self.design.T
        scores -= scores.max(axis=0)
        fitted = np.vdot(scores, self.targets)
        self.probabilities = np.exp(scores, out=scores)
        totals = self.probabilities.sum(axis=0)
        self.probabilities /= totals
        self.loss = float(np.log(totals).sum() - fitted + np.vdot(self.weights * self.precisions, self.weights) / 2)

    def at(self, weights: np.ndarray) -> LogisticFit:
        """The same problem at other weights."""
        return LogisticFit(self.design, self.targets, self.precisions, weights)

    @property
    def gradient(self) -> np.ndarray:
        slopes = (self.probabilities - self.targets) @ self.design
        return contrasts(len(self.targets)).T @ slopes + self.precisions * self.weights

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
        block = max(2**15 // terms, 4 * terms)  # Rows that stay in the cache while they are weighted and multiplied.
        for start in range(0, len(self.design), block):
            rows, bends = self.design[start : start + block], curvatures(self.probabilities[:, start : start + block])
            for side in range(sides):
                weighted = (bends[side, : side + 1, None] * rows.T).reshape(-1, len(rows))
                hessian[side, :, : side + 1] += (rows.T @ weighted.T).reshape(terms, -1, terms)
        matrix = hessian.reshape(size, size)
        diagonal = matrix.reshape(-1)[:: size + 1]
        # Without a penalty, collinear terms leave flat directions. Damping the step does not move the optimum.
        diagonal += np.tile(self.precisions, sides) + 1e-12 * diagonal.max() + 1e-300
        upper, failed = lapack.dpotrf(matrix.T, overwrite_a=True)
        if failed:
            raise AsklessError("The logistic fit lost all its precision. Scale the columns, or raise the penalty.")
        return upper

    def log_evidence(self) -> float:
        """Laplace's approximation to log p(y|X), at the optimum."""
        if not self.precisions.all():
            raise NoEvidence("A maximum-likelihood fit has no prior, and so no evidence. Give a penalty above 0.")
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
    if not fit.weights.size:
        return fit
    return _newton(fit) if fit.weights.size <= NEWTON_WEIGHTS else _quasi_newton(fit)


def _newton(fit: LogisticFit) -> LogisticFit:
    for _ in range(200):
        gradient = fit.gradient
        step = lapack.dpotrs(fit.root, gradient.ravel())[0].reshape(gradient.shape)
        gain = np.vdot(step, gradient)
        if gain < 1e-9:
            return fit.at(fit.weights - step)
        while (moved := fit.at(fit.weights - step)).loss > fit.loss - gain / 10 and gain > 1e-12 * fit.loss:
            step, gain = step / 2, gain / 2
        fit = moved
    raise _unsettled()


def _quasi_newton(fit: LogisticFit) -> LogisticFit:
    shape = fit.weights.shape

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        moved = fit.at(weights.reshape(shape))
        return moved.loss, moved.gradient.ravel()

    options = {"maxiter": 20_000, "maxfun": 30_000, "ftol": 1e-11, "gtol": 1e-5}
    result = minimize(objective, fit.weights.ravel(), jac=True, method="L-BFGS-B", options=options)
    if result.status == 1:
        raise _unsettled()
    return fit.at(result.x.reshape(shape))


def _unsettled() -> AsklessError:
    return AsklessError("The logistic fit did not converge. Scale the columns, or raise the penalty.")
