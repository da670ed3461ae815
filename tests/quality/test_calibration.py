import numpy as np
import pytest
from scipy.special import softmax

from askless.quality.calibration import Calibration


@pytest.mark.parametrize("power", [0.6, 1, 1.8])
def test_it_recovers_the_power_although_the_doubtful_rows_were_chosen(power):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(2000, 3)) * 2.5
    scores = scores[np.argsort(softmax(scores, axis=1).max(axis=1))[:1000]]
    true = softmax(power * scores, axis=1)
    calibration = Calibration.fit(softmax(scores, axis=1), rng.multinomial(1, true).argmax(axis=1))
    assert calibration.power == pytest.approx(power, rel=0.15)
    np.testing.assert_allclose(calibration.apply(softmax(scores, axis=1)), true, atol=0.05)


def test_with_nothing_to_learn_from_it_changes_nothing():
    assert Calibration.fit(np.empty((0, 2)), np.empty(0, int)).power == 1
    assert Calibration.fit(np.array([[1.0, 0.0]]), np.array([1])).power == 1


def test_later_questions_count_for_more():
    asked, answers = np.full((400, 2), [0.8, 0.2]), np.concatenate([np.arange(200) % 2, np.zeros(200, int)])
    assert Calibration.fit(asked, answers).power > 1 > Calibration.fit(asked, answers[::-1]).power
