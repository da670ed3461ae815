import pickle

import numpy as np
import pandas as pd
import pytest
from distributed import Client
from sklearn.preprocessing import StandardScaler

from askless import Costs, Study
from askless.study.learning.twins import Matches
from askless.study.pool import features


@pytest.fixture
def copied(loans, truth):
    """200 rows 20 times over, each time in the same order, and their labels."""
    return pd.concat([loans[:200]] * 20, ignore_index=True), pd.Series(np.tile(truth[:200], 20))


def coarse(rows=2000, levels=5, seed=0):
    """Three columns of a few levels, and labels that they tell only 3 times in 4."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers(levels, size=(rows, 3)), columns=list("abc"))
    return table, pd.Series(np.where((table["a"] >= levels / 2) ^ (rng.random(rows) < 0.25), "bad", "good"))


@pytest.mark.parametrize("miss", [1, 5, 1e9])
def test_a_copy_takes_its_twins_label_whatever_the_costs(start, copied, miss, tmp_path):
    table, labels = copied
    study = start(table, costs=Costs.miss({"bad": miss}))
    study.tell(labels[:200])
    table.rename(columns=str.upper).assign(REGION=table["region"].str.title()).to_csv(tmp_path / "t.csv", index=False)
    decided = study.predict()
    for found in (
        decided["label"],
        study.predict(ids=table.index)["label"],
        study.predict(table)["label"],
        study.predict(tmp_path / "t.csv")["label"],
        pd.concat(study.export())["label"],
        pickle.loads(pickle.dumps(study.classifier())).predict(table),
    ):
        assert list(found) == labels.tolist()
    assert decided["expected_cost"].mean() < 0.001 * miss


@pytest.mark.parametrize("way", ["dask", "features not kept", "own encoder", "one text", "one reading", "vectors"])
def test_copies_are_found_on_every_path(start, copied, way, monkeypatch):
    table, labels = copied
    options = {}
    if way == "features not kept":
        monkeypatch.setattr(features, "_KEPT_CELLS", 0)
        monkeypatch.setattr(features, "_KEPT_ROWS", 0)
    elif way == "own encoder":
        table, options = table[["income"]], {"encoder": StandardScaler()}
    elif way == "one text":
        texts = [f"parcel {row % 200} was sent by route {row % 200 % 7}" for row in table.index]
        table, options = pd.DataFrame({"note": texts}), {"kinds": {"note": "text"}}
    elif way == "one reading":
        table = table[["income"]]
    elif way == "vectors":
        table = pd.DataFrame({"v": list(table[["income", "debt"]].fillna(0).to_numpy())})
    if way == "dask":
        with Client(processes=False, n_workers=1, protocol="inproc://", dashboard_address=None) as client:
            study = start(table, client=client)
            study.tell(labels[:200])
            decided = study.predict()
    else:
        study = start(table, **options)
        study.tell(labels[:200])
        decided = study.predict()
    assert decided["label"].tolist() == labels.tolist()
    assert decided["expected_cost"].mean() < 0.01


def test_copies_whose_labels_disagree_go_by_the_costs_and_the_others_do_not(start, copied):
    table, labels = copied
    study = start(table, costs=Costs.miss({"bad": 5}))
    disputed = int(labels.eq("good").argmax())
    study.tell(labels[:200].to_dict() | {disputed + 200: "bad"})
    decided = study.predict()[400:]
    is_disputed = decided.index % 200 == disputed
    assert set(decided["label"][is_disputed]) == {"bad"}
    assert decided["p_bad"][is_disputed].between(0.3, 0.7).all()
    assert decided["label"][~is_disputed].equals(labels[400:][~is_disputed].astype(decided["label"].dtype))


def test_the_model_decides_once_labelled_copies_often_disagree(start, copied):
    table, _ = copied
    labels = pd.Series(np.random.default_rng(0).choice(["good", "bad"], len(table)))
    study = start(table)
    study.tell(labels[:400])
    assert study.predict()["p_bad"][400:].between(0.15, 0.85).all()


def test_rows_that_only_encode_alike_are_no_copies(start):
    common = [f"{word} service today" for word in ("fine", "poor")] * 100
    study = start(pd.DataFrame({"note": [*common, "zebra", "quartz"]}), kinds={"note": "text"})
    study.tell({0: "good", 1: "bad", 2: "good", 4: "good", 200: "bad"})
    assert np.array_equal(*study._workspace.fits.features(study._workspace.current_training()).at(np.array([200, 201])))
    assert study.predict()["p_bad"][201] < 0.9
    other, copy = study.predict(pd.DataFrame({"note": ["quartz", "Zebra "]}))["p_bad"]
    assert other < 0.9 < copy


def test_rows_that_are_equal_by_chance_are_left_to_the_model(start):
    table, labels = coarse(levels=10)
    study = start(table)
    study.tell(labels[table.drop_duplicates().index[:300]])
    decided = study.predict().query("source == 'predicted'")
    assert (decided["label"] != labels[decided.index]).mean() < 0.31
    assert decided[["p_good", "p_bad"]].max(axis=None) < 0.99


def test_a_rare_coincidence_takes_its_twins_label_without_certainty(start):
    table, labels = coarse(rows=1000, levels=40)
    study = start(table)
    study.tell(labels[table.drop_duplicates().index[:200]])
    decided = study.predict(table.loc[study.labels().index])
    assert decided["label"].tolist() == study.labels().tolist()
    assert decided[["p_good", "p_bad"]].max(axis=None) < 0.99


def test_empty_rows_are_no_copies_of_each_other(start, copied):
    table, labels = copied
    table.loc[table.index % 200 == 0] = np.nan
    study = start(table)
    study.tell(labels[:200])
    assert 0.01 < study.predict()["p_bad"][200] < 0.99


def test_copy_groups_join_copies_and_not_coincidences(start, copied):
    for (table, labels), groups in ((copied, 200), (coarse(levels=10), 1000)):
        study = start(table)
        study.tell(labels[:50])
        found = study._workspace.fits.copy_groups(study._workspace.current_training(), np.arange(1000, 2000))
        assert len(set(found)) == groups
        assert table[1000:2000].groupby(found).nunique().max(axis=None) == 1


def test_an_audits_answers_reach_their_copies(start, copied):
    table, labels = copied
    study = start(table)
    study.tell(labels[:50])
    audited = study.audit(60).index
    study.tell(labels[audited])
    copies = table.index[(table.index % 200).isin(audited % 200)]
    assert study.predict()["label"][copies].tolist() == labels[copies].tolist()


def test_a_snapshot_counts_copies_of_labelled_rows_as_settled(copied):
    table, labels = copied
    with Study.create(None, table, classes=["good", "bad"], costs=Costs.miss({"bad": 5})) as study:
        study.run(lambda rows: labels[rows.index], 200, batch=50)
        study.ask()
        assert study._workspace.store.snapshots()[-1].probabilities.max(axis=1).min() > 0.99
        assert study.predict()["label"].tolist() == labels.tolist()


def test_settled_rows_are_counted_without_a_model(start, copied):
    def settled(study):
        with study._workspace.store.reading() as state:
            return study._workspace.fits.settled_rows(state)

    table, labels = copied
    study = start(table)
    study.tell(labels[:200], skip=[200])
    assert settled(study) == 3799
    study.tell({201: "good" if labels[1] == "bad" else "bad"})
    assert settled(study) == pytest.approx(3798 - 18, abs=8)
    table, labels = coarse()
    study = start(table)
    study.tell(labels[table.drop_duplicates().index])
    assert settled(study) == 0


def test_a_sure_model_adds_no_certainty_to_a_doubtful_twin():
    matches = Matches(rows=np.array([0]), shares=np.array([[1.0, 0.0]]), trust=0.9)
    assert matches.blended(np.array([[1.0, 0.0]]))[0].tolist() == pytest.approx([0.975, 0.025])
