import json

import numpy as np
import pandas as pd
import pytest
from distributed import Client

from askless import Costs
from askless.errors import AsklessError
from askless.simulation.replay import replay, simulate

QUICK = {"model": "logistic", "strategies": ["margin"], "repeats": 2, "budget": 25}


def table(rows=300):
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((rows, 5)), columns=list("abcde"))
    return frame.assign(y=np.where(frame.sum(axis=1) > 1, "bad", "good")).set_axis(np.arange(rows)[::-1] * 3)


class Surest:
    def choose(self, round, count):
        if round.probabilities is None:
            return round.rng.choice(round.candidates, count, replace=False)
        return round.candidates[np.argsort(-round.probabilities[round.candidates].max(axis=1))[:count]]


@pytest.mark.parametrize("tested", [False, True])
def test_a_replay_tells_the_hidden_labels_and_scores_rows_that_have_none(tested):
    rows, hidden = table().drop(columns="y"), table()["y"].to_numpy()
    test = {"test": rows[200:], "truth": hidden[200:]} if tested else {}
    points = list(replay(rows[:200], hidden[:200], budget=25, model="logistic", costs=Costs.miss({"bad": 5}), **test))
    study, error, cost = points[-1]
    told = study.labels()
    assert (len(points), len(told), told.tolist()) == (3, 25, hidden[told.index].tolist())
    scored = np.arange(200, 300) if tested else np.setdiff1d(range(200), told.index)
    wrong = study.predict(rows)["label"].to_numpy()[scored] != hidden[scored]
    assert (error, cost) == pytest.approx((wrong.mean(), np.mean(wrong * np.where(hidden[scored] == "bad", 5, 1))))


def test_a_good_strategy_saves_labels_and_a_bad_one_is_said_not_to():
    strategies = {"margin": "margin", "surest": Surest()}
    found = simulate(table(900), "y", model="logistic", strategies=strategies, repeats=6, budget=80)
    assert found.savings["margin"].low > 1 > found.savings["surest"].ratio
    good, bad = found.verdicts()
    assert "times fewer" in good
    assert "'surest' shows no gain" in bad
    assert found.curves().loc[("random", 80), "error_spread"] == found.error["random"][:, -1].std(ddof=1)
    assert json.loads(json.dumps(found.to_dict()))["savings"]["margin"]["clear"] is True


def test_neither_the_label_nor_an_ignored_column_leaks():
    noise = table().assign(y=np.random.default_rng(1).choice(["bad", "good"], 300))
    found = simulate(noise.assign(copy=noise["y"]), "y", ignore=["copy"], **QUICK)
    assert found.curves()["error"].min() > 0.35
    assert not found.savings["margin"].clear


def test_with_costs_the_savings_go_by_cost():
    found = simulate(table(), "y", costs=Costs.miss({"bad": 5}), **QUICK)
    assert (found.measure, found.labels.tolist()) == ("cost", [10, 20, 25])
    assert found.cost["margin"].mean() > found.error["margin"].mean()


def test_a_budget_beyond_the_table_labels_the_whole_pool():
    assert simulate(table(45), "y", **QUICK | {"budget": 500}).labels.tolist() == [10, 20, 30]


def test_a_cluster_gives_the_same_curves():
    with Client(n_workers=2, threads_per_worker=1, processes=False, dashboard_address=None) as client:
        there = simulate(table(), "y", client=client, **QUICK)
    pd.testing.assert_frame_equal(there.curves(), simulate(table(), "y", **QUICK).curves())
    assert not there.curves().equals(simulate(table(), "y", seed=1, **QUICK).curves())


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (20, {}, "too few"),
        (60, {"repeats": 1}, "2 or more"),
        (60, {"strategies": ["random"]}, "yardstick"),
        (60, {"strategies": ["margn"]}, "margin"),
    ],
)
def test_mistakes_are_refused(rows, options, message):
    with pytest.raises(AsklessError, match=message):
        simulate(table(rows), "y", **QUICK | options)
