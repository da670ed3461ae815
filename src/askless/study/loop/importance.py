"""How much each column matters, judged on labelled rows that the model has not seen.

This is permutation importance (Breiman, 2001) under cross-validation, so it needs nothing of a model but its
probabilities. A model's own account of its columns is earned on its training rows, where noise can look useful.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from askless.models.informed.inputs import Inputs
from askless.numerics.rows import stratified_folds
from askless.study.learning.fit_cache import TooFewLabels
from askless.study.learning.fitted import Fitted
from askless.study.learning.training_set import TrainingSet
from askless.study.learning.twins import LEAST_TRUST
from askless.study.pool.copies import EqualRows
from askless.study.pool.features import BLOCK_CELLS, UNLABELLED_ROWS, Features
from askless.study.pool.inputs import PoolInputs
from askless.study.pool.mixing import Mixer, column_bundles
from askless.study.workspace import Workspace

_CHANCE = 2  # Standard errors: the usual 95% interval.
_FEWEST_ROWS = 10  # Fewer held-out rows give no usable standard error.
# These bound the time, and are not tuned.
_FOLDS = 5
_FEWEST_FOLDS = 3
_FOLD_ROWS = 1_500  # Labels times folds, past which there are fewer folds.
_MOST_LABELS = 1_000
_MOST_REPEATS = 10  # of the shuffle, for each row and column
_PREDICTED_ROWS = 30_000  # in all, unless that would leave fewer than _FEWEST_TRIALS
_FEWEST_TRIALS = 100  # for each column
_COMPARED_FEATURES = 100


def importance(workspace: Workspace, training: TrainingSet) -> pd.DataFrame:
    """By used column, the most important first. `importance` sums to 1, or is 0 throughout if no column earns any.

    A column earns the mean rise in the held-out Brier score when its cells are replaced by those of random rows, less
    what chance could give. Of those that earn nothing, a column that others can stand in for comes before one that has
    to do with nothing.
    """
    names = pd.Index([column.name for column in training.settings.used], name="column", tupleize_cols=False)
    if len(training.seen) < 2:
        return pd.DataFrame({"importance": 0.0}, names)
    earned = _earned(workspace, training).clip(min=0)
    shares = earned / earned.sum() if earned.any() else earned
    order = np.lexsort((-_relatedness(workspace.fits.features(training), shares), -shares))
    return pd.DataFrame({"importance": shares}, names).take(order)


def _relatedness(features: Features, shares: np.ndarray) -> np.ndarray:
    """For each column, the mean squared correlation in the pool of its features with those of the important others."""
    origins = features.encoder.origins_
    if origins is None:
        return np.zeros(len(shares))
    centred = features.unlabelled - features.unlabelled.mean(axis=0)
    standard = centred / np.linalg.norm(centred, axis=0).clip(min=1e-300)
    important = np.argsort(-shares[origins], kind="stable")[:_COMPARED_FEATURES]
    squares = np.square(standard.T @ standard[:, important]) * (origins[:, None] != origins[important])
    return np.bincount(origins, squares.mean(axis=1), len(shares)) / np.bincount(origins, minlength=len(shares)).clip(1)


def _earned(workspace: Workspace, training: TrainingSet) -> np.ndarray:
    features = workspace.fits.features(training)
    rng = np.random.default_rng(training.settings.seed)
    bundles = column_bundles(features)
    n_bundles = bundles.max() + 1
    chosen = np.sort(rng.permutation(_distinct_labels(features, training))[:_MOST_LABELS])
    trials = max(_PREDICTED_ROWS // n_bundles, _FEWEST_TRIALS)
    repeats = int(np.clip(trials // len(chosen), 1, _MOST_REPEATS))
    n_folds = int(np.clip(_FOLD_ROWS // len(chosen), _FEWEST_FOLDS, _FOLDS))
    folds = stratified_folds(training.codes[chosen], rng, n_folds)
    rises = [np.empty((0, n_bundles))]
    for fold in np.unique(folds):
        rest = training.subset(chosen[folds != fold])
        if len(rest.seen) < 2:
            continue
        try:
            fitted = workspace.fits.fit_anew(rest)
        except TooFewLabels:  # a model that cannot spare these labels earns its columns nothing on them
            continue
        held_out = training.subset(rng.permutation(chosen[folds == fold])[: trials // n_folds])
        rises.append(_rises(fitted, workspace.fits.inputs(training), held_out, bundles, repeats, rng))
    by_row = np.concatenate(rises)
    if len(by_row) < _FEWEST_ROWS:
        return np.zeros(len(bundles))
    standard_errors = by_row.std(axis=0, ddof=1) / np.sqrt(len(by_row))
    earned = by_row.mean(axis=0) - _CHANCE * standard_errors
    return (earned / np.bincount(bundles))[bundles]


def _distinct_labels(features: Features, training: TrainingSet) -> np.ndarray:
    """Places among the labels, without copies: a row is not held out while its copy is learned from."""
    if features.keys.likeness.copy_share < LEAST_TRUST:
        return np.arange(len(training.rows))
    return EqualRows.among(features.keys.at(training.rows)).firsts


def _rises(
    fitted: Fitted,
    pool: PoolInputs,
    held_out: TrainingSet,
    bundles: np.ndarray,
    repeats: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Held-out rows by bundles: how much the row's loss rises when the bundle is shuffled."""
    features = pool.features
    truth = np.eye(fitted.n_classes)[held_out.codes]

    def losses(rows: Inputs) -> np.ndarray:
        """Of several versions of the held-out rows, one below the other."""
        return np.square(fitted.probabilities(rows).reshape(-1, *truth.shape) - truth).sum(axis=2)

    rows = np.tile(held_out.rows, repeats)
    donors = rng.choice(features.sample[:UNLABELLED_ROWS], len(rows))
    # Several bundles go to the model at once, because each call has a fixed cost.
    at_once = max(BLOCK_CELLS // (len(rows) * features.width), 1)
    batch, found = [], []
    for bundle, shuffled in enumerate(_shuffled(pool, rows, donors, bundles)):
        batch.append(shuffled)
        if len(batch) == at_once or bundle == bundles.max():
            found.append(losses(Inputs.joined(batch)))
            batch = []
    after = np.concatenate(found).reshape(-1, repeats, len(truth)).mean(axis=1)
    rises = (after - losses(pool.at(held_out.rows))).T
    return rises.round(9)  # rounding errors must not earn a column that the model ignores anything


def _shuffled(pool: PoolInputs, rows: np.ndarray, donors: np.ndarray, bundles: np.ndarray) -> Iterator[Inputs]:
    """For each bundle, the inputs of `rows` with that bundle's cells taken from `donors`. The hints stay."""
    mixer = Mixer(pool, rows, donors)
    places = np.arange(len(rows))
    for bundle in range(bundles.max() + 1):
        yield mixer.mixed(places, places, np.tile(bundles == bundle, (len(rows), 1)))
