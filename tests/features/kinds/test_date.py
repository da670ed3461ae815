import datetime

import numpy as np
import pandas as pd
import pytest

from askless.features import Column, TableEncoder, describe_columns, read_values
from askless.tables import Table

DAYS = pd.date_range("2023-01-01", periods=120, freq="5D")


def serials(days):
    return (days - pd.Timestamp("1899-12-30")).days.to_numpy()


def table(cells, name="a"):
    return Table(pd.DataFrame({name: cells}))


def dates_of(source):
    (column,) = describe_columns(source)
    assert column.kind == "date"
    return read_values(source, [Column.from_json(column.to_json())])[column.name].tolist()


@pytest.mark.parametrize("name", ["due_date", "opened", "created_at", "Last Seen", "DOB", "Datum", "contractStart"])
def test_serials_under_the_name_of_an_event_have_the_features_of_their_dates(name):
    expected = TableEncoder().fit_transform(table(DAYS, name))
    for cells in (serials(DAYS), serials(DAYS).astype(str)):
        np.testing.assert_array_equal(TableEncoder().fit_transform(table(cells, name)), expected)


def test_serials_that_miss_every_weekend_are_dates_under_any_name():
    days = pd.bdate_range("2024-01-01", periods=60)
    assert dates_of(table(serials(days))) == days.tolist()


@pytest.mark.parametrize("spelled_every", [2, 40])
def test_serials_beside_spelled_dates_are_dates_under_any_name(spelled_every):
    cells = serials(DAYS).astype(str).astype(object)
    cells[::spelled_every] = DAYS[::spelled_every].strftime("%d %b %Y")
    assert dates_of(table(cells)) == DAYS.tolist()


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("salary", serials(DAYS)),
        ("salary", ["12-14", *map(str, serials(DAYS))]),
        ("units shipped", np.arange(11_000, 71_000, 500)),
        ("salary", ["2024-01-01", *map(str, range(11_000, 71_000, 500))]),
    ],
)
def test_other_numbers_of_five_digits_stay_numbers(name, cells):
    assert describe_columns(table(cells, name))[0].kind == "number"


@pytest.mark.parametrize("spelling", ["%m/%d/%y", "%d.%m.%y", "%d-%b-%y", "%d/%m/%y %H:%M"])
@pytest.mark.parametrize("years", [range(1935, 2010), range(1975, 2025), range(2025, 2060), [1970, 2023, 2024]])
def test_years_of_two_digits_keep_their_order(years, spelling):
    days = [datetime.datetime(year, 3, 25) for year in years]
    assert dates_of(table([day.strftime(spelling) for day in days])) == days


def test_a_later_table_keeps_the_century_of_the_first():
    columns = describe_columns(table([f"3/25/{year}" for year in range(45, 100)]))
    assert read_values(table(["3/25/40", "3/25/03"]), columns)["a"].dt.year.tolist() == [1940, 2003]
