import numpy as np
import pytest
from references.classical import blobs, standardised
from sklearn.linear_model import RidgeClassifier
from sklearn.multiclass import OutputCodeClassifier
from sklearn.svm import SVC

from askless.models.probabilities import class_probabilities


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize(
    "model",
    [RidgeClassifier(), SVC(), SVC(decision_function_shape="ovo"), OutputCodeClassifier(SVC(), random_state=0)],
    ids=["scores", "votes", "scores of pairs", "no scores"],
)
def test_a_model_without_probabilities_keeps_its_own_decisions(model, classes):
    X, y = blobs(200, 3, classes, seed=0)
    X = standardised(X)
    model.fit(X[:60], np.array(list("zamqb"))[y[:60]])
    probabilities = class_probabilities(model, X)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(model.classes_[probabilities.argmax(axis=1)], model.predict(X))


def test_scores_rank_the_rows():
    X, y = blobs(50, 3, 2, seed=0)
    model = RidgeClassifier().fit(X, y)
    assert np.array_equal(class_probabilities(model, X)[:, 1].argsort(), model.decision_function(X).argsort())
