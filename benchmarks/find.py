"""Finding 95% of a class, beside ASReview's default with buscarpy.  python benchmarks/find.py SCREENING_DIR TABLES_DIR

A set with a title and an abstract is screened as it is. Any other table is thinned until its rarest class is 1% of it.

Both start from the same row of each class, ask the same sizes of batch, and may stop after each 2% of the pool. "Saved"
is the share of the pool left unread at the stop. The loss is ASReview's: 0 for a perfect ranking, and 0.5 by chance.
The forecast is that of the labels in all, made when a fifth of the pool has been read.

Most of askless's lead in "saved" comes from the advantage over chance that `Find` assumes, and that buscarpy's default
test does not. find_hidden.py measures what that risks. ASReview is made for texts, so tables are not its home ground.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from asreview import ActiveLearningCycle, metrics
from asreview.models.models import get_ai_config
from buscarpy import calculate_h0
from measure import show
from race.protocol import HELD_OUT
from race.running import on_all_cores, parser, seeds_of

from askless import Study
from askless.goals import Find

RECALL, CONFIDENCE = 0.95, 0.95
SHARE = 0.01
MOST_ROWS = 4_000
LOOKS = 50  # Each contestant is asked whether to stop after every such part of the pool.
NOT_TUNED_ON = (
    *("calciumchannelblockers", "nagtegaal", "triptans"),
    *(*HELD_OUT, "loans", "mushroom", "optdigits", "sylva", "texture"),
)


class Task(NamedTuple):
    """A pool, which of its rows have the class, and the two that are labelled at the start: one with, one without."""

    pool: pd.DataFrame
    is_find: np.ndarray
    start: list[int]
    seed: int

    @classmethod
    def of(cls, table: Path, seed: int) -> Task:
        pool, rng = pd.read_csv(table), np.random.default_rng(seed)
        labels = pool.pop("label")
        counts = labels.value_counts()
        others = np.minimum(len(pool) - counts, (1 - SHARE) * MOST_ROWS)
        rare = counts.index[counts >= others * SHARE / (1 - SHARE)][-1]
        finds, rest = (rng.permutation(np.flatnonzero(rows)) for rows in (labels == rare, labels != rare))
        if "abstract" not in pool:
            rest = rest[: int(others[rare])]
            finds = finds[: round(len(rest) * SHARE / (1 - SHARE))]
        rows = rng.permutation([*finds, *rest])
        start = [rows.tolist().index(row) for row in (finds[0], rest[0])]
        return cls(pool.iloc[rows].reset_index(drop=True), np.isin(rows, finds), start, seed)

    def batch(self, read: list[int]) -> int:
        """A quarter of the labels so far. Once the whole class is found, the order of the rest changes no figure."""
        left = len(self.pool) - len(read)
        return left if self.is_find[read].sum() == self.is_find.sum() else min(max(10, len(read) // 4), left)


class Ours:
    def __init__(self, task: Task) -> None:
        self.task = task
        goal = Find(True, RECALL, confidence=CONFIDENCE)
        self.study = Study.create(None, task.pool, classes=[False, True], goal=goal, seed=task.seed)
        self.forecast = np.nan

    def ask(self, read: list[int], count: int) -> list[int]:
        return self.study.ask(count).index.tolist()

    def tell(self, rows: list[int]) -> None:
        self.study.tell(pd.Series(self.task.is_find[rows], rows))

    def stops(self, read: list[int]) -> bool:
        outcome = self.study.outcome()
        if np.isnan(self.forecast) and len(read) >= len(self.task.pool) / 5 and outcome.labels_needed is not None:
            self.forecast = outcome.labels + outcome.labels_needed
        return outcome.reached


class Peer:
    """A table is one-hot and standardised, and then scaled to the unit length that the SVM was tuned for on TF-IDF."""

    forecast = np.nan

    def __init__(self, task: Task) -> None:
        self.task = task
        self.cycle = ActiveLearningCycle.from_meta(get_ai_config("elas_u4")["value"])
        self.cycle.classifier.set_params(random_state=task.seed)
        if "abstract" in task.pool:
            self.features = self.cycle.transform(task.pool)
        else:
            numbers = pd.get_dummies(task.pool, dummy_na=True).astype(float)
            standard = ((numbers - numbers.mean()) / numbers.std()).dropna(axis=1, how="all").fillna(0)
            self.features = standard.to_numpy() / standard.shape[1] ** 0.5

    def ask(self, read: list[int], count: int) -> list[int]:
        self.cycle.fit(self.features[read], self.task.is_find[read].astype(int))
        unread = np.setdiff1d(np.arange(len(self.task.pool)), read)
        return unread[self.cycle.rank(self.features[unread])[:count]].tolist()

    def tell(self, rows: list[int]) -> None:
        """It is fitted anew on all that has been read."""

    def stops(self, read: list[int]) -> bool:
        return calculate_h0(self.task.is_find[read].astype(int), len(self.task.pool), RECALL) < 1 - CONFIDENCE


def looks(contestant: Ours | Peer, task: Task) -> Iterator[list[int]]:
    """The rows that have been read, at each look and at the end."""
    read, step = list(task.start), len(task.pool) // LOOKS
    contestant.tell(read)
    while len(read) < len(task.pool):
        rows = contestant.ask(read, task.batch(read))
        while rows:
            to_look = step - len(read) % step
            contestant.tell(rows[:to_look])
            read, rows = read + rows[:to_look], rows[to_look:]
            if len(read) % step == 0 or len(read) == len(task.pool):
                yield read


def screened(contestant: Ours | Peer, task: Task) -> dict[str, float]:
    """Where it stops, and the loss of its ranking, for which it goes on to the last row of the class."""
    rows, finds = len(task.pool), task.is_find.sum()
    at_stop = None
    for read in looks(contestant, task):
        if at_stop is None and (len(read) == rows or contestant.stops(read)):
            at_stop = read
        if at_stop and task.is_find[read].sum() == finds:
            break
    assert at_stop
    order = np.append(task.is_find[read], np.zeros(rows - len(read), bool))[len(task.start) :]
    recall = task.is_find[at_stop].sum() / finds
    return {
        "holds, %": 100.0 * (recall >= RECALL),
        "saved, %": 100 * (1 - len(at_stop) / rows),
        "loss": metrics.loss(order.astype(int).tolist()),
        "forecast's error, %": 100 * abs(contestant.forecast / len(at_stop) - 1),
    }


def trial(table: Path, seed: int) -> dict[str, object]:
    task = Task.of(table, seed)
    ours, peer = screened(Ours(task), task), screened(Peer(task), task)
    line: dict[str, object] = {"folder": table.parent.name, "set": table.stem}
    for figure in ours:
        line |= {figure: ours[figure], f"peer's {figure}": peer[figure]}
    return line


def report(lines: list[dict[str, object]]) -> None:
    for _, folder in pd.DataFrame(lines).dropna(axis=1, how="all").groupby("folder"):
        is_held_out = folder["set"].isin(NOT_TUNED_ON)
        summaries = {"**tuned on**": folder[~is_held_out], "**held out**": folder[is_held_out], "**all**": folder}
        groups = [*folder.groupby("set"), *summaries.items()]
        show([{"set": name, "runs": len(group), **group.mean(numeric_only=True)} for name, group in groups])


if __name__ == "__main__":
    arguments = parser(__doc__, seeds=20).parse_args()
    report(on_all_cores(trial, arguments.tables, seeds_of(arguments)))
