"""A replay's verdict against one that is worked out by hand."""

import json

import numpy as np
import pandas as pd
import pytest

from askless import Study, simulate
from askless.goals import GOALS, Accuracy, Count, Find, Route

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.normal(size=(600, 2)), columns=["a", "b"])
HIDDEN = np.where(TABLE["a"] + 0.3 * RNG.normal(size=600) > 1, "rare", "common")
QUICK = {"model": "logistic", "batch": 30}


def by_hand(goal, seed):
    classes = pd.unique(HIDDEN).tolist()
    study = Study.create(None, TABLE, classes=classes, goal=goal, model="logistic", seed=seed)
    study.run(lambda rows: HIDDEN[rows.index], budget=2000, batch=30)
    decisions = study.predict().assign(truth=HIDDEN)
    told, decided, referred = (decisions[decisions["source"] == name] for name in ("told", "predicted", "referred"))
    true = {
        "accuracy": {"accuracy": (decisions["label"] == HIDDEN).mean()},
        "route": {
            "accuracy": (decided["label"] == decided["truth"]).mean(),
            "referred": len(referred) / (len(referred) + len(decided)),
        },
        "find": {"recall": (told["truth"] == "rare").sum() / (HIDDEN == "rare").sum()},
        "count": decisions["truth"].value_counts(normalize=True).to_dict(),
    }
    return len(told), true[goal.name]


@pytest.mark.parametrize("goal", [Accuracy(0.9), Route(0.9), Find("rare", recall=0.8), Count(0.06)], ids=repr)
def test_a_replay_stops_at_the_goal_and_gives_the_true_figures(goal):
    found = simulate(TABLE, HIDDEN, goal=goal, repeats=2, seed=3, **QUICK)
    assert [run.seed for run in found.runs] == [3, 4]
    run = found.runs[1]
    labels, true = by_hand(goal, seed=4)
    assert run.outcome.reached
    assert run.met
    assert run.outcome.labels == labels < len(TABLE)
    assert run.true == pytest.approx(true)
    assert found.table().loc[[4], "true"].tolist() == list(run.true.values())
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["runs"][1]["labels"] == labels


class Hasty(Accuracy):
    """Claims its level after any answer."""

    def judge(self, ledger):
        return super().judge(ledger)._replace(reached=bool(ledger.labels))


def test_a_false_claim_is_called_false(monkeypatch):
    monkeypatch.setitem(GOALS, "accuracy", Hasty)
    found = simulate(TABLE, HIDDEN, goal=Hasty(0.995), repeats=1, **QUICK)
    assert found.runs[0].met is False
    assert "The claim was true in 0 of 1" in str(found)


def test_a_budget_that_runs_out_claims_nothing():
    found = simulate(TABLE, HIDDEN, goal=Accuracy(0.99), repeats=1, budget=30, **QUICK)
    assert (found.runs[0].outcome.labels, found.runs[0].met) == (30, None)
    assert "the budget of 30 labels ran out" in str(found)
