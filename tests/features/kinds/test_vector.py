import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import pdist
from sklearn.preprocessing import normalize

from askless import AsklessError, Study
from askless.features import TableEncoder, describe_columns
from askless.tables import read_table, table_from_bytes, table_to_bytes, write_table

SIDES = np.arange(60) % 2
VECTORS = (np.random.default_rng(0).normal(size=(60, 16)) + 2 * SIDES[:, None]).round(3)


def frame(cells):
    return pd.DataFrame({"id": np.arange(len(cells)), "meaning": pd.Series(cells, dtype=object)})


def test_every_way_to_hold_a_vector_gives_the_same_features(tmp_path):
    arrays = frame([*VECTORS[:-1], None])
    arrays.to_csv(tmp_path / "numpy.csv", index=False)
    for name in ("t.csv", "t.xlsx", "t.parquet"):
        write_table(arrays, tmp_path / name)
    lists = [*VECTORS[:-1].tolist(), None]
    expected = TableEncoder().fit_transform(arrays)
    fixed = pl.DataFrame({"meaning": pl.Series(lists, dtype=pl.Array(pl.Float64, 16))})
    for source in (frame(lists), fixed, arrays.convert_dtypes(), *tmp_path.iterdir()):
        np.testing.assert_allclose(TableEncoder().fit_transform(source), expected)
    ratios = pdist(expected[:-1]) / pdist(VECTORS[:-1])
    np.testing.assert_allclose(ratios, ratios[0])
    assert not expected[-1].any()


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ([[1.5, 2], [3, 4], []], "vector"),
        ([[1, 2], [3], [4, 5]], "nested"),
        ([["a", "b"], ["c", "d"]], "nested"),
        ([{"a": 1}, {"a": 2}], "nested"),
        ([str(np.arange(2000) / 7), f"[{'0.5 ' * 8}... 0.25]", f"[{'0.1 ' * 8}... 0.75]"], "nested"),
        (["[0, 10]", "[10, 20]"] * 5, "category"),
    ],
)
def test_only_lists_of_numbers_of_one_length_are_vectors(cells, kind):
    assert describe_columns(read_table(frame(cells)), skip=["id"])[0].kind == kind


@pytest.mark.parametrize("cells", [[*VECTORS.astype("f4"), None], [*VECTORS.tolist(), None]])
def test_vectors_are_stored_as_they_are(cells):
    back = table_from_bytes(table_to_bytes(read_table(frame(cells)))).cells["meaning"]
    assert list(map(repr, back)) == list(map(repr, cells))


def test_a_study_learns_from_vectors_and_refuses_those_of_another_length(tmp_path):
    with Study.create(tmp_path / "s.study", frame(list(VECTORS[:50])), id="id", classes=[0, 1], model="neighbors") as s:
        s.tell({row: SIDES[row] for row in range(10)})
    later = frame(VECTORS.tolist())[50:]
    with Study.open(tmp_path / "s.study") as study:
        with pytest.raises(AsklessError, match=r"should list 16 numbers .* row 1 of"):
            study.add(later.assign(meaning=VECTORS[50:, :8].tolist()))
        study.add(later.assign(meaning=later["meaning"].map(str)))
        assert study.predict()["label"].tolist() == SIDES.tolist()


def test_columns_are_one_group_only_if_their_rows_have_one_length():
    rng = np.random.default_rng(0)
    measured = pd.DataFrame(rng.normal(100, 1, (50, 40))).add_prefix("gene ")
    unit = pd.DataFrame(normalize(rng.normal(size=(50, 40))).round(4)).add_prefix("e")
    encoder = TableEncoder().fit(pd.concat([measured, unit], axis=1).assign(age=rng.random(50)))
    assert encoder.groups_.tolist() == [*range(40), *[40] * 40, 80]
    assert encoder.origins_.tolist() == list(range(81))
