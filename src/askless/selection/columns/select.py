"""Finding the columns that predict the label, with the odds that each is a fluke."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit
from scipy.stats import entropy
from sklearn.base import BaseEstimator

from askless.notebook import summary
from askless.numerics.rows import stratified_folds
from askless.progress import Progress, silent
from askless.selection.columns.search import MOST_TERMS, Chosen, ModelSearch, Search, without
from askless.selection.columns.terms import Terms, columns_of
from askless.selection.fitting import as_model
from askless.selection.labelled import ACTIVELY_CHOSEN, Labelled, majority_error
from askless.selection.luck import shuffle_test
from askless.tables import read_table
from askless.wording import listing

MOST_ROWS = 5_000
SHUFFLES = 99
FOLDS = 5
STRICT_LUCK = 0.02
DETAILS = ["shape", "gain", "stability", "luck"]


@dataclass(frozen=True)
class ColumnSelection:
    """What `select_columns` found.

    Attributes:
        columns: In order of choice: names for a frame, positions for an array. Empty if none beats luck.
        details: For each of them: its `shape`; the `gain`, which is the log evidence lost without it; its `stability`,
            the share of searches on four fifths of the rows that choose it too; and its `luck`, the probability
            that it adds nothing to the others, at the full price of the search, and never below the set's `luck`.
        error: That of the whole procedure, choosing included, on rows that it never saw.
        baseline_error: That of always deciding the commonest class. Both are None on actively chosen labels.
        luck: How often shuffled labels give a set of columns as good as the best one.
        rows: How many were used.
        searched: How many columns there were to choose from.
        summary: The verdict in words.
    """

    columns: list[Hashable]
    details: pd.DataFrame
    error: float | None
    baseline_error: float | None
    luck: float
    rows: int
    searched: int
    summary: str

    def to_dict(self) -> dict[str, Any]:
        """The same, ready for JSON."""
        return vars(self) | {"details": self.details.reset_index().to_dict("records")}

    def __str__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return summary("Columns", self.summary, table=self.details)


def select_columns(
    X: Any,
    y: ArrayLike,
    model: BaseEstimator | str | None = None,
    *,
    kinds: Mapping[Hashable, str] | None = None,
    actively_chosen: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> ColumnSelection:
    """Forward selection that must beat the empty set, pay for its search, and outdo shuffled labels.

    Args:
        X: Any table that askless reads, without the label column.
        model: What judges a set of columns, given their encoded features: a scikit-learn classifier or a built-in's
            name. By default it is a logistic model that can bend each column and multiply pairs.
        kinds: The kinds of misjudged columns, such as {"zip": "category"}.
        actively_chosen: Whether a strategy picked these rows, as in a study. Then no error is given.
        progress: Called as progress(task, done, total).
    """
    rng = np.random.default_rng(seed)
    data = Labelled.read(read_table(X), y, kinds, MOST_ROWS, rng)
    terms, names = Terms.of(data.features, data.origins), data.names
    kind: Callable[..., Search] = Search if model is None else partial(ModelSearch, model=as_model(model))
    new_search = partial(kind, n_classes=len(data.classes))
    search, tries = new_search(terms, data.codes), count(1)
    best = search.run()

    def shuffled(labels: np.ndarray) -> float:
        progress("Shuffling labels", next(tries), SHUFFLES)
        again = new_search(terms, labels)
        return again.net(again.run())

    test = shuffle_test(shuffled, data.codes, search.net(best), rng, shuffles=SHUFFLES, enough=3)
    chosen = best if search.net(best) > 0 and test.luck <= STRICT_LUCK else ()
    baseline = error = majority_error(data.codes)
    details = {}
    if chosen:
        bar = max(0, np.quantile(test.results, 1 - STRICT_LUCK))
        error, stability = _nest(new_search, terms, data.codes, bar, rng, progress)
        for column in columns_of(chosen):
            rest = without(chosen, column)
            gain = search.evidence(chosen) - search.evidence(rest)
            luck = max(test.luck, expit(terms.price(chosen, later=1) - terms.price(rest, later=1) - gain))
            shape = _shape(chosen, column, names) if model is None else "any"
            details[column] = shape, gain, stability.get(column, 0.0), luck
    columns = [names[column] for column in details]

    sentences = [_found(columns, terms, test.luck) if chosen else _nothing(data.codes, terms)]
    if len(chosen) >= MOST_TERMS:
        sentences.append("The search reached its limit, so weaker columns may matter too.")
    if actively_chosen:
        sentences.append(ACTIVELY_CHOSEN)
    elif chosen:
        sentences.append(f"On rows left out of the search, {error:.1%} are wrong, against {baseline:.1%} with none.")
    else:
        sentences.append(f"With no column, expect {baseline:.1%} of decisions to be wrong.")
    index = pd.Index(columns, name="column", dtype=object, tupleize_cols=False)
    return ColumnSelection(
        columns,
        pd.DataFrame(list(details.values()), index, DETAILS),
        None if actively_chosen else error,
        None if actively_chosen else baseline,
        test.luck,
        len(data.codes),
        terms.width,
        " ".join(sentences + data.remarks),
    )


def _nest(
    new_search: Callable[..., Search],
    terms: Terms,
    codes: np.ndarray,
    bar: float,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[float, dict[int, float]]:
    """Search again without each fold. Gives the error on the folds left out, and how often each column is chosen."""
    repeats = 4 if len(codes) <= 500 else 1  # on many rows, one split is steady enough
    mistakes, stability = 0, Counter[int]()
    for repeat in range(repeats):
        folds = stratified_folds(codes, rng, FOLDS)
        for fold in range(FOLDS):
            out = folds == fold
            search = new_search(terms.take(~out), codes[~out])
            chosen = search.run()
            chosen = chosen if search.net(chosen) > bar else ()
            mistakes += int(np.sum(search.decide(chosen, terms.take(out)) != codes[out]))
            stability.update(columns_of(chosen))
            progress("Testing the choice", repeat * FOLDS + fold + 1, repeats * FOLDS)
    return mistakes / (repeats * len(codes)), {column: times / (repeats * FOLDS) for column, times in stability.items()}


def _shape(chosen: Chosen, column: int, names: list[Hashable]) -> str:
    own = [term for term in chosen if column in term.columns]
    partners = [names[other] for other in columns_of(own) if other != column]
    shapes = {term.shape for term in own}
    alone = ["curved"] if shapes - {"straight", "product"} else ["straight"] if "straight" in shapes else []
    return ", ".join(alone + ([f"with {listing(partners, 3)}"] if partners else []))


def _found(columns: list[Hashable], terms: Terms, luck: float) -> str:
    return (
        f"Chose {len(columns)} of {terms.width:,} columns: {listing(columns)}. "
        f"Shuffled labels do as well at most {luck:.0%} of the time."
    )


def _nothing(codes: np.ndarray, terms: Terms) -> str:
    # Even a column that settled a quarter of the labels' uncertainty could not be relied on to pay for the search.
    if len(codes) * entropy(np.bincount(codes)) / 4 < math.log(max(terms.width, 1) / STRICT_LUCK):
        return f"Too few labels to tell: with {len(codes):,}, no column of {terms.width:,} stands out from luck."
    return f"No column of {terms.width:,} beats luck. Any that matters is too weak to show in {len(codes):,} labels."
