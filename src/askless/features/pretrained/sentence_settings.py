"""How a sentence model is to be run, as the files of sentence-transformers say."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from askless.features.pretrained import download

# The E5 models ask for this prompt in classification. Their model cards say so, and their settings do not.
_E5_NAME = re.compile(r"(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?")
_E5_PROMPT = "query: "


@dataclass(frozen=True)
class SentenceSettings:
    """The defaults are those of all-MiniLM-L6-v2.

    Attributes:
        max_tokens: Of a text; the rest is not read.
        prompt: What goes before each text.
        is_plain_mean: Whether a text's vector is known or assumed to be the mean of its tokens', and nothing more.
    """

    max_tokens: int = 256
    prompt: str = ""
    is_plain_mean: bool = True


def read_settings(model: str, files: Collection[str], remedy: str) -> SentenceSettings:
    """The settings of a pinned model that has these files."""

    def read(file: str) -> Any:
        return download.read_json(model, file, remedy) if file in files else {}

    general = read("config_sentence_transformers.json")
    prompt = _prompt(model, general)
    if "modules.json" not in files:
        return SentenceSettings(prompt=prompt)
    modules = read("modules.json")
    kinds = [module["type"].rpartition(".")[2] for module in modules]
    transformer = read("sentence_bert_config.json")
    max_tokens = transformer.get("max_seq_length")
    is_plain_mean = (
        kinds in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
        and _is_mean(read(f"{modules[1]['path']}/config.json"))
        and max_tokens is not None
        and not transformer.get("do_lower_case")
        and not general.get("truncate_dim")
    )
    return SentenceSettings(max_tokens or SentenceSettings.max_tokens, prompt, is_plain_mean)


def _prompt(model: str, general: dict[str, Any]) -> str:
    """The model's prompt for classification, or else its default prompt."""
    prompts = {name.lower(): prompt for name, prompt in (general.get("prompts") or {}).items()}
    default = (general.get("default_prompt_name") or "").lower()
    is_e5 = _E5_NAME.fullmatch(PurePath(download.short_name(model)).name)
    return prompts.get("classification") or prompts.get(default) or (_E5_PROMPT if is_e5 else "")


def _is_mean(pooling: dict[str, Any]) -> bool:
    """The library has had two ways to write this: a flag for each mode, and the mode's name."""
    modes = {key: value for key, value in pooling.items() if key.startswith("pooling_mode") and value}
    is_mean = modes in ({"pooling_mode_mean_tokens": True}, {"pooling_mode": "mean"})
    return is_mean and pooling.get("include_prompt", True)
