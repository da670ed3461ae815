"""Describing a study's model, strategy and encoder, so that figures about another version of them are known stale."""

from __future__ import annotations

import functools
import hashlib
import inspect
import json
import logging
import re
from collections.abc import Mapping
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from askless.models import registry
from askless.study.store.records import Recipe
from askless.study.store.settings import CUSTOM, Settings

_WITHOUT_EFFECT = ("n_jobs", "verbose")  # parameters that change no result
_DEEPEST = 50  # Levels of nesting that are looked at: more than pipelines have, and well within Python's stack.
_GLOBAL_GENERATOR = np.random.mtrand._rand
_ADDRESS = re.compile(r"<[\w.<>]+ object| at 0x[0-9a-fA-F]+")  # what a default repr has of the module and the memory


class Recipes:
    """The recipe that this process runs. Of the user's own objects, one that was not passed is as last stored.

    Args:
        choices: By role, what the user passed: a built-in's name, an object or None.
    """

    def __init__(self, choices: Mapping[str, Any]) -> None:
        objects = {role: choice for role, choice in choices.items() if not isinstance(choice, str | None)}
        self._passed = {role: _describe_object(choice) for role, choice in objects.items()}

    def first(self, settings: Settings) -> Recipe:
        """The recipe of a new study."""
        parts = {}
        for role in Recipe._fields:
            name = getattr(settings, role)
            is_built_in = role == "model" and not name.startswith(CUSTOM)
            parts[role] = {"name": name, "digest": None, "built_in": [{"model": name}] if is_built_in else []}
        return self.running(Recipe(**parts))

    def running(self, last_stored: Recipe) -> Recipe:
        parts = {}
        for role, stored in last_stored._asdict().items():
            part = stored | self._passed.get(role, {})
            parts[role] = part | {"built_in": [registry.recipe(old["model"]) for old in part["built_in"]]}
        return Recipe(**parts)


def with_digests(stored: Mapping[int, Recipe], running: Recipe) -> dict[int, Recipe]:
    """The stored recipes, where a digest that format 1 did not keep is taken to be the next one known.

    That format asked for the same parameters each time, so the first object passed afterwards is the one it meant.
    """
    completed = {}
    later = running
    for number, recipe in reversed(list(stored.items())):
        parts = [
            part | {"digest": part["digest"] or known["digest"]} for part, known in zip(recipe, later, strict=True)
        ]
        later = completed[number] = Recipe(*parts)
    return completed


def _describe_object(choice: Any) -> dict[str, Any]:
    description = _Description()
    return {
        "digest": description.of(choice)[:16],
        "built_in": [{"model": name} for name in sorted(description.built_in)],
    }


class _Description:
    """An object's type and parameters in a form that is the same in every process, which neither repr nor pickle is.

    Attributes:
        built_in: The names of askless's models that were met, in a pipeline or a search too.
    """

    def __init__(self) -> None:
        self.built_in: set[str] = set()
        self._described: dict[int, tuple[Any, str]] = {}  # Holding each object keeps its id from being reused.
        self._depth = 0

    def of(self, value: Any) -> Any:
        """A number or a text as it is, and anything else as a hash."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, str | int | float | None):
            return value
        if id(value) not in self._described:
            kind = type(value).__name__
            self._described[id(value)] = value, kind  # This is what an object that contains itself finds.
            if self._depth < _DEEPEST:
                self._depth += 1
                text = json.dumps([kind, self._contents(value)])
                self._depth -= 1
                self._described[id(value)] = value, hashlib.sha256(text.encode()).hexdigest()
        return self._described[id(value)][1]

    def _contents(self, value: Any) -> Any:
        match value:
            case type() | ModuleType():
                return value.__name__
            case Mapping():
                return sorted(([self.of(key), self.of(item)] for key, item in value.items()), key=json.dumps)
            case set() | frozenset():
                return sorted(map(self.of, value), key=json.dumps)
            case list() | tuple():
                return [self.of(item) for item in value]
            case np.ndarray() | pd.Series() | pd.Index() | pd.DataFrame():
                array = np.asarray(value)
                if array.dtype.hasobject:
                    return self.of(array.tolist())
                return [array.shape, hashlib.sha256(array.tobytes()).hexdigest()]
            case logging.Logger():
                return value.name
            case functools.partial():
                return self.of([value.func, value.args, value.keywords])
            case MethodType():
                return self.of([value.__name__, value.__self__])
            case FunctionType():
                enclosed = inspect.getclosurevars(value).nonlocals
                return self.of([value.__name__, value.__code__, value.__defaults__, enclosed])
            case CodeType():
                return self.of([value.co_code, value.co_consts, value.co_names])
            case np.random.RandomState():
                # SciPy's distributions hold NumPy's global generator, whose state is no parameter of theirs.
                return None if value is _GLOBAL_GENERATOR else self.of(value.get_state())
        is_compiled_function = callable(value) and hasattr(value, "__name__")
        return value.__name__ if is_compiled_function else self._parameters(value)

    def _parameters(self, value: Any) -> Any:
        own_types = {kind.__name__ for kind in type(value).__mro__ if kind.__module__.startswith("askless.models.")}
        names = [name for name, model in registry.MODELS.items() if model.class_name in own_types]
        self.built_in.update(names[:1])  # A class that several names share is versioned under the first.
        if hasattr(value, "get_params"):
            parameters = value.get_params(deep=False)
        elif getattr(value, "__dict__", None):
            # By scikit-learn's convention, a name that ends in an underscore holds what was learned.
            parameters = {name: item for name, item in vars(value).items() if not name.endswith("_")}
        else:
            return _ADDRESS.sub("", repr(value))
        return self.of({name: item for name, item in parameters.items() if name not in _WITHOUT_EFFECT})
