import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict

from askless import Study
from askless.quality.suspect_labels import find_doubts


def test_contradicted_labels_come_in_order_but_no_tie_and_no_lone_class():
    held_out = np.array([[0.9, 0.1, 0], [0.3, 0.7, 0], [0.95, 0.05, 0], [0.5, 0.5, 0], [0.6, 0.4, 0]])
    found = find_doubts(held_out, np.array([0, 0, 1, 1, 2]))
    assert (found.rows.tolist(), found.suggested.tolist()) == ([2, 1], [0, 1])
    assert [*found.p_label, *found.p_suggested] == pytest.approx([0.05, 0.3, 0.95, 0.7])


def test_flipped_labels_rank_about_as_well_as_by_a_cross_validated_forest():
    X, y = load_breast_cancer(return_X_y=True)
    flipped = np.random.default_rng(0).random(len(y)) < 0.05
    given = y ^ flipped
    study = Study.create(None, X, classes=[0, 1])
    study.tell(dict(enumerate(given.tolist())))
    ours = 1 - study.doubts()["p_label"].reindex(range(len(y)), fill_value=1)
    forest = cross_val_predict(RandomForestClassifier(30, random_state=0), X, given, method="predict_proba")
    theirs = 1 - forest[range(len(y)), given]
    assert average_precision_score(flipped, ours) > max(0.7, average_precision_score(flipped, theirs) - 0.03)


def test_a_label_that_is_a_toss_up_is_not_listed():
    two = np.array([[0.45, 0.55], [0.36, 0.64], [0.3, 0.7], [0.1, 0.9], [0.1, 0.9]])
    assert find_doubts(two, np.array([0, 0, 0, 1, 1])).rows.tolist() == [2]
    labels = np.arange(40) % 20
    many = np.full((40, 20), 0.05)
    many[0, :2] = 0.04, 0.06
    many[20, :2] = 0.001, 0.099
    assert find_doubts(many, labels).rows.tolist() == [20]
