"""Rows, questions and decision boundaries of a problem with two columns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.patches import Ellipse
from numpy.typing import ArrayLike

from askless.errors import AsklessError
from askless.plots.style import MUTED, axes, colour, marker, plain
from askless.tables.generated import grid

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Posterior = Callable[[np.ndarray], np.ndarray]
_MESH_POINTS = 200  # along each axis; enough for a boundary to look smooth
_DASHES = ("-", "-.", ":")


def plot_chosen(
    pool: ArrayLike,
    labelled: ArrayLike,
    labels: ArrayLike,
    start: int = 0,
    model: Any = None,
    best: Posterior | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The labelled rows over the pool: hollow for those given at the start, filled for those that were chosen.

    Args:
        pool: n by 2.
        labelled: Positions in the pool, oldest first, of which the first `start` were given.
        labels: The label of each labelled row.
        model: A fitted classifier, whose boundary is drawn.
        best: The true probabilities of any rows, such as `TwoGaussians().posterior`, for the best boundary.
    """
    ax = axes(ax, size=(5, 5))
    rows = _plane(pool)
    labels = np.asarray(labels)
    points = rows[np.asarray(labelled, dtype=np.intp)]
    given = np.arange(len(labels)) < start
    ax.plot(*rows.T, ".", color=MUTED, alpha=0.4, ms=2, rasterized=True)
    for index, name in enumerate(np.unique(labels)):
        look: dict[str, Any] = {"color": colour(index), "marker": marker(index), "ls": ""}
        ax.plot(*points[(labels == name) & ~given].T, **look, ms=4.5, label=plain(name))
        ax.plot(*points[(labels == name) & given].T, **look, ms=8, mfc="none", mew=1.5)
    if start:
        ax.plot([], [], "o", color=MUTED, ms=8, mfc="none", mew=1.5, label="given")
    models = {} if model is None else {"boundary": model}
    return _finish(ax, pool, models, best)


def plot_boundaries(
    models: Mapping[str, Any], X: ArrayLike, y: ArrayLike, best: Posterior | None = None, ax: Axes | None = None
) -> Axes:
    """The decision boundary of each fitted model, by name, over the labelled rows X, which are n by 2.

    A Gaussian model also shows each class's contours at 1 and 2 standard deviations. `best` is as in `plot_chosen`.
    """
    ax = axes(ax, size=(5, 5))
    rows = _plane(X)
    labels = np.asarray(y)
    classes = np.unique(labels).tolist()
    for index, name in enumerate(classes):
        ax.plot(*rows[labels == name].T, marker(index), color=colour(index), ms=3.5, alpha=0.6, label=plain(name))
    for model in models.values():
        if hasattr(model, "covariances_"):
            for name, mean, covariance in zip(model.classes_, model.means_, model.covariances_, strict=True):
                shade = colour(classes.index(name)) if name in classes else MUTED
                _contours(ax, mean, covariance, shade)
    return _finish(ax, X, models, best)


def _plane(table: ArrayLike) -> np.ndarray:
    rows = np.asarray(table, dtype=np.float64)
    if rows.ndim != 2 or rows.shape[1] != 2:
        raise AsklessError(f"This plot needs rows of 2 columns, not the shape {rows.shape}. Pick two.")
    return rows


def _contours(ax: Axes, mean: np.ndarray, covariance: np.ndarray, shade: str) -> None:
    variances, directions = np.linalg.eigh(covariance)
    width, height = 2 * np.sqrt(np.abs(variances))
    angle = np.degrees(np.arctan2(directions[1, 0], directions[0, 0]))
    for deviations in (1, 2):
        ax.add_patch(Ellipse(tuple(mean), deviations * width, deviations * height, angle=angle, fill=False, ec=shade))


def _finish(ax: Axes, table: Any, models: Mapping[str, Any], best: Posterior | None) -> Axes:
    """Draw the boundaries across the whole view, and name the axes."""
    ax.autoscale_view()
    low, high = np.sort([ax.get_xlim(), ax.get_ylim()]).T  # An axis may run backwards.
    mesh = grid(low, high, _MESH_POINTS)
    names = list(getattr(table, "columns", ["x₁", "x₂"]))
    if best is not None:
        truth = best(mesh)
        if truth.ndim == 1:  # the probability of the second of two classes
            truth = np.column_stack([1 - truth, truth])
        _boundary(ax, mesh, truth, "best", MUTED, "--")
    for index, (name, model) in enumerate(models.items()):
        rows = pd.DataFrame(mesh, columns=model.feature_names_in_) if hasattr(model, "feature_names_in_") else mesh
        shade = colour(-1 - index) if index else "black"  # from the end of the palette, away from the classes' colours
        _boundary(ax, mesh, model.predict_proba(rows), name, shade, _DASHES[index % len(_DASHES)])
    ax.set(xlabel=plain(names[0]), ylabel=plain(names[1]))
    ax.legend(loc="best", fontsize=8, framealpha=0.9)
    return ax


def _boundary(ax: Axes, mesh: np.ndarray, probabilities: np.ndarray, name: str, shade: str, dashes: str) -> None:
    """The lines on which a class ties with the best of the others. The last class's are among the others' lines."""
    x, y = mesh.T.reshape(2, _MESH_POINTS, _MESH_POINTS)
    for index in range(probabilities.shape[1] - 1):
        lead = probabilities[:, index] - np.delete(probabilities, index, axis=1).max(axis=1)
        if lead.min() < 0 < lead.max():
            ax.contour(x, y, lead.reshape(x.shape), levels=[0], colors=shade, linestyles=dashes, linewidths=1.4)
    ax.plot([], [], dashes, color=shade, lw=1.4, label=plain(name))  # a contour has no entry in the legend
