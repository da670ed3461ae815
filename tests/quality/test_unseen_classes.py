import numpy as np
import pytest

from askless.quality.calibration import Correction
from askless.quality.unseen_classes import unseen_shares


@pytest.mark.parametrize(("n_classes", "concentration", "labels"), [(150, 100, 50), (77, 3, 150), (20, 0.7, 40)])
def test_the_unseen_classes_get_their_true_share_on_average(n_classes, concentration, labels):
    rng, estimated, true = np.random.default_rng(0), [], []
    for shares in rng.dirichlet([concentration] * n_classes, 100):
        counts = rng.multinomial(labels, shares)
        estimated.append(unseen_shares(counts).sum())
        true.append(shares[counts == 0].sum())
    assert np.mean(estimated) == pytest.approx(np.mean(true), abs=0.04)


def test_fifty_labels_of_one_class_leave_the_other_about_one_percent():
    assert unseen_shares(np.array([50, 0])).tolist() == [0, pytest.approx(0.012, abs=0.003)]


@pytest.mark.parametrize("guessing", [0, 0.4, 1])
def test_corrected_probabilities_sum_to_one(guessing):
    corrected = Correction.of(np.array([30, 10, 0]), np.array([0, 1]), guessing).apply(np.array([[0.1, 0.9, 0]]))[0]
    assert corrected.sum() == pytest.approx(1)
    assert corrected[2] > 0
    assert corrected[0] / corrected[:2].sum() == pytest.approx(0.1 + 0.65 * guessing)
