import datetime
import json
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import numpy as np
import pandas as pd
import pytest

from askless.tables import Reading, from_json, read_table, table_from_bytes, table_to_bytes, to_json

CELLS = [
    *(1, "1", 1.0, True, None, 2**70, float("inf"), Decimal("1.10"), b"\0", (1, ("a",)), [1], {"a": 1}, UUID(int=1)),
    *(datetime.date(2024, 1, 2), datetime.datetime(2024, 1, 2, 3), datetime.time(3), pd.Timestamp("2024", tz="UTC")),
    *(pd.Timedelta("1h"), pd.Period("2024Q1")),
]


@pytest.mark.parametrize("cell", CELLS, ids=repr)
def test_a_cell_keeps_its_type_through_json(cell):
    back = from_json(json.loads(json.dumps(to_json(cell), allow_nan=False)))
    assert (back, type(back)) == (cell, type(cell))


FRAME = pd.DataFrame(
    {
        "text": ["007", None, "é"],
        "objects": pd.Series(["a", "b", "c"], dtype=object),
        0: pd.Series([1, "1", np.nan], dtype=object),
        ("a", 1): np.array([1.5, np.nan, np.inf], np.float32),
        "whole": pd.array([2**60 + 1, None, 3], "Int64"),
        "small": np.array([1, 2, 3], np.uint8),
        "yes": pd.array([True, None, False], "boolean"),
        "codes": pd.Categorical([3, None, 1], categories=[3, 2, 1], ordered=True),
        "bins": pd.cut([1, 2, 3], 2),
        "seconds": np.array(["2024-01-01", "NaT", "1700-01-01"], "datetime64[s]"),
        "zone": pd.date_range("2024", periods=3, tz="Europe/Zurich"),
        "wait": pd.to_timedelta([1, 2, None], "s"),
        "arrow": pd.array([1.5, None, 2], "double[pyarrow]"),
        "days": [datetime.date(2024, 1, 2), None, datetime.date(2024, 1, 3)],
    }
)
INDEXES = [
    pd.RangeIndex(10, 40, 10, name="id"),
    pd.Index(["a", "b", "c"]),
    pd.Index([1, "1", (1, 2)], tupleize_cols=False, name=0),
    pd.MultiIndex.from_tuples([(1, "a"), (1, "b"), (2, "a")], names=["n", None]),
]


@pytest.mark.parametrize("index", INDEXES)
@pytest.mark.parametrize("rows", [3, 0])
def test_a_frame_survives(index, rows):
    table = read_table(FRAME.set_axis(index)[:rows])
    back = table_from_bytes(table_to_bytes(table)).cells
    pd.testing.assert_frame_equal(back, table.cells, check_exact=True, check_index_type="equiv" if rows else False)


def test_a_file_keeps_its_places_and_options():
    table = read_table(Path(__file__).parents[1] / "cases" / "title-and-blank-rows.csv", Reading(dates="mdy"))
    back = table_from_bytes(table_to_bytes(table))
    pd.testing.assert_frame_equal(back.cells, table.cells)
    assert (back.reading, back.notes, back.place(5)) == (table.reading, table.notes, f"line 11 of {table.source}")
