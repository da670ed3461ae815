"""The default model's memory grows in proportion to the classes and to the columns."""

import pickle
import tracemalloc

import numpy as np
import pytest

from askless.models import AutoClassifier
from askless.numerics import kernel_ridge

LABELS = 300


@pytest.fixture(autouse=True)
def one_thread_and_loaded_kernels(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    fitted(classes=2, columns=2)
    fitted(classes=9, columns=2)


def fitted(classes, columns):
    rows = np.random.default_rng(0).normal(size=(LABELS, columns))
    return AutoClassifier().fit_codes(rows, np.arange(LABELS) % classes, classes)


def peak_bytes(job):
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_many_classes_need_no_array_of_classes_by_classes_by_labels():
    classes = 150
    assert peak_bytes(lambda: fitted(classes, columns=5)) < 50 * LABELS * classes * 8


def test_a_model_of_many_classes_keeps_no_share_of_each_class_at_each_node():
    classes = 150
    assert len(pickle.dumps(fitted(classes, columns=5))) < 16 * LABELS * classes * 8


def test_many_columns_need_no_matrix_of_columns_by_columns(monkeypatch):
    monkeypatch.setattr(kernel_ridge, "CENTRES", LABELS // 2)  # As if there were very many labels too.
    columns = 4000
    assert peak_bytes(lambda: fitted(classes=2, columns=columns)) < 25 * LABELS * columns * 8


def test_predicting_many_classes_copies_the_result_only_once():
    model = fitted(classes=100, columns=5)
    rows = np.random.default_rng(1).normal(size=(30_000, 5))
    assert peak_bytes(lambda: model.probabilities(rows)) < 3 * len(rows) * 100 * 8
