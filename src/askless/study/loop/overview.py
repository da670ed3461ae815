"""A sample of the pool as the model sees it, for drawing a map."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np
import pandas as pd

from askless.study.learning.training_set import TrainingSet
from askless.study.loop.predict import Decisions
from askless.study.pool.features import Features
from askless.study.results import Overview
from askless.study.workspace import Workspace


def overview(workspace: Workspace, training: TrainingSet, labels: dict[int, int], size: int) -> Overview:
    """Of more than `size` labelled rows, the latest are shown."""
    features = workspace.fits.features(training)
    labelled = np.fromiter(labels, np.intp, len(labels))
    rows = pd.unique(np.concatenate([features.sample[:size], labelled[-size:]]))
    ids = features.pool.ids.index.take(rows)
    decided = column_weights = member_weights = None
    if workspace.fits.can_decide(training):
        predictions = workspace.fits.predictions(training, rows, labels)
        frame = Decisions.of(training.settings, features.pool, labels).frame(rows, predictions, ids)
        decided = frame["label"].to_numpy()
        model = workspace.fits.fitted(training).model
        if model is not None:
            column_weights = _by_column(model.feature_weights, features)
            member_weights = model.member_weights
    return Overview(ids, features.at(rows), decided, np.isin(rows, labelled), column_weights, member_weights)


def _by_column(feature_weights: np.ndarray | None, features: Features) -> dict[Hashable, float] | None:
    """Each used column's share of the weights, largest first."""
    origins = features.encoder.origins_
    if feature_weights is None or origins is None or not np.sum(feature_weights):
        return None
    shares = np.bincount(origins, feature_weights, len(features.columns)) / np.sum(feature_weights)
    return {features.columns[place].name: float(shares[place]) for place in np.argsort(-shares, kind="stable")}
