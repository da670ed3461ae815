import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

from askless import AsklessError
from askless.goals import Accuracy, Count, Route
from askless.study.loop import audit
from askless.study.pool.groups import MOST_GROUPS
from askless.tables.files import parquet


class SureAndWrong(ClassifierMixin, BaseEstimator):
    """It is sure that the first column tells the class, which it does not."""

    def fit(self, features, labels):
        self.classes_ = np.unique(labels)
        return self

    def predict(self, features):
        return self.classes_[self.predict_proba(features).argmax(axis=1)]

    def predict_proba(self, features):
        guesses = (features[:, 0] > 0).astype(int)
        probabilities = np.full((len(features), len(self.classes_)), 0.001)
        probabilities[np.arange(len(features)), guesses] = 1
        return probabilities / probabilities.sum(axis=1, keepdims=True)


def holds(found, truth, groups=None):
    """For each line of `found`, whether its interval holds the true share."""
    true = (truth if groups is None else truth.groupby(groups)).value_counts(normalize=True)
    true = true.reindex(found.index, fill_value=0)
    return (found["low"] - 1e-9 <= true) & (true <= found["high"] + 1e-9)


def width(found):
    return (found["high"] - found["low"]).mean()


@pytest.fixture
def audited(start, oracle, truth):
    def audited(count=80, **options):
        study = start(**options)
        study.run(oracle, 30)
        study.tell(truth[study.audit(count).index])
        return study

    return audited


@pytest.mark.parametrize("source", ["audit", "random", "all"])
def test_every_look_holds_a_rare_class_and_each_group_under_a_wrong_model(start, source):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=1000), "site": rng.choice(list("abc"), 1000, p=[0.6, 0.35, 0.05])})
    is_first = rng.random(1000) < table["site"].map({"a": 0.2, "b": 0.7, "c": 0.9})
    truth = pd.Series(np.where(table["x"].rank() > 980, "rare", np.where(is_first, "first", "second")))
    runs = []
    for seed in range(12):
        strategy = "margin" if source == "audit" else "random"
        study = start(table, classes=["first", "second", "rare"], model=SureAndWrong(), strategy=strategy, seed=seed)
        study.tell(pd.concat([truth[truth == "first"][:60], truth[truth == "second"][:1]]))  # far from a sample
        looks = []
        for turn in range(3):
            if source == "all" and turn == 2:
                study.set(goal=Count())
            is_audit = source == "audit" or (source == "all" and turn == 1)
            study.tell(truth[(study.audit if is_audit else study.ask)(80).index])
            whole, by_site = study.shares(), study.shares(by="site")
            looks.append([*holds(whole, truth), *holds(by_site, truth, table["site"])])
        runs.append(np.all(looks, axis=0))
        assert width(by_site.loc["a"]) < 0.3
        assert width(by_site.loc["a"]) < width(by_site.loc["c"])
    assert np.mean(runs) >= 0.95


def test_with_nothing_drawn_it_says_what_to_do(start, oracle):
    study = start()
    study.run(oracle, 20)
    with pytest.raises(AsklessError, match="Set the goal to count"):
        study.shares()
    study.audit(10)
    with pytest.raises(AsklessError, match="Answer the open"):
        study.shares(by="region")


def test_an_audit_counts_when_stale_and_not_after_rows_are_added(audited, loans, oracle, truth):
    study = audited()
    live = study.shares()
    assert holds(live, truth).all()
    assert live["share"].sum() == pytest.approx(1, abs=0.02)
    study.run(oracle, 5)
    assert study.quality().stale
    assert width(study.shares()) <= width(live) < 0.3
    study.add(loans[:50].set_axis(loans.index[:50] + 1))
    with pytest.raises(AsklessError, match="as it is now"):
        study.shares()
    study.undo()
    assert holds(study.shares(), truth).all()


def test_an_audit_withdrawn_unanswered_comes_back_the_same_and_counts_once(start, oracle, audited, truth):
    study = start()
    study.run(oracle, 30)
    withdrawn = study.audit(200).index
    study.withdraw_audit()
    study.tell(truth[study.audit(80).index])
    assert study.labels().index[30:].equals(withdrawn[:80])
    pd.testing.assert_frame_equal(study.shares(), audited().shares())


def test_skipping_one_class_widens_the_bounds_and_they_still_hold(start, loans, truth):
    full, picky = start(strategy="random"), start(strategy="random")
    rows = full.ask(120).index
    full.tell(truth[rows])
    assert picky.ask(120).index.equals(rows)
    picky.tell(truth[rows][lambda labels: labels == "good"])
    picky.skip(truth[rows][lambda labels: labels == "bad"].index[:15])
    for by, groups in [(None, None), ("region", loans["region"])]:
        assert holds(picky.shares(by), truth, groups).all()
        assert width(picky.shares(by)) > width(full.shares(by)) + 0.1


def test_under_count_it_is_the_goals_own_figures(audited, oracle):
    study = audited()
    study.set(goal=Count(0.05))
    study.run(oracle, 40)
    figures = study.outcome().figures
    assert [list(figures[name]) for name in ("good", "bad")] == study.shares().to_numpy().tolist()


def test_it_has_the_goals_confidence(audited):
    study = audited()
    usual = [width(study.shares(by)) for by in (None, "region")]
    study.set(goal=Accuracy(0.9, confidence=0.999))
    assert np.greater([width(study.shares(by)) for by in (None, "region")], usual).all()


def test_copies_that_could_not_be_drawn_leave_only_bounds(start, loans):
    table = pd.concat([loans[:1]] * 100 + [loans[1:]], ignore_index=True)
    truth = pd.Series(np.where(table.index < 100, "bad", "good"))
    study = start(table, strategy="random")
    study.tell(truth[study.ask(100).index])
    found = study.shares()
    assert holds(found, truth).all()
    assert found["share"].isna().all()


def test_groups_of_an_ignored_column_with_gaps_and_a_group_that_was_told_whole(start, loans, truth):
    table = loans.assign(year=np.resize([2024, 2023, np.nan], len(loans)))
    table.iloc[:4, -1] = 1999
    table.iloc[4, -1] = 2000
    study = start(table, strategy="random", ignore=["year"])
    study.tell(truth[:4])
    asked = study.ask(30).index
    assert truth.index[4] not in asked
    study.tell(truth[asked])
    found = study.shares(by="YEAR ")
    assert found.index.names == ["year", "class"]
    assert found.index.unique("year").fillna(0).tolist() == [1999, 2000, 2023, 2024, 0]
    assert found.loc[(1999, "good")].tolist() == [np.mean(truth[:4] == "good")] * 3
    assert found.loc[(2000, "good")].fillna(-1).tolist() == [-1, 0, 1]


def test_a_column_that_cannot_group_is_refused(audited):
    study = audited(10)
    with pytest.raises(AsklessError, match=r"no column 'regoin'.*'region'"):
        study.shares(by="regoin")
    with pytest.raises(AsklessError, match=f"'income' has more than {MOST_GROUPS}"):
        study.shares(by="income")


def test_a_fully_labelled_table_needs_no_draw(start, loans, truth):
    study = start()
    study.tell(truth)
    for by, groups in [(None, None), ("region", loans["region"])]:
        assert holds(study.shares(by), truth, groups).all()
        assert width(study.shares(by)) == pytest.approx(0)


def test_merged_classes_add_up(audited, truth):
    study = audited(classes=["good", "odd", "bad"])
    study.merge_class("odd", "bad")
    assert holds(study.shares(), truth).all()
    assert study.shares().index.tolist() == ["good", "bad"]


def test_a_pool_on_disk_is_grouped_by_reading_one_column(start, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "LARGE", 1000)
    monkeypatch.setattr(parquet, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(audit, "AUDIT_POOL", 2000)
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=9000), "site": np.repeat(["west", "east", "south"], 3000)})
    truth = pd.Series(np.where(table["x"] > table["site"].map({"west": -1, "east": 0, "south": 1}), "good", "bad"))
    table.assign(id=table.index).to_parquet(tmp_path / "pool.parquet", row_group_size=700)
    study = start(tmp_path / "pool.parquet", tmp_path / "pool.study", id="id")
    study.run(lambda rows: truth[rows.index], 20)
    study.tell(truth[study.audit(400).index])
    monkeypatch.delattr(parquet.ParquetPool, "column")
    found = study.shares(by="site")
    assert holds(found, truth, table["site"]).all()
    assert width(found) < 0.25


def test_under_route_an_audit_is_of_the_decided_rows_and_the_others_may_be_of_any_class(start):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=3000)})
    truth = pd.Series(np.where(table["x"] + rng.normal(scale=0.5, size=3000) > 0.5, "bad", "good"))
    study = start(table, goal=Route(0.95))
    study.run(lambda rows: truth[rows.index], 800)
    decisions = study.predict()
    decided = decisions[decisions["source"] == "predicted"]
    assert 100 < len(decided) < len(decided) + 50 < len(table) - len(study.labels())
    rows = study.audit(len(decided) + 10).index
    assert sorted(rows) == sorted(decided.index)
    study.tell(truth[rows])
    assert study.quality().rows == len(decided)
    assert study.quality().error == pytest.approx(np.mean(decided["label"] != truth[decided.index]))
    assert holds(study.shares(), truth).all()
