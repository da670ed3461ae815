"""Value of information: the rows whose answers settle the most doubt about other rows."""

from __future__ import annotations

import numpy as np

from askless.costs import expected_costs
from askless.models.kernels import matern
from askless.querying.random import Random
from askless.querying.strategy import Round


class Value:
    """Pick the row that most reduces the variance of the doubtful rows, assume it answered, and repeat."""

    def choose(self, round: Round, count: int) -> np.ndarray:
        if round.probabilities is None or len(round.labelled) < 20:
            return Random().choose(round, count)
        risks = np.partition(expected_costs(round.probabilities[round.candidates], round.costs), 1, axis=1)
        doubt = (risks[:, 0] + 1e-9) / (risks[:, 1] + 1e-9)
        order = np.argsort(-doubt)[: max(500, count)]
        known = np.concatenate([round.labelled, round.pending])[-1000:]
        rows = round.features[np.concatenate([known, round.candidates[order]])]
        weights = np.ones(rows.shape[1]) if round.column_weights is None else round.column_weights
        rows = (rows - rows.mean(axis=0)) * np.sqrt(weights)
        rows /= np.sqrt(rows.var(axis=0).sum()) + 1e-300
        prior, n = matern(rows, rows), len(known)
        covariance = prior[n:, n:] - prior[n:, :n] @ np.linalg.solve(prior[:n, :n] + 0.1 * np.eye(n), prior[:n, n:])
        chosen: list[int] = []
        for _ in range(count):
            variance = np.diag(covariance) + 0.1
            value = np.sqrt(doubt[order]) * (covariance**2 @ (doubt[order] / variance)) / variance
            value[chosen] = -1
            chosen.append(best := int(value.argmax()))
            covariance -= np.outer(covariance[best], covariance[best] / variance[best])
        return round.candidates[order[chosen]]
