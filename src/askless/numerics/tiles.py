"""Inner products and squared distances of many pairs of rows, in the processor's vector registers.

A matrix product rounds a row by the rows that come with it. Here every row is summed in the same order,
so a decision never depends on how a table was cut into blocks.

Numba keeps no vector in a register from one turn of a loop to the next, which makes a plain loop several times slower.
So the innermost loop is written in LLVM's own terms. benchmarks/own_kernels.py times its users beside libraries.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from askless.numerics.compiled import compiled

# The sums of 5 rows with 16 others fill 10 of the 16 registers of AVX2. Larger tiles spill, and take twice as long.
_ROWS = 5
_LANES = 16
_FEW_OTHERS = 4  # They would leave most lanes idle, and a plain loop finds their products sooner.
_VECTOR = ir.VectorType(ir.FloatType(), _LANES)
_FUSED = ["contract"]  # Lets a product and a sum be one instruction.


class Tiles:
    """Some rows, the others, laid out to be compared with many more. Each tile is `_LANES` of them, transposed."""

    def __init__(self, others: np.ndarray) -> None:
        self._count = len(others)
        self._few = np.array(others, np.float32, order="C") if len(others) <= _FEW_OTHERS else None
        # The last tile overlaps the one before it, and the only tile is filled up with its last row.
        self._starts = np.minimum(np.arange(0, len(others), _LANES), max(len(others) - _LANES, 0))
        tiles = others.take(self._starts[:, None] + np.arange(_LANES), axis=0, mode="clip")
        self._tiles = np.ascontiguousarray(tiles.transpose(0, 2, 1), np.float32)

    def products(self, rows: np.ndarray) -> np.ndarray:
        """`rows @ others.T`, as float32."""
        return self._sums(rows, of_gaps=False)

    def squared_distances(self, rows: np.ndarray) -> np.ndarray:
        """‖a - b‖² for each of the rows and each of the others, as float32."""
        return self._sums(rows, of_gaps=True)

    def _sums(self, rows: np.ndarray, of_gaps: bool) -> np.ndarray:
        if rows.shape[1:] != self._tiles.shape[1:2]:  # The compiled loop checks no bounds.
            raise ValueError(f"Rows of the shape {rows.shape} cannot be compared with rows of {self._tiles.shape[1]}.")
        rows = np.ascontiguousarray(rows, np.float32)
        if self._few is not None and not of_gaps:
            sums = np.empty((len(rows), self._count), np.float32)
            _fill_products(rows, self._few, sums)
            return sums
        sums = np.empty((len(rows), max(self._count, _LANES)), np.float32)
        _fill(rows, self._tiles, self._starts, of_gaps, sums)
        return np.ascontiguousarray(sums[:, : self._count])


def _product(builder: ir.IRBuilder, first: ir.Value, second: ir.Value) -> ir.Value:
    return builder.fmul(first, second, flags=_FUSED)


def _squared_gap(builder: ir.IRBuilder, first: ir.Value, second: ir.Value) -> ir.Value:
    gap = builder.fsub(first, second)
    return _product(builder, gap, gap)


def _in_every_lane(builder: ir.IRBuilder, number: ir.Value) -> ir.Value:
    in_first_lane = builder.insert_element(_VECTOR(None), number, cgutils.int32_t(0))
    return builder.shuffle_vector(in_first_lane, in_first_lane, ir.VectorType(cgutils.int32_t, _LANES)(None))


def _summing(term: Callable[[ir.IRBuilder, ir.Value, ir.Value], ir.Value]) -> Any:
    """An instruction for compiled code that takes C-ordered arrays, and does this for each i in `positions`:

    sums[i, start : start + _LANES] = sum(term(rows[i, j], tile[j]) for j in range(len(tile)))
    """

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]) -> None:
        rows, tile, sums = (context.make_array(signature.args[n])(context, builder, arguments[n]) for n in range(3))
        positions = cgutils.unpack_tuple(builder, arguments[3])
        start = arguments[4]

        def address(array: Any, row: ir.Value, column: ir.Value, kind: ir.Type) -> ir.Value:
            width = builder.extract_value(array.shape, 1)
            offset = builder.add(builder.mul(row, width), column)
            return builder.bitcast(builder.gep(array.data, [offset]), kind.as_pointer())

        totals = [cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in positions]
        with cgutils.for_range(builder, builder.extract_value(tile.shape, 0)) as feature:
            others = builder.load(address(tile, feature.index, cgutils.intp_t(0), _VECTOR), align=4)
            for position, total in zip(positions, totals, strict=True):
                own = _in_every_lane(builder, builder.load(address(rows, position, feature.index, ir.FloatType())))
                builder.store(builder.fadd(builder.load(total), term(builder, own, others), flags=_FUSED), total)
        for position, total in zip(positions, totals, strict=True):
            builder.store(builder.load(total), address(sums, position, start, _VECTOR), align=4)

    def typed(context: Any, rows: Any, tile: Any, sums: Any, positions: Any, start: Any) -> Any:
        return types.void(rows, tile, sums, positions, start), generate

    return intrinsic(typed)


_sum_products = _summing(_product)
_sum_squared_gaps = _summing(_squared_gap)


@compiled
def _fill_products(rows: np.ndarray, others: np.ndarray, sums: np.ndarray) -> None:
    for i in range(len(rows)):
        for k in range(len(others)):
            total = np.float32(0)
            for j in range(rows.shape[1]):
                total += rows[i, j] * others[k, j]
            sums[i, k] = total


@compiled
def _fill(rows: np.ndarray, tiles: np.ndarray, starts: np.ndarray, of_gaps: bool, sums: np.ndarray) -> None:
    last = len(rows) - 1
    for number in range(len(tiles)):
        for i in range(0, len(rows), _ROWS):
            positions = i, min(i + 1, last), min(i + 2, last), min(i + 3, last), min(i + 4, last)
            if of_gaps:
                _sum_squared_gaps(rows, tiles[number], sums, positions, starts[number])
            else:
                _sum_products(rows, tiles[number], sums, positions, starts[number])
