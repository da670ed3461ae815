"""A study's model, strategy and encoder: built-in ones by name, and the user's own as objects that are never stored."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from askless.errors import AsklessError
from askless.models.pipelines import asks_for_cells
from askless.models.registry import MODELS, make_model, make_plain_model
from askless.numerics.compiled_ahead import compile_ahead
from askless.querying import STRATEGIES, Strategy, make_strategy
from askless.study.learning.model_adapter import ModelAdapter
from askless.study.store.settings import CUSTOM, RAW, Settings
from askless.wording import suggestion

# For each role: its built-in names, and the method that an object needs to fill it.
_ROLES = {
    "model": (list(MODELS), "predict"),
    "strategy": (list(STRATEGIES), "choose"),
    "encoder": (["auto", "none"], "transform"),
}


def stored_name(role: str, choice: Any) -> str:
    """What the settings call a choice."""
    names, method = _ROLES[role]
    if isinstance(choice, str):
        if choice not in names:
            raise AsklessError(f"There is no {role} {choice!r}. {suggestion(choice, names)}")
        return choice
    if isinstance(choice, type) or not hasattr(choice, method):
        raise AsklessError(f"The {role} cannot be {choice!r}. Give a name, or an object with the method {method}.")
    if role == "model":
        from sklearn.base import is_regressor

        if hasattr(choice, "__sklearn_tags__") and is_regressor(choice):
            raise AsklessError(f"{type(choice).__name__} predicts numbers, not classes. Give a classifier.")
    return CUSTOM + type(choice).__name__


def check_class_count(settings: Settings) -> None:
    """Refuse too many classes for a built-in model now, since it cannot be changed once labelling has begun."""
    name = settings.model
    count = len(settings.classes)
    # Making a model loads scikit-learn, so the default one, which takes any number of classes, is not made.
    may_be_binary = count > 2 and name != "auto" and name in MODELS
    if may_be_binary and not make_model(name).__sklearn_tags__().classifier_tags.multi_class:
        raise AsklessError(f"The model {name!r} takes 2 classes, not {count}. Start a study with another model.")


def prepare_model(settings: Settings) -> None:
    """Have the default model compiled while the user is busy."""
    if settings.model == "auto":
        compile_ahead("askless.study.rehearsal")


@dataclass(frozen=True)
class Plugins:
    """What the user passed for each role, or None."""

    model: Any
    strategy: Any
    encoder: Any

    def check(self, settings: Settings) -> None:
        """Refuse what the study was not made with: its decisions would change under the audits of them."""
        for role, choice in vars(self).items():
            if role == "encoder" and isinstance(choice, str) and settings.encoder == RAW:
                continue  # The model has its own, whatever was said.
            if choice is not None and stored_name(role, choice) != getattr(settings, role):
                made_with = getattr(settings, role).removeprefix(CUSTOM)
                raise AsklessError(
                    f"This study's {role} is {made_with}, and cannot be changed. Open it with that, "
                    "or start another study with these labels in a label column."
                )

    def encoders_to_try(self) -> list[str]:
        """The stored names of what may feed the model, the likeliest first. The user's own may want the raw cells."""
        given = stored_name("encoder", self.encoder)
        if isinstance(self.model, str) or given.startswith(CUSTOM):
            return [given]
        return [RAW, given] if asks_for_cells(self.model) else [given, RAW]

    def new_model(self, settings: Settings, feature_groups: np.ndarray | None) -> ModelAdapter:
        """An unfitted model. `feature_groups` has, for each feature, a number for the column that it came from."""
        own = self._own("model", settings)
        if own is None:
            make = make_plain_model if settings.encoder == "auto" else make_model
            return ModelAdapter(make(settings.model, settings.seed), feature_groups)
        names = settings.classes.array if settings.classes.are_of_one_plain_type else None
        return ModelAdapter(_fresh(own, settings.seed), feature_groups, names, reads_cells=settings.encoder == RAW)

    def new_encoder(self, settings: Settings) -> Any:
        """None unless the encoder is the user's."""
        own = self._own("encoder", settings)
        return None if own is None else _fresh(own, settings.seed)

    def new_strategy(self, settings: Settings) -> Strategy:
        own = self._own("strategy", settings)
        return make_strategy(settings.strategy) if own is None else own

    def _own(self, role: str, settings: Settings) -> Any:
        name = getattr(settings, role)
        if not name.startswith(CUSTOM):
            return None
        if getattr(self, role) is None:
            raise AsklessError(
                f"This study has its own {role}, a {name.removeprefix(CUSTOM)}, which is not kept in the file. "
                f"Pass it again in Python: Study.open(path, {role}=...)."
            )
        return getattr(self, role)


def _fresh(estimator: Any, seed: int) -> Any:
    """An unfitted copy, with the study's seed wherever the user left chance unseeded."""
    from sklearn.base import clone

    copy = clone(estimator, safe=False)
    parameters = copy.get_params() if hasattr(copy, "get_params") else {}
    for part in (copy, *parameters.values()):
        _seed_folds(part, seed)
    unseeded = [name for name, value in parameters.items() if name.endswith("random_state") and value is None]
    return copy.set_params(**dict.fromkeys(unseeded, seed)) if unseeded else copy


def _seed_folds(part: Any, seed: int) -> None:
    """A splitter's seed is no parameter of its model. From scikit-learn 1.9 on, nor is that of a `TargetEncoder`."""
    from sklearn.model_selection import BaseCrossValidator, StratifiedKFold
    from sklearn.preprocessing import TargetEncoder

    if isinstance(part, BaseCrossValidator) and getattr(part, "shuffle", False) and part.random_state is None:
        part.random_state = seed
    is_default = isinstance(part, TargetEncoder) and part.random_state == part.shuffle == "deprecated"
    if is_default and isinstance(part.cv, int):
        part.set_params(cv=StratifiedKFold(part.cv, shuffle=True, random_state=seed))
