"""Classifiers. Each follows scikit-learn's conventions and works alone or inside a study.

The class of each model in `MODELS` can be imported from here, and is loaded only then.
"""

from __future__ import annotations

from typing import Any

from askless.models.registry import MODELS, make_model

_BY_CLASS_NAME = {built_in.class_name: built_in for built_in in MODELS.values()}

__all__ = ["MODELS", "make_model"]
__all__ += _BY_CLASS_NAME


def __getattr__(name: str) -> Any:
    if name not in _BY_CLASS_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _BY_CLASS_NAME[name].load()


def __dir__() -> list[str]:
    return sorted(__all__)
