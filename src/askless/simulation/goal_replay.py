"""Replaying a labelled table until a stated goal is reached, and holding its claim against the truth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from askless.goals import Accuracy, Find, Outcome, Route
from askless.goals.stated import StatedGoal
from askless.notebook import summary
from askless.progress import Progress
from askless.simulation.labelled_table import Examples
from askless.study.exports import REFERRED, TOLD
from askless.study.learning.dask import run_blocks
from askless.study.study import Study
from askless.wording import counted

if TYPE_CHECKING:
    from distributed import Client


@dataclass(frozen=True)
class GoalRun:
    """One replay.

    Attributes:
        outcome: What the study said at its end, with the `labels` that it took and whether the goal was `reached`.
        true: The true value of each of the outcome's figures. The accuracy of no decided rows is NaN.
        met: Whether the claim was true. None if the goal was not reached, since nothing was claimed then.
    """

    seed: int
    outcome: Outcome
    true: dict[Any, float]
    met: bool | None


@dataclass(frozen=True, eq=False)
class GoalSimulation:
    """What `simulate` found with a stated goal.

    Attributes:
        runs: One for each seed.
        rows: How many the table has.
        remarks: What the user should know about how the table was read.
    """

    goal: StatedGoal
    runs: list[GoalRun]
    rows: int
    remarks: list[str]

    def table(self) -> pd.DataFrame:
        """By seed, a line for each figure: the run's `labels`, `reached` and `met`, and `true`, `low` and `high`."""
        lines = []
        for run in self.runs:
            for name, true in run.true.items():
                _, low, high = run.outcome.figures.get(name, (None, np.nan, np.nan))
                lines.append((run.seed, run.outcome.labels, run.outcome.reached, run.met, str(name), true, low, high))
        columns = ["seed", "labels", "reached", "met", "figure", "true", "low", "high"]
        return pd.DataFrame(lines, columns=columns).astype({"met": "boolean"}).set_index("seed")

    def to_dict(self) -> dict[str, Any]:
        """The verdict and the runs, ready for JSON."""
        runs = [
            {
                "seed": run.seed,
                "labels": run.outcome.labels,
                "reached": run.outcome.reached,
                "met": run.met,
                "true": {str(name): None if np.isnan(true) else true for name, true in run.true.items()},
                "figures": run.outcome.to_dict()["figures"],
            }
            for run in self.runs
        ]
        return {"summary": str(self), "goal": self.goal.title, "rows": self.rows, "runs": runs}

    def verdicts(self) -> list[str]:
        """What it took, and how often the claim was true."""
        reached = [run for run in self.runs if run.outcome.reached]
        sentences = [f"{self.goal.title}: reached in {len(reached)} of {counted(len(self.runs), 'replay')}."]
        if reached:
            labels = [run.outcome.labels for run in reached]
            spread = f" (the median; from {min(labels):,} to {max(labels):,})" if len(set(labels)) > 1 else ""
            sentences.append(f"It took {counted(round(median(labels)), 'label')}{spread}, of {self.rows:,} rows.")
            sentences.append(f"The claim was true in {sum(bool(run.met) for run in reached)} of {len(reached)}.")
        if len(reached) < len(self.runs):
            spent = max(run.outcome.labels for run in self.runs)
            end = f"the budget of {counted(spent, 'label')}" if spent < self.rows else "the rows"
            sentences.append(f"Where it was not reached, {end} ran out.")
        if isinstance(self.goal, Route):
            sentences.append("The true share referred is of the rows left without a label. Its range is for new rows.")
        return sentences

    def __str__(self) -> str:
        return " ".join(self.verdicts())

    def _repr_html_(self) -> str:
        return summary("Simulation", str(self), table=self.table())


def simulate_goal(
    examples: Examples,
    goal: StatedGoal,
    seeds: Sequence[int],
    budget: int,
    batch: int,
    options: dict[str, Any],
    client: Client | None,
    progress: Progress | None,
) -> GoalSimulation:
    """A replay on all the rows for each seed. `options` go to `Study.create`."""
    runs: list[GoalRun] = []
    for run in run_blocks(_run, seeds, shared=[examples, goal, budget, batch, options], client=client):
        runs.append(run)
        if progress:
            progress("Replaying", len(runs), len(seeds))
    return GoalSimulation(goal, runs, len(examples.labels), examples.remarks)


def _run(examples: Examples, goal: StatedGoal, budget: int, batch: int, options: dict[str, Any], seed: int) -> GoalRun:
    hidden = examples.labels
    table = replace(examples.table, cells=examples.table.cells.reset_index(drop=True), source=None)
    with Study.create(None, table, goal=goal, seed=seed, **options) as study:
        study.run(lambda rows: hidden[rows.index], budget, batch)
        outcome = study.outcome()
        true, met = _against_truth(study, outcome, hidden)
    return GoalRun(seed, outcome, true, met if outcome.reached else None)


def _against_truth(study: Study, outcome: Outcome, hidden: np.ndarray) -> tuple[dict[Any, float], bool]:
    """The true value of each of the goal's figures, and whether they bear its claim out."""
    goal = study.goal
    classes = pd.Index(study.classes, tupleize_cols=False)
    truth = classes.get_indexer(hidden)
    if isinstance(goal, Find):
        is_sought = truth == study.classes.index(goal.sought)
        recall = float(is_sought[study.labels().index].sum() / is_sought.sum())
        return {"recall": recall}, recall >= goal.recall
    if isinstance(goal, Accuracy | Route):
        decisions = study.predict()
        is_right = pd.Series(classes.get_indexer(decisions["label"]) == truth)
        if isinstance(goal, Accuracy):
            return {"accuracy": float(is_right.mean())}, bool(is_right.mean() >= goal.level)
        sources = decisions["source"]
        accuracy = float(is_right[~sources.isin([TOLD, REFERRED]).to_numpy()].mean())
        unlabelled = max(int((sources != TOLD).sum()), 1)
        referred = int((sources == REFERRED).sum()) / unlabelled
        return {"accuracy": accuracy, "referred": referred}, not accuracy < goal.level
    shares = {name: float(np.mean(truth == code)) for code, name in enumerate(study.classes)}
    return shares, all(one.low <= shares[name] <= one.high for name, one in outcome.figures.items())
