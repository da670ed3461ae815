"""Taking back an `add`, and looking ahead at what `undo` would do."""

import pandas as pd
import pytest

from askless import AsklessError, Study


@pytest.fixture
def labelled(loans, truth):
    return loans.assign(risk=truth.where(loans["income"].abs() > 0.8))


@pytest.mark.parametrize("name", [None, "s.study"])
def test_added_rows_go_with_their_labels_and_questions(start_each, labelled, truth, tmp_path, name):
    study = start_each(labelled[:100], name and tmp_path / name, label="risk")
    study.tell(truth[study.audit(10).index])
    labels, decisions, figure = study.labels(), study.predict(), study.quality()
    ids = study.add(labelled[100:200])
    study.predict()
    assert len(study.ask(20).index.intersection(ids))
    assert len(study.audit(20).index.intersection(ids))
    undone = study.undo()
    assert undone.told == labelled["risk"][100:200].dropna().to_dict()
    assert str(undone).startswith(f"100 rows added; {len(undone.told)} labels")
    assert (len(study), study.labels().equals(labels), study.find(ids[:1])) == (100, True, [None])
    assert study.quality().error == figure.error
    assert study.open_rows().intersection(ids).empty

    study.add(labelled[200:])  # as many other rows, at the same positions
    direct = start_each(labelled[:100], label="risk")
    direct.tell(labels)
    direct.add(labelled[200:])
    pd.testing.assert_frame_equal(study.predict(), direct.predict())
    assert set(study.ask(200).index) == set(direct.ask(200).index)
    assert not study.predict()[:100].equals(decisions)


def test_an_audit_comes_back_and_so_do_the_columns(start, loans, truth, tmp_path):
    study = start(loans[:100].assign(branch="a"), tmp_path / "s.study")
    study.tell(truth[:30])
    study.tell(truth[study.audit(10).index])
    columns, decisions = study.columns, study.predict()
    study.add(loans[100:].assign(branch="b"))
    assert (study.columns != columns, study.quality().stale) == (True, True)
    study.undo()
    with Study.open(study.path) as again:
        assert (again.columns, again.quality().stale, again.predict().equals(decisions)) == (columns, False, True)


def test_nobody_elses_work_goes_with_the_rows(start, loans):
    study = start(loans[:100])
    (row, *_) = study.add(loans[100:200])
    for do, take_back, message in [
        (lambda: study.skip([row], asker="tab"), lambda: study.undo(asker="tab"), "answered 1 row of them"),
        (lambda: study.note(row, "Call."), lambda: study.note(row, ""), "notes on the rows"),
        (lambda: study.add(loans[200:], asker="tab"), lambda: study.undo(asker="tab"), "added rows since"),
    ]:
        do()
        with pytest.raises(AsklessError, match=message):
            study.undo()
        take_back()
    study.undo()
    with pytest.raises(AsklessError, match="nothing to undo"):
        study.undo()
    assert len(study) == 100


def test_undoable_foretells_each_undo(start, loans):
    study, (a, b, c) = start(loans[:100]), loans.index[:3]
    study.tell({a: "good", b: "good"}, skip=[c])
    study.tell({a: "bad"})
    study.add(loans[100:])
    study.tell({b: "bad"}, asker="tab")
    foretold = study.undoable(10)
    assert [step.number for step in foretold] == [4, 3, 2]
    assert foretold == [study.undo() for _ in range(3)]
    assert (foretold[1].corrected, foretold[2].unchanged, study.undoable(10)) == ({a: "good"}, [b], [])
