import numpy as np
import pytest

from askless.quality.skill import Record, Skill, _earlier_frequencies


def checks(right, wrong):
    """Predictions of each class in turn, the wrong ones last."""
    predicted = np.arange(right + wrong) % 2
    answers = np.where(np.arange(right + wrong) < right, predicted, 1 - predicted)
    return Record(np.eye(2)[predicted] * 0.6 + 0.2, answers, np.ones(len(answers), bool))


@pytest.mark.parametrize("seed", range(5))
def test_the_earlier_frequencies_are_those_of_a_plain_count(seed):
    classes, answers = np.random.default_rng(seed).integers(4, size=(2, 60))
    plain = [(np.sum(answers[:place] == code) + 1) / (place + 4) for place, code in enumerate(classes)]
    np.testing.assert_allclose(_earlier_frequencies(classes, answers, 4), plain)


def test_with_no_evidence_nothing_is_corrected():
    skill = Skill.of(checks(0, 0))
    assert (skill.guessing, skill.is_suspect) == (pytest.approx(0), False)


def test_questions_at_the_boundary_settle_nothing():
    answers = np.random.default_rng(0).integers(2, size=200)
    skill = Skill.of(Record(np.tile([0.501, 0.499], (200, 1)), answers, np.zeros(200, bool)))
    assert 0.02 < skill.chance_of_none < 0.3


def test_a_few_right_checks_end_the_checks():
    assert Skill.of(checks(3, 0)).checks_due(100, 20) == 10
    assert Skill.of(checks(6, 0)).checks_due(100, 20) == 0


def test_checks_that_are_right_half_the_time_show_no_skill():
    assert Skill.of(checks(4, 4)).is_suspect
    skill = Skill.of(checks(20, 20))
    assert skill.chance_of_none > 0.9
    assert skill.guessing > 0.9


@pytest.mark.parametrize("batch", [1, 4, 10, 50])
def test_batches_of_any_size_get_as_many_checks(batch):
    skill = Skill.of(checks(0, 0))
    assert sum(skill.checks_due(asked, batch) for asked in range(0, 200, batch)) == 50


def test_no_checks_are_spent_where_nearly_every_answer_is_one_class():
    answers = (np.arange(200) > 185).astype(int)
    skill = Skill.of(Record(np.tile([0.99, 0.01], (200, 1)), answers, np.zeros(200, bool)))
    assert (skill.checks_due(200, 10), skill.guessing) == (0, pytest.approx(0))
