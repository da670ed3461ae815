import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from askless import compare_models, leave_one_out
from askless.errors import AsklessError
from askless.models import LogisticClassifier
from askless.models.registry import MODELS
from askless.selection.compare.splits import GroupedRows
from askless.selection.compare.winner import corrected_error
from askless.selection.encoded_table import EncodedTable
from askless.selection.losses import majority_error
from askless.tables import read_table

QUICK = ["gaussian", "logistic", "neighbors"]


def rings(rows=80, seed=0, classes=2):
    X = np.random.default_rng(seed).standard_normal((rows, 2))
    return X, np.array(list("abc"))[pd.qcut(np.hypot(*X.T), classes, labels=False)]


def test_every_built_in_model_is_ranked_beside_the_baseline_or_says_why_not():
    ranking = compare_models(*rings(classes=3))
    assert set(ranking.index) == {*MODELS, "majority"}
    assert ranking.loc["quadratic", "rank"] < ranking.loc["logistic", "rank"]
    assert ranking.loc["quadratic", "evidence_rank"] < ranking.loc["majority", "evidence_rank"]
    assert ranking["error"].dropna().is_monotonic_increasing
    assert "3 classes" in ranking.loc["vote", "note"]
    assert "no evidence" in ranking.loc["neighbors", "note"]
    assert ranking["error"].iloc[0] <= ranking.attrs["corrected_error"] < 0.3
    assert f"{ranking.index[0]!r} wins" in ranking.attrs["summary"]


def test_the_errors_are_those_of_leave_one_out_training_and_test():
    (X, y), test = rings(), rings(200, seed=1)
    line = compare_models(X, y, ["quadratic"], test=test).loc["quadratic"]
    held_out = np.array(["a", "b"])[leave_one_out("quadratic", X, y).argmax(axis=1)]
    assert line["error"] == pytest.approx(np.mean(held_out != y), abs=0.03)
    assert line["training_error"] <= line["error"]
    assert line["test_error"] < 0.2
    swapped = compare_models(X, y, ["quadratic"], test=(test[0], np.where(test[1] == "a", "b", "a")))
    assert swapped.loc["quadratic", "test_error"] == pytest.approx(1 - line["test_error"])


def test_noise_has_no_clear_winner():
    rng = np.random.default_rng(0)
    found = [compare_models(rng.standard_normal((40, 5)), rng.integers(2, size=40), QUICK).attrs for _ in range(20)]
    assert sum("wins" in attrs["summary"] for attrs in found) <= 2
    assert np.mean([attrs["corrected_error"] for attrs in found]) == pytest.approx(0.5, abs=0.05)


def test_only_a_lead_far_beyond_chance_goes_without_shuffles():
    def tasks(rows, strength):
        rng, seen = np.random.default_rng(0), set()
        X = rng.standard_normal((rows, 2))
        y = strength * X[:, 0] > rng.standard_normal(rows)
        ranking = compare_models(X, y, ["logistic"], progress=lambda task, *_: seen.add(task))
        assert ranking.attrs["luck"] == 0.05
        return seen

    assert "Shuffling labels" not in tasks(1000, 2)
    assert "Shuffling labels" in tasks(1000, 0.3)
    assert "Shuffling labels" in tasks(40, 3)


def test_a_large_logistic_model_says_that_its_leave_one_out_is_approximate_and_is_close():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((1200, 18))
    y = X[:, 0] * X[:, 1] > 0.5 * rng.standard_normal(1200)
    line = compare_models(X, y, ["quadratic"]).loc["quadratic"]
    assert "approximate on" in line["note"]
    features = EncodedTable.of(read_table(X), y, None, rng).features
    exact = np.mean(leave_one_out("quadratic", features, y).argmax(axis=1) != y)
    assert line["error"] == pytest.approx(exact, abs=0.001)


def test_the_best_of_many_coins_is_corrected_to_one_half():
    rng, rows = np.random.default_rng(0), GroupedRows(np.zeros((40, 0)), np.arange(40) % 2, np.arange(40))
    coins = rng.integers(2, size=(20, 50, 40))
    assert coins.mean(axis=2).min(axis=1).mean() < 0.35
    assert np.mean([corrected_error(mistakes, rows, rng) for mistakes in coins]) == pytest.approx(0.5, abs=0.03)


def test_whole_groups_are_left_out_so_recognising_a_patient_earns_nothing():
    rng, patients = np.random.default_rng(0), np.repeat(np.arange(30), 4)
    X, y = rng.standard_normal((30, 4))[patients] + 0.01 * rng.standard_normal((120, 4)), patients % 2
    models = {"nearest": KNeighborsClassifier(1)}
    assert compare_models(X, y, models).loc["nearest", "error"] == 0
    grouped = compare_models(X, y, models, groups=patients)
    assert grouped.loc["nearest", "error"] > 0.3
    assert "wins" not in grouped.attrs["summary"]
    assert grouped["log_evidence"].isna().all()


def test_actively_chosen_labels_give_ranks_only():
    ranking = compare_models(*rings(), QUICK, actively_chosen=True)
    assert list(ranking) == ["rank", "evidence_rank", "note"]
    assert ranking.attrs["corrected_error"] is None
    assert "%" not in ranking.attrs["summary"]


def test_a_constant_column_beats_nothing():
    ranking = compare_models(np.ones((6, 1)), list("aaabbb"))
    assert (ranking.attrs["winner"], ranking.attrs["corrected_error"]) == ("majority", 0.5)


@pytest.mark.parametrize("share", [0.5, 0.8])
def test_the_baseline_is_not_flattered_by_picking_the_commonest_class(share):
    samples = (np.random.default_rng(0).random((300, 40)) < share).astype(int)
    assert np.mean([majority_error(codes) for codes in samples]) == pytest.approx(1 - share, abs=0.03)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": [1] * 80}, "one group"),
        ({"groups": [1, 2]}, "2 groups are given for 80 rows"),
        ({"test": (np.eye(2), ["x", "y"])}, "same way"),
        ({"models": ["logistc"]}, "logistic"),
    ],
)
def test_mistakes_are_refused(options, message):
    with pytest.raises(AsklessError, match=message):
        compare_models(*rings(), **options)


def test_a_gap_in_a_list_of_text_labels_is_not_a_class():
    X, y = rings()
    with pytest.raises(AsklessError, match="missing, the first at position 0"):
        compare_models(X, [np.nan, *y[1:].tolist()], QUICK)


def test_models_of_ones_own_need_names():
    with pytest.raises(AsklessError, match="by name"):
        compare_models(*rings(), [KNeighborsClassifier()])


def test_a_model_passed_as_an_object_is_told_which_features_share_a_column():
    told = []

    class Listening(LogisticClassifier):
        def __init__(self, groups=None):
            super().__init__()
            self.groups = groups

        def fit(self, X, y):
            told.append(self.groups)
            return super().fit(X, y)

    own = Listening()
    table = pd.DataFrame({"size": np.arange(24) / 7, "region": list("nse") * 8})
    compare_models(table, table["size"] > 2, {"own": own}, actively_chosen=True)
    assert sorted(np.bincount(told[0])) == [1, 3]
    assert own.groups is None


def test_the_columns_of_an_embedding_are_one_group_as_in_a_study():
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((40, 128))
    table = read_table(pd.DataFrame(vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).add_prefix("e"))
    data = EncodedTable.of(table, [0, 1] * 20, None, rng)
    assert (len(set(data.origins)), len(set(data.feature_groups))) == (128, 1)
