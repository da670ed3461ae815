from functools import partial

import numpy as np
import pytest
from references import classical as plain

from askless import AsklessError
from askless.models import NeighborsClassifier
from askless.tables import grid


def points(kind, rows, columns, rng):
    if kind == "ties":
        return rng.integers(5, size=(rows, columns)) / 10 + 0.3
    smooth = rng.normal(size=(rows, columns))
    # Single precision cannot tell rows apart within clusters this far apart, and overflows on huge ones.
    return {"smooth": smooth, "far": smooth + 1e5 * rng.integers(2, size=(rows, 1)), "huge": smooth * 1e30}[kind]


@pytest.mark.parametrize("labels", [["a", "b"], ["b", "a"]])
def test_a_tied_vote_goes_to_the_nearer_row_whatever_its_name(labels):
    model = NeighborsClassifier(k=2).fit([[0], [10]], labels)
    assert model.predict([[1]])[0] == labels[0]
    assert sorted(model.predict_proba([[1]])[0]) == [0.5 - 1e-9, 0.5 + 1e-9]


@pytest.mark.parametrize("step", [1, -1])
def test_rows_at_the_same_distance_share_the_vote(step):
    model = NeighborsClassifier(k=1).fit([[-1], [1]][::step], ["a", "b"][::step])
    assert model.predict_proba([[0]]).tolist() == [[0.5, 0.5]]


def test_k_may_exceed_the_number_of_labels():
    model = NeighborsClassifier(k=10**9).fit([[0], [1], [9]], list("aab"))
    np.testing.assert_allclose(model.predict_proba([[9]]), [[2 / 3, 1 / 3]])


@pytest.mark.parametrize("kind", ["smooth", "ties", "far", "huge"])
@pytest.mark.parametrize(("rows", "columns"), [(20, 2), (300, 2), (1100, 9)], ids=["scan", "tree", "screen"])
@pytest.mark.parametrize(("k", "classes"), [(7, 2), (4, 3), (1, 2)])
def test_every_search_equals_the_definition(kind, rows, columns, k, classes):
    rng = np.random.default_rng(rows + k)
    X, y, new = points(kind, rows, columns, rng), np.arange(rows) % classes, points(kind, 40, columns, rng)
    model, vote = NeighborsClassifier(k).fit(X, y), partial(plain.neighbours, k=k, classes=classes)
    np.testing.assert_allclose(model.predict_proba(new), vote(X, y, new), atol=1e-12, rtol=0)
    some = rng.choice(rows, 20, replace=False)
    expected = [vote(np.delete(X, row, axis=0), np.delete(y, row), X[[row]])[0] for row in some]
    np.testing.assert_allclose(model.leave_one_out()[some], expected, atol=1e-12, rtol=0)


@pytest.mark.parametrize("columns", [2, 12])
def test_leave_one_out_across_blocks_of_rows(columns):
    X, y = plain.blobs(4500, columns, 3, seed=0)
    some = [0, 2047, 2048, 2400, 4499]
    expected = [plain.neighbours(np.delete(X, row, axis=0), np.delete(y, row), X[[row]], 7, 3)[0] for row in some]
    np.testing.assert_allclose(NeighborsClassifier().fit(X, y).leave_one_out()[some], expected, atol=1e-12, rtol=0)


def test_the_relative_count_is_signed_and_confidence_is_its_size():
    X, y = plain.blobs(60, 2, 2, seed=0, gap=0.5)
    model = NeighborsClassifier().fit(X, 2 * y - 1)
    counts = model.relative_count(X)
    assert np.array_equal(np.sign(counts), model.predict(X))
    np.testing.assert_allclose(model.confidence(X), np.abs(counts))
    assert {1} <= set((7 * model.confidence(X)).round(9)) <= {1, 3, 5, 7}
    with pytest.raises(AsklessError, match="2 classes, not 3"):
        model.fit(X, np.arange(60) % 3).relative_count(X)


@pytest.mark.parametrize("kind", ["smooth", "ties"])
def test_k_is_chosen_by_leave_one_out(kind):
    rng = np.random.default_rng(3)
    X = points(kind, 24, 2, rng)
    y = (X[:, 0] + X[:, 0].std() * rng.normal(size=24) > X[:, 0].mean()).astype(int)
    losses = [
        ((plain.held_out(partial(plain.neighbours, k=k, classes=2), X, y)[:, 1] - y) ** 2).mean() for k in range(1, 24)
    ]
    assert NeighborsClassifier(k="auto").fit(X, y).k_ == 1 + np.argmin(losses) > 1


@pytest.mark.parametrize("k", [1, 4, 7, 40, "auto"])
def test_the_tracker_equals_a_refit_through_new_corrected_and_undone_labels(k):
    rng, pool = np.random.default_rng(0), grid([-4, -4], [4, 4], points=14)
    positions, codes = rng.permutation(len(pool))[:120], np.r_[0, 1, rng.integers(2, size=118)]
    corrected = np.where(np.arange(120) == 3, 1 - codes, codes)
    tracker = NeighborsClassifier(k).track(pool, n_classes=3)
    for count, labels in [*((n, codes) for n in (2, 3, 4, 9, 9, 30, 31, 119, 120, 60)), (61, corrected)]:
        expected = NeighborsClassifier(k).fit(pool[positions[:count]], labels[:count]).predict_proba(pool)
        assert np.array_equal(tracker.update(positions[:count], labels[:count]), np.c_[expected, np.zeros(len(pool))])
