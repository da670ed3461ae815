import datetime

import numpy as np
import pandas as pd
import pytest

from askless.exchange.cell_check import same_cells
from askless.exchange.marks import row_checks

RESPELLED = [
    ("007", "7"),
    ("007", 7),
    ("980.0", "980"),
    ("1200.5", "1200,5"),
    ("1200.5", "1.200,50"),
    ("1200.567", "1,200.57"),
    ("1200.5", "1201"),
    ("1200.5", "$1,200.50 "),
    ("-1.2000000e+00", "-1.20E+00"),
    ("0.30000000000000004", 0.3),
    ("123456789012", "1.23457E+11"),
    ("1234567890123456789", "1234567890123450000"),
    ("0.125", "13%"),
    ("12%", 0.12),
    ("(35)", "-35"),
    (np.float32(0.1), "0.1"),
    ("2024-03-07", "07/03/2024"),
    ("2024-03-07", "3/7/24"),
    ("2024-03-07", "7-Mar-24"),
    ("2024-03-07", "45358"),
    ("07.03.2024", datetime.datetime(2024, 3, 7)),
    (pd.Timestamp("2024-03-07 13:45:59"), "3/7/2024 1:45 PM"),
    ("2024-03-07T13:45:59", "07/03/2024"),
    ("13:45", "1:45:00 PM"),
    ("5-9", "09-May"),
    ("5-9", "05. Sep"),
    ("10-45", "Oct-45"),
    ("3/4", datetime.date(2031, 3, 4)),
    ("2024-01", "Jan-24"),
    ("true", True),
    ("NA", None),
    (None, "#N/A"),
    ("Zürich", "ZÃ¼rich"),
    ("Łódź", "?ód?"),
    ("two\nlines ", "two\r\nlines"),
    ("=1+1", "'=1+1"),
]
CHANGED = [
    ("007", "8"),
    ("1234", "1200"),
    ("1.4", "1.0"),
    ("1", "1.04"),
    ("1200.5", "1202"),
    ("5", "-5"),
    ("123456789012", "1.23458E+11"),
    ("0", None),
    (None, "0"),
    ("2024-03-07", "08/03/2024"),
    ("2024-03-07", "07/03/2025"),
    ("2024-03-07 13:45", "2024-03-07 13:47"),
    ("45358", "45359"),
    ("5-9", "10-May"),
    ("5-9", "10-14"),
    ("Zürich", "Genève"),
    ("東京", "大阪"),
    ("a1", "a2"),
    ("yes", "no"),
]


@pytest.mark.parametrize(("pairs", "expected"), [(RESPELLED, True), (CHANGED, False)], ids=["respelled", "changed"])
def test_respelling_is_told_from_change(pairs, expected):
    alone = [same_cells(pd.Series([shown]), pd.Series([stored]))[0] for stored, shown in pairs]
    stored, shown = (pd.Series(cells, dtype=object) for cells in zip(*pairs, strict=True))
    for found in (alone, same_cells(shown, stored)):
        assert [pair for pair, same in zip(pairs, found, strict=True) if same != expected] == []


@pytest.mark.parametrize("digits", [0, 1, 2, 5])
def test_any_rounding_matches_and_the_next_number_does_not(digits):
    numbers = np.random.default_rng(digits).normal(0, 30, 300)
    stored = pd.Series(numbers).astype(str)
    assert same_cells(pd.Series([f"{number:.{digits}f}" for number in numbers]), stored).all()
    beside = pd.Series([f"{number + 1.01 * 10**-digits:.{digits}f}" for number in numbers])
    assert not same_cells(beside, stored).any()


def test_a_check_follows_the_id_and_the_cells_but_not_their_types():
    rows = pd.DataFrame({"age": [31, 31, 58]}, index=[1, 2, 3])
    checks = row_checks(rows)
    assert len(set(checks)) == 3
    assert row_checks(rows.astype(float).assign(later=None)) == checks
    assert not set(row_checks(rows + 1)) & set(checks)
