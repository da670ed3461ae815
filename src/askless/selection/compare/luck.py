"""What being the best of several models does to a score."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

import numpy as np
from sklearn.base import BaseEstimator

from askless.progress import Progress
from askless.selection.compare.splits import Rows
from askless.selection.labelled import majority_error
from askless.selection.losses import row_losses
from askless.selection.luck import shuffle_test

RESAMPLES = 500
SHUFFLES = 19
SHUFFLED_ROWS = 150


def corrected_error(mistakes: Sequence[np.ndarray], rows: Rows, rng: np.random.Generator) -> float:
    """Choose the winner on a bootstrap sample of the groups, and score it on those left over.

    `mistakes` has, for each model, the loss of each row when it was left out. Nothing is refitted.
    """
    totals = np.array([np.bincount(rows.groups, losses) for losses in mistakes])
    sizes = np.bincount(rows.groups)
    drawn = rng.multinomial(len(sizes), np.full(len(sizes), 1 / len(sizes)), RESAMPLES)
    winners, left = (drawn @ totals.T).argmin(axis=1), drawn == 0
    return float(np.sum(totals[winners] * left) / np.sum(left @ sizes))


def winning_luck(
    models: Sequence[BaseEstimator], rows: Rows, lead: float, rng: np.random.Generator, progress: Progress
) -> float:
    """How often the best of these models leads the baseline by as much when the labels are shuffled.

    A lead by chance shrinks with the root of the number of groups, so a sample can stand in for a large table.
    """
    some = np.flatnonzero(rng.permutation(rows.groups.max() + 1)[rows.groups] < SHUFFLED_ROWS)
    sample, tries = rows.take(rng.permutation(some)[: 2 * SHUFFLED_ROWS]), count(1)
    if not sample.codes.any() or not sample.groups.any():
        sample = rows
    together, groups = np.argsort(sample.groups, kind="stable"), np.arange(sample.groups.max() + 1)

    def best_lead(order: np.ndarray) -> float:
        # A group's labels move as one block, since they tend to agree.
        codes = np.empty_like(sample.codes)
        codes[together] = sample.codes[np.argsort(order[sample.groups], kind="stable")]
        shuffled = Rows(sample.features, codes, sample.groups)
        held_out = (shuffled.held_out(model, shuffled.folds(model, rng, most=3)) for model in models)
        error = min(row_losses(codes, probabilities, "0/1").mean() for probabilities in held_out)
        progress("Shuffling labels", next(tries), SHUFFLES)
        return (majority_error(codes) - error) * np.sqrt(len(groups))

    return shuffle_test(best_lead, groups, lead * np.sqrt(rows.groups.max() + 1), rng, shuffles=SHUFFLES, enough=4).luck
