"""`consult` with a function as the labeller, and the rows that it picks."""

import threading

import numpy as np
import pandas as pd
import pytest

from askless import AsklessError, Study


class Recording:
    """A labeller that keeps the rows that it was given."""

    def __init__(self, answer):
        self.answer = answer
        self.frames = []

    def __call__(self, rows):
        self.frames.append(rows.copy())
        return self.answer(rows)

    @property
    def ids(self):
        return [id for frame in self.frames for id in frame.index]


def test_answers_are_hints_and_never_labels(start_each, oracle, truth):
    study = start_each()
    labeller = Recording(oracle)
    result = study.consult(labeller, 35)
    assert (result.source, result.calls, result.hints) == ("labeller", 35, 35)
    assert study.labels().empty
    assert study.open_rows().empty
    assert str(study.hint(truth[labeller.ids], source="labeller")).endswith("35 rows left unchanged.")


def distance_of_later_calls(seed):
    """From the boundary, against that of all rows, if 15% of the answers are wrong."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(6000, 2)), columns=["x", "y"])
    answers = (table["x"] > 0) ^ (rng.random(len(table)) < 0.15)
    labeller = Recording(lambda rows: answers[rows.index])
    Study.create(None, table, classes=[False, True]).consult(labeller, 150)
    return table["x"][labeller.ids[50:]].abs().median() / table["x"].abs().median()


def test_calls_go_to_rows_near_the_boundary_despite_wrong_answers():
    # About one run in six strays from it, so five are taken.
    assert np.median([distance_of_later_calls(seed) for seed in range(5)]) < 0.3


def test_the_same_calls_pick_the_same_rows(start_each, oracle):
    first, second = Recording(oracle), Recording(oracle)
    start_each().consult(first, 30)
    start_each().consult(second, 30)
    assert first.ids == second.ids


def test_the_fit_to_the_hints_is_not_kept_as_the_studys(start, oracle, truth):
    def decisions(consults):
        study = start()
        study.tell(truth[:30].to_dict())
        if consults:
            study.consult(lambda rows: ["bad"] * len(rows), 30, source="wrong")
            study.drop_hints("wrong")
        return study.predict()

    pd.testing.assert_frame_equal(decisions(True), decisions(False))


@pytest.mark.parametrize("budget", [7, 25, 1000])
def test_no_row_is_asked_twice_nor_a_copy_nor_a_labelled_or_empty_one(start, budget):
    table = pd.DataFrame({"x": [*np.tile(np.arange(40) / 7, 5), None], "remark": np.arange(201)})
    study = start(table, ignore=["remark"])
    study.tell({0: "good", 39: "bad"})
    labeller = Recording(lambda rows: np.where(rows["x"] < 2, "good", np.where(rows["x"] < 4, "bad", "no idea")))
    while (result := study.consult(labeller, budget)).calls:
        assert result.calls <= budget
    assert sorted(table["x"][labeller.ids]) == table["x"][1:39].tolist()
    assert "No row is left" in str(result)


def test_ignored_columns_and_hints_are_withheld(start, loans, oracle):
    study = start(loans.assign(old="good"), ignore=["region"], hint="old")
    labeller = Recording(oracle)
    study.consult(labeller, 5)
    assert labeller.frames[0].columns.tolist() == ["income", "debt"]


def test_an_answer_that_is_no_class_is_no_hint(start):
    def rule(rows):
        return dict(zip(rows.index, ["GOOD", "goood", None, ["bad"]], strict=False))

    result = start().consult(rule, 6)
    assert (result.source, result.hints, result.unusable) == ("rule", 1, 5)
    assert "'goood', the answer for the row" in str(result)


@pytest.mark.parametrize("failure", [KeyboardInterrupt, RuntimeError])
def test_each_yielded_answer_is_saved_at_once(start, tmp_path, failure):
    study = start(path=tmp_path / "loans.study")
    revisions, answered = [], []

    def labeller(rows):
        for id in rows.index[:3]:
            answered.append(id)
            yield "good"
            with Study.open(study.path) as other:
                revisions.append(other.revision)
        raise failure

    with pytest.raises(failure):
        study.consult(labeller, 10)
    assert revisions == [2, 3, 4]
    rest = Recording(lambda rows: ["bad"] * len(rows))
    assert study.consult(rest, 1000).calls == 297
    assert not set(rest.ids) & set(answered)


@pytest.mark.parametrize("on_disk", [False, True])
def test_two_runs_at_once_share_no_row(start, oracle, tmp_path, on_disk):
    study = start(path=tmp_path / "loans.study" if on_disk else None)
    labeller = Recording(oracle)
    threads = [threading.Thread(target=study.consult, args=(labeller, 30)) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(set(labeller.ids)) == len(labeller.ids) == 60


def test_a_run_stops_once_a_column_is_ignored(start, oracle):
    study = start()

    def labeller(rows):
        study.set(ignore=["region"])
        return oracle(rows)

    result = study.consult(labeller, 50)
    assert result.hints == 10
    assert "columns or classes changed" in str(result)


def test_a_parquet_pool_is_consulted_in_place(start, tmp_path):
    pd.DataFrame({"x": np.random.default_rng(0).normal(size=300_000)}).to_parquet(tmp_path / "pool.parquet")
    study = start(tmp_path / "pool.parquet", path=tmp_path / "pool.study")
    labeller = Recording(lambda rows: np.where(rows["x"] > 1, "bad", "good"))
    assert study.consult(labeller, 80).hints == 80
    assert (labeller.frames[-1]["x"] - 1).abs().max() < 0.3


@pytest.mark.parametrize(
    ("labeller", "budget", "message"),
    [
        ("llama3.2", 5, "Give a function of rows"),
        (len, -1, "The number of calls"),
        (lambda rows: ["good"], 5, "1 label for 5 rows"),
        (lambda rows: {"other": "good"}, 5, "none of the rows"),
    ],
)
def test_mistakes_are_refused_and_store_nothing(start, labeller, budget, message):
    study = start()
    with pytest.raises(AsklessError, match=message):
        study.consult(labeller, budget)
    assert study.revision == 1
