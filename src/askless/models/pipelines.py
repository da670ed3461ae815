"""Reaching the classifier inside a scikit-learn pipeline, and telling it what askless knows of the features.

scikit-learn is imported only where it is needed, since a study with the default model never loads it.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from askless.models.plain import PlainClassifier


def is_pipeline(model: Any) -> bool:
    """Whether it is scikit-learn's `Pipeline`. A built-in model is none, and the answer then loads nothing."""
    if isinstance(model, PlainClassifier):
        return False
    from sklearn.pipeline import Pipeline

    return isinstance(model, Pipeline)


def final_step(model: Any) -> Any:
    """The classifier at the end of a pipeline, or the model itself if it is none."""
    return final_step(model[-1]) if is_pipeline(model) else model


def final_input(model: Any, X: Any) -> Any:
    """The rows as the final step of a fitted model gets them."""
    if not is_pipeline(model):
        return X
    return final_input(model[-1], model[:-1].transform(X) if len(model) > 1 else X)


def keeps_features(model: Any) -> bool:
    """Whether the final step is sure to get each feature in its place, as it does behind a scaler."""
    if not is_pipeline(model):
        return True
    from sklearn.base import OneToOneFeatureMixin

    transformers = [step for _, step in model.steps[:-1] if step not in (None, "passthrough")]
    return all(isinstance(step, OneToOneFeatureMixin) for step in transformers) and keeps_features(model[-1])


def takes_groups(model: Any) -> bool:
    """Whether the model has a parameter `groups` that is left unset, and that would be about its input's features."""
    classifier = final_step(model)
    return hasattr(classifier, "groups") and classifier.groups is None and keeps_features(model)


def give_groups(model: Any, groups: np.ndarray | None) -> None:
    """Tell an unfitted model which features come from the same column, if it takes that."""
    if takes_groups(model):
        final_step(model).groups = groups


def asks_for_cells(model: Any) -> bool:
    """Whether the model begins by picking columns by name or by encoding categories, so that it wants a raw frame."""
    from sklearn.compose import ColumnTransformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import FeatureUnion, Pipeline
    from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

    match model:
        case Pipeline():
            steps = (step for _, step in model.steps if step not in (None, "passthrough"))
            return asks_for_cells(next((step for step in steps if not isinstance(step, SimpleImputer)), None))
        case ColumnTransformer():
            return any(_are_names(columns) for *_, columns in model.transformers)
        case FeatureUnion():
            return any(asks_for_cells(part) for _, part in model.transformer_list)
        case OneHotEncoder() | OrdinalEncoder() | TargetEncoder():
            return True
    if type(model).__module__.partition(".")[0] in ("skrub", "category_encoders"):
        return True
    # A search, a calibration or a threshold has an `estimator`, and a vote or a stack has `estimators`.
    inner = [getattr(model, "estimator", None), *(named[-1] for named in getattr(model, "estimators", ()))]
    return any(asks_for_cells(one) for one in inner if one is not None)


def allow_unseen_categories(model: Any) -> None:
    """A few labels never show every category, so an encoder that would refuse a new one is made to pass it over."""
    from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder

    parts = model.get_params().values() if hasattr(model, "get_params") else ()
    for part in parts:
        is_encoder = isinstance(part, OneHotEncoder | OrdinalEncoder)
        if not is_encoder or part.handle_unknown != "error" or not isinstance(part.categories, str):
            continue
        if isinstance(part, OneHotEncoder):
            part.set_params(handle_unknown="ignore")
        else:
            part.set_params(handle_unknown="use_encoded_value", unknown_value=-1)


def _are_names(columns: Any) -> bool:
    from sklearn.compose import make_column_selector

    if isinstance(columns, slice):
        columns = [columns.start, columns.stop]
    return isinstance(columns, make_column_selector) or any(isinstance(name, str) for name in np.ravel(columns))
