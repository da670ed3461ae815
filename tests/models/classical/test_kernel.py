from functools import partial

import numpy as np
import pytest
from references import classical as plain
from scipy.special import logsumexp

from askless import AsklessError, log_evidence
from askless.models import KernelClassifier
from askless.numerics.kernel_ridge import CENTRES


@pytest.mark.parametrize(
    ("rows", "columns", "classes", "width", "noise"),
    [(40, 3, 2, 1, 0.3), (30, 2, 4, 0.5, 1e-3), (12, 40, 3, 2, 1), (7, 2, 5, 1, 0.3)],
    ids=["default", "narrow, little noise", "more columns than rows", "classes of one row"],
)
def test_probabilities_and_leave_one_out_equal_the_definition(rows, columns, classes, width, noise):
    X, y = plain.blobs(rows, columns, classes, seed=rows)
    model, Z = KernelClassifier(width, noise).fit(X, y), plain.standardised(X)
    predict = partial(plain.kernel, classes=classes, width=width, noise=noise)
    np.testing.assert_allclose(model.predict_proba(X), predict(Z, y, Z), atol=1e-8, rtol=0)
    np.testing.assert_allclose(model.leave_one_out(), plain.held_out(predict, Z, y), atol=1e-8, rtol=0)


def test_leave_one_out_equals_refits_that_keep_the_row_in_the_pool():
    X, y = plain.blobs(20, 3, 3, seed=0)
    refits = plain.held_out(lambda X, y, row: KernelClassifier().fit(X, y, unlabelled=row).predict_proba(row), X, y)
    np.testing.assert_allclose(KernelClassifier().fit(X, y).leave_one_out(), refits, atol=1e-8, rtol=0)


def test_a_fit_on_centres_is_close_to_the_full_one_and_holds_each_row_out():
    X, y = plain.blobs(CENTRES + 200, 2, 2, seed=0)
    model, Z = KernelClassifier().fit(X, y), plain.standardised(X)
    np.testing.assert_allclose(model.predict_proba(X), plain.kernel(Z, y, Z, 2, 1, 0.3), atol=0.01, rtol=0)
    flipped = KernelClassifier().fit(X, np.r_[1 - y[0], y[1:]])
    np.testing.assert_allclose(flipped.leave_one_out()[0], model.leave_one_out()[0], atol=1e-8, rtol=0)
    assert abs(flipped.predict_proba(X[:1]) - model.predict_proba(X[:1])).max() > 1e-4
    with pytest.raises(AsklessError, match=f"up to {CENTRES} rows"):
        model.log_evidence()


def test_the_evidence_is_the_product_of_predictions_from_earlier_rows():
    X, y = plain.blobs(10, 2, 3, seed=0)
    Z, rng, logs = plain.standardised(X), np.random.default_rng(5), []
    similarities = np.exp(-((Z[:, None] - Z) ** 2).mean(axis=2)) + plain.INTERCEPT_VARIANCE
    for order in [rng.permutation(10) for _ in range(8)]:
        S, targets = similarities[order][:, order], np.eye(3)[y[order]] - 1 / 3
        scores = np.array([S[t, :t] @ np.linalg.solve(S[:t, :t] + 0.3 * np.eye(t), targets[:t]) for t in range(10)])
        logs.append(np.log(plain.ramp(scores + 1 / 3)[targets > 0]).sum())
    assert log_evidence(KernelClassifier(random_state=5), X, y) == pytest.approx(logsumexp(logs) - np.log(8), abs=1e-8)


def test_the_evidence_prefers_a_ring_s_columns_to_none_and_to_a_line():
    X = np.random.default_rng(0).normal(size=(90, 2))
    y = (X**2).sum(axis=1) > 1.4
    assert log_evidence("kernel", X, y) > 15 + max(log_evidence("kernel", X[:, :0], y), log_evidence("logistic", X, y))
