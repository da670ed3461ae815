"""Choosing a study's sentence model, and telling the user what was chosen."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.features import Column
from askless.features.pretrained import sentences
from askless.features.pretrained.download import NotFetched
from askless.limits import EMBEDDED_CHARACTERS
from askless.study.pool.features import fixed_sample
from askless.study.pool.pool import Pool
from askless.study.store.settings import Settings
from askless.tables.files.atomic import AnyPath

Note = Callable[[str], None]

DEFAULT_VARIABLE = "ASKLESS_TEXT_MODEL"  # If it is set, it stands for --text-model where that is not given.
SAMPLE_ROWS = 2_000  # from which the amount of text and its language are judged. A round figure.
_READ_CHARACTERS = 1_000  # of a text: about the 256 tokens that the default model reads
_LEAST_KNOWN_WORDS = 0.5  # The model knew 68% to 96% of the words of 13 English columns, and 12% of a German one.
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True, eq=False)
class TextSample:
    """A uniform sample of the text columns of a table that has so many `rows`."""

    cells: pd.DataFrame
    rows: int

    @classmethod
    def of(cls, pool: Pool, settings: Settings) -> TextSample:
        positions = np.sort(fixed_sample(len(pool), settings.seed)[:SAMPLE_ROWS])
        return cls(pool.values(positions, text_columns(settings.used)), len(pool))

    def beginnings(self, column: object) -> pd.Series:
        return self.cells[column].dropna().str.slice(0, _READ_CHARACTERS)

    def excess(self) -> str | None:
        """In words, how much there is to embed, if that is too much to do unasked."""
        sampled = sum(self.beginnings(column).str.len().sum() for column in self.cells)
        characters = sampled * self.rows / len(self.cells)
        if characters <= EMBEDDED_CHARACTERS:
            return None
        return f"about {characters / 1e6:,.0f} million characters to embed"


def text_columns(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if column.used and column.is_prose]


def with_text_model(settings: Settings, name: AnyPath | None, pool: Callable[[], Pool], note: Note) -> Settings:
    """The settings with this sentence model, or with "none".

    None changes nothing, except that a study gets the default when it first has a text column.
    """
    has_text = bool(text_columns(settings.columns))
    if name is None and (settings.is_text_model_chosen or not has_text or settings.encoder != "auto"):
        return settings
    model = None
    if name != "none":
        if settings.encoder != "auto":
            raise AsklessError("A text model is part of the default encoder. Leave out either it or your encoder.")
        if not has_text:
            raise AsklessError("No column was taken as text, so a text model has no work. Give --kind COL=text too.")
        model = chosen_model(name, lambda: TextSample.of(pool(), settings), settings.model, note)
    columns = [column.with_text_model(model) for column in settings.columns]
    return replace(settings, text_model=model, is_text_model_chosen=True, columns=columns)


def chosen_model(name: AnyPath | None, sample: Callable[[], TextSample], learner: object, note: Note) -> str | None:
    """The name to store for the model that the user gave, or for the default. None is words alone.

    A model that the user gave is fetched or refused. The default gives way to words, with a remark that says why.
    """
    if name is None:
        name = os.environ.get(DEFAULT_VARIABLE) or None
    if name == "none":
        return None
    texts = sample()
    if name is None:
        model = _default(texts, learner, note)
    else:
        model = sentences.checked_name(name, note)
        remark_on_size(texts, note)
    if model:
        note(
            f"Text is learned from by its words and by the sentence model {sentences.short_name(model)}, which runs "
            "on this machine. --text-model takes another model, or none."
        )
    if model == sentences.DEFAULT_MODEL:
        _remark_on_language(texts, note)
    return model


def remark_on_size(texts: TextSample, note: Note) -> None:
    if excess := texts.excess():
        note(f"There are {excess}, so deciding every row will be slow the first time. --text-model none is quicker.")


def _default(texts: TextSample, learner: object, note: Note) -> str | None:
    words_alone = "Text is learned from by its words alone"
    remedy = f"give --text-model {sentences.DEFAULT_NAME} to `askless set`, or to this command"
    if learner == "quadratic":
        note(f"{words_alone}, since a sentence model has too many features for the model 'quadratic'.")
        return None
    if excess := texts.excess():
        note(
            f"{words_alone}: there are {excess}, and a sentence model is the default only up to "
            f"{EMBEDDED_CHARACTERS // 10**6} million. It saves labels, at about 20 seconds of one core for each "
            f"million. To use it, {remedy}."
        )
        return None
    try:
        return sentences.checked_name(sentences.DEFAULT_NAME, note)
    except NotFetched as error:
        note(
            f"{words_alone}, which takes more labels: the sentence model {sentences.DEFAULT_NAME} could not be "
            f"fetched from the Hugging Face Hub ({type(error.__cause__).__name__}). Once you are online, {remedy}. "
            "--text-model also takes a model's folder, or none."
        )
        return None


def _remark_on_language(texts: TextSample, note: Note) -> None:
    for column in texts.cells:
        known = sentences.share_of_known_words(texts.beginnings(column))
        if known < _LEAST_KNOWN_WORDS:
            note(
                f"That model is for English, and knows only {known:.0%} of the words in {column!r}. "
                f"For another language, give --text-model {_MULTILINGUAL}."
            )
