import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance
from sklearn.model_selection import cross_val_score

from askless import Study
from askless.study.pool.mismatch import MismatchError
from askless.tables.files import parquet

ENGLISH = ["the", "parcel", "was", "late", "and", "wet", "but", "staff", "were", "very", "kind", "to", "me"]
GERMAN = ["das", "paket", "war", "spät", "und", "nass", "aber", "alle", "waren", "sehr", "nett", "zu", "mir"]


def sentences(words, rows, rng):
    return [" ".join(rng.choice(words, 9)) for _ in range(rows)]


def orders(rows, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "level": rng.choice(["low", "med", "high"], rows),
            "member": rng.choice(["yes", "no"], rows),
            "town": [f"town {number}" for number in rng.zipf(1.5, rows) % 60],
            "ratio": rng.random(rows),
            "kilos": rng.normal(70, 12, rows),
            "refund": rng.lognormal(3, 2, rows) * (rng.random(rows) < 0.3),
            "week": rng.integers(1, 53, rows),
            "score": np.where(rng.random(rows) < 0.2, np.nan, rng.normal(size=rows)),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(365, size=rows), "D"),
            "note": sentences(ENGLISH, rows, rng),
        }
    )


@pytest.fixture(scope="module")
def study():
    table = orders(600, 0)
    with Study.create(None, table, classes=[False, True], model="logistic") as study:
        study.tell(table["ratio"][:40] > 0.5)
        yield study


CHANGES = {
    "renamed": ("level", lambda cells: cells.str[0].str.upper()),
    "one renamed": ("level", lambda cells: cells.replace("med", "medium")),
    "percent": ("ratio", lambda cells: cells * 100),
    "pounds": ("kilos", lambda cells: cells * 2.2),
    "thousands": ("refund", lambda cells: cells / 1000),
    "no numbers": ("score", lambda cells: np.nan),
    "no levels": ("level", lambda cells: None),
    "no texts": ("note", lambda cells: ""),
    "no dates": ("day", lambda cells: pd.NaT),
    "another century": ("day", lambda cells: cells - pd.DateOffset(years=100)),
    "swapped": ("day", lambda cells: pd.to_datetime({"year": 2025, "month": cells.dt.day % 12 + 1, "day": 3})),
    "german": ("note", lambda cells: sentences(GERMAN, len(cells), np.random.default_rng(0))),
}


@pytest.mark.parametrize(("column", "change"), CHANGES.values(), ids=CHANGES)
def test_a_column_with_another_meaning_is_refused_by_name(study, column, change):
    table = orders(200, 1)
    table[column] = change(table[column])
    frozen = pickle.loads(pickle.dumps(study.classifier()))
    for call in (study.predict, study.export, frozen.predict, frozen.predict_proba):
        with pytest.raises(MismatchError, match=f"^The column '{column}' .*force=True") as raised:
            call(table)
        assert str(raised.value).count("The column") == 1
    forced = study.predict(table, force=True)["label"].tolist()
    assert forced == study.classifier(force=True).predict(table).tolist()
    assert forced == next(study.export(table, force=True))["label"].tolist()


def test_a_few_rows_are_enough_to_show_a_plain_change(study):
    table = orders(5, 1)
    with pytest.raises(MismatchError, match=r"'level'.*'ratio'.*'kilos'"):
        study.predict(table.assign(level="L", ratio=table["ratio"] * 100, kilos=np.nan))


@pytest.mark.parametrize("rows", [1, 2, 3, 5, 10, 30, 1500])
def test_an_honest_sample_of_any_size_is_decided(study, rows):
    for seed in range(1, 2 if rows > 100 else 12):
        assert len(study.predict(orders(rows, seed))) == rows


def test_drift_and_chosen_rows_are_decided(study):
    table = orders(300, 1)
    for drifted in [
        table.assign(day=pd.Timestamp("2025-01-01") + pd.to_timedelta(table.index % 12, "D")),
        table.assign(week=table["week"] + 52, kilos=table["kilos"] * 1.1),
        table.assign(week=53),
        table.assign(level=table["level"].where(table.index % 4 > 0, "extreme")),
        table.assign(member=table["member"] == "yes", level=table["level"].str.upper()),
        table.query("level == 'low'"),
        table.nlargest(20, "refund"),
        table.nsmallest(20, "ratio"),
    ]:
        assert len(study.predict(drifted)) == len(drifted)


def test_the_classifier_works_in_scikit_learns_tools(study):
    table = orders(60, 1)
    labels = table["ratio"] > 0.5
    assert cross_val_score(study.classifier(), table, labels, cv=6, error_score="raise").mean() > 0.6
    found = permutation_importance(study.classifier(), table, labels, n_repeats=1, random_state=0)
    assert table.columns[found.importances_mean.argmax()] == "ratio"


def test_a_table_that_stays_in_its_file_is_checked(study, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "LARGE", 1000)
    table = orders(3000, 1)
    table.assign(ratio=table["ratio"] * 100).to_parquet(tmp_path / "t.parquet", row_group_size=500)
    with pytest.raises(MismatchError, match=r"'ratio' of t\.parquet"):
        study.predict(tmp_path / "t.parquet")
