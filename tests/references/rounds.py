"""Rounds for strategies to choose from."""

import numpy as np

from askless.querying import Round


def round_on(features, probabilities, labelled=(), labels=(), costs=None, seed=0):
    labelled = np.array(labelled, int)
    costs = 1 - np.eye(probabilities.shape[1]) if costs is None else np.array(costs, float)
    candidates = np.setdiff1d(np.arange(len(features)), labelled)
    return Round(
        features, probabilities, candidates, labelled, np.array(labels, int), costs, np.random.default_rng(seed)
    )
