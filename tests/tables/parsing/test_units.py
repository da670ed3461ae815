import numpy as np
import pandas as pd
import pytest

from askless.features import Column, describe_columns, read_values
from askless.tables import Table

AMOUNTS = np.arange(30) * 1.5 + 40


def table(cells):
    return Table(pd.DataFrame({"a": cells}))


@pytest.mark.parametrize("spelled", ["{} kg", "{}kg", " {} m² ", "{} °C", "{} km/h", "{} mg/dL", "{} years"])
@pytest.mark.parametrize("mark", ".,")
def test_numbers_with_one_unit_are_numbers(spelled, mark):
    source = table([*(spelled.format(amount).replace(".", mark) for amount in AMOUNTS), "n/a", None])
    columns = describe_columns(source)
    assert columns[0].note == f"in {spelled.format('').strip()}, 2 gaps"
    np.testing.assert_array_equal(read_values(source, columns)["a"], [*AMOUNTS, np.nan, np.nan])


@pytest.mark.parametrize(
    ("unit", "cells", "expected"),
    [
        ("kg", ["72 KG", "73", 74.5, "500 g", "160 cm"], [72, 73, 74.5, 0.5, np.nan]),
        ("years", ["1 year", "2 Years", "3 months", "4 kg"], [1, 2, 0.25, np.nan]),
        ("mW", ["1 mw", "2 MW"], [1, np.nan]),
        ("m", ["1 m", "2 ms", "3 km"], [1, np.nan, 3000]),
    ],
)
def test_a_later_table_may_spell_the_unit_otherwise_or_have_another_of_its_family(unit, cells, expected):
    stored = Column.from_json(describe_columns(table([f"{amount} {unit}" for amount in AMOUNTS]))[0].to_json())
    notes = []
    np.testing.assert_allclose(read_values(table(cells), [stored], notes.append)["a"], expected)
    assert "count as gaps" in notes[0]


@pytest.mark.parametrize(
    "cells",
    [
        [f"{number} {'kg' if number % 2 else 'km'}" for number in range(40)],
        [f"{number}{'ABCDEF'[number % 6]}" for number in range(40)],
        [f"{number} High Street" for number in range(40)],
        ["36 months", "60 months"] * 20,
    ],
)
def test_what_only_resembles_a_measurement_is_not_one(cells):
    assert describe_columns(table(cells))[0].kind != "number"


def test_a_few_repeated_values_are_numbers_on_request():
    source = table(["36 months", "60 months"] * 3)
    assert read_values(source, describe_columns(source, kinds={"a": "number"}))["a"].tolist() == [36, 60] * 3
