import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from askless import AsklessError
from askless.features import Column, describe_columns, read_numbers, read_values, typed
from askless.tables import Reading, Table, cell_key
from askless.tables.parsing.dates import iso_dates, spelled_dates
from askless.tables.parsing.numbers import plain_numbers, spelled_numbers


def table(cells, other=None, **options):
    columns = {"a": cells} | ({"b": other} if other else {})
    return Table(pd.DataFrame(columns), "t.csv", np.arange(2, len(cells) + 2), reading=Reading(**options))


def values(source, kind, **stored):
    return read_values(source, [Column("a", kind, **stored)])["a"].tolist()


NUMBERS = {
    "1234.5": 1234.5, "1234,5": 1234.5, "1,234.5": 1234.5, "1.234,5": 1234.5, "1 234,5": 1234.5, "1'234.5": 1234.5,
    "1\u202f234": 1234, "1,234,567": 1234567, "1.234.567": 1234567, "12,34,567": 1234567, "0,123": 0.123, ".5": 0.5,
    " +7 ": 7, "−2": -2, "(2.5)": -2.5, "2.5-": -2.5, "$1,200.50": 1200.5, "-$5": -5, "$-5": -5, "($5)": -5,
    "5,50 €": 5.5, "CHF 12": 12, "12.5%": 0.125, "7 %": 0.07, "1e-300": 1e-300, "1,5E+300": 1.5e300, "１２": 12,
    "-inf": -np.inf, "Infinity": np.inf, "1e999": np.inf, "5.": 5, '="12"': 12,
}  # fmt: skip


@pytest.mark.parametrize("text", NUMBERS)
def test_a_number_alone(text):
    assert values(table([text], delimiter=";"), "number") == [NUMBERS[text]]


def test_numbers_together_are_as_they_are_alone():
    assert values(table(list(NUMBERS), delimiter=";"), "number") == list(NUMBERS.values())


@pytest.mark.parametrize(
    "text", ["", " ", "NA", "n/a", "-", "#DIV/0!", "1.2.3", "1,2,3", "12 34", "0x10", "5kg", "1_0"]
)
def test_no_number(text):
    assert np.isnan(values(table([text, "1"]), "number")[0])


@pytest.mark.parametrize(
    ("source", "stored", "expected"),
    [
        (table(["1.234", "2,5"], delimiter=";"), {}, 1234),
        (table(["1.234", "2.5"], delimiter=";"), {"spelling": "comma", "delimiter": ";"}, 1.234),
        (table(["1.234"], ["2,5"], delimiter=";"), {}, 1234),
        (table(["1.234"], delimiter=";", decimal="comma"), {}, 1234),
        (table(["1.234", "2.5"], delimiter=";", decimal="comma"), {}, 1234),
        (table(["1.234"], delimiter=";"), {"spelling": "comma", "delimiter": ";"}, 1234),
        (table(["1,234"]), {"spelling": "comma", "delimiter": ";"}, 1.234),
        (table(["1.234", "950"], delimiter=","), {}, 1.234),
        (table(["1,234", "950"], delimiter=","), {}, 1234),
        (table(["1.234", "5.678"], delimiter="tab"), {}, 1.234),
    ],
)
def test_what_settles_a_number(source, stored, expected):
    assert values(source, "number", **stored)[0] == expected


@pytest.mark.parametrize(
    ("source", "stored"),
    [
        (table(["950", "1.234"], delimiter=";"), {}),
        (table(["950", "1.234"], delimiter="tab"), {}),
        (table(["950", "1.234"], delimiter=";"), {"spelling": "point", "delimiter": ","}),
        (table(["950", "1.234"], delimiter=","), {"spelling": "comma", "delimiter": ";"}),
        (table(["2,5", "1.234", "2.5"], delimiter=","), {}),
    ],
)
def test_an_ambiguous_number_names_its_line_and_the_option(source, stored):
    with pytest.raises(
        AsklessError, match=r"'1.234' .* line 3 .* point if it is 1.234, or --decimal comma if it is 1234"
    ):
        values(source, "number", **stored)


@pytest.mark.parametrize("seed", range(8))
def test_the_fast_reading_of_numbers_equals_the_general_one_and_pythons(seed):
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=300) * 10.0 ** rng.integers(-3, 6, 300)
    words = [format(number, ["", ".2f", ".6e", ".0f"][seed % 4]) for number in numbers.tolist()]
    mark = "point" if seed < 4 else "comma"
    cells = pa.array([word.replace(".", "." if seed < 4 else ",") for word in [*words, "NA"]], pa.large_string())
    (fast,) = plain_numbers(cells).values()
    for read in (fast, spelled_numbers(cells)[mark]):
        np.testing.assert_array_equal(read, [*map(float, words), np.nan])


DAY = datetime.datetime(2024, 3, 25)
AFTERNOON = DAY.replace(hour=14, minute=30)
DATES = {
    **dict.fromkeys(["2024-03-25", "2024/3/25", "25/03/2024", "3/25/2024", "25.03.2024", "25.03.24", "3/25/24"], DAY),
    **dict.fromkeys(["25 Mar 2024", "25-MAR-24", "March 25th, 2024", "Monday, 25 March 2024", "25. März 2024"], DAY),
    **dict.fromkeys(["20240325", "45376", "25MAR2024", "2024年3月25日", "2024-03-25T00:00:00Z"], DAY),
    **dict.fromkeys(["2024-03-25 14:30", "3/25/2024 2:30 PM", "2024-03-25T16:30:00+02:00"], AFTERNOON),
    "25.03.2024 12:00:01,5": DAY.replace(hour=12, second=1, microsecond=500_000),
    "3/25/2024 12:05 am": DAY.replace(minute=5),
    "01.02.2024": datetime.datetime(2024, 2, 1),
    "2024-03": DAY.replace(day=1),
    "March 2024": DAY.replace(day=1),
    "9999-12-31": datetime.datetime(9999, 12, 31),
    "14:30": datetime.datetime(1970, 1, 1, 14, 30),
}  # fmt: skip


@pytest.mark.parametrize("text", DATES)
def test_a_date_alone(text):
    assert values(table([text]), "date") == [DATES[text]]


@pytest.mark.parametrize("text", ["2024-02-30", "13/13/2024", "1.2.10", "soon", "12", "may", "²/3/2024", "0000-00-00"])
def test_no_date(text):
    assert values(table([text, "2024-01-01"]), "date")[0] is pd.NaT


@pytest.mark.parametrize(
    ("source", "stored", "month"),
    [
        (table(["01/02/2024", "25/02/2024"]), {"spelling": "mdy"}, 2),
        (table(["01/02/2024", "02/25/2024"]), {}, 1),
        (table(["01/02/2024"], ["25/02/2024"]), {}, 2),
        (table(["01/02/2024"], dates="mdy"), {"spelling": "dmy"}, 1),
        (table(["01.02.2024"], dates="mdy"), {}, 1),
        (table(["01.02.2024", "02.25.2024"]), {}, 1),
        (table(["01/02/2024"]), {"spelling": "dmy"}, 2),
        (table(["24/03/05"], dates="ymd"), {}, 3),
    ],
)
def test_what_settles_a_date(source, stored, month):
    assert values(source, "date", **stored)[0].month == month


def test_an_ambiguous_date_names_its_line_and_the_option():
    with pytest.raises(
        AsklessError, match=r"row 3 .* --dates dmy if it is 2024-02-01, or --dates mdy if it is 2024-01-02"
    ):
        describe_columns(table(["05/05/2024", "01/02/2024"]))


def test_an_ambiguous_column_that_is_skipped_does_no_harm():
    assert len(describe_columns(table(["01/02/2024", "03/04/2024"], ["1", "5"]), skip=["a"])) == 1


@pytest.mark.parametrize(
    ("cells", "other"),
    [
        (["1.234", "2.5"], ["3,5", "4,5"]),
        (["01/02/2024", "02/25/2024"], ["25/02/2024", "26/02/2024"]),
        (["01.02.2024", "02.25.2024"], ["1", "5"]),
        ([*"abcde", *map(str, range(200))], ["1"] * 205),
    ],
)
def test_a_few_rows_read_as_they_do_in_the_whole_table(cells, other):
    whole = table(cells, other, delimiter=";")
    columns, few = (
        describe_columns(whole, kinds={"a": "date" if "2024" in cells[0] else "number"}),
        len(cells) // 41 or 1,
    )
    pd.testing.assert_frame_equal(read_values(whole.take(range(few)), columns), read_values(whole, columns)[:few])


def test_a_later_table_shows_its_new_spelling_in_another_column():
    columns = describe_columns(table(["25/02/2024", "26/02/2024"], ["27/02/2024", "28/02/2024"]))
    assert read_values(table(["01/02/2024"], ["02/25/2024"]), columns)["a"][0].month == 1


def test_the_fast_reading_of_dates_equals_the_general_one_and_pythons():
    seconds = np.random.default_rng(0).integers(-2e9, 4e9, 300)
    words = [str(datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=second)) for second in seconds.tolist()]
    cells = pa.array(words, pa.large_string())
    for read in (iso_dates(cells)[""], *spelled_dates(cells, None, True).values()):
        np.testing.assert_array_equal(read, seconds)


def test_a_stray_word_is_a_gap_and_is_told():
    notes = []
    read = read_values(table(["1.5", "soon", "NA"]), [Column("a", "number")], notes.append)
    assert read["a"].isna().tolist() == [False, True, True]
    assert notes == ["Cells of 'a' that are no number count as gaps: 1, such as 'soon' in row 3 of t.csv."]


def test_a_column_of_another_kind_is_refused():
    with pytest.raises(AsklessError, match="should hold numbers"):
        values(table(list("abcdef")), "number")
    with pytest.raises(AsklessError, match="'x' in row 3"):
        read_numbers(table(["1,5", "x"]), "a")


def test_typed_turns_only_what_loses_nothing():
    cells = {"n": ["1", "2"], "x": ["1,0", "2,0"], "code": ["007", "8"], "long": ["1" * 17, "2"], "word": ["1", "a"]}
    frame = typed(Table(pd.DataFrame(cells), reading=Reading(delimiter=";")))
    assert [dtype.kind for dtype in frame.dtypes] == ["i", "f", "O", "O", "O"]


def test_keys_survive_a_spreadsheet():
    assert len({cell_key(cell) for cell in ("007", " 7", 7, 7.0, "7,0", "0.7E1", np.int64(7))}) == 1
    assert cell_key("Zu\u0308rich ") == cell_key("ZÜRICH")
    assert cell_key(str(2**70)) != cell_key(str(2**70 + 1))
    assert cell_key(None) == cell_key(np.nan) == ""
