import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from askless import AsklessError
from askless.models import GaussianClassifier, LogisticClassifier
from askless.plots import plot_boundaries, plot_chosen, plot_evidence, plot_spread
from askless.tables import TwoGaussians

PROBLEM = TwoGaussians()
X, y = PROBLEM.sample(40, balanced=True)


@pytest.fixture
def ax():
    return Figure().subplots()


def outlines(ax):
    return [contour.get_paths()[0].vertices for contour in ax.collections]


def test_chosen_rows_are_filled_and_given_ones_hollow(ax):
    assert plot_chosen(X, [5, 6, 7, 8, 9], y[5:10], start=2, ax=ax) is ax
    pool, chosen_0, given_0, chosen_1, given_1 = (line.get_xydata().tolist() for line in ax.lines[:5])
    assert (pool, chosen_0, chosen_1) == (X.tolist(), X[[8]].tolist(), X[[7, 9]].tolist())
    assert given_1 + given_0 == X[5:7].tolist()
    assert [line.get_markerfacecolor() == "none" for line in ax.lines[1:5]] == [False, True, False, True]


def test_boundaries_lie_where_the_classes_tie_and_contours_where_the_gaussians_are(ax):
    model = GaussianClassifier().fit(X, y)
    plot_boundaries({"Gaussian": model}, X, y, PROBLEM.posterior, ax)
    best, fitted = outlines(ax)
    np.testing.assert_allclose(best.sum(axis=1), 0, atol=1e-3)
    np.testing.assert_allclose(model.predict_proba(fitted), 0.5, atol=1e-3)
    for ellipse, (code, deviations) in zip(ax.patches, [(0, 1), (0, 2), (1, 1), (1, 2)], strict=True):
        offsets = ellipse.get_patch_transform().transform([(1, 0), (0, 1), (0.6, 0.8)]) - model.means_[code]
        squares = (offsets @ np.linalg.inv(model.covariances_[code]) * offsets).sum(axis=1)
        np.testing.assert_allclose(squares, deviations**2)


def test_a_frame_of_three_classes_keeps_its_names_as_text(ax):
    frame, labels = (
        pd.DataFrame(X, columns=[r"$\cost$", "age"]),
        np.array(["_a", "b", "c"])[np.digitize(X[:, 0], [-1, 1])],
    )
    model = LogisticClassifier().fit(frame, labels)
    plot_boundaries({"line": model}, frame, labels, ax=ax).figure.draw_without_rendering()
    assert [text.get_text().strip() for text in ax.get_legend().get_texts()] == ["_a", "b", "c", "line"]
    assert ax.get_ylabel() == "age"
    top = np.sort(model.predict_proba(pd.DataFrame(np.vstack(outlines(ax)), columns=frame.columns)))
    np.testing.assert_allclose(top[:, -1], top[:, -2], atol=0.01)


def test_a_plane_needs_two_columns(ax):
    with pytest.raises(AsklessError, match="2 columns"):
        plot_boundaries({}, np.eye(3), [0, 1, 0], ax=ax)


def test_the_spread_shows_every_repeat_the_percentiles_and_the_mean(ax):
    errors = np.linspace(0, 0.2, 21)
    plot_spread({"random": errors}, best=0.07, ax=ax)
    shown = np.concatenate([line.get_xdata() for line in ax.lines])
    np.testing.assert_allclose(shown, [*errors, 0.01, 0.19, 0.1, 0.07, 0.07])


def test_the_evidence_is_drawn_against_the_empty_set(ax):
    empty, curve = plot_evidence({"planted": [-69, -112, -39]}, ax).lines
    assert list(empty.get_ydata()) == [-69, -69]
    assert curve.get_xydata().tolist() == [[1, -112], [2, -39]]
