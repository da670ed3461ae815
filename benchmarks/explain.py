"""`Study.explain` beside the shap library, on the same fitted model and the same rows. Times are CPU time.

    python benchmarks/explain.py TABLE.csv ... [--rows 4]

Generated tables: in how many rows the first column named is a true cause, and in how many all the true causes come
before any other column. SHAP's columns go by the size of their values.

Real tables: how far the decision's probability falls when the first 1, 2 and 3 columns named for it are removed, as
the mean of the three. A column is removed by taking its cells from 200 rows that neither method has used.
"Either way" does the same with the first columns named, for the decision or against it, and takes the size of the move.

SHAP is `shap.Explainer`, with as many background rows as askless uses. It is spared reading and encoding the cells.
"""

from __future__ import annotations

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import shap
from race.protocol import HELD_OUT, split

from askless import Study
from askless.models.informed.inputs import Inputs
from askless.study.explaining.columns import _DONORS as BACKGROUND_ROWS

LABELS = 200
REMOVAL_ROWS = 200
REMOVED = 3
# Each gives the label, and reads the columns that are its true causes.
RULES = {
    "linear": (["x0", "x1", "x2"], lambda t: t.x0 + t.x1 - t.x2 > 0),
    "both": (["x0", "x1"], lambda t: (t.x0 > -0.5) & (t.x1 > -0.5)),
    "opposite signs": (["x0", "x1"], lambda t: t.x0 * t.x1 > 0),
    "band": (["x0"], lambda t: t.x0.abs() < 0.7),
    "category and number": (["c0", "x0"], lambda t: t.x0 + 1.5 * t.c0.isin(["a", "b"]) > 0.75),
    "three classes": (["x0", "x1"], lambda t: (t.x0 > 0).astype(int) + (t.x1 > 0)),
}


class Contest:
    """A study with its labels. A version of a row is, for each column, the position of the row whose cell it has."""

    def __init__(self, table: pd.DataFrame, labels: np.ndarray, seed: int) -> None:
        self.study = Study.create(None, table, classes=sorted(set(labels.tolist())), seed=seed, text_model="none")
        self.study.tell(pd.Series(labels[:LABELS]))
        self._seed = seed
        workspace = self.study._workspace
        training = workspace.current_training()
        self._fitted = workspace.fits.fitted(training)
        pool = workspace.fits.inputs(training)
        self._inputs = pool.at(np.arange(len(table)))
        self._origins = pool.features.encoder.origins_
        self.names = [column.name for column in pool.features.columns]
        # Equal cells get the same position, so that SHAP can skip the versions that change nothing.
        codes = [pd.factorize(table[name], use_na_sentinel=False)[0] for name in self.names]
        self._positions = np.column_stack([np.unique(one, return_index=True)[1][one] for one in codes])
        free = np.random.default_rng(seed).permutation(pool.features.sample[BACKGROUND_ROWS:])
        self._background = self._positions[free[:BACKGROUND_ROWS]].astype(float)
        self._removal = self._positions[free[BACKGROUND_ROWS:][:REMOVAL_ROWS]]

    def probabilities(self, versions: np.ndarray, code: int) -> np.ndarray:
        rows = versions.astype(np.intp)
        features = self._inputs.features[rows[:, self._origins], np.arange(len(self._origins))]
        terms = {origin: terms[rows[:, origin]] for origin, terms in self._inputs.terms.items()}
        return self._fitted.probabilities(Inputs(features, terms))[:, code]

    def ours(self, row: int) -> tuple[pd.Series, int, float]:
        """The effects as they are listed, the decision, and the seconds."""
        start = time.process_time()
        explanation = self.study.explain(row)
        seconds = time.process_time() - start
        return explanation.columns["effect"], self.study.classes.index(explanation.label), seconds

    def theirs(self, row: int, code: int) -> tuple[pd.Series, float]:
        """The values by size, and the seconds."""
        start = time.process_time()
        explainer = shap.Explainer(partial(self.probabilities, code=code), self._background, seed=self._seed)
        values = explainer(self._positions[[row]].astype(float), silent=True).values[0]
        seconds = time.process_time() - start
        return pd.Series(values, self.names).sort_values(key=abs, ascending=False), seconds

    def falls(self, row: int, code: int, named: pd.Index) -> np.ndarray:
        """Of the probability, as the first 1, 2, ... of these columns are removed."""
        own = self._positions[[row]]
        versions = [np.where(np.isin(self.names, named[: count + 1]), self._removal, own) for count in range(REMOVED)]
        after = self.probabilities(np.vstack(versions), code).reshape(REMOVED, -1).mean(axis=1)
        return self.probabilities(own, code) - after


def generated(rule: str, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Ten numbers and two categories, with 3% of the labels replaced by those of other rows."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(1_000, 10))).add_prefix("x")
    table[["c0", "c1"]] = rng.choice(list("abcd"), (1_000, 2))
    labels = RULES[rule][1](table).to_numpy(int)
    labels = np.where(rng.random(1_000) < 0.03, rng.permutation(labels), labels)
    return table[rng.permutation(table.columns)], labels


def on_generated(seed: int, rows: int, shap_rows: int) -> pd.DataFrame:
    lines = []
    for rule, (causes, _) in RULES.items():
        contest = Contest(*generated(rule, seed), seed)
        for number, row in enumerate(range(LABELS, LABELS + rows)):
            effects, code, _ = contest.ours(row)
            named = {"askless": effects.index}
            if number < shap_rows:
                named |= {"askless, on SHAP's rows": effects.index, "SHAP": contest.theirs(row, code)[0].index}
            for method, names in named.items():
                is_first = len(names) > 0 and names[0] in causes
                lines.append((rule, method, is_first, set(names[: len(causes)]) == set(causes)))
    return pd.DataFrame(lines, columns=["rule", "method", "first is true", "all true come first"])


def on_real(table: Path, seed: int, rows: int) -> list[tuple]:
    pool, labels, _, _ = split(table, seed)
    contest = Contest(pool, labels, seed)
    lines = []
    for row in range(LABELS, LABELS + rows):
        ours, code, our_seconds = contest.ours(row)
        theirs, their_seconds = contest.theirs(row, code)
        for method, effects, seconds in (("askless", ours, our_seconds), ("SHAP", theirs, their_seconds)):
            fall = contest.falls(row, code, effects.index[effects > 0]).mean()
            either_way = np.abs(contest.falls(row, code, effects.index)).mean()
            lines.append((table.stem, table.stem in HELD_OUT, method, fall, either_way, seconds))
    return lines


def warm_up() -> None:
    """Both libraries compile code on their first call. SHAP has one method for few columns and one for many."""
    table, labels = generated("linear", 0)
    for columns in (3, 12):
        contest = Contest(table.iloc[:, :columns], labels, 0)
        contest.theirs(LABELS, contest.ours(LABELS)[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--rows", type=int, default=4, help="of each real table")
    parser.add_argument("--generated-rows", type=int, default=50, help="of each generated table")
    parser.add_argument("--shap-rows", type=int, default=5, help="of those that SHAP explains too")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warm_up()
    causes = on_generated(arguments.seed, arguments.generated_rows, arguments.shap_rows)
    print(causes[causes["method"] == "askless"].groupby("rule").mean(numeric_only=True).round(3), end="\n\n")
    print(causes.groupby("method").mean(numeric_only=True).round(3), end="\n\n")
    lines = [line for table in arguments.tables for line in on_real(table, arguments.seed, arguments.rows)]
    real = pd.DataFrame(lines, columns=["table", "held out", "method", "fall", "either way", "seconds"])
    figures = ["fall", "either way", "seconds"]
    for by in ("table", "held out"):
        print(real.pivot_table(figures, by, "method").round(3).to_string(), end="\n\n")
    print(real.groupby("method")[figures].mean().round(4))
    print(f"The slowest of askless took {real[real['method'] == 'askless']['seconds'].max():.2f} s.")


if __name__ == "__main__":
    main()
