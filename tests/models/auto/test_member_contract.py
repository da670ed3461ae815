"""What every member of the default model does. A new one is tested here as soon as it has its line."""

import pickle
from pkgutil import resolve_name

import numpy as np
import pytest
from sklearn.datasets import make_classification

from askless.models.auto.members import MEMBERS
from askless.models.auto.members.member import TrainingViews
from askless.models.auto.views import viewer_of

every_member = pytest.mark.parametrize("name", MEMBERS)
X, y = make_classification(
    500, 8, n_informative=4, n_classes=3, n_clusters_per_class=1, class_sep=2, flip_y=0, random_state=0
)


def fit(name, codes, pool=X, seed=0):
    """The member, fitted on the first rows of the pool, and the viewer of the pool."""
    viewer = viewer_of(pool, np.arange(pool.shape[1]), 0)
    training = TrainingViews(viewer.view(pool[: len(codes)]), codes, codes.max() + 1, viewer, seed)
    return resolve_name(MEMBERS[name])(training), viewer


@every_member
def test_it_learns_alone(name):
    member, viewer = fit(name, y[:100])
    assert member.held_out.shape == (100, 3)
    assert (member.held_out.argmax(axis=1) == y[:100]).mean() > 0.85
    assert (member.scores(viewer.view(X[100:])).argmax(axis=1) == y[100:]).mean() > 0.9


@every_member
def test_its_held_out_scores_cannot_predict_noise(name):
    noise = np.random.default_rng(0).integers(2, size=200)
    member, _ = fit(name, noise)
    assert (member.held_out.argmax(axis=1) == noise).mean() < 0.65


@every_member
def test_a_row_gets_the_same_scores_in_any_company(name):
    member, viewer = fit(name, y[:60])
    alone = np.vstack([member.scores(viewer.view(X[[row]])) for row in range(20)])
    np.testing.assert_array_equal(alone, member.scores(viewer.view(X))[:20])


@every_member
def test_the_same_seed_gives_the_same_scores_also_after_pickling(name):
    first, viewer = fit(name, y[:60], seed=3)
    second, _ = fit(name, y[:60], seed=3)
    copied = pickle.loads(pickle.dumps(second))
    np.testing.assert_array_equal(first.scores(viewer.view(X)), copied.scores(viewer.view(X)))
    np.testing.assert_array_equal(first.held_out, second.held_out)


@every_member
@pytest.mark.parametrize("pool", [X[:30], np.ones((30, 2))], ids=["varied rows", "copies"])
def test_one_label_of_each_class_gives_finite_scores(name, pool):
    member, viewer = fit(name, np.arange(4), pool)
    assert np.isfinite(member.held_out).all()
    assert np.isfinite(member.scores(viewer.view(pool * 1e6))).all()


@every_member
def test_it_leaves_the_views_to_the_other_members_unchanged(name):
    viewer = viewer_of(X, np.arange(8), 0)
    views = viewer.view(X[:60])
    before = [view.copy() for view in views]
    resolve_name(MEMBERS[name])(TrainingViews(views, y[:60], 3, viewer, 0)).scores(views)
    assert all(map(np.array_equal, views, before))


def test_each_importance_is_a_share_of_each_feature():
    fits = [fit(name, y[:60]) for name in MEMBERS]
    importances = np.array(
        [viewer.by_feature(member.importance) for member, viewer in fits if hasattr(member, "importance")]
    )
    assert importances.shape[1] == 8
    assert (importances >= 0).all()
    np.testing.assert_allclose(importances.sum(axis=1), 1, rtol=1e-5)
