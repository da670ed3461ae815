"""What the status says of each source of hints."""

import numpy as np
import pandas as pd
import pytest

from askless import Study
from askless.goals import Count
from askless.tables.files import parquet


@pytest.fixture
def rule(truth):
    """Hints on two rows in three. A quarter of them are wrong."""
    hints = truth[np.arange(len(truth)) % 3 > 0].copy()
    hints.iloc[::4] = hints.iloc[::4].map({"good": "bad", "bad": "good"})
    return hints


def test_chosen_labels_give_a_count_and_no_accuracy(start, rule, truth, oracle):
    study = start()
    study.hint(rule, source="rule")
    assert str(study.status().hints[0]) == "'rule': Covers 200 rows. No label has tested it yet."
    study.run(oracle, 40)
    study.ask(1)
    (known,) = study.status().hints
    labels = study.labels()[lambda labels: labels.index.isin(rule.index)]
    assert (known.labelled, known.right) == (len(labels), (rule[labels.index] == labels).sum())
    assert known.accuracy is None
    assert "hard rows that askless chose, so that is not its accuracy" in known.summary
    assert known.summary.endswith("a guess, not a measurement.")
    study.hint(truth[:1], source="other")
    assert study.status().hints[1].implied is None


def test_an_audit_measures_a_source_once_it_is_finished(start, rule, truth):
    study = start()
    study.hint(rule)
    study.tell(truth[:30])
    (before,) = study.status().hints
    rows = study.audit(100).index
    study.tell(truth[rows[:-1]])
    assert study.status().hints == [before]
    study.tell(truth[rows])
    (known,) = study.status().hints
    assert known.drawn == rows.isin(rule.index).sum()
    assert 0.4 < known.accuracy.low < 0.75 < known.accuracy.high < 1
    assert known.to_dict()["accuracy"]["value"] == pytest.approx(0.75, abs=0.12)


def test_a_goals_draws_give_intervals_that_hold_where_the_count_misleads(start, loans, truth):
    """The source is wrong just where the class is in doubt, and so on the rows that are likeliest to be drawn."""
    doubt = (loans["debt"].fillna(0) - loans["income"] - 0.5).abs()
    hints = truth.where(doubt.rank() > 75, truth.map({"good": "bad", "bad": "good"}))
    found = []
    for seed in range(6):
        study = start(loans.assign(old=hints), hint="old", goal=Count(margin=0.01), seed=seed)
        study.run(lambda rows: truth[rows.index], 120, batch=30)
        found += study.status().hints
    assert all(known.accuracy.low < 0.75 < known.accuracy.high for known in found)
    assert np.mean([known.accuracy.value for known in found]) == pytest.approx(0.75, abs=0.04)


def test_with_every_row_labelled_the_share_is_exact(start, rule, truth):
    study = start()
    study.hint(rule)
    study.tell(truth[rule.index])
    (known,) = study.status().hints
    assert (known.accuracy, known.summary) == ((0.75,) * 3, "Covers 200 rows, all labelled, and is right on 150 (75%).")


def test_the_status_is_shown_while_a_parquet_pool_is_out_of_reach(start, loans, rule, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "LARGE", 0)
    pool = tmp_path / "loans.parquet"
    loans.assign(old=rule).reset_index().to_parquet(pool, row_group_size=70)
    study = start(pool, tmp_path / "s.study", id="loan", hint="old")
    study.hint(pd.Series({1000: "bad"}))
    assert [known.rows for known in study.status().hints] == [200, 1]
    pool.unlink()
    with Study.open(study.path) as again:
        assert [known.rows for known in again.status().hints] == [None, 1]
