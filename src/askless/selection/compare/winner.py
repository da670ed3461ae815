"""What being the best of several models does to a score."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

import numpy as np
from scipy.special import rel_entr
from sklearn.base import BaseEstimator

from askless.progress import Progress
from askless.selection.compare.splits import FOLDS, GroupedRows
from askless.selection.losses import majority_error, row_losses
from askless.selection.luck import FEWEST_SHUFFLES, MOST_LUCK, shuffle_test

# Bounds on the work, set by hand. benchmarks/compare.py checks the corrected error and the rate of false winners.
RESAMPLES = 500
SHUFFLED_GROUPS = 150
SHUFFLED_ROWS = 300
SHUFFLED_FOLDS = 3
_ENOUGH_MATCHES = 4


def corrected_error(mistakes: Sequence[np.ndarray], rows: GroupedRows, rng: np.random.Generator) -> float:
    """Choose the winner on a bootstrap sample of the groups, and score it on the groups that were not drawn.

    `mistakes` has, for each model, the loss of each row when it was left out. Nothing is refitted.
    """
    group_losses = np.array([np.bincount(rows.groups, losses) for losses in mistakes])
    group_sizes = np.bincount(rows.groups)
    times_drawn = rng.multinomial(rows.n_groups, np.full(rows.n_groups, 1 / rows.n_groups), RESAMPLES)
    winners = (times_drawn @ group_losses.T).argmin(axis=1)
    out_of_bag = times_drawn == 0
    return float(np.sum(group_losses[winners] * out_of_bag) / np.sum(out_of_bag @ group_sizes))


def winning_luck(
    models: Sequence[BaseEstimator], rows: GroupedRows, error: float, rng: np.random.Generator, progress: Progress
) -> float:
    """How often the best of these models leads the baseline by as much when the labels are shuffled.

    A lead by chance shrinks with the root of the number of groups, so a sample can stand in for a large table.
    A lead that is far beyond chance gets the least luck that shuffles could show, without them.
    """
    baseline = majority_error(rows.codes)
    if len(models) * _chance_of_error(error, baseline, rows) <= MOST_LUCK:
        return 1 / (FEWEST_SHUFFLES + 1)
    sample = _sample_of_groups(rows, rng)
    by_group = np.argsort(sample.groups, kind="stable")
    shuffle_numbers = count(1)

    def scaled_lead(group_order: np.ndarray) -> float:
        # A group's labels move as one block, since they tend to agree.
        codes = np.empty_like(sample.codes)
        codes[by_group] = sample.codes[np.argsort(group_order[sample.groups], kind="stable")]
        shuffled = GroupedRows(sample.features, codes, sample.groups)
        errors = []
        for model in models:
            held_out = shuffled.held_out(model, shuffled.folds(SHUFFLED_FOLDS, rng))
            errors.append(row_losses(codes, held_out, "0/1").mean())
        progress("Shuffling labels", next(shuffle_numbers), FEWEST_SHUFFLES)
        return (majority_error(codes) - min(errors)) * np.sqrt(sample.n_groups)

    observed = (baseline - error) * np.sqrt(rows.n_groups)
    groups = np.arange(sample.n_groups)
    return shuffle_test(scaled_lead, groups, observed, rng, shuffles=FEWEST_SHUFFLES, enough=_ENOUGH_MATCHES).luck


def _chance_of_error(error: float, baseline: float, rows: GroupedRows) -> float:
    """Chernoff's bound on the chance that a model with no skill has so low an error.

    The folds depend on each other, so only one fold's groups are counted: a mean over folds is at least as
    concentrated as one of them (Blum, Kalai and Langford, 1999).
    """
    sizes = np.bincount(rows.groups)
    equal_groups = sizes.sum() ** 2 / np.square(sizes).sum()  # Kish's effective number.
    divergence = rel_entr([error, 1 - error], [baseline, 1 - baseline]).sum()
    return float(np.exp(-equal_groups / FOLDS * divergence)) if error < baseline else 1.0


def _sample_of_groups(rows: GroupedRows, rng: np.random.Generator) -> GroupedRows:
    """Some rows of some groups, or all the rows if the sample has only one class or one group."""
    group_is_drawn = rng.permutation(rows.n_groups) < SHUFFLED_GROUPS
    positions = np.flatnonzero(group_is_drawn[rows.groups])
    sample = rows.take(rng.permutation(positions)[:SHUFFLED_ROWS])
    return sample if sample.codes.any() and sample.n_groups > 1 else rows
