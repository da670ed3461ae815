"""The built-in models, by the names that users give."""

from __future__ import annotations

from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from askless.errors import AsklessError
from askless.models.auto.members import MEMBERS
from askless.wording import suggestion

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


@dataclass(frozen=True)
class BuiltIn:
    """A built-in model. Its class is named, not imported, so that commands which fit nothing do not load scikit-learn.

    Attributes:
        path: Where the class is, as "module:Class", from `askless.models` down.
        version: Rises with any change that gives other probabilities on the same table, labels and seed, beyond
            a solver's tolerance. A study stores it, and an audit or advice from another version is stale.
    """

    path: str
    version: int = 1
    parameters: dict[str, Any] = field(default_factory=dict)

    @property
    def class_name(self) -> str:
        return self.path.partition(":")[2]

    def load(self) -> type[BaseEstimator]:
        """Import the model's class."""
        return resolve_name(f"askless.models.{self.path}")


MODELS = {
    "auto": BuiltIn("default:AutoClassifier", version=5),
    "neighbors": BuiltIn("classical.neighbors.classifier:NeighborsClassifier"),
    "gaussian": BuiltIn("classical.gaussian.classifier:GaussianClassifier"),
    "kernel": BuiltIn("classical.kernel:KernelClassifier"),
    "logistic": BuiltIn("classical.logistic.classifier:LogisticClassifier"),
    "quadratic": BuiltIn("classical.logistic.classifier:LogisticClassifier", parameters={"degree": 2}),
    "single-feature": BuiltIn("classical.signs.single_feature:SingleFeatureClassifier"),
    "vote": BuiltIn("classical.signs.vote:FeatureVoteClassifier"),
}


def make_model(name: str, seed: int = 0) -> BaseEstimator:
    """A new, unfitted built-in model."""
    if name not in MODELS:
        raise AsklessError(f"There is no model {name!r}. {suggestion(name, MODELS)}")
    built_in = MODELS[name]
    model = built_in.load()(**built_in.parameters)
    if "random_state" in model.get_params():
        model.set_params(random_state=seed)
    return model


def make_plain_model(name: str, seed: int) -> Any:
    """The same for finite float64 features. The default model then does without scikit-learn, and its checks."""
    if name != "auto":
        return make_model(name, seed)
    from askless.models.auto.classifier import AutoClassifier  # loads Numba

    return AutoClassifier(random_state=seed)


def recipe(name: str) -> dict[str, Any]:
    """All that decides how a built-in model behaves in this release, ready for JSON."""
    members = {"members": list(MEMBERS)} if name == "auto" else {}
    return {"model": name, "version": MODELS[name].version, **members}
