"""The built-in models, by the names that users give."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from askless.errors import AsklessError
from askless.wording import suggestion

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

# Named, not imported, so that commands which fit nothing do not load scikit-learn.
MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "auto": ("AutoClassifier", {}),
    "neighbors": ("NeighborsClassifier", {}),
    "gaussian": ("GaussianClassifier", {}),
    "kernel": ("KernelClassifier", {}),
    "logistic": ("LogisticClassifier", {}),
    "quadratic": ("LogisticClassifier", {"degree": 2}),
    "single-feature": ("SingleFeatureClassifier", {}),
    "vote": ("FeatureVoteClassifier", {}),
}


def make_model(name: str, seed: int = 0) -> BaseEstimator:
    """A new, unfitted built-in model."""
    if name not in MODELS:
        raise AsklessError(f"There is no model {name!r}. {suggestion(name, MODELS)}")
    kind, parameters = MODELS[name]
    model = resolve_name(f"askless.models:{kind}")(**parameters)
    return model.set_params(random_state=seed) if "random_state" in model.get_params() else model
