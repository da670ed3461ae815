"""A quick estimate of what each term would add to a logistic model's evidence, so that only a few need a fit."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from askless.selection.columns.terms import SHAPE_PRICE, Term, Terms, columns_of

# Bounds on the work, set by hand.
WIDEST_PAIRED = 12  # In features. A text, or a category with many levels, has too many products.
PAIR_WORK = 2e8  # Multiplications for screening pairs in one step: 1,000 features at 200 rows.


def shortlist(
    terms: Terms, chosen: Sequence[Term], probabilities: np.ndarray, codes: np.ndarray, penalty: float, count: int
) -> list[Term]:
    """The `count` terms that should raise the evidence most, net of their price, best first.

    `probabilities`, n by K, are those of the model on the chosen terms.
    """
    test = _ScoreTest(probabilities, codes, penalty)
    chosen_columns = columns_of(chosen)
    n_chosen = len(chosen_columns)
    next_price = terms.columns_price(n_chosen + 1) - terms.columns_price(n_chosen)
    column_prices = np.full(terms.layout.columns.max() + 1, next_price, np.float32)
    column_prices[chosen_columns] = 0

    wanted = count + len(chosen)  # The chosen terms are screened too, and dropped last.
    single_gains = _single_gains(terms, chosen, test, column_prices)
    singles = list(terms.spans)
    gains = {singles[index]: single_gains[index] for index in _highest(single_gains, wanted)}
    to_pair = _terms_to_pair(terms, chosen_columns, single_gains, test.residuals.size)
    if len(to_pair) > 1:
        gains |= _product_gains(terms, to_pair, test, column_prices, 2 * wanted)  # Each may come up from both sides.
    new_terms = [term for term in gains if term not in chosen]
    return sorted(new_terms, key=lambda term: -gains[term])[:count]


class _ScoreTest:
    """With residuals r and Fisher information h, a feature x adds about (x·r)² / 2(h + penalty) - log(1 + h / penalty)
    / 2 to the log evidence, along each of the K - 1 directions in which the classes can differ.

    Attributes:
        residuals: n by K - 1.
        row_weights: Each row's share of the information.
    """

    def __init__(self, probabilities: np.ndarray, codes: np.ndarray, penalty: float) -> None:
        self._penalty = penalty
        information = np.diag(probabilities.sum(axis=0)) - probabilities.T @ probabilities
        eigenvalues, directions = np.linalg.eigh(information)
        # The first direction raises every class alike, and holds no information.
        self._information = eigenvalues[1:].astype(np.float32)
        residuals = np.eye(len(information))[codes] - probabilities
        self.residuals = (residuals @ directions[:, 1:]).astype(np.float32)
        label_variances = np.sum(probabilities * (1 - probabilities), axis=1)
        self.row_weights = (label_variances / label_variances.sum()).astype(np.float32)

    def gains(self, gradients: np.ndarray, variances: np.ndarray) -> np.ndarray:
        """Each feature's gain, from its x·r in each direction and its variance under the rows' weights."""
        precisions = np.multiply.outer(self._information, np.maximum(variances, 0)) + self._penalty
        return np.sum(gradients**2 / precisions - np.log(precisions / self._penalty), axis=0) / 2


def _single_gains(terms: Terms, chosen: Sequence[Term], test: _ScoreTest, column_prices: np.ndarray) -> np.ndarray:
    """The net gain of each term of one column, in the order of `terms.spans`."""
    # What the model already has explains part of each feature, and that part has no information to add.
    root_weights = np.sqrt(test.row_weights)[:, None]
    in_model = np.linalg.qr(terms.design(chosen) * root_weights).Q * root_weights
    explained = np.sum((in_model.T.astype(np.float32) @ terms.basis) ** 2, axis=0)
    variances = test.row_weights @ terms.squares - explained
    by_feature = test.gains(test.residuals.T @ terms.basis, variances)
    layout = terms.layout
    return np.add.reduceat(by_feature, layout.starts) - column_prices[layout.columns] - SHAPE_PRICE * layout.curved


def _terms_to_pair(terms: Terms, chosen_columns: list[int], single_gains: np.ndarray, pair_cost: int) -> np.ndarray:
    """Indices of as many straight terms as the work allows: those of the chosen columns, then the best alone."""
    straight = slice(terms.n_columns)
    sizes = terms.layout.sizes[straight]
    is_chosen = np.isin(terms.layout.columns[straight], chosen_columns)
    order = np.lexsort((-single_gains[straight], ~is_chosen))
    order = order[sizes[order] <= WIDEST_PAIRED]
    return order[np.cumsum(sizes[order]) <= math.sqrt(PAIR_WORK / pair_cost)]


def _product_gains(
    terms: Terms, to_pair: np.ndarray, test: _ScoreTest, column_prices: np.ndarray, count: int
) -> dict[Term, float]:
    """The net gain of each column's best product, for the `count` columns where that is highest."""
    starts = terms.layout.starts[to_pair]
    sizes = terms.layout.sizes[to_pair]
    offsets = np.cumsum(sizes) - sizes  # Of each term, among the features that are taken here.
    features = np.arange(sizes.sum()) + np.repeat(starts - offsets, sizes)
    basis = terms.basis[:, features]
    squares = terms.squares[:, features]
    gradients = (basis.T * test.residuals.T[:, None]) @ basis
    gains = test.gains(gradients, (squares.T * test.row_weights) @ squares)
    if len(features) > len(to_pair):  # From pairs of features to pairs of columns.
        gains = np.add.reduceat(gains, offsets, axis=0)
        gains = np.add.reduceat(gains, offsets, axis=1)

    columns = terms.layout.columns[to_pair]
    gains -= column_prices[columns] + SHAPE_PRICE
    gains -= column_prices[columns][:, None]
    np.fill_diagonal(gains, -np.inf)
    partners = gains.argmax(axis=1)
    best_gains = gains.max(axis=1)
    found = {}
    for index in _highest(best_gains, count):
        pair = sorted(columns[[index, partners[index]]].tolist())
        found[Term("product", tuple(pair))] = best_gains[index]
    return found


def _highest(gains: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(-gains, kind="stable")[:count]
