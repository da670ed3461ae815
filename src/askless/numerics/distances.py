"""Distances and similarities between rows, shared by models and strategies.

The compiled functions take C-ordered float32 rows. Unlike a matrix product, each gives a row the same bits whatever
rows come with it, so a decision never depends on how a table was cut into blocks.
"""

from __future__ import annotations

import numpy as np

from askless.numerics.compiled import compiled

# A Matérn kernel's distance between two typical rows. Set by hand with the default model; no sweep is recorded.
_TYPICAL_DISTANCE = 1.5
MATERN_RANGE = 20  # Distances are capped here, where the kernel is 4e-8 and lost in float32's rounding.
_TILE = 256  # Rows that stay in the first-level cache while every other row is compared with them.
_ONE = np.float32(1)


def as_float32(rows: np.ndarray) -> np.ndarray:
    """The rows as the compiled functions take them."""
    return np.ascontiguousarray(rows, dtype=np.float32)


def kernel_scale(variances: np.ndarray) -> np.float32:
    """The factor that puts rows on the scale of the Matérn kernel, if their features have these variances."""
    typical_distance = np.sqrt(2 * variances.sum() + 1e-20)
    return np.float32(_TYPICAL_DISTANCE / typical_distance)


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """‖a - b‖² for each pair, by one matrix product, in the precision of the inputs.

    Rounding is relative to ‖a‖² + ‖b‖², so centre the rows first, and do not look for exact ties in the result.
    """
    row_norms = np.einsum("ij,ij->i", rows, rows)
    other_norms = np.einsum("ij,ij->i", others, others)
    left = np.column_stack([rows, row_norms, np.ones_like(row_norms)])
    right = np.column_stack([-2 * others, np.ones_like(other_norms), other_norms])
    squares = left @ right.T
    return np.abs(squares, out=squares)


@compiled
def matern(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The Matérn 3/2 kernel (1 + r) exp(-r) for each pair, where r is the distance between the two rows."""
    columns = np.ascontiguousarray(others.T)
    similarities = np.empty((len(rows), len(others)), np.float32)
    for i in range(len(rows)):
        _matern_row(rows[i], columns, similarities[i])
    return similarities


@compiled
def matern_sums(rows: np.ndarray, others: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`matern(rows, others) @ weights.T`, without forming the kernel matrix."""
    columns = np.ascontiguousarray(others.T)
    similarities = np.empty(len(others), np.float32)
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
    positions = np.zeros((len(rows), count), np.intp)
    distances = np.full((len(rows), count), np.inf, np.float32)
    for start in range(0, len(others), _TILE):
        columns = np.ascontiguousarray(others[start : start + _TILE].T)
        squares = np.empty(columns.shape[1], np.float32)
        for i in range(len(rows)):
            _distance_row(rows[i], columns, squares)
            least = _minimum(squares)
            while least < distances[i, -1]:
                other = _first_place(squares, least)
                place = count - 1
                while place and distances[i, place - 1] > least:
                    positions[i, place] = positions[i, place - 1]
                    distances[i, place] = distances[i, place - 1]
                    place -= 1
                positions[i, place] = start + other
                distances[i, place] = least
                squares[other] = np.inf
                least = _minimum(squares)
    return positions, distances


@compiled
def rank_of_nearest(rows: np.ndarray, others: np.ndarray, landmarks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, how many landmarks are nearer than the nearest of the others, and its squared distance to that."""
    other_columns = np.ascontiguousarray(others.T)
    landmark_columns = np.ascontiguousarray(landmarks.T)
    to_others = np.empty(len(others), np.float32)
    to_landmarks = np.empty(len(landmarks), np.float32)
    ranks = np.empty(len(rows), np.int32)
    least = np.empty(len(rows), np.float32)
    for i in range(len(rows)):
        _distance_row(rows[i], other_columns, to_others)
        _distance_row(rows[i], landmark_columns, to_landmarks)
        least[i] = _minimum(to_others)
        rank = np.int32(0)
        for k in range(len(to_landmarks)):
            rank += np.int32(to_landmarks[k] < least[i])
        ranks[i] = rank
    return ranks, least


@compiled
def _minimum(squares: np.ndarray) -> np.float32:
    """`squares.min()`. Floats that are not negative sort as their bits do, and a minimum of integers vectorises."""
    least_bits = np.float32(squares[0]).view(np.int32)
    for k in range(len(squares)):
        least_bits = min(least_bits, np.float32(squares[k]).view(np.int32))
    return np.int32(least_bits).view(np.float32)


@compiled
def _first_place(values: np.ndarray, wanted: np.float32) -> np.int32:
    """Where `wanted` first occurs. A loop that does not stop early vectorises."""
    end = np.int32(len(values))
    first = end
    for k in range(len(values)):
        first = min(first, np.int32(k) if values[k] == wanted else end)
    return first


@compiled
def _project_row(row: np.ndarray, directions: np.ndarray, sums: np.ndarray) -> None:
    for k in range(len(directions)):
        total = np.float32(0)
        for j in range(len(row)):
            total += row[j] * directions[k, j]
        sums[k] = total


@compiled
def _distance_row(row: np.ndarray, columns: np.ndarray, squares: np.ndarray) -> None:
    """Fill `squares` with the row's squared distance to each of the others, whose transpose is `columns`."""
    squares[:] = 0
    in_fours = len(row) - len(row) % 4
    for j in range(0, in_fours, 4):  # Four features a pass, because the loop is bound by its stores.
        x0, x1, x2, x3 = row[j], row[j + 1], row[j + 2], row[j + 3]
        for k in range(len(squares)):
            gap0 = x0 - columns[j, k]
            gap1 = x1 - columns[j + 1, k]
            gap2 = x2 - columns[j + 2, k]
            gap3 = x3 - columns[j + 3, k]
            squares[k] += gap0 * gap0 + gap1 * gap1 + gap2 * gap2 + gap3 * gap3
    for j in range(in_fours, len(row)):
        x = row[j]
        for k in range(len(squares)):
            gap = x - columns[j, k]
            squares[k] += gap * gap


@compiled
def _matern_row(row: np.ndarray, columns: np.ndarray, similarities: np.ndarray) -> None:
    _distance_row(row, columns, similarities)
    for k in range(len(similarities)):
        # exp(r) as the 16th power of a Taylor series, which leaves the kernel good to 1e-5. Numba's own exp does not
        # vectorise, and benchmarks/own_kernels.py times this beside NumPy's.
        r = min(np.sqrt(similarities[k]), np.float32(MATERN_RANGE))
        x = r * np.float32(1 / 16)
        tail = np.float32(1 / 6) + x * (np.float32(1 / 24) + x * np.float32(1 / 120))
        exponential = _ONE + x * (_ONE + x * (np.float32(1 / 2) + x * tail))
        for _ in range(4):
            exponential *= exponential
        similarities[k] = (_ONE + r) / exponential
