"""The classical methods, written as their definitions read."""

import itertools

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp, softmax
from scipy.stats import multivariate_normal

from askless.numerics.kernel_ridge import INTERCEPT_VARIANCE


def blobs(rows, columns, classes, seed, gap=2.0):
    """Overlapping classes in columns of very different units."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) % classes)
    X = rng.normal(size=(rows, columns)) + rng.normal(size=(classes, columns))[y] * gap / np.sqrt(columns)
    return X * 10 ** rng.uniform(-2, 2, columns) + rng.normal(size=columns), y


def held_out(predict, X, y):
    """`predict(X, y, rows)` for each row in turn, given the others."""
    return np.vstack([predict(np.delete(X, i, axis=0), np.delete(y, i), X[[i]]) for i in range(len(y))])


def neighbours(X, y, rows, k, classes):
    result = np.zeros((len(rows), classes))
    k = min(k, len(X))
    for shares, row in zip(result, rows, strict=True):
        distances = np.sqrt(((X - row) ** 2).sum(axis=1))
        edge = np.sort(distances)[k - 1]
        tied = np.isclose(distances, edge, rtol=1e-11, atol=0)
        inside = (distances < edge) & ~tied
        shares += np.bincount(y, inside + tied * (k - inside.sum()) / tied.sum(), classes) / k
        leaders = np.flatnonzero(np.isclose(shares, shares.max(), rtol=1e-12))
        voters = {c: [*np.sort(distances[inside & (y == c)] / (edge or 1)).round(10), np.inf] for c in leaders}
        winners = [c for c in leaders if voters[c] == min(voters.values())]
        if losers := [c for c in leaders if c not in winners]:
            shares[winners] += 1e-9 / len(winners)
            shares[losers] -= 1e-9 / len(losers)
    return result


def standardised(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def gaussian(X, y, rows, classes, *, b, target=None, shared=False, equal=False):
    target = np.eye(X.shape[1]) if target is None else target
    seen = np.unique(y)
    means = {c: X[y == c].mean(axis=0) for c in seen}
    scatters = {c: (X[y == c] - means[c]).T @ (X[y == c] - means[c]) for c in seen}
    pooled = (sum(scatters.values()) + b * target) / (len(y) + b)
    scores = np.full((len(rows), classes), -np.inf)
    for c in seen:
        count = (y == c).sum()
        covariance = pooled if shared else (scatters[c] + b * pooled) / (count + b)
        scores[:, c] = multivariate_normal(means[c], covariance).logpdf(rows) + (0 if equal else np.log(count))
    return softmax(scores, axis=1)


def gaussian_evidence(X, y, orders, **settings):
    classes, logs = y.max() + 1, []
    for order in orders:
        total = 0.0
        for t, row in enumerate(order):
            before = order[:t]
            probability = gaussian(X[before], y[before], X[[row]], classes, **settings)[0, y[row]] if t else 0
            total += np.log((t * probability + 1) / (t + classes))
        logs.append(total)
    return logsumexp(logs) - np.log(len(logs))


def terms(X, degree):
    """1, then the standardised columns and their products, centred."""
    Z = standardised(X)
    products = [a * b for a, b in itertools.combinations_with_replacement(Z.T, 2)] if degree == 2 else []
    return np.column_stack([np.ones(len(X)), Z, *(product - product.mean() for product in products)])


def logistic(design, y, rows, classes, penalty):
    """One row of weights per class, so each has twice the precision of a difference."""
    seen = np.unique(y)
    targets = y[:, None] == seen
    precisions = 2 * np.r_[min(penalty, 0.1), np.full(design.shape[1] - 1, penalty)]

    def objective(flat):
        weights = flat.reshape(len(seen), -1)
        logs = log_softmax(design @ weights.T, axis=1)
        gradient = (np.exp(logs) - targets).T @ design + precisions * weights
        return (precisions * weights**2).sum() / 2 - logs[targets].sum(), gradient.ravel()

    start = np.zeros(len(seen) * design.shape[1])
    best = minimize(objective, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-14, "gtol": 1e-8}).x
    result = np.zeros((len(rows), classes))
    result[:, seen] = softmax(rows @ best.reshape(len(seen), -1).T, axis=1)
    return result


def kernel(X, y, rows, classes, width, noise):
    def similarities(these):
        return np.exp(-((these[:, None] - X) ** 2).mean(axis=2) / width**2) + INTERCEPT_VARIANCE

    seen = np.unique(y)
    dual = np.linalg.solve(similarities(X) + noise * np.eye(len(X)), (y[:, None] == seen) - 1 / len(seen))
    result = np.zeros((len(rows), classes))
    result[:, seen] = ramp(similarities(rows) @ dual + 1 / len(seen))
    return result


def ramp(estimates):
    positive = estimates + np.sqrt(estimates**2 + (0.1 / estimates.shape[1]) ** 2)
    return positive / positive.sum(axis=1, keepdims=True)


def vote_likelihoods(X, y, noise):
    """Every θ, and P(y|X, θ), for X and y in ±1."""
    thetas = np.array(list(itertools.product([-1, 1], repeat=X.shape[1])))
    votes = thetas @ X.T / X.shape[1]
    return thetas, (noise + (1 - 2 * noise) * (1 + y * votes) / 2).prod(axis=1)


def vote(X, y, rows, noise):
    thetas, weights = vote_likelihoods(X, y, noise)
    positive = noise + (1 - 2 * noise) * (1 + rows @ thetas.T / X.shape[1]) / 2
    positive = positive @ weights / weights.sum()
    return np.column_stack([1 - positive, positive])


def single_feature(X, y, rows, noise):
    choices = [(column, sign) for column in range(X.shape[1]) for sign in (1, -1)]
    mistakes = {(column, sign): (sign * X[:, column] != y).sum() for column, sign in choices}
    best = [choice for choice in choices if mistakes[choice] == min(mistakes.values())]
    positive = np.mean([np.where(sign * rows[:, column] > 0, 1 - noise, noise) for column, sign in best], axis=0)
    return np.column_stack([1 - positive, positive])


def forward(score, columns, size):
    chosen = []
    for _ in range(size):
        chosen.append(max((c for c in range(columns) if c not in chosen), key=lambda c: score([*chosen, c])))
    return chosen
