from functools import partial

import numpy as np
import pytest
from references import classical as plain
from scipy.special import log_expit, logsumexp
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from askless import AsklessError, log_evidence
from askless.models import LogisticClassifier

PROBLEMS = {
    "linear": (40, 3, 2, 1, 1.0, 2),
    "quadratic": (50, 4, 2, 2, 1.0, 2),
    "four classes": (30, 2, 4, 2, 0.3, 2),
    "more columns than rows": (14, 40, 3, 1, 1.0, 2),
    "classes of one row": (7, 2, 5, 1, 1.0, 2),
    "nearly separable, weak penalty": (30, 3, 2, 2, 1e-3, 3),
    "many weights": (36, 30, 9, 1, 1.0, 3),
}


@pytest.mark.parametrize(("rows", "columns", "classes", "degree", "penalty", "gap"), PROBLEMS.values(), ids=PROBLEMS)
def test_probabilities_and_leave_one_out_equal_plain_fits(rows, columns, classes, degree, penalty, gap):
    X, y = plain.blobs(rows, columns, classes, seed=rows, gap=gap)
    model, design = LogisticClassifier(degree, penalty).fit(X, y), plain.terms(X, degree)
    predict = partial(plain.logistic, classes=classes, penalty=penalty)
    np.testing.assert_allclose(model.predict_proba(X), predict(design, y, design), atol=1e-4, rtol=0)
    np.testing.assert_allclose(model.leave_one_out(), plain.held_out(predict, design, y), atol=0.01, rtol=0)


@pytest.mark.parametrize(("rows", "classes"), [(300, 2), (300, 3), (30_000, 2), (30_000, 3)])
def test_the_plain_fit_is_scikit_learns(rows, classes):
    X, y = plain.blobs(rows, 3, classes, seed=0, gap=1)
    ours = LogisticClassifier(penalty=0).fit(X, y)
    theirs = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(X, y)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, rtol=1e-5)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)


def test_two_rows_give_finite_weights_and_moderate_probabilities():
    model = LogisticClassifier().fit([[-1], [1]], ["a", "b"])
    assert 0 < model.coef_[0, 0] < 1
    assert 0.6 < model.predict_proba([[1]])[0, 1] < 0.8


def test_the_plain_fit_stops_on_separable_and_collinear_rows():
    X = np.outer([0, 1, 2, 8, 9, 10], [1, 2, 0])
    model = LogisticClassifier(degree=2, penalty=0).fit(X, list("aaabbb"))
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], [0, 0, 0, 1, 1, 1], atol=1e-6)


def test_on_separable_rows_the_plain_fit_takes_the_widest_margin():
    X, y = plain.blobs(12, 3, 2, seed=0, gap=6)
    widest = SVC(kernel="linear", C=1e6).fit(plain.standardised(X), y).coef_[0]
    ours = LogisticClassifier(penalty=0).fit(X, y).coef_[0] * X.std(axis=0)
    assert ours @ widest / np.linalg.norm(ours) / np.linalg.norm(widest) > 0.99


def test_laplace_s_evidence_is_close_to_the_integral():
    X, y = plain.blobs(80, 1, 2, seed=1)
    values, step = np.linspace(-6, 6, 121, retstep=True)
    intercept, slope = np.meshgrid(values, values)
    scores = intercept[..., None] + slope[..., None] * plain.standardised(X)[:, 0]
    logs = log_expit(scores * (2 * y - 1)).sum(axis=2) + norm.logpdf(intercept, scale=10**0.5) + norm.logpdf(slope)
    assert log_evidence(LogisticClassifier(), X, y) == pytest.approx(logsumexp(logs) + 2 * np.log(step), abs=0.03)


def test_the_evidence_is_the_same_in_the_span_of_the_rows():
    X, y = plain.blobs(9, 4, 3, seed=0)
    padded = np.column_stack([X, np.zeros((9, 30))])
    assert log_evidence("logistic", padded, y) == pytest.approx(log_evidence("logistic", X, y))


def test_too_large_an_expansion_is_refused():
    with pytest.raises(AsklessError, match="quadratic expansion of 500"):
        LogisticClassifier(degree=2).fit(np.eye(4, 500), [0, 1, 0, 1])
