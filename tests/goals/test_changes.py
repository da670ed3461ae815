"""A goal can follow any other, and one that no label can help asks for none."""

import itertools
import runpy
import shutil
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from askless import Study
from askless.goals import Accuracy, Count, Find, LowestCost, Route

# The table's 150 held-out rows show 90% only if they hold few of its noisy labels, so `Route` asks for less.
GOALS = [LowestCost(), Accuracy(0.9), Route(0.85), Count(0.05), Find("bad")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Has the manual's tables."""
    folder = tmp_path_factory.mktemp("loans")
    with chdir(folder):
        runpy.run_path(str(Path(__file__).parents[2] / "examples/loans.py"), run_name="__main__")
    return folder


@pytest.fixture(scope="module")
def truth(folder):
    return pd.read_csv(folder / "labelled.csv", index_col="loan_id")["risk"]


def start(folder, goal, path=None, **options):
    return Study.create(path, folder / "loans.csv", id="loan_id", classes=["good", "bad"], goal=goal, **options)


def run(study, truth):
    """To the goal. The default goal has no end of its own."""
    return study.run(lambda rows: truth[rows.index], 100 if study.goal == LowestCost() else 300)


@pytest.fixture(scope="module")
def finished(folder, truth):
    """For each goal's name, the file of a study that has been run under it."""
    paths = {goal.name: folder / f"{goal.name}.study" for goal in GOALS}
    for goal in GOALS:
        with start(folder, goal, paths[goal.name]) as study:
            assert study.outcome().statement
            run(study, truth)
    return paths


@pytest.mark.parametrize(("first", "second"), list(itertools.permutations(GOALS, 2)), ids=lambda goal: goal.name)
def test_each_goal_is_reached_after_each_other(first, second, finished, truth, tmp_path):
    with Study.open(shutil.copy(finished[first.name], tmp_path)) as study:
        earlier = study.labels()
        study.set(goal=second)
        assert study.outcome().statement
        run(study, truth)
        outcome = study.outcome()
        assert outcome.statement
        assert study.labels()[earlier.index].equals(earlier)
        assert outcome.reached or not outcome.is_stated
        if second.name == "route":
            assert outcome.referred.value < 0.3


def test_route_asks_nothing_of_a_table_that_is_too_small_for_its_level(folder, truth):
    study = start(folder, Route(0.98), model="logistic")
    outcome = study.outcome()
    assert (outcome.dead_end, outcome.out_of_reach, study.advice().stop) == (True, True, True)
    assert "takes 265 held-out rows to show 98%, and this table gives 150" in outcome.statement
    questions = study.ask()
    assert questions.empty
    assert "No more labels can help" in questions.attrs["note"]
    assert run(study, truth) == 0
    study.set(goal=Route(0.8))
    assert len(study.ask()) == 10


@pytest.mark.parametrize("told", [0, 240])
def test_route_stops_asking_once_its_check_cannot_pass(told, folder, truth):
    noise = pd.Series(np.random.default_rng(0).choice(["good", "bad"], len(truth)), truth.index)
    study = start(folder, Route(0.9), model="logistic", strategy="margin")
    study.tell(noise[:told].to_dict())
    run(study, noise)
    outcome = study.outcome()
    assert outcome.dead_end
    assert outcome.labels <= max(200, told + 30)
    assert "cannot show any decisions to be 90% right" in outcome.statement
    assert study.ask().empty


def test_route_does_not_give_up_on_questions_that_are_still_open(folder, truth):
    study = start(folder, Route(0.9))
    study.run(lambda rows: truth[rows.index], 120)
    study.ask(150)
    questions = study.ask(160)
    assert not study.outcome().out_of_reach
    study.tell(truth[questions.index].to_dict())
    run(study, truth)
    assert study.outcome().reached
