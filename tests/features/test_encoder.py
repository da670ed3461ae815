import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

from askless import AsklessError
from askless.features import Column, TableEncoder, describe_columns, infer, read_values
from askless.tables import read_table, write_table

N = 200
RNG = np.random.default_rng(0)
WORDS = ["the", "quick", "brown", "fox", "jumps", "over", "a", "lazy", "dog", "while", "rain", "falls"]


def pick(*choices, size=N):
    return RNG.choice(np.array(choices, dtype=object), size)


COLUMNS = {
    "measure": ("number", RNG.normal(size=N)),
    "sorted": ("number", np.sort(RNG.integers(0, 10**6, N))),
    "rating": ("number", RNG.integers(1, 6, N)),
    "price": ("number", [f"${value:,.2f}" for value in RNG.lognormal(7, 2, N)]),
    "one stray": ("number", ["see note", *map(str, RNG.integers(1, 4, N - 1))]),
    "often unmeasured": ("number", [f"{value:.2f}" if value > 0 else "not done" for value in RNG.normal(size=N)]),
    "number of calls": ("number", RNG.integers(0, 50, N)),
    "wait": ("number", pd.to_timedelta(RNG.integers(0, 999, N), "s")),
    "doors": ("category", pick("2", "3", "4", "5more")),
    "owner": ("category", pick("Yes", "no", "Y", None)),
    "flag": ("category", RNG.integers(0, 2, N)),
    "ticked": ("category", pick("x", None)),
    "store_id": ("category", RNG.integers(100, 110, N)),
    "padded": ("category", pick("01067", "80331", "04109")),
    "declared": ("category", pd.Categorical(RNG.integers(0, 5, N))),
    "answer": ("category", pick("strongly agree with it", "do not agree at all")),
    "version": ("category", pick("1.2.10", "1.3.11", "2.1.12")),
    "opened": ("date", [f"{day}/03/2024" for day in RNG.integers(1, 29, N)]),
    "compact": ("date", 20240300 + RNG.integers(1, 29, N)),
    "due_date": ("date", RNG.integers(45_000, 45_400, N)),
    "salary": ("number", RNG.integers(45_000, 45_400, N)),
    "comment": ("text", [" ".join(pick(*WORDS, size=6)) for _ in range(N)]),
    "chinese": ("text", ["".join(pick(*"天地玄黄宇宙洪荒", size=8)) for _ in range(N)]),
    "Unnamed: 0": ("identifier", range(N)),
    "shuffled": ("identifier", 5000 + RNG.permutation(N)),
    "customerId": ("identifier", RNG.choice(10**9, N)),
    "token": ("identifier", [f"{value:x}z" for value in RNG.choice(10**12, N)]),
    "phone": ("identifier", [f"0{value} 55 12" for value in RNG.choice(10**6, N)]),
    "same": ("constant", ["a", "A "] * (N // 2)),
    "seven": ("constant", [7.0] * N),
    "nothing": ("empty", [None] * N),
    "lists": ("nested", [[1, 2], [3]] * (N // 2)),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_kinds(name):
    kind, cells = COLUMNS[name]
    table = read_table(pd.DataFrame({name: cells, "other": COLUMNS["measure"][1]}))
    column = describe_columns(table)[0]
    assert column.kind == kind
    assert Column.from_json(json.loads(json.dumps(column.to_json()))) == column


def test_a_kind_can_be_given():
    table = read_table(pd.DataFrame({"Row": range(N), "rating": COLUMNS["rating"][1], "town": ["Bern"] * N}))
    columns = describe_columns(table, skip=["town"], kinds={"row": "number", 2: "category"})
    assert [(column.name, column.kind) for column in columns] == [("Row", "number"), ("rating", "category")]
    for given, message in [({"town": "number"}, "holds no number"), ({"town": "word"}, "The choices are")]:
        with pytest.raises(AsklessError, match=message):
            describe_columns(table, kinds=given)


def test_a_running_number_is_used_if_there_is_nothing_else():
    assert TableEncoder().fit(np.arange(50)[:, None]).columns_[0].kind == "number"
    with pytest.raises(AsklessError, match="a: constant"):
        TableEncoder().fit(pd.DataFrame({"a": [1, 1]}))


def test_a_rare_value_outside_the_sample_is_found(monkeypatch):
    monkeypatch.setattr(infer, "SAMPLE_ROWS", 10)
    frame = pd.DataFrame({"rare": [2.5] + [0.0] * 999, "count": [7] + [0, 1, 1] * 333})
    assert [column.kind for column in describe_columns(read_table(frame))] == ["number", "number"]


def encoded(cells, later=None):
    encoder = TableEncoder().fit(pd.DataFrame({"a": cells}))
    return encoder.transform(pd.DataFrame({"a": cells if later is None else later}))


def test_numbers_follow_the_formula():
    values = np.array([1.0, 2, 4, 9])
    scores = (np.array([1, 2, 4, 9, 3]) - values.mean()) / values.std()
    expected = np.column_stack([scores / np.sqrt(1 + scores**2 / 9), [0, 0, 0, 0, 1]])
    np.testing.assert_allclose(encoded([*values, np.nan]), expected)


@pytest.mark.parametrize("scale", [1e-300, 1e-3, 1e300])
def test_scale_makes_no_difference(scale):
    values = COLUMNS["measure"][1]
    np.testing.assert_allclose(encoded(values * scale), encoded(values), atol=1e-12)


def test_wild_values_keep_their_order_and_leave_the_rest_spread():
    features = encoded([-np.inf, *np.sort(COLUMNS["measure"][1]), 1e6, 1e300, np.inf])[:, 0]
    assert (np.diff(features) >= 0).all()
    assert np.abs(features).max() <= 3
    assert features[1:-3].std() > 0.8


def test_levels_ignore_case_and_spaces_and_an_unseen_one_sets_nothing():
    pool = ["Bern", "bern ", "BERN", "NA", "NA", "Chur", None]
    assert encoded(pool, ["bern", "NA", None, "n/a", "Sion"]).argmax(axis=1)[:4].tolist() == [0, 1, 3, 3]
    assert not encoded(pool, ["Sion"]).any()


@pytest.mark.parametrize("pair", [("no", "yes"), ("FALSE", "TRUE"), (False, True), (0, 1), ("0.0", "1.0"), ("N", "y")])
def test_yes_is_one_in_every_spelling(pair):
    assert encoded([pair[1], pair[1], pair[0]], ["Yes", "false", 1, True, 0.0]).ravel().tolist() == [1, 0, 1, 1, 0]


@pytest.mark.parametrize("gap", ["NA", "N/A", "-", "?", "null", " "])
@pytest.mark.parametrize(
    "cells", [["a", "b", "a"], ["yes", "no", "no"], ["1.5", "2", "7"], ["2024-01-05", "2024-09-01"]]
)
def test_gaps_in_any_spelling_give_the_same_features(cells, gap):
    expected = encoded([*cells, None])
    np.testing.assert_array_equal(encoded([*cells, gap]), expected)
    np.testing.assert_array_equal(encoded([*cells, None], [*cells, gap]), expected)
    np.testing.assert_array_equal(encoded([*cells, gap], [*cells, None]), expected)


def test_letters_that_only_resemble_answers_stay_apart():
    assert len(np.unique(encoded(list("fnt") * 3), axis=0)) == 3


def test_thousands_of_levels_give_few_features():
    features = encoded([f"shop {level}" for level in np.random.default_rng(0).zipf(1.3, 20_000)])
    assert features.shape[1] == 64
    assert (features.sum(axis=1) == 1).all()


def test_dates_have_the_cycles_that_they_go_round():
    def names(frequency):
        return TableEncoder().fit(pd.DataFrame({"a": pd.date_range("2024", periods=30, freq=frequency)})).names_

    assert names("h") == ["a", "a (sine of day)", "a (cosine of day)"]
    assert names("14D") == ["a", "a (sine of year)", "a (cosine of year)"]


@pytest.fixture(scope="module")
def pool():
    names = ["measure", "token", "rating", "doors", "comment", "padded"]
    frame = pd.DataFrame({name: COLUMNS[name][1] for name in names}).astype({"doors": str, "padded": str})
    frame["owner"] = frame["rating"] > 2
    frame["seen"] = pd.date_range("2020", periods=N, freq="37h")
    frame.loc[::9, ["measure", "doors", "comment", "seen"]] = None
    return frame, TableEncoder().fit(frame)


def test_features_know_their_columns(pool):
    frame, encoder = pool
    features = encoder.transform(frame)
    assert (features.dtype, features.flags.c_contiguous, np.isfinite(features).all()) == (np.float64, True, True)
    assert sorted(set(encoder.origins_)) == [0, 2, 3, 4, 5, 6, 7]
    assert all(name.startswith(frame.columns[at]) for name, at in zip(encoder.names_, encoder.origins_, strict=True))


def test_a_row_has_the_same_features_from_any_source_alone_or_not(pool, tmp_path):
    frame, encoder = pool
    before, expected = frame.copy(), encoder.transform(frame)
    german = frame.assign(owner=frame["owner"].map({True: "Ja", False: "Nein"})).rename(columns=str.upper)
    german.iloc[:, ::-1].to_csv(tmp_path / "german.csv", sep=";", decimal=",", date_format="%d.%m.%Y %H:%M", na_rep="")
    sources = [tmp_path / "german.csv", pl.from_pandas(frame), frame.to_numpy(), frame.assign(extra=1)]
    for suffix in ("csv", "tsv", "xlsx", "parquet"):
        write_table(frame, tmp_path / f"t.{suffix}")
        sources.append(tmp_path / f"t.{suffix}")
    for table in map(read_table, sources):
        np.testing.assert_array_equal(encoder.transform(table), expected)
        np.testing.assert_array_equal(encoder.transform(read_values(table, encoder.columns_)), expected)
        for row in (0, 1, 77):
            np.testing.assert_array_equal(encoder.transform(table.take([row])), expected[[row]])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(encoder)).transform(frame), expected)
    assert encoder.transform(frame[:0]).shape == (0, expected.shape[1])
    pd.testing.assert_frame_equal(frame, before)


def test_blocks_inside_transform_join_up():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(2500, 300)))
    encoder = TableEncoder().fit(frame[:100])
    np.testing.assert_array_equal(encoder.transform(frame)[2000:], encoder.transform(frame[2000:]))


def test_a_missing_column_is_named(pool):
    frame, encoder = pool
    with pytest.raises(AsklessError, match="'rating' cannot be found"):
        encoder.transform(frame.drop(columns=["rating", "token"]))
