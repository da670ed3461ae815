"""Handing over the user's own pipeline, fitted, in a form that needs nothing of askless."""

from __future__ import annotations

from copy import deepcopy
from operator import methodcaller
from typing import Any

import numpy as np

from askless.errors import AsklessError
from askless.study.loop.predict import current_labels
from askless.study.store.settings import CUSTOM
from askless.study.workspace import Workspace


def fitted_pipeline(workspace: Workspace) -> Any:
    """A copy of the model that decides, behind the user's own encoder if there is one."""
    training, labels = current_labels(workspace)
    settings = training.settings
    if not settings.model.startswith(CUSTOM) or settings.encoder == "auto":
        raise AsklessError(
            "This study's model learns from askless's own features, so it cannot work without askless. Use "
            "classifier(), or start a study whose model= is a Pipeline that begins with a ColumnTransformer over "
            "column names."
        )
    model = workspace.fits.predictor(training, labels).fitted.model
    if model is None or model.estimator is None:
        raise AsklessError("The model has not been fitted, since fewer than two classes have a label. Tell it more.")
    if not settings.classes.are_of_one_plain_type:
        raise AsklessError(
            "scikit-learn takes classes that are all text, all whole numbers or all booleans, and these are not. "
            "Rename them, or use classifier()."
        )
    if not settings.encoder.startswith(CUSTOM):
        return deepcopy(model.estimator)
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    features = workspace.fits.features(training)
    encoder = features.encoder.transformer
    row = features.pool.typed(features.sample[:1])[[column.name for column in settings.used]]
    # The model was fitted on a dense array.
    to_array = methodcaller("toarray") if hasattr(encoder.transform(row), "toarray") else np.asarray
    return deepcopy(make_pipeline(encoder, FunctionTransformer(to_array), model.estimator))
