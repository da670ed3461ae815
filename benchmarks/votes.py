"""Are noisy votes turned into labels as well as by crowd-kit and cleanlab?  python benchmarks/votes.py VOTES_DIR

VOTES_DIR has NAME.csv, with the columns `row` and the true `label`, and NAME-votes.csv, with `row,person,label`.
The error is that of all rows of the table. The peers get the probabilities of askless's own model, so that only the
weighing of votes and the choice of rows differ. Each contestant has the same votes in the same order.

Weighing: the error with one, two and three votes on every row. The target is to be no higher than the best peer.

Choosing: how many times fewer votes askless needs, by the measure of the label race, up to three votes a row. The
targets are 2 against the majority of three votes on random rows, and 1.3 against cleanlab's ActiveLab.

No constant was tuned on product_match. It is not wholly unseen: it showed a fault in the method, since mended.
"""

from __future__ import annotations

import argparse
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from cleanlab.multiannotator import get_active_learning_scores, get_label_quality_multiannotator
from crowdkit.aggregation import DawidSkene, MajorityVote
from measure import show

from askless import Study
from askless.simulation.savings import times_fewer_labels

MOST_ROWS = 2_000  # A longer table is sampled, to bound the time.
VOTES_A_ROW = 3  # The budget.
ROUNDS = 18  # in which it is spent


@dataclass
class Crowd:
    """A table with its truth, and its votes in a random order. `turn` counts each row's votes from 0."""

    table: pd.DataFrame
    truth: pd.Series
    votes: pd.DataFrame
    seed: int

    @classmethod
    def read(cls, folder: Path, name: str, seed: int) -> Crowd:
        table = pd.read_csv(folder / f"{name}.csv", index_col="row")
        table = table.sample(min(len(table), MOST_ROWS), random_state=0).sort_index()
        votes = pd.read_csv(folder / f"{name}-votes.csv").sample(frac=1, random_state=seed)
        votes = votes[votes["row"].isin(table.index)]
        return cls(
            table.drop(columns="label"), table["label"], votes.assign(turn=votes.groupby("row").cumcount()), seed
        )

    def study(self) -> Study:
        return Study.create(None, self.table, classes=sorted(self.truth.unique()), seed=self.seed)

    @property
    def batch(self) -> int:
        """The votes in a round."""
        return VOTES_A_ROW * len(self.table) // ROUNDS

    def error(self, labels: pd.Series) -> float:
        return 100 * float((labels.reindex(self.truth.index) != self.truth).mean())

    def first(self, counts: pd.Series) -> pd.DataFrame:
        """So many votes on each row."""
        return self.votes[self.votes["turn"] < self.votes["row"].map(counts).fillna(0)]


@contextmanager
def told(study: Study, labels: pd.Series) -> Iterator[None]:
    study.tell(labels.to_dict())
    yield
    study.undo()


def held_out(study: Study, rows: pd.Index) -> np.ndarray:
    """The held-out probabilities that askless weighs its own votes with. They have no public name."""
    training = study._workspace.current_training()
    fits = study._workspace.fits
    fitted = fits.fitted(training)
    probabilities = fitted.cross_validated(fits.inputs(training).at(training.rows), training.codes)
    return pd.DataFrame(fitted.correction.apply(probabilities), study.labels().index).loc[rows].to_numpy()


def aggregated(method: MajorityVote | DawidSkene, votes: pd.DataFrame) -> pd.Series:
    return method.fit_predict(votes.rename(columns={"row": "task", "person": "worker"}).astype({"label": object}))


def as_grid(votes: pd.DataFrame, classes: list[str]) -> pd.DataFrame:
    return votes.assign(code=votes["label"].map(classes.index)).pivot(index="row", columns="person", values="code")


def crowdlab(grid: pd.DataFrame, probabilities: np.ndarray, classes: list[str]) -> pd.Series:
    """cleanlab refuses a table with one vote on every row. Each row then keeps its vote."""
    if grid.count(axis=1).max() == 1:
        codes = grid.max(axis=1)
    else:
        reports = {"return_detailed_quality": False, "return_annotator_stats": False, "verbose": False}
        codes = get_label_quality_multiannotator(grid, probabilities, **reports)["label_quality"]["consensus_label"]
    return pd.Series(np.array(classes)[codes.to_numpy(int)], grid.index)


def errors_by_method(crowd: Crowd, study: Study, count: int) -> dict[str, float]:
    votes = crowd.votes[crowd.votes["turn"] < count]
    majority = aggregated(MajorityVote(), votes)
    grid = as_grid(votes, study.classes)
    with told(study, majority):
        by_crowdlab = crowdlab(grid, held_out(study, grid.index), study.classes)
    study.import_votes(votes)
    labels = {
        "majority": majority,
        "Dawid-Skene": aggregated(DawidSkene(), votes),
        "CROWDLAB": by_crowdlab,
        "askless": study.predict()["label"],
        "askless, votes alone": study.labels(),
    }
    study.undo()
    return {method: crowd.error(found) for method, found in labels.items()}


def majority_curve(crowd: Crowd) -> Iterator[float]:
    """The error after each round, if random rows get the majority of three votes and the model decides the rest."""
    study = crowd.study()
    rows = crowd.table.sample(frac=1, random_state=crowd.seed).index
    for rounds in range(1, ROUNDS + 1):
        votes = crowd.first(pd.Series(3, rows[: rounds * crowd.batch // 3]))
        with told(study, aggregated(MajorityVote(), votes)):
            error = crowd.error(study.predict()["label"])
        yield error


def askless_curve(crowd: Crowd) -> Iterator[float]:
    """The error after each round. Whoever is next in the record answers, and a row with no vote left is skipped."""
    study = crowd.study()
    counts = pd.Series(0, crowd.table.index)
    available = crowd.votes["row"].value_counts()
    while True:
        lacking = crowd.batch
        while lacking and len(rows := study.ask(lacking, by="the crowd").index):
            has_vote = counts[rows] < available[rows]
            study.skip(rows[~has_vote], by="the crowd")
            counts[rows[has_vote]] += 1
            lacking -= int(has_vote.sum())
            study.import_votes(crowd.first(counts))
        yield crowd.error(study.predict()["label"])
        if lacking:
            return


def activelab_curve(crowd: Crowd) -> Iterator[float]:
    """The same for cleanlab's loop, whose first round is random. Its model learns the labels of CROWDLAB."""
    study = crowd.study()
    counts = pd.Series(0, crowd.table.index)
    available = crowd.votes["row"].value_counts().reindex(counts.index)
    scores = pd.Series(np.random.default_rng(crowd.seed).random(len(counts)), counts.index)
    known = pd.DataFrame(1 / len(study.classes), counts.index, study.classes)
    while (counts < available).any():
        counts[scores[counts < available].nsmallest(crowd.batch).index] += 1
        grid = as_grid(crowd.first(counts), study.classes)
        with told(study, crowdlab(grid, known.loc[grid.index].to_numpy(), study.classes)):
            decisions = study.predict()
            known[:] = decisions[[f"p_{name}" for name in study.classes]].to_numpy()
            known.loc[grid.index] = held_out(study, grid.index)
        voted = known.loc[grid.index].to_numpy()
        others = known.drop(grid.index)
        scores[grid.index], unvoted = get_active_learning_scores(
            grid, voted, others.to_numpy() if len(others) else None
        )
        scores[others.index] = unvoted
        yield crowd.error(pd.concat([crowdlab(grid, voted, study.classes), decisions["label"][others.index]]))


def mean_curve(curves: Iterable[Iterator[float]]) -> np.ndarray:
    """A contestant that has nothing left to ask keeps its last error."""
    runs = [list(islice(curve, ROUNDS)) for curve in curves]
    return np.mean([np.pad(errors, (0, ROUNDS - len(errors)), "edge") for errors in runs], axis=0)


def weighing(name: str, crowds: list[Crowd]) -> Iterator[dict[str, object]]:
    studies = [crowd.study() for crowd in crowds]
    for count in (1, 2, 3):
        errors = pd.DataFrame([errors_by_method(*both, count) for both in zip(crowds, studies, strict=True)]).mean()
        is_met = errors["askless"] <= errors[["majority", "Dawid-Skene", "CROWDLAB"]].min()
        yield {"table": name, "votes a row": count, **errors.to_dict(), "met": is_met}


def choosing(name: str, crowds: list[Crowd]) -> dict[str, object]:
    counts = crowds[0].batch * np.arange(1, ROUNDS + 1)
    ours = mean_curve(map(askless_curve, crowds))
    line: dict[str, object] = {"table": name, "last error, %": ours[-1]}
    for peer, curve in {"majority": majority_curve, "ActiveLab": activelab_curve}.items():
        theirs = mean_curve(map(curve, crowds))
        line[f"{peer}'s"] = theirs[-1]
        line[f"saving, {peer}"] = times_fewer_labels(counts, ours / 100, theirs / 100)
    return line


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tables", nargs="+")
    parser.add_argument("--seeds", type=int, default=2)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    found = sorted(path.name.removesuffix("-votes.csv") for path in arguments.folder.glob("*-votes.csv"))
    weighed, chosen = [], []
    for name in arguments.tables or found:
        crowds = [Crowd.read(arguments.folder, name, seed) for seed in range(arguments.seeds)]
        with redirect_stdout(None):  # cleanlab lists every person who shares no row
            weighed += weighing(name, crowds)
            chosen.append(choosing(name, crowds))
    show(weighed)
    show(chosen)
