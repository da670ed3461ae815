"""What is known before any label, each part kept until it is out of date. Importing this loads the default model."""

from __future__ import annotations

import threading
from dataclasses import replace

import numpy as np

from askless.hints import NO_HINT, Hints
from askless.models.informed.hint_source import HintSource
from askless.models.informed.inputs import RowHints
from askless.models.informed.knowledge import Knowledge
from askless.models.registry import make_plain_model
from askless.numerics.rows import spread_sample
from askless.numerics.threads import serial_blas
from askless.study.learning.fitted import Fitted, fit, known_classes
from askless.study.learning.informed_model import InformedModel
from askless.study.learning.model_adapter import ModelAdapter
from askless.study.learning.training_set import TrainingSet
from askless.study.pool.features import UNLABELLED_ROWS, Features
from askless.study.pool.inputs import PoolInputs

_STUDENT_ROWS = 6_000  # Hints of a source that its student learns from. A bound on the time, not tuned.


class KnowledgeCache:
    """For one set of features."""

    def __init__(self, features: Features) -> None:
        self.features = features
        self._lock = threading.Lock()
        self._of_pool: Knowledge | None = None
        self._named: tuple[tuple[str, ...], Knowledge] | None = None
        self._sources: dict[Hints, HintSource] = {}
        self._whole: Knowledge | None = None

    def fit(self, model: ModelAdapter, training: TrainingSet, pool: PoolInputs) -> Fitted:
        """`model` is unfitted, and is for the pool's `ordinary` features."""
        with self._lock, serial_blas():
            knowledge = self._with_hints(self._with_names(training, pool), training, pool)
        return _fit(knowledge, model, training, pool)

    def _with_hints(self, named: Knowledge, training: TrainingSet, pool: PoolInputs) -> Knowledge:
        known = self._sources
        if self._whole is None or list(known) != list(pool.hints):
            self._sources = {hints: known.get(hints) or _source(hints, named, training, pool) for hints in pool.hints}
            sampled = [RowHints(*hints.at(self.features.sample[:UNLABELLED_ROWS])) for hints in pool.hints]
            self._whole = named.with_sources(list(self._sources.values()), sampled)
        return self._whole

    def _with_names(self, training: TrainingSet, pool: PoolInputs) -> Knowledge:
        texts = training.settings.class_texts
        if self._named is None or self._named[0] != texts:
            sample = pool.at(self.features.sample[: UNLABELLED_ROWS if pool.embedded else 0])
            self._of_pool = self._of_pool or Knowledge.of_pool(pool.embedded, sample)
            self._named = texts, self._of_pool.with_names(texts, sample)
            self._sources = {}
            self._whole = None
        return self._named[1]


def _fit(knowledge: Knowledge, model: ModelAdapter, training: TrainingSet, pool: PoolInputs) -> Fitted:
    known = known_classes(training, pool.hints)
    return Fitted.of(InformedModel(knowledge, model, pool.ordinary, known, training, pool), training)


def _source(hints: Hints, knowledge: Knowledge, training: TrainingSet, pool: PoolInputs) -> HintSource:
    """Its student is the default model, whatever the study's is, and sees none of the labels."""
    rows = _students_rows(hints, pool.features)
    codes, _ = hints.at(rows)
    lesson = replace(training, rows=rows, codes=codes, questions=[None] * len(rows))
    taught = pool.at(rows)
    n_classes = len(training.settings.classes)
    student = None
    held_out = np.full((len(rows), n_classes), 1 / n_classes)
    if len(lesson.seen) > 1:
        model = ModelAdapter(make_plain_model("auto", training.settings.seed), pool.ordinary_groups)
        without_hints = replace(pool, hints=())
        student = _fit(knowledge, model, lesson, without_hints) if pool.embedded else fit(model, lesson, pool)
        held_out = student.held_out(taught, codes)
    return HintSource(hints.source, student, taught, held_out, len(hints) / len(pool.features.pool))


def _students_rows(hints: Hints, features: Features) -> np.ndarray:
    """Those of the sample that every fit encodes anyway, if most have a hint. Otherwise any that have one."""
    sample = features.sample[:UNLABELLED_ROWS]
    in_sample = sample[hints.at(sample)[0] != NO_HINT]
    if 2 * len(in_sample) > len(sample):
        return in_sample
    return hints.rows[spread_sample(len(hints), _STUDENT_ROWS)]
