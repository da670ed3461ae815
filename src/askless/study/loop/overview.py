"""What the fitted model has to say about the labels and the pool."""

from __future__ import annotations

import numpy as np
import pandas as pd

from askless.quality.suspect_labels import Doubts, find_doubts
from askless.study.learning.fitted import Fitted, held_out
from askless.study.learning.training_set import TrainingSet
from askless.study.loop.predict import Decisions
from askless.study.pool.features import Features
from askless.study.results import Overview
from askless.study.workspace import Workspace


def doubts(workspace: Workspace, training: TrainingSet) -> pd.DataFrame:
    found = Doubts(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0), np.empty(0))
    if len(training.seen) > 1:
        found = find_doubts(
            held_out(workspace.fits.fitted(training), training, workspace.fits.features(training)), training.codes
        )
    labels, ids = training.settings.classes.labels, workspace.pools.pool(training.origins, training.settings).ids.index
    columns = {"label": labels(training.codes[found.rows]), "suggested": labels(found.suggested)}
    return pd.DataFrame(
        columns | {"p_label": found.p_label, "p_suggested": found.p_suggested}, ids.take(training.rows[found.rows])
    )


def overview(workspace: Workspace, training: TrainingSet, labels: dict[int, int], size: int) -> Overview:
    """Of more than `size` labelled rows, the latest are shown."""
    features, labelled = workspace.fits.features(training), np.fromiter(labels, np.intp, len(labels))
    rows = pd.unique(np.concatenate([features.sample[:size], labelled[-size:]]))
    ids, decided, weights, members = features.pool.ids.index.take(rows), None, None, None
    if labels:
        frame = Decisions.of(training.settings, features.pool, labels).frame(
            rows, workspace.fits.probabilities(training, rows), ids
        )
        fitted, decided = workspace.fits.fitted(training), frame["label"].to_numpy()
        weights, members = _column_weights(fitted, features), getattr(fitted.model, "member_weights_", None)
    return Overview(ids, features.at(rows), decided, np.isin(rows, labelled), weights, members)


def _column_weights(fitted: Fitted, features: Features) -> dict[object, float] | None:
    weights, origins = getattr(fitted.model, "column_weights_", None), features.encoder.origins_
    if weights is None or origins is None or not np.sum(weights):
        return None
    shares = np.bincount(origins, weights, len(features.columns)) / np.sum(weights)
    return {features.columns[place].name: float(shares[place]) for place in np.argsort(-shares, kind="stable")}
