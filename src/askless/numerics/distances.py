"""Distances and similarities between rows, shared by models and strategies.

The compiled ones take C-ordered float32 rows. Unlike a matrix product, each gives a row the same bits whatever rows
come with it, so a decision never depends on how a table was cut into blocks.
"""

from __future__ import annotations

import numpy as np

from askless.numerics.compiled import compiled

_ONE = np.float32(1)
_TILE = 256  # Rows that stay in the first-level cache while every other row is compared with them.


def single(rows: np.ndarray) -> np.ndarray:
    """The rows as the kernels take them."""
    return np.ascontiguousarray(rows, dtype=np.float32)


def unit_length(variances: np.ndarray) -> np.float32:
    """The factor that makes 1.5 the typical distance between two rows whose features have these variances."""
    return np.float32(1.5 / np.sqrt(2 * variances.sum() + 1e-20))


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """‖a - b‖² for each pair, by one matrix product, in the precision of the inputs.

    Rounding is relative to ‖a‖² + ‖b‖², so centre the rows first, and do not look for exact ties in the result.
    """
    left = np.column_stack([rows, np.einsum("ij,ij->i", rows, rows), np.ones(len(rows), rows.dtype)])
    right = np.column_stack([-2 * others, np.ones(len(others), others.dtype), np.einsum("ij,ij->i", others, others)])
    squares = left @ right.T
    return np.abs(squares, out=squares)


@compiled
def matern(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The Matérn 3/2 kernel (1 + r) exp(-r) for each pair, where r is the distance between the two rows."""
    columns, similarities = np.ascontiguousarray(others.T), np.empty((len(rows), len(others)), np.float32)
    for i in range(len(rows)):
        _matern_row(rows[i], columns, similarities[i])
    return similarities


@compiled
def matern_sums(rows: np.ndarray, others: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`matern(rows, others) @ weights.T`, without forming the first."""
    columns, similarities = np.ascontiguousarray(others.T), np.empty(len(others), np.float32)
    sums = np.empty((len(rows), len(weights)), np.float32)
    for i in range(len(rows)):
        _matern_row(rows[i], columns, similarities)
        _project_row(similarities, weights, sums[i])
    return sums


@compiled
def project(rows: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """`rows @ directions.T`."""
    sums = np.empty((len(rows), len(directions)), np.float32)
    for i in range(len(rows)):
        _project_row(rows[i], directions, sums[i])
    return sums


@compiled
def nearest(rows: np.ndarray, others: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the positions of the `count` nearest others, nearest first, and their squared distances."""
    found, least = np.zeros((len(rows), count), np.intp), np.full((len(rows), count), np.inf, np.float32)
    for start in range(0, len(others), _TILE):
        columns = np.ascontiguousarray(others[start : start + _TILE].T)
        squares = np.empty(columns.shape[1], np.float32)
        for i in range(len(rows)):
            _distance_row(rows[i], columns, squares)
            worst, closer = least[i, -1], np.int32(0)
            for other in range(len(squares)):  # This vectorises, and most tiles hold nothing closer.
                closer += np.int32(squares[other] < worst)
            for other in range(len(squares) if closer else 0):
                if squares[other] < worst:
                    place = count - 1
                    while place and least[i, place - 1] > squares[other]:
                        found[i, place], least[i, place] = found[i, place - 1], least[i, place - 1]
                        place -= 1
                    found[i, place], least[i, place] = start + other, squares[other]
                    worst = least[i, -1]
    return found, least


@compiled
def _project_row(row: np.ndarray, directions: np.ndarray, sums: np.ndarray) -> None:
    for k in range(len(directions)):
        total = np.float32(0)
        for j in range(len(row)):
            total += row[j] * directions[k, j]
        sums[k] = total


@compiled
def _distance_row(row: np.ndarray, columns: np.ndarray, squares: np.ndarray) -> None:
    squares[:] = 0
    whole = len(row) - len(row) % 4
    for j in range(0, whole, 4):  # Four columns a pass, because the loop is bound by its stores.
        a, b, c, d = row[j], row[j + 1], row[j + 2], row[j + 3]
        for k in range(len(squares)):
            u, v, w, x = a - columns[j, k], b - columns[j + 1, k], c - columns[j + 2, k], d - columns[j + 3, k]
            squares[k] += u * u + v * v + w * w + x * x
    for j in range(whole, len(row)):
        a = row[j]
        for k in range(len(squares)):
            u = a - columns[j, k]
            squares[k] += u * u


@compiled
def _matern_row(row: np.ndarray, columns: np.ndarray, similarities: np.ndarray) -> None:
    _distance_row(row, columns, similarities)
    for k in range(len(similarities)):
        # exp(r) as the 16th power of a Taylor series, good to 1e-5. Numba's own exp does not vectorise.
        r = min(np.sqrt(similarities[k]), np.float32(20))
        x = r * np.float32(1 / 16)
        tail = np.float32(1 / 6) + x * (np.float32(1 / 24) + x * np.float32(1 / 120))
        growth = _ONE + x * (_ONE + x * (np.float32(1 / 2) + x * tail))
        for _ in range(4):
            growth *= growth
        similarities[k] = (_ONE + r) / growth
