"""Each fast part of the default model against a plain way of getting the same numbers."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.spatial.distance import cdist
from scipy.special import log_softmax, softmax
from scipy.stats import rankdata
from sklearn.ensemble import ExtraTreesClassifier

from askless.models.auto.blend import Blend, Prior, fit_weights
from askless.models.auto.clusters import Clusters
from askless.models.auto.graph import Graph, principal_axes
from askless.models.auto.members.forest import Forest, Tree, _grow_tree
from askless.models.auto.members.relevance import evidence_gradient
from askless.models.auto.scaling import Scaling
from askless.numerics import kernel_ridge
from askless.numerics.distances import as_float32, matern, matern_sums, nearest, project, squared_distances
from askless.numerics.kernel_ridge import INTERCEPT_VARIANCE, KernelRidge, centred_one_hot
from askless.numerics.tiles import Tiles


def normal(*shape, seed=0):
    return as_float32(np.random.default_rng([seed, *shape]).normal(size=shape))


def plain_matern(rows, others):
    distances = cdist(rows, others)
    return (1 + distances) * np.exp(-distances)


@pytest.mark.parametrize("columns", [1, 4, 7, 33])
def test_kernels(columns):
    rows, others, weights = normal(40, columns), normal(600, columns), normal(3, 600)
    squares = cdist(rows, others, "sqeuclidean")
    np.testing.assert_allclose(squared_distances(rows, others), squares, atol=1e-4)
    np.testing.assert_allclose(matern(rows, others), plain_matern(rows, others), atol=2e-5)
    np.testing.assert_allclose(matern_sums(rows, others, weights), plain_matern(rows, others) @ weights.T, atol=1e-3)
    np.testing.assert_allclose(project(rows, others), rows @ others.T, atol=1e-4)
    found, least = nearest(rows, others, 5)
    np.testing.assert_array_equal(found, np.argsort(squares)[:, :5])
    np.testing.assert_allclose(least, np.sort(squares)[:, :5], atol=1e-4)


@pytest.mark.parametrize("n_others", [1, 4, 5, 15, 16, 17, 40])
@pytest.mark.parametrize("n_rows", [0, 1, 5, 13])
def test_tiles_of_any_size_equal_plain_sums_in_any_company(n_rows, n_others):
    rows, others = normal(n_rows, 37), normal(n_others, 37, seed=1)
    tiles = Tiles(others)
    for method, plain in (tiles.products, rows @ others.T), (tiles.squared_distances, cdist(rows, others) ** 2):
        together = method(rows)
        np.testing.assert_allclose(together, plain, atol=1e-4)
        assert [method(row[None])[0].tolist() for row in rows] == together.tolist()


def test_tiles_refuse_rows_of_another_width():
    with pytest.raises(ValueError, match="cannot be compared"):
        Tiles(normal(20, 3)).products(normal(2, 4))


def test_the_estimated_axes_of_a_wide_pool_hold_as_much_variance_as_the_exact_ones():
    pool = as_float32(normal(300, 600) / np.sqrt(np.arange(1, 601)))
    axes = principal_axes(pool)
    exact = np.square(np.linalg.svd(pool, compute_uv=False)[: len(axes)]).sum()
    np.testing.assert_allclose(axes @ axes.T, np.eye(len(axes)), atol=1e-4)
    assert np.square(pool @ axes.T).sum() == pytest.approx(exact, rel=0.005)


@pytest.mark.parametrize("rank", [0, 1, 5])
def test_a_wide_pool_of_few_directions_keeps_them_all(rank):
    pool = as_float32(normal(40, rank) @ normal(rank, 600))
    axes = principal_axes(pool)
    np.testing.assert_allclose(pool @ axes.T @ axes, pool, atol=1e-3)
    assert np.isfinite(Graph(pool, np.random.default_rng(0)).place(pool)[1]).all()


def test_of_others_that_are_equally_near_the_first_comes_first():
    rows, others = normal(40, 2).round(), normal(600, 2).round()
    np.testing.assert_array_equal(nearest(rows, others, 9)[0], np.argsort(cdist(rows, others), kind="stable")[:, :9])


@pytest.mark.parametrize(("centres", "tolerance"), [(100, 1e-3), (45, 0.08)])
def test_ridge_and_its_held_out_scores_equal_refits(monkeypatch, centres, tolerance):
    monkeypatch.setattr(kernel_ridge, "CENTRES", centres)
    rows, linear = normal(70, 2) / 2, normal(70, 3)
    targets = centred_one_hot(np.digitize(rows[:50, 0] + linear[:50, 0], [-0.5, 0.5]), 3)
    ridge = KernelRidge(rows[:50], linear[:50], targets, [0.1, 1], [0.3, 3])
    kernel = plain_matern(rows, rows) + ridge.gain * linear @ linear.T + INTERCEPT_VARIANCE

    def refit(train, test):
        noisy = kernel[np.ix_(train, train)] + ridge.noise * np.eye(len(train))
        return kernel[test][..., train] @ np.linalg.solve(noisy, targets[train])

    everyone = np.arange(50)
    np.testing.assert_allclose(ridge.scores(rows[50:], linear[50:]), refit(everyone, np.arange(50, 70)), atol=tolerance)
    np.testing.assert_allclose(ridge.held_out, [refit(np.delete(everyone, i), i) for i in everyone], atol=tolerance)


@pytest.mark.parametrize("features", [10, 200])
def test_a_linear_ridge_is_the_same_with_fewer_or_more_features_than_labels(monkeypatch, features):
    monkeypatch.setattr(kernel_ridge, "CENTRES", 20)
    linear = normal(50, features)
    targets = centred_one_hot(np.arange(50) % 3, 3)
    ridge = KernelRidge(None, linear, targets, [0.3], [1])
    kernel = linear @ linear.T + INTERCEPT_VARIANCE
    fitted = kernel @ np.linalg.solve(kernel + ridge.noise * np.eye(50), targets)
    np.testing.assert_allclose(ridge.scores(None, linear), fitted, atol=1e-4)


def test_evidence_slopes_equal_differences():
    rows = normal(30, 3)
    targets = centred_one_hot(np.digitize(rows[:, 0], [-0.5, 0.5]), 3)

    def evidence(logs):
        scaled = rows * np.exp(logs[:3] / 2)
        noisy = plain_matern(scaled, scaled) + INTERCEPT_VARIANCE + 0.2 * np.exp(logs[3]) * np.eye(30)
        return -(30 * np.log(np.vdot(targets, np.linalg.solve(noisy, targets))) + np.linalg.slogdet(noisy)[1])

    slopes = np.append(*evidence_gradient(rows, as_float32(targets), 0.2))
    np.testing.assert_allclose(slopes, approx_fprime(np.zeros(4), evidence, 1e-6), atol=0.01)


@pytest.mark.parametrize(("labels", "edges"), [(1, [0]), (80, [0]), (80, [-0.2, 0.2]), (1500, [-0.2, 0.2])])
def test_forest_votes_equal_a_walk_down_each_tree(labels, edges):
    rows, others = normal(labels, 5), normal(537, 5)
    forest = Forest(
        rows, np.digitize(rows[:, 0] * rows[:, 1], edges), len(edges) + 1, trees=9, tickets=np.arange(5), seed=0
    )

    def leaf(row, feature, cut, child, firsts, classes, shares):
        node = 0
        while child[node] != node:
            node = child[node] + (row[feature[node]] > cut[node])
        entries = slice(firsts[node], firsts[node + 1])
        return np.bincount(classes[entries], shares[entries], len(edges) + 1)

    walked = [np.mean([leaf(row, *tree) for tree in zip(*forest.trees, strict=True)], axis=0) for row in others]
    np.testing.assert_allclose(forest.scores(others), walked, atol=1e-6)


def test_a_leaf_of_equal_rows_has_the_shares_of_their_classes():
    rows = as_float32(np.repeat([[0], [1]], 200, axis=0))
    codes = np.repeat([0, 3, 1, 2, 3], [150, 50, 100, 60, 40])
    scores = Forest(rows, codes, 4, trees=50, tickets=np.arange(1), seed=0).scores(rows[[0, -1]])
    np.testing.assert_allclose(scores, [[0.75, 0, 0, 0.25], [0, 0.5, 0.3, 0.2]], atol=0.01)


def test_forest_agrees_with_scikit_learn():
    rows, others = normal(150, 4), normal(300, 4)
    labels = (rows[:, 0] * rows[:, 1] > 0).astype(int)
    theirs = ExtraTreesClassifier(150, max_features=2, random_state=0).fit(rows, labels).predict_proba(others)
    assert (
        np.abs(Forest(rows, labels, 2, trees=150, tickets=np.arange(4), seed=0).scores(others) - theirs).mean() < 0.05
    )


@pytest.mark.parametrize("classes", [2, 5])
def test_the_gains_of_a_trees_splits_add_up_to_the_impurity_of_its_rows(classes):
    rows = as_float32(normal(200, 4))
    codes = np.random.default_rng(1).integers(classes, size=200)
    nodes = [np.zeros(400, kind) for kind in (np.uint32, np.float32, np.uint32, np.uint32)]
    tree = Tree(*nodes, np.zeros(200, np.uint32), np.zeros(200, np.float32))
    gains = np.zeros(4)
    _grow_tree(tree, np.ascontiguousarray(rows.T), codes, classes, np.arange(200), np.arange(4), 3, gains)
    assert gains.sum() == pytest.approx(200 - np.square(np.bincount(codes)).sum() / 200)


def test_ranks_are_close_to_exact_ones():
    pool = np.random.default_rng(0).gamma(2, size=(1000, 3))
    scaling = Scaling(pool, np.arange(3))
    standard = scaling.standard(pool)
    np.testing.assert_allclose(standard, ((pool - pool.mean(axis=0)) / pool.std(axis=0)).clip(max=8), atol=1e-5)
    np.testing.assert_allclose(scaling.ranks(standard), rankdata(pool, axis=0) / 1000, atol=0.03)


def test_clusters_and_graph_tell_apart_what_is_apart():
    side = np.arange(400) % 2
    pool, rng = as_float32(normal(400, 3) / 5 + 2 * side[:, None] - 1), np.random.default_rng(0)
    same = side[:, None] == side
    for placed in Clusters(pool, np.zeros(3, bool), rng).memberships(pool), Graph(pool, rng).place(pool)[1]:
        assert (placed @ placed.T)[same].mean() > (placed @ placed.T)[~same].mean() + 0.2


def test_blend_weights_equal_a_general_optimiser():
    codes = np.arange(120) % 3
    terms = normal(3, 3, 120) + np.reshape([1, 0.3, -1], (3, 1, 1)) * np.equal.outer(np.arange(3), codes)

    def loss(weights):
        fit = log_softmax(np.tensordot(weights, terms, 1), axis=0)[codes, np.arange(120)].sum()
        return np.square(weights - 0.3).sum() / 0.5 - fit

    wanted = minimize(loss, np.zeros(3), bounds=[(0, None)] * 3).x
    np.testing.assert_allclose(fit_weights(terms, codes, np.full(3, 0.3), np.eye(3) / 4, positive=3), wanted, atol=2e-3)


def test_intercepts_equal_a_term_for_each_class():
    codes = np.arange(120) % 7 % 4
    terms = normal(2, 4, 120) + np.equal.outer(np.arange(4), codes)
    indicators = np.broadcast_to(np.eye(4)[:, :, None], (4, 4, 120))
    prior = np.zeros(6), np.eye(6) / 4
    written_out = fit_weights(np.concatenate([terms, indicators]), codes, *prior, positive=2)
    np.testing.assert_allclose(fit_weights(terms, codes, *prior, positive=2), written_out, atol=1e-5)


def test_blend_trusts_the_member_that_predicts_whatever_its_scale():
    codes = np.arange(300) % 2
    good, useless = normal(300, 2) + 2 * np.eye(2)[codes], normal(300, 2, seed=1)
    members = [useless * 1000, good / 1000]
    blend = Blend(members, [Prior(1, 0.2)] * 2, codes, np.arange(300))
    scores = blend.scores([members[number] for number in blend.kept])
    assert (scores.argmax(axis=1) == good.argmax(axis=1)).mean() > 0.97


def test_a_member_with_almost_no_share_is_dropped():
    codes = np.arange(300) % 2
    good = normal(300, 2) + 2 * np.eye(2)[codes]
    blend = Blend([normal(300, 2, seed=1), good], [Prior(0.02, 0.05), Prior(1, 0.2)], codes, np.arange(300))
    assert blend.kept == [1]
    assert blend.weights.tolist() == [0, 1]
    assert (blend.scores([good]).argmax(axis=1) == good.argmax(axis=1)).mean() > 0.97


@pytest.mark.parametrize("seed", range(5))
def test_the_weights_converge_with_many_classes_and_peaked_scores(seed):
    rng = np.random.default_rng(seed)
    codes = rng.integers(150, size=200)
    guesses = np.where(rng.random(200) < 0.3, codes, rng.integers(150, size=200))
    terms = 12 * np.eye(150)[guesses].T[None]
    (weight,) = fit_weights(terms, codes, np.ones(1), np.eye(1))
    assert softmax(weight * terms[0], axis=0).max(axis=0).mean() == pytest.approx(np.mean(guesses == codes), abs=0.02)
