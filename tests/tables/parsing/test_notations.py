"""Amounts, measures, durations and times as labs, banks, timers and forms write them."""

import numpy as np
import pandas as pd
import pytest

from askless.features import Column, describe_columns, read_values
from askless.tables import Table

N = range(1, 41)


def table(cells, name="a"):
    return Table(pd.DataFrame({name: cells}))


def read(cells, name="a"):
    """The column as a study would store it, and its values."""
    source = table(cells, name)
    column = Column.from_json(describe_columns(source)[0].to_json())
    return column, read_values(source, [column]).get(name)


# Each gives the nth cell and its value.
QUANTITIES = {
    "multipliers": lambda n: (f"{n}.5{'kM'[n % 2]}", (n + 0.5) * (1e3, 1e6)[n % 2]),
    "thousands alone": lambda n: (f"{n}.5k", (n + 0.5) * 1e3),
    "thousands among bare": lambda n: (f"{n}K", n * 1e3) if n % 3 else (f"{n}", n),
    "money in millions": lambda n: (f"-${n}m", -n * 1e6) if n % 2 else (f"€{n},5 Mrd.", (n + 0.5) * 1e9),
    "kelvin": lambda n: (f"{n + 270} K", n + 270),
    "debit and credit": lambda n: (f"1,2{n:02}.50 {('CR', 'DR')[n % 2]}", (1200.5 + n) * (1, -1)[n % 2]),
    "soll and haben": lambda n: (f"1.2{n:02},50 {'HS'[n % 2]}", (1200.5 + n) * (1, -1)[n % 2]),
    "francs": lambda n: (f"CHF 1'2{n:02}.–", 1200 + n),
    "rupees": lambda n: (f"Rs. 1,20,0{n:02}.00", 120000 + n),
    "rand in brackets": lambda n: (f"(ZAR {n}.25)", -n - 0.25),
    "accounting zero": lambda n: (f" $ {n}.50 ", n + 0.5) if n % 4 else (" $ -   ", 0),
    "flags": lambda n: (f"{n}.2{(' H', ' L', '*', '', ' (H)')[n % 5]}", n + 0.2),
    "unit and flag": lambda n: (f"{n}.2 mmol/L{(' H', '')[n % 2]}", n + 0.2),
    "cell counts": lambda n: (f"{n}.2 x10^9/L", n + 0.2),
    "kidneys": lambda n: (f"{n} mL/min/1.73m2", n),
    "tolerances": lambda n: (f"{n}.2 ± 0.3", n + 0.2),
    "powers": lambda n: (f"{n}.5 × 10⁻³", (n + 0.5) / 1e3) if n % 2 else (f"{n}x10^2", n * 100),
    "fractions": lambda n: (f"{n}{(' 1/2', '¾', '')[n % 3]}", n + (0.5, 0.75, 0)[n % 3]),
    "minutes and seconds": lambda n: (f"{2 * n}:07", 120 * n + 7),
    "seldom past 24": lambda n: (f"{n % 20}:{n:02}", n % 20 * 60 + n) if n < 40 else ("31:00", 1860),
    "timer": lambda n: (f"{n % 20}:{n:02}", n % 20 * 60 + n) if n % 9 else (f"1:{n:02}:00", 3600 + 60 * n),
    "hours": lambda n: (f"{n}:30:15", 3600 * n + 1815),
    "hours and minutes": lambda n: (f"{n}:30 h", 3600 * n + 1800),
    "laps": lambda n: (f"1:{n:02}.250", 60.25 + n),
    "python's days": lambda n: (str(pd.Timedelta(hours=5 * n - 30)), 3600 * (5 * n - 30)),
    "words of time": lambda n: (f"{n // 10}h {n}m", n // 10 * 60 + n) if n % 4 else (f"{n}m", n),
    "iso durations": lambda n: (f"PT1H{n}M", 60 + n) if n % 2 else (f"PT{n}M", n),
    "feet": lambda n: (f"{4 + n // 12}'{n % 12}\"", 4 + n / 12),
    "mass": lambda n: (f"{n} kg", n) if n % 4 else (f"{n}0 g", n / 100),
    "litres": lambda n: (f"{n}0 mL", n * 10) if n % 4 else (f"{n}.5 L", n * 1000 + 500),
    "metres": lambda n: (f"{n} m", n) if n % 4 else (f"{n} km", n * 1000),
    "bytes": lambda n: (f"{n} MB", n) if n % 4 else (f"{n} GB", n * 1000),
}


@pytest.mark.parametrize("notation", QUANTITIES)
def test_a_notation_gives_its_numbers(notation):
    cells, expected = zip(*map(QUANTITIES[notation], N), strict=True)
    column, values = read([*cells, None])
    assert column.kind == "number"
    np.testing.assert_allclose(values, [*expected, np.nan])


@pytest.mark.parametrize("spelled", ["{}{}", "{} {} mg/L"])
@pytest.mark.parametrize("mark", ".,")
def test_bounds_lie_just_beyond_their_numbers(spelled, mark):
    pairs = [("<", 2.6), ("", 2.6), *(("", 3 + n / 4) for n in N), ("", 20.7), (">", 20.7)]
    _, values = read([spelled.format(*pair).replace(".", mark) for pair in pairs])
    assert (np.diff(values) > 0).all()
    np.testing.assert_allclose(values, [number for _, number in pairs], rtol=0.01)


@pytest.mark.parametrize(
    "cells",
    [
        ["<=50K", ">50K"] * 20,
        [f"{100 + n}/{60 + n}" for n in N],
        [f"{n}-{n + 9}" for n in N],
        [f"ABC {n}" for n in N],
        [f"{n}{('st', 'nd', 'rd', 'th')[n % 4]}" for n in N],
        [f"{n} Main St" for n in N],
    ],
)
def test_codes_and_bands_are_no_numbers(cells):
    assert describe_columns(table(cells))[0].kind != "number"


def test_a_time_of_day_is_a_duration_only_under_such_a_name():
    cells = [f"{n % 24}:{n:02}" for n in N]
    assert [read(cells, name)[0].kind for name in ("arrival", "call duration")] == ["date", "number"]


@pytest.mark.parametrize(
    "cell",
    [
        "2024/03/25 3:30:00 PM GMT+1",
        "2024/03/25 8:00:00 PM GMT+5:30",
        "2024-03-25 15:30:00 CET",
        "3/25/2024 10:30 AM EDT",
        "Mar 25, 2024 7:30\u202fAM PDT",
        "Mon Mar 25 2024 15:30:00 GMT+0100 (Central European Standard Time)",
        "Mon Mar 25 14:30:00 +0000 2024",
        "Mon Mar 25 15:30:00 CET 2024",
        "2024-03-25T15:30:00+01:00[Europe/Paris]",
        "2024-03-25 15:30:00 +0100 CET",
        "25/Mar/2024:15:30:00 +0100",
        "2024-03-25 15:30:00 Europe/Berlin",
        "March 25, 2024 at 9:30 AM UTC-5",
        "25MAR2024:14:30:00",
        "25-MAR-24 02.30.00.000000 PM",
        "20240325T143000Z",
        "2024:03:25 14:30:00",
        "25.03.2024 14.30 Uhr",
        "25/03/2024 à 14h30",
        "25/03/2024 2:30 p. m.",
        "2024/03/25 午後2:30:00",
    ],
)
def test_a_time_is_read_in_utc(cell):
    column, values = read([cell] * 3 + ["2020-01-01"])
    assert (column.kind, values[0]) == ("date", pd.Timestamp("2024-03-25 14:30"))


@pytest.mark.parametrize("cells", [[*(f"{n}.5" for n in N), "<1.5"], ["2024-03-25", "2024-03-26 10:00 CET"] * 2])
def test_a_column_stored_before_notations_were_read_keeps_its_gaps(cells):
    stored = read(cells)[0].to_json()
    del stored["notations"]
    column = Column.from_json(Column.from_json(stored).to_json())
    assert pd.isna(read_values(table(cells), [column])["a"].iloc[-1])
