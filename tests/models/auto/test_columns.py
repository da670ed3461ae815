"""How the default model treats pairs of columns, categories of many levels, and columns that do not matter."""

import numpy as np
import pytest

from askless.models import AutoClassifier
from askless.models.auto.contrasts import Contrasts
from askless.models.auto.members.additive import _INTERCEPT_VARIANCE, _posterior, learn_deviations
from askless.models.auto.priors import mix_of, prior_of
from askless.models.auto.views import Viewer
from askless.numerics.distances import as_float32
from askless.numerics.kernel_ridge import centred_one_hot


def normal(*shape, seed=0):
    return as_float32(np.random.default_rng([seed, *shape]).normal(size=shape))


def related_pair(sign):
    """Columns 1 and 3 have the correlation 0.99 times `sign`."""
    rows = normal(2000, 6)
    rows[:, 3] = sign * (0.99 * rows[:, 1] + 0.141 * rows[:, 3])
    return rows


@pytest.mark.parametrize("sign", [1, -1])
def test_a_contrast_is_the_gap_between_two_related_numbers(sign):
    rows = related_pair(sign)
    contrasts = Contrasts(rows, np.ones(6, bool))
    assert contrasts.pairs.tolist() == [[1], [3]]
    assert np.corrcoef(contrasts.of(rows)[:, 0], rows[:, 1] - sign * rows[:, 3])[0, 1] == pytest.approx(1)


def test_copies_constants_flags_and_unrelated_numbers_have_no_contrast():
    rows = normal(500, 6)
    rows[:, 1] = rows[:, 0]
    rows[:, 2] = 0
    rows[:, 4] = rows[:, 3] > 0
    assert Contrasts(rows, np.arange(6) != 4).of(rows).shape == (500, 0)


def test_a_class_that_depends_on_a_small_gap_is_learnt_and_credited_to_both_columns():
    X = related_pair(1).astype(float)
    y = X[:, 1] > X[:, 3]
    model = AutoClassifier().fit(X[:60], y[:60], unlabelled=X)
    assert model.score(X[60:], y[60:]) > 0.9
    assert set(np.argsort(model.column_weights_)[-2:]) == {1, 3}


def test_trees_draw_a_category_by_the_root_of_its_levels():
    pool = np.hstack([normal(400, 2), np.eye(25)[np.arange(400) % 25]])
    viewer = Viewer(pool, np.repeat([0, 1, 2], [1, 1, 25]), 0)
    assert np.bincount(viewer.tempered_groups[viewer.tickets]).tolist() == [5, 5, 25]


@pytest.mark.parametrize("features", [5, 60])
def test_the_posterior_of_the_weights_equals_the_textbook_one(features):
    rows = normal(40, features) / 3
    targets = centred_one_hot(np.arange(40) % 3, 3)
    design = np.column_stack([rows, np.full(40, _INTERCEPT_VARIANCE**0.5)])
    covariance = np.linalg.inv(design.T @ design + np.eye(features + 1))
    squares, determined = _posterior(rows, as_float32(targets))
    np.testing.assert_allclose(squares, 3 * np.square(covariance @ design.T @ targets).sum(axis=1)[:-1], atol=1e-4)
    np.testing.assert_allclose(determined, 2 * (1 - np.diag(covariance)[:-1]), atol=1e-4)


def test_a_feature_gains_weight_from_the_others_of_its_column():
    rows = normal(200, 12)
    targets = centred_one_hot((rows[:, :3].sum(axis=1) > 0).astype(int), 2)
    deviations = learn_deviations(rows, targets, np.arange(12) // 4, np.zeros(12, bool), np.ones(12))
    assert deviations[:3].min() > deviations[3] > deviations[4:].max()


@pytest.mark.parametrize(
    ("groups", "flags", "mix"),
    [
        ([0, 1, 1, 2], [0, 0, 1, 0], 0),  # The flag of a number's gaps is no category.
        ([0, 0, 1], [1, 1, 1], 0),
        ([0, 1, 1, 2], [0, 1, 1, 0], 1),
        (range(10), [1] + [0] * 9, 0.5),
    ],
)
def test_the_mix_counts_columns_of_the_rarer_kind(groups, flags, mix):
    assert mix_of(np.array(groups), np.array(flags, bool)) == pytest.approx(mix)


def test_a_mixed_table_leans_on_curves_at_first_and_less_on_the_pool():
    assert prior_of("graph", 1, 50).mean < prior_of("graph", 0, 50).mean
    assert prior_of("additive", 1, 20).mean > prior_of("additive", 1, 200).mean > prior_of("additive", 0, 20).mean
