"""Every answer that an oracle has given is kept."""

import pytest

from askless import AsklessError, Study
from askless.study.store import log


@pytest.mark.parametrize("fault", [KeyboardInterrupt, TimeoutError])
@pytest.mark.parametrize("lazily", [lambda answer, ids: (answer(id) for id in ids), map], ids=["generator", "map"])
def test_answers_before_an_interruption_are_kept(start_each, truth, tmp_path, fault, lazily):
    study, paid = start_each(path=tmp_path / "s.study"), {}

    def answer(id):
        if len(paid) == 29:
            raise fault
        return paid.setdefault(id, truth[id])

    with pytest.raises(fault):
        study.run(lambda rows: lazily(answer, rows.index), budget=100)
    with Study.open(study.path) as again:
        assert (again.labels().to_dict(), len(paid), len(again.open_rows())) == (paid, 29, 1)


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_an_unusable_answer_hides_neither_the_interruption_nor_the_others(start):
    def oracle(rows):
        rows.sort_values("income", inplace=True)
        yield from ["good", "god", None]
        raise KeyboardInterrupt

    study = start()
    first, _, third = study.ask(10).sort_values("income").index[:3]
    with pytest.raises(KeyboardInterrupt):
        study.run(oracle, budget=10)
    assert (study.labels().to_dict(), study.skipped().tolist()) == ({first: "good"}, [third])


def test_an_interruption_while_the_answers_are_written_loses_none(start, oracle, monkeypatch, tmp_path):
    study, add_entry = start(path=tmp_path / "s.study"), log.add_entry

    def interrupted(*arguments):
        monkeypatch.undo()
        add_entry(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(log, "add_entry", interrupted)
    with pytest.raises(KeyboardInterrupt):
        study.run(oracle, budget=10)
    assert (len(study.labels()), len(study.history())) == (10, 10)


def test_too_few_answers_go_on_no_row_and_are_shown(start):
    study = start()
    with pytest.raises(AsklessError, match=r"2 labels for 3 rows.*'good', 'bad'"):
        study.run(lambda rows: iter(["good", "bad"]), budget=3)
    assert study.labels().empty


def test_answers_follow_a_merge_that_came_while_the_oracle_worked(start):
    study = start(classes=["a", "b", "c"])

    def oracle(rows):
        study.merge_class("a", "c")
        return ["a", "b", "c"]

    study.run(oracle, budget=3)
    assert study.labels().tolist() == ["c", "b", "c"]


def test_an_oracle_may_yield_each_id_with_its_label(start, truth):
    def pairs_until_seven(rows):
        yield from truth[rows.index[::-1][:7]].items()
        raise KeyboardInterrupt

    study = start()
    assert study.run(lambda rows: iter(truth[rows.index[::-1]].items()), 10) == 10
    with pytest.raises(KeyboardInterrupt):
        study.run(pairs_until_seven, 10)
    assert len(study.labels()) == 17
    assert study.labels().to_dict() == truth[study.labels().index].to_dict()
