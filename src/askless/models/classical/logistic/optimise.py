"""The most probable weights of a logistic model: by Newton's method, or on large problems by SciPy's L-BFGS."""

from __future__ import annotations

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

from askless.errors import AsklessError
from askless.models.classical.logistic.fit import HESSIAN_WEIGHTS, LogisticFit
from askless.numerics.threads import serial_blas

# The intercept's prior is wide, a standard deviation of about 3 in log odds, but proper, as the evidence needs.
INTERCEPT_PRECISION = 0.1
# Past this many weights or rows, the Hessian at each step costs more than the steps that it saves. Both were set by
# hand, and change only the time: benchmarks/classical.py measures it.
NEWTON_WEIGHTS = 160
NEWTON_ROWS = 4_000
_NEWTON_STEPS = 200
_LBFGS_STEPS_WITHOUT_HESSIAN = 20_000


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
    if fit.weights.size > NEWTON_WEIGHTS or len(fit.design) > NEWTON_ROWS:
        fit, converged = _lbfgs(fit)
        if converged:
            return fit
    # Slow progress of L-BFGS means rare columns or a weak penalty, and then the Hessian is worth its price.
    return _newton(fit)


def _lbfgs(start: LogisticFit) -> tuple[LogisticFit, bool]:
    """Where L-BFGS gets to in about the time that Newton's method would take, and whether that is the optimum."""
    size = start.weights.size
    steps = 70 + size // 16 if size <= HESSIAN_WEIGHTS else _LBFGS_STEPS_WITHOUT_HESSIAN

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        fit = start.at(weights.reshape(start.weights.shape))
        return fit.loss, fit.gradient

    options = {"maxiter": steps, "maxfun": 2 * steps, "ftol": 1e-11, "gtol": 1e-8}
    # NumPy and SciPy each bring their own BLAS. Called in turns, the threads of one spin while the other's work.
    with serial_blas():
        result = minimize(loss_and_gradient, start.weights.ravel(), jac=True, method="L-BFGS-B", options=options)
    return start.at(result.x.reshape(start.weights.shape)), result.success


def _newton(fit: LogisticFit) -> LogisticFit:
    for _ in range(_NEWTON_STEPS):
        step = lapack.dpotrs(fit.hessian_factor, fit.gradient)[0]
        decrement = step @ fit.gradient
        if decrement < 1e-9 * (1 + fit.loss):
            return fit.moved(step)
        fit = _backtrack(fit, step, decrement)
    raise AsklessError("The logistic fit did not converge. Scale the columns, or raise the penalty.")


def _backtrack(fit: LogisticFit, step: np.ndarray, decrement: float) -> LogisticFit:
    """Armijo's rule: halve the step until the loss falls by a hundredth of what the gradient promises."""
    moved = fit.moved(step)
    while moved.loss > fit.loss - decrement / 100 and decrement > 1e-12 * fit.loss:
        step = step / 2
        decrement /= 2
        moved = fit.moved(step)
    return moved
