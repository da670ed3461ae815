"""Why one row of the study has its decision."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from askless.models.informed.inputs import Inputs
from askless.study.explaining.columns import CellEffects, cell_effects
from askless.study.explaining.explanation import Explanation, short_text
from askless.study.explaining.similar import most_similar
from askless.study.explaining.words import Word, word_effects
from askless.study.learning.predictor import Predictions
from askless.study.loop import grounds, lookup
from askless.study.loop.predict import current_labels
from askless.study.pool.inputs import PoolInputs
from askless.study.pool.pool import Pool
from askless.study.store.settings import Settings
from askless.study.workspace import Workspace
from askless.tables import cell_text
from askless.wording import counted

_SHOWN_CELLS = 3  # of each similar row


def explain(workspace: Workspace, id: Any) -> Explanation:
    ((row, known_id),) = lookup.locate(workspace, [id])
    training, labels = current_labels(workspace)
    settings = training.settings
    inputs = workspace.fits.inputs(training, np.array([row]))
    predictor = workspace.fits.predictor(training, labels)
    prediction = predictor.predict_rows(inputs, np.array([row]))
    code = labels.get(row, int(prediction.decisions[0]))

    def probability(rows: Inputs) -> np.ndarray:
        return predictor.fitted.probabilities(rows)[:, code]

    effects = cell_effects(inputs, row, probability)
    similar = most_similar(inputs.features, row, np.fromiter(labels, np.intp, len(labels)), effects.columns)
    pool = inputs.features.pool
    cells = pool.cells(np.array([row, *similar]))
    columns = settings.used
    named = [columns[places[0]] for places in effects.columns] if len(columns) > 1 else columns
    texts = {column.name: cell_text(cells[column.name].iloc[0]) for column in named if column.is_prose}
    shown = [column.name for column in named or columns][:_SHOWN_CELLS]
    notes = [_note(settings, prediction, row in labels), grounds.rests_on(workspace, training)]
    return Explanation(
        id=known_id,
        label=settings.classes.names[code],
        probability=float(probability(inputs.at(np.array([row])))[0] if row in labels else prediction.confidences[0]),
        source="told" if row in labels else "referred" if prediction.referred[0] else "predicted",
        columns=_columns(effects, settings, cells),
        words=_words(word_effects(inputs, row, texts, probability)),
        hints=_hints(effects, settings, inputs, row),
        similar=_similar(similar, labels, settings, pool, cells[shown][1:]),
        notes=list(filter(None, notes)),
    )


def _note(settings: Settings, prediction: Predictions, is_told: bool) -> str:
    if is_told:
        return "The label stands, whatever the model makes of the row."
    if prediction.copied[0]:
        return "It is a copy of a labelled row, and takes its label whatever the model makes of it."
    probabilities = prediction.probabilities[0]
    if prediction.confidences[0] < probabilities.max():
        likeliest = cell_text(settings.classes.names[probabilities.argmax()])
        return f"{likeliest!r} is more probable. The costs, the labels so far or the model's own rule decide otherwise."
    return ""


def _columns(effects: CellEffects, settings: Settings, cells: pd.DataFrame) -> pd.DataFrame:
    lines = []
    for places, effect in effects.columns.items():
        first = settings.used[places[0]].name
        if len(places) == 1:
            lines.append((first, cells[first].iloc[0], effect))
        else:
            value = f"an embedding in {counted(len(places), 'column')}"
            lines.append((f"{first} to {settings.used[places[-1]].name}", value, effect))
    return _frame(lines, "column", "value")


def _words(effects: dict[Word, float]) -> pd.DataFrame:
    return _frame([(word, column, effect) for (column, word), effect in effects.items()], "word", "column")


def _hints(effects: CellEffects, settings: Settings, inputs: PoolInputs, row: int) -> pd.DataFrame:
    codes = {hints.source: hints.at(np.array([row]))[0][0] for hints in inputs.hints}
    lines = [(source, settings.classes.names[codes[source]], effect) for source, effect in effects.hints.items()]
    return _frame(lines, "source", "hint")


def _frame(lines: Sequence[tuple[Hashable, Any, float]], key: str, detail: str) -> pd.DataFrame:
    index = pd.Index([line[0] for line in lines], name=key, tupleize_cols=False)
    details = np.fromiter((line[1] for line in lines), object, len(lines))
    return pd.DataFrame({detail: details, "effect": np.array([line[2] for line in lines], float)}, index)


def _similar(
    similar: dict[int, float], labels: dict[int, int], settings: Settings, pool: Pool, cells: pd.DataFrame
) -> pd.DataFrame:
    def in_words(row: Sequence[Any]) -> str:
        if len(row) == 1:
            return short_text(row[0])
        texts = (short_text(cell, len(row)) or "(empty)" for cell in row)
        return ", ".join(f"{name} = {text}" for name, text in zip(cells, texts, strict=True))

    columns = {
        "label": settings.classes.labels(np.array([labels[row] for row in similar], np.intp)),
        "similarity": np.array(list(similar.values()), float),
        "cells": list(map(in_words, cells.itertuples(index=False, name=None))),
    }
    return pd.DataFrame(columns, pool.ids.index.take(np.array(list(similar), np.intp)).rename("id"))
