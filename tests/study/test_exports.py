"""No prediction becomes a label."""

import pandas as pd
import pytest

from askless import AsklessError, Study
from askless.tables import write_table


@pytest.fixture
def study(start, loans, truth):
    return start(loans[:200].assign(label=truth[:40]).reset_index(), id="loan", label="label")


@pytest.fixture
def exported(study, loans):
    return pd.concat(study.export(loans[200:].reset_index()))


@pytest.mark.parametrize("suffix", [None, ".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("deleted", [[], ["source"], ["p_good", "p_bad", "expected_cost"]])
def test_an_export_is_neither_added_nor_imported(study, exported, tmp_path, suffix, deleted):
    table = exported.drop(columns=deleted)
    if suffix:
        write_table(table, tmp_path / f"decisions{suffix}")
        table = tmp_path / f"decisions{suffix}"
    with pytest.raises(AsklessError, match="decisions must not become labels"):
        study.add(table)
    with pytest.raises(AsklessError, match="decisions must not become labels"):
        Study.create(None, table, label="label")
    assert (len(study), len(study.labels())) == (200, 40)


def test_nor_is_a_frame_that_was_put_together_from_the_decisions(study, loans):
    new = loans[200:]
    decisions = study.predict(new.reset_index())
    for table in (new.join(decisions), decisions[["label"]].assign(**new)):
        with pytest.raises(AsklessError, match="decisions must not become labels"):
            study.add(table.reset_index())


def test_the_told_rows_of_an_export_and_the_users_own_column_may_start_a_study(study, exported, loans, truth):
    told = pd.concat(study.export()).query("source == 'told'")
    assert Study.create(None, told, id="loan", label="label").labels().equals(study.labels())
    beside = pd.concat(study.export(loans[200:].assign(label=truth).reset_index()))
    assert len(Study.create(None, beside, label="label").labels()) == 100
    with pytest.raises(AsklessError, match="'askless_label'"):
        Study.create(None, beside, label="askless_label")


def test_the_users_own_columns_may_have_our_names(start, loans, truth):
    table = loans.assign(label=truth, source="web", expected_cost=loans["income"] ** 2)
    study = start(table[:200], label="label")
    assert len(study.add(table[200:])) == 100


def test_tell_takes_decisions_only_once_someone_says_which_were_checked(study):
    decisions = study.predict()
    checked = decisions.index[50:53]
    for labels in (decisions["label"], decisions.loc[checked, "label"], study.predict(ids=checked)["label"]):
        with pytest.raises(AsklessError, match="come from predict"):
            study.tell(labels)
    assert len(study.tell(decisions.query("source == 'told'")["label"]).unchanged) == 40
    assert len(study.tell(decisions["label"][checked].to_dict()).told) == 3
    assert len(study.tell(decisions.assign(mine="good")["mine"][60:62]).told) == 2


def test_decisions_cut_down_to_their_label_and_probabilities_are_still_no_labels(start, loans, truth, tmp_path):
    study = start(loans.assign(label=truth).iloc[:100].reset_index(), id="loan", label="label")
    decided = study.predict(loans.iloc[100:].reset_index())[["label", "p_good", "p_bad"]]
    decided.join(loans).to_csv(tmp_path / "decided.csv")
    with pytest.raises(AsklessError, match="must not become labels"):
        study.add(tmp_path / "decided.csv")
