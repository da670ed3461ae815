import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from askless import compare_models, select_columns
from askless.selection.copies import later_copies


def copied_noise(seed=0, times=8):
    rng = np.random.default_rng(seed)
    return np.tile(rng.normal(size=(40, 5)), (times, 1)), np.tile(rng.integers(2, size=40), times)


def test_copies_of_noise_have_no_winner():
    ranking = compare_models(*copied_noise(), ["neighbors", "kernel"])
    assert ranking["error"].min() > 0.3
    assert "wins" not in ranking.attrs["summary"]
    assert "280 rows repeating" in ranking.attrs["summary"]


@pytest.mark.parametrize("seed", range(3))
def test_copies_of_noise_give_no_columns(seed):
    found = select_columns(*copied_noise(seed))
    assert (found.columns, found.rows) == ([], 40)


def test_the_users_groups_say_what_is_independent():
    X, y = copied_noise(times=2)
    ranking = compare_models(X, y, {"nearest": KNeighborsClassifier(1)}, groups=np.arange(80))
    assert ranking.loc["nearest", "error"] == 0


def test_equal_rows_of_a_few_categories_all_count():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({name: rng.choice(list("xyz"), 200) for name in "abc"})
    found = select_columns(table, table["a"] == "x")
    assert (found.columns, found.rows) == (["a"], 200)


@pytest.mark.parametrize("share", [0.5, 0.03])
def test_cases_from_the_same_town_are_no_copies(share):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(30, 4))[rng.integers(30, size=900)]
    assert not later_copies(features, np.arange(4), (rng.random(900) < share).astype(int)).any()


def test_a_copy_with_another_label_is_kept():
    X, y = copied_noise()
    y[-1] = 1 - y[-1]
    assert np.flatnonzero(~later_copies(X, np.arange(5), y)).tolist() == [*range(40), 319]
