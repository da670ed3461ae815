"""Distances and similarities between rows, shared by models and strategies.

Unlike a matrix product, every function but `squared_distances` gives a row the same bits whatever rows come with it.
Those work in float32.
"""

from __future__ import annotations

import numpy as np

from askless.numerics.compiled import compiled
from askless.numerics.rows import row_blocks
from askless.numerics.tiles import Tiles

# A Matérn kernel's distance between two typical rows. Set by hand with the default model; no sweep is recorded.
_TYPICAL_DISTANCE = 1.5
MATERN_RANGE = 20  # Distances are capped here, where the kernel is 4e-8 and lost in float32's rounding.
_BLOCK_PAIRS = 2**17  # Their distances stay in a core's cache.
_ONE = np.float32(1)
_LARGEST_INT32 = np.int32(2**31 - 1)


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


def matern(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The Matérn 3/2 kernel (1 + r) exp(-r) for each pair, where r is the distance between the two rows."""
    return _matern_in_place(Tiles(others).squared_distances(rows))


def matern_sums(rows: np.ndarray, others: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`matern(rows, others) @ weights.T`, without forming the whole kernel matrix."""
    other_tiles = Tiles(others)
    weight_tiles = Tiles(weights)
    sums = np.empty((len(rows), len(weights)), np.float32)
    for block in _blocks(rows, others):
        sums[block] = weight_tiles.products(_matern_in_place(other_tiles.squared_distances(rows[block])))
    return sums


def project(rows: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """`rows @ directions.T`."""
    return Tiles(directions).products(rows)


def nearest(rows: np.ndarray, others: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the positions of the `count` nearest others, nearest first, and their squared distances."""
    tiles = Tiles(others)
    positions = np.empty((len(rows), count), np.intp)
    distances = np.empty((len(rows), count), np.float32)
    for block in _blocks(rows, others):
        # Floats that are not negative sort as their bits do, and a minimum of integers vectorises.
        bits = tiles.squared_distances(rows[block]).view(np.int32)
        _take_least(bits, positions[block], distances[block].view(np.int32))
    return positions, distances


def rank_of_nearest(rows: np.ndarray, others: np.ndarray, landmarks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, how many landmarks are nearer than the nearest of the others, and its squared distance to that."""
    least = nearest(rows, others, 1)[1]
    return np.count_nonzero(Tiles(landmarks).squared_distances(rows) < least, axis=1), least[:, 0]


def _blocks(rows: np.ndarray, others: np.ndarray) -> list[slice]:
    return row_blocks(len(rows), _BLOCK_PAIRS // len(others) + 1)


@compiled
def _take_least(values: np.ndarray, places: np.ndarray, least: np.ndarray) -> None:
    """Fill `least` with each row's smallest int32 values in order, and `places` with where they first occur.

    The values are overwritten. Loops that do not stop early vectorise.
    """
    end = np.int32(values.shape[1])
    for i in range(len(values)):
        for rank in range(places.shape[1]):
            smallest = _LARGEST_INT32
            for k in range(values.shape[1]):
                smallest = min(smallest, values[i, k])
            first = end
            for k in range(values.shape[1]):
                first = min(first, np.int32(k) if values[i, k] == smallest else end)
            least[i, rank] = smallest
            places[i, rank] = first
            values[i, first] = _LARGEST_INT32


@compiled
def _matern_in_place(squares: np.ndarray) -> np.ndarray:
    """Turn a matrix of squared distances into the kernel, and return the same array."""
    for i in range(len(squares)):
        for k in range(squares.shape[1]):
            # exp(r) as the 16th power of a Taylor series, which leaves the kernel good to 1e-5. Numba's own exp does
            # not vectorise, and benchmarks/own_kernels.py times this beside NumPy's.
            r = min(np.sqrt(squares[i, k]), np.float32(MATERN_RANGE))
            x = r * np.float32(1 / 16)
            tail = np.float32(1 / 6) + x * (np.float32(1 / 24) + x * np.float32(1 / 120))
            exponential = _ONE + x * (_ONE + x * (np.float32(1 / 2) + x * tail))
            for _ in range(4):
                exponential *= exponential
            squares[i, k] = (_ONE + r) / exponential
    return squares
