"""Finding the columns that predict the label, with the odds that each is a fluke."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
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
from askless.selection.columns.search import FEW_ROWS, MOST_TERMS, Chosen, ModelSearch, TermSearch
from askless.selection.columns.terms import CURVES, Terms, columns_of, without
from askless.selection.encoded_table import ACTIVELY_CHOSEN, EncodedTable
from askless.selection.fitting import as_model
from askless.selection.losses import majority_error
from askless.selection.luck import Shuffles, shuffle_test
from askless.tables import read_table
from askless.wording import listing

# Set by hand. Noise should give no column in 95% of runs, with room to spare: benchmarks/columns.py measures that.
STRICT_LUCK = 0.02
SHUFFLES = 99
_ENOUGH_MATCHES = 3  # With so many, the luck is over the limit however the other shuffles turn out.
# Bounds on the work, set by hand.
FOLDS = 5
_REPEATS_ON_FEW_ROWS = 4  # On many rows, one split into folds is steady enough.

DETAILS = ["shape", "gain", "stability", "luck"]

NewSearch = Callable[[Terms, np.ndarray], TermSearch]  # From terms and class codes.


@dataclass(frozen=True)
class ColumnSelection:
    """What `select_columns` found.

    Attributes:
        columns: The chosen columns, in order of choice: names for a frame, positions for an array. Empty if none
            beats luck.
        details: For each of them: its `shape`; the `gain`, which is the log evidence lost without it; its `stability`,
            the share of searches on four fifths of the rows that choose it too; and its `luck`, the probability
            that it adds nothing to the others, at the full price of the search, and never below the set's `luck`.
        error: The error of the whole procedure, choosing included, on rows that it never saw.
        baseline_error: The error of always deciding the commonest class. Both are None on actively chosen labels.
        luck: How often shuffled labels give a set of columns as good as the best one.
        rows: How many rows were used.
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
        """The selection, ready for JSON."""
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
        X: Any table that askless reads, without the label column. A copied row counts once.
        model: What judges a set of columns, given their encoded features: a scikit-learn classifier or a built-in's
            name. By default it is a logistic model that can curve each column and multiply pairs.
        kinds: The kinds of misjudged columns, such as {"zip": "category"}.
        actively_chosen: Whether a strategy picked these rows, as in a study. Then no error is given.
        progress: Called as progress(task, done, total).
    """
    rng = np.random.default_rng(seed)
    data = EncodedTable.of(read_table(X), y, kinds, rng).without_copies()
    terms = Terms.of(data.features, data.origins)
    judge = None if model is None else as_model(model)

    def new_search(terms: Terms, codes: np.ndarray) -> TermSearch:
        if judge is None:
            return TermSearch(terms, codes, len(data.classes))
        return ModelSearch(terms, codes, len(data.classes), judge)

    search = new_search(terms, data.codes)
    best = search.run()
    test = _shuffled_searches(new_search, terms, data.codes, search.log_odds(best), rng, progress)
    beats_luck = search.log_odds(best) > 0 and test.luck <= STRICT_LUCK
    chosen = best if beats_luck else ()

    baseline = majority_error(data.codes)
    error = baseline
    details = []
    if chosen:
        threshold = max(0, np.quantile(test.results, 1 - STRICT_LUCK))
        error, stability = _cross_validate(new_search, terms, data.codes, threshold, rng, progress)
        for column in columns_of(chosen):
            shape = _shape(chosen, column, data.names) if model is None else "any"
            gain, luck = _contribution(search, chosen, column)
            details.append((shape, gain, stability.get(column, 0.0), max(luck, test.luck)))
    columns = [data.names[column] for column in columns_of(chosen)]

    sentences = [_found(columns, terms.n_columns, test.luck) if chosen else _not_found(data.codes, terms.n_columns)]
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
        columns=columns,
        details=pd.DataFrame(details, index, DETAILS),
        error=None if actively_chosen else error,
        baseline_error=None if actively_chosen else baseline,
        luck=test.luck,
        rows=len(data.codes),
        searched=terms.n_columns,
        summary=" ".join(sentences + data.remarks),
    )


def _shuffled_searches(
    new_search: NewSearch,
    terms: Terms,
    codes: np.ndarray,
    observed: float,
    rng: np.random.Generator,
    progress: Progress,
) -> Shuffles[float]:
    """The log odds of the best terms for shuffled labels, and how often they reach the observed ones."""
    shuffle_numbers = count(1)

    def best_log_odds(shuffled: np.ndarray) -> float:
        progress("Shuffling labels", next(shuffle_numbers), SHUFFLES)
        search = new_search(terms, shuffled)
        return search.log_odds(search.run())

    return shuffle_test(best_log_odds, codes, observed, rng, shuffles=SHUFFLES, enough=_ENOUGH_MATCHES)


def _cross_validate(
    new_search: NewSearch,
    terms: Terms,
    codes: np.ndarray,
    threshold: float,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[float, dict[int, float]]:
    """Search again without each fold. Gives the error on the folds left out, and how often each column is chosen.

    A search whose log odds are not above `threshold` chooses nothing, as if it had failed the test on shuffled labels.
    """
    repeats = _REPEATS_ON_FEW_ROWS if len(codes) <= FEW_ROWS else 1
    n_searches = repeats * FOLDS
    mistakes = 0
    times_chosen = Counter[int]()
    for repeat in range(repeats):
        folds = stratified_folds(codes, rng, FOLDS)
        for fold in range(FOLDS):
            left_out = folds == fold
            search = new_search(terms.take(~left_out), codes[~left_out])
            best = search.run()
            chosen = best if search.log_odds(best) > threshold else ()
            decisions = search.decide(chosen, terms.take(left_out))
            mistakes += int(np.sum(decisions != codes[left_out]))
            times_chosen.update(columns_of(chosen))
            progress("Testing the choice", repeat * FOLDS + fold + 1, n_searches)
    stability = {column: times / n_searches for column, times in times_chosen.items()}
    return mistakes / (repeats * len(codes)), stability


def _contribution(search: TermSearch, chosen: Chosen, column: int) -> tuple[float, float]:
    """The log evidence lost without a column, and the probability that it adds nothing, at its full price."""
    others = without(chosen, column)
    gain = search.evidence(chosen) - search.evidence(others)
    price = search.terms.price(chosen, later_share=1) - search.terms.price(others, later_share=1)
    return gain, expit(price - gain)


def _shape(chosen: Chosen, column: int, names: list[Hashable]) -> str:
    """In words, how the chosen terms use a column."""
    own_terms = [term for term in chosen if column in term.columns]
    shapes = {term.shape for term in own_terms}
    words = []
    if shapes & CURVES.keys():
        words.append("curved")
    elif "straight" in shapes:
        words.append("straight")
    partners = [names[other] for other in columns_of(own_terms) if other != column]
    if partners:
        words.append(f"with {listing(partners, 3)}")
    return ", ".join(words)


def _found(columns: list[Hashable], searched: int, luck: float) -> str:
    return (
        f"Chose {len(columns)} of {searched:,} columns: {listing(columns)}. "
        f"Shuffled labels do as well at most {luck:.0%} of the time."
    )


def _not_found(codes: np.ndarray, searched: int) -> str:
    information = len(codes) * entropy(np.bincount(codes))
    price_of_search = math.log(max(searched, 1) / STRICT_LUCK)
    if information / 4 < price_of_search:  # Even a column that held a quarter of it could not be relied on to pay.
        return f"Too few labels to tell: with {len(codes):,}, no column of {searched:,} stands out from luck."
    return f"No column of {searched:,} beats luck. Any that matters is too weak to show in {len(codes):,} labels."
