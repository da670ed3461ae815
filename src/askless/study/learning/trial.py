"""Trying the user's own model on made-up labels, so that one that can never work is refused before any are spent."""

from __future__ import annotations

import warnings

import numpy as np
import pandas as pd

from askless.study.learning.model_adapter import ModelError
from askless.study.learning.plugins import Plugins
from askless.study.pool.features import UNLABELLED_ROWS, Features
from askless.study.pool.inputs import PoolInputs
from askless.study.pool.pool import Pool
from askless.study.store.settings import CUSTOM, RAW, Settings
from askless.tables import Table

# These were set by hand.
_LABELS = 200  # Enough for a grid search.
_LABELS_PER_CLASS = 10
_MORE = 10  # A model that fails gets so many times as many, since it may only need more.
_OTHER_ROWS = 50  # that it must then predict


def trial_size(n_classes: int) -> int:
    """How many labels are plenty for most models."""
    return max(_LABELS, _LABELS_PER_CLASS * n_classes)


def try_out(plugins: Plugins, settings: Settings, pool: Pool) -> None:
    """Raise `ModelError` if the user's own encoder or model fails on this pool. One that was not passed is let be."""
    has_own_encoder = settings.encoder.startswith(CUSTOM)
    has_own_model = settings.model.startswith(CUSTOM) and plugins.model is not None
    if not (has_own_encoder or has_own_model) or (has_own_encoder and plugins.encoder is None):
        return
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They would be about the made-up labels.
        features = Features(pool, settings, plugins.new_encoder(settings))
        if not has_own_model:
            return
        size = trial_size(len(settings.classes))
        try:
            _fit_and_predict(plugins, settings, PoolInputs(features), size)
        except ModelError:
            try:
                _fit_and_predict(plugins, settings, PoolInputs(features), _MORE * size)
            except ModelError as error:
                raise ModelError(f"{error} {_remedy(settings)}") from error


def _fit_and_predict(plugins: Plugins, settings: Settings, pool: PoolInputs, size: int) -> None:
    features = pool.features
    sample = features.sample
    rows = np.concatenate([_rows_with_gaps(features), np.resize(sample, size)])
    labelled = pool.at(rows)
    model = plugins.new_model(settings, pool.ordinary_groups)
    # The labelled rows stand in for the pool, which may be slow to encode.
    unlabelled = model.read(labelled.take(slice(UNLABELLED_ROWS)))
    codes = _made_up_codes(labelled.features, len(settings.classes))
    model.fit(model.read(labelled), codes, unlabelled, described="made-up labels")
    model.probabilities(model.read(pool.at(np.concatenate([rows[:_OTHER_ROWS], sample[-_OTHER_ROWS:]]))))


def _rows_with_gaps(features: Features) -> np.ndarray:
    """For a model of the raw cells, a row with a gap in each column that has any."""
    if features.raw is None:
        return features.sample[:0]
    sample = np.sort(features.sample)
    is_gap = pd.isna(features.raw.read(Table(features.pool.typed(sample)))).to_numpy()
    return np.unique(sample[is_gap.argmax(axis=0)[is_gap.any(axis=0)]])


def _made_up_codes(features: np.ndarray, n_classes: int) -> np.ndarray:
    """Classes of equal size that follow the features. On random ones, a step that selects columns might keep none."""
    ranks = np.argsort(np.argsort(features.sum(axis=1), kind="stable"))
    return ranks * n_classes // len(features)


def _remedy(settings: Settings) -> str:
    if settings.encoder != RAW:
        return "Check its parameters and the features, or use another model."
    names = ", ".join(repr(column.name) for column in settings.used)
    return (
        f"It is given the columns {names}, and never the id, the label, hints or ignored columns. "
        "Check its steps, or use another model."
    )
