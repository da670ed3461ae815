"""Accuracy, Route and Count beside their peers.  python benchmarks/goals.py accuracy|route|count TABLES_DIR TEXT_DIR

Under Accuracy and Route the peer is a forest on random labels, with BARGAIN or MAPIE for the guarantee. Each library
has the set-up that suits it best over all tables, and each table gets the better of the two. The last ratio lets the
peer choose its set-up for each table, in hindsight.

accuracy  All labels until the claim is made, as a geometric mean. On noisy tables both sides must label most rows,
          which bounds the ratio.
route     The share of new rows that is referred, at 95% with 600 labels.
count     "Worth" is the peer's mean squared error over askless's at 300 labels, as a geometric mean over the tables.
          The peers are a uniform sample, and PPI++ with a cross-fitted forest. An interval holds if it does after each
          20 labels. Widths are in points, against Clopper and Pearson's. Five runs measure one table's worth only to
          within a factor of about seven, so they cannot show which of those under 1 are chance.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from measure import show
from race import goal_peers
from race.protocol import HELD_OUT, ORDINARY, split
from race.running import on_all_cores, parser, seeds_of
from scipy.stats import beta, gmean

from askless import Study
from askless.features import describe_columns
from askless.goals import Accuracy, Count, Route, StatedGoal
from askless.tables import Table

LEVELS = (0.95, 0.98)
ROUTE_LEVEL, ROUTE_LABELS = 0.95, 600
COUNT_LABELS = 300
EARLY = 200  # Labels, at which the forecast is noted.
RARE = 0.03  # A class with a smaller share is counted among the rare ones.
Line = dict[str, object]


class Job:
    """One table and seed, for both contestants."""

    def __init__(self, table: Path, seed: int) -> None:
        self.pool, self.labels, self.new_rows, self.truth = split(table, seed)
        self.classes = sorted(set(self.labels))
        is_text = all(column.kind == "text" for column in describe_columns(Table(self.pool)) if column.used)
        self.forest = goal_peers.Forest(self.pool, self.labels, seed, is_text)
        self.key = {"table": table.stem, "is_text": is_text, "seed": seed}

    def study(self, goal: StatedGoal, budget: int) -> Study:
        """Batches grow with the labels, to save time, and shrink again as the forecast does."""
        study = Study.create(None, self.pool, classes=self.classes, goal=goal, seed=self.key["seed"])
        self.early = None  # the outcome at EARLY labels
        while not ((outcome := study.outcome()).reached or outcome.dead_end) and outcome.labels < budget:
            if self.early is None and outcome.labels >= EARLY:
                self.early = outcome
            batch = max(min(outcome.labels // 5, (outcome.labels_needed or budget) // 3), 20)
            study.run(lambda rows: self.labels[rows.index], min(batch, budget - outcome.labels), batch)
        return study


def accuracy(table: Path, seed: int) -> list[Line]:
    job = Job(table, seed)
    lines = []
    for level in LEVELS:
        study = job.study(Accuracy(level), len(job.pool))
        early = job.early or study.outcome()
        forecast = {"forecast": early.labels + (early.labels_needed or 0), "called far": early.out_of_reach}
        ours = "askless", len(study.labels()), np.mean(study.predict()["label"] == job.labels)
        for method, labels, right in [ours, *goal_peers.accuracy(job.forest, level)]:
            result = {"level": level, "method": method, "cost": labels, "holds": right >= level, "rows": len(job.pool)}
            lines.append(job.key | result | forecast)
    return lines


def route(table: Path, seed: int) -> list[Line]:
    job = Job(table, seed)
    decisions = job.study(Route(ROUTE_LEVEL), ROUTE_LABELS).predict(job.new_rows, force=True)
    decided = (decisions["source"] != "referred").to_numpy()
    right = np.mean(decisions["label"][decided] == job.truth[decided]) if decided.any() else 1.0
    peers = goal_peers.route(job.forest, ROUTE_LEVEL, ROUTE_LABELS, job.new_rows, job.truth)
    return [
        job.key | {"level": ROUTE_LEVEL, "method": method, "cost": 100 * referred, "holds": right >= ROUTE_LEVEL}
        for method, referred, right in [("askless", 1 - decided.mean(), right), *peers]
    ]


def count(table: Path, seed: int) -> list[Line]:
    """A line for each class. The uniform sample is the one that PPI++ is given."""
    job = Job(table, seed)
    truth = pd.Series(job.labels).value_counts(normalize=True)[job.classes]
    study = Study.create(None, job.pool, classes=job.classes, goal=Count(), seed=seed)
    always_held = pd.Series(True, job.classes)
    while (told := len(study.labels())) < COUNT_LABELS:
        rows = study.ask(min(20, COUNT_LABELS - told)).index
        study.tell(pd.Series(job.labels[rows], rows))
        shares = study.shares().set_axis(job.classes)
        always_held &= (shares["low"] - 1e-9 <= truth) & (truth <= shares["high"] + 1e-9)
    hits = pd.Series(job.labels[:COUNT_LABELS]).value_counts().reindex(job.classes, fill_value=0)
    exact_low = np.nan_to_num(beta.ppf(0.025, hits, COUNT_LABELS - hits + 1))
    figures = {
        "share": truth,
        "askless": (shares["share"] - truth) ** 2,
        "uniform": (hits / COUNT_LABELS - truth) ** 2,
        "PPI++": (goal_peers.ppi_shares(job.forest, job.classes, COUNT_LABELS) - truth) ** 2,
        "holds": always_held,
        "width": 100 * (shares["high"] - shares["low"]),
        "uniform width": 100 * (beta.ppf(0.975, hits + 1, COUNT_LABELS - hits) - exact_low),
    }
    return pd.DataFrame(figures).assign(**job.key).to_dict("records")


def groups(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    is_text = runs["is_text"]
    is_ordinary = runs["table"].isin(ORDINARY)
    held_out = runs[runs["table"].isin(HELD_OUT)]
    parts = {"classic": runs[~is_text & ~is_ordinary], "ordinary": runs[is_ordinary], "text": runs[is_text]}
    return {name: part for name, part in (parts | {"held out": held_out, "all": runs}).items() if len(part)}


def against_the_best(runs: pd.DataFrame, mean: Callable[[pd.Series], float]) -> list[Line]:
    """The peer has, for each table, the better library at that library's best set-up; or the best of all set-ups."""
    by_method = runs.pivot_table("cost", "table", "method").drop(columns="askless").dropna(axis=1)
    libraries = by_method.columns.str.split().str[0]
    set_ups = by_method.agg(mean).groupby(libraries).idxmin().tolist()
    print("The libraries' best set-ups:", set_ups)
    lines = []
    for name, group in groups(runs).items():
        costs = group.pivot_table("cost", "table", "method")
        our_costs = costs.pop("askless")
        ours = mean(our_costs)
        better = costs[set_ups].idxmin(axis=1)
        peer_runs = group[group["method"] == group["table"].map(better)]
        our_runs = group[group["method"] == "askless"]
        lines.append(
            {
                "sets": name,
                "runs": len(our_runs),
                "holds, %": 100 * our_runs["holds"].mean(),
                "peer holds, %": 100 * peer_runs["holds"].mean(),
                "askless": ours,
                "peer": mean(costs[set_ups].min(axis=1)),
                "ratio": mean(costs[set_ups].min(axis=1)) / ours,
                "ratio, by set": gmean(costs[set_ups].min(axis=1).clip(lower=1) / our_costs.clip(lower=1)),
                "ratio, set-up by table": mean(costs.min(axis=1)) / ours,
            }
        )
    return lines


def forecast_line(runs: pd.DataFrame) -> Line:
    ours = runs[(runs["method"] == "askless") & (runs["cost"] > EARLY)]
    ratios = ours["forecast"] / ours["cost"]
    is_far = ours["cost"] > 0.8 * ours["rows"]
    return {
        "forecast over actual, median": ratios.median(),
        "within 1.5 times, %": 100 * ratios.between(1 / 1.5, 1.5).mean(),
        "runs that took 80% of the rows": int(is_far.sum()),
        "of them called so, %": 100 * ours["called far"][is_far].mean(),
        "of the others, %": 100 * ours["called far"][~is_far].mean(),
    }


def count_lines(runs: pd.DataFrame) -> list[Line]:
    lines = []
    for name, group in groups(runs).items():
        by_table = group.groupby("table")[["askless", "uniform", "PPI++", "width", "uniform width"]].mean()
        lines.append(
            {
                "sets": name,
                "runs": group.groupby(["table", "seed"]).ngroups,
                "holds, %": 100 * group["holds"].mean(),
                "rare classes, %": 100 * group["holds"][group["share"] < RARE].mean(),
                "worth, uniform": gmean(by_table["uniform"] / by_table["askless"]),
                "worth, PPI++": gmean(by_table["PPI++"] / by_table["askless"]),
                "sets under 1": int(np.sum(by_table["uniform"] < by_table["askless"])),
                "width": by_table["width"].mean(),
                "uniform width": by_table["uniform width"].mean(),
            }
        )
    return lines


if __name__ == "__main__":
    trial = {"accuracy": accuracy, "route": route, "count": count}[sys.argv.pop(1)]
    options = parser(__doc__, seeds=5)
    options.add_argument("--save", type=Path, help="a CSV file for every run's line")
    arguments = options.parse_args()
    runs = pd.DataFrame([line for run in on_all_cores(trial, arguments.tables, seeds_of(arguments)) for line in run])
    if arguments.save:
        runs.to_csv(arguments.save, index=False)
    if trial is count:
        show(count_lines(runs))
    else:
        for level, at_level in runs.groupby("level"):
            print(f"At {level:.0%}")
            show(against_the_best(at_level, gmean if trial is accuracy else np.mean))
    if trial is accuracy:
        show([forecast_line(runs)])
