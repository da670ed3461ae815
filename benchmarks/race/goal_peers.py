"""The goals' peers: a forest on random labels, with MAPIE, BARGAIN or PPI++ for the guarantee.

Each function gives a result for every set-up that it tries, and the benchmark takes the best for each table.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from BARGAIN import BARGAIN_A, BARGAIN_P, Oracle, Proxy
from mapie.risk_control import BinaryClassificationController, BinaryRisk, FWERFixedSequenceTesting
from ppi_py import ppi_mean_pointestimate
from race.peers import encoder
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import KFold

CONFIDENCE = 0.95
THRESHOLDS = np.linspace(0, 0.99, 100)
LEFT_WRONG = BinaryRisk(lambda right, decided: (decided == 1) & (right == 0), lambda right, _: right >= 0, False)


class Forest:
    """Learns from the first rows of a pool, which is in random order."""

    def __init__(self, pool: pd.DataFrame, labels: np.ndarray, seed: int, is_text: bool) -> None:
        if is_text:
            words = TfidfVectorizer(min_df=2, sublinear_tf=True).fit(_texts(pool))
            self.encode = lambda rows: words.transform(_texts(rows))
        else:
            self.encode = encoder().fit(pool).transform
        self.features = self.encode(pool)
        self.labels = labels
        self.seed = seed
        self._models: dict[int, RandomForestClassifier] = {}

    def fit(self, rows: np.ndarray) -> RandomForestClassifier:
        return RandomForestClassifier(random_state=self.seed).fit(self.features[rows], self.labels[rows])

    def judged(self, taught: int, features: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """After so many labels, its confidence on some rows, and whether it is right."""
        if taught not in self._models:
            self._models[taught] = self.fit(np.arange(taught))
        model = self._models[taught]
        probabilities = model.predict_proba(features)
        return probabilities.max(axis=1), model.classes_[probabilities.argmax(axis=1)] == labels

    def on_the_rest(self, taught: int) -> tuple[np.ndarray, np.ndarray]:
        return self.judged(taught, self.features[taught:], self.labels[taught:])


def accuracy(forest: Forest, level: float) -> Iterator[tuple[str, int, float]]:
    """For each set-up: its name, all the labels that it took, and the share of the pool that is right."""
    rows = len(forest.labels)
    for taught in (size for size in (100, 250, 600) if size < rows / 2):
        confidences, right = forest.on_the_rest(taught)
        target = 1 - (1 - level) * rows / len(right)
        cascade = BARGAIN_A(
            _Proxy(confidences), _Oracle(right), target, 1 - CONFIDENCE, verbose=False, seed=forest.seed
        )
        asked = np.array(cascade.process(np.arange(len(right)), return_oracle_usage=True)[1])
        yield f"BARGAIN {taught}", taught + asked.sum(), 1 - np.sum(~right & ~asked) / rows
        for checked in (size for size in (100, 200, 400) if taught + size < 0.8 * rows):
            allowed = (1 - level) * rows / (len(right) - checked)
            threshold = _mapie(confidences[:checked], right[:checked], LEFT_WRONG, allowed, starts=1)
            asked = (confidences < threshold) | (np.arange(len(right)) < checked)
            yield f"MAPIE {taught}+{checked}", taught + asked.sum(), 1 - np.sum(~right & ~asked) / rows


def route(
    forest: Forest, level: float, budget: int, new_rows: pd.DataFrame, truth: np.ndarray
) -> Iterator[tuple[str, float, float]]:
    """For each set-up: its name, the share of new rows that it refers, and the share of the others that are right."""
    new_features = forest.encode(new_rows)
    for taught in (budget // 3, budget // 2, 2 * budget // 3):
        confidences, right = forest.on_the_rest(taught)
        checked = budget - taught
        thresholds = {
            f"MAPIE {taught}, {starts} starts": _mapie(
                confidences[:checked], right[:checked], "precision", level, starts
            )
            for starts in (3, 10)
        }
        thresholds[f"BARGAIN {taught}"] = _bargain(confidences, right, level, checked, forest.seed)
        new_confidences, new_right = forest.judged(taught, new_features, truth)
        for name, threshold in thresholds.items():
            decided = new_confidences >= threshold
            yield name, 1 - decided.mean(), new_right[decided].mean() if decided.any() else 1.0


def ppi_shares(forest: Forest, classes: list[str], budget: int) -> np.ndarray:
    """PPI++, with a forest that is cross-fitted on five folds of the labelled rows."""
    guesses = np.zeros((len(forest.labels), len(classes)))
    for taught, held_out in KFold(5).split(np.arange(budget)):
        model = forest.fit(taught)
        columns = pd.Index(classes).get_indexer(model.classes_)
        probabilities = model.predict_proba(forest.features)
        guesses[np.ix_(held_out, columns)] = probabilities[held_out]
        guesses[budget:, columns] += probabilities[budget:] / 5
    known = 1.0 * (forest.labels[:budget, None] == np.array(classes))
    others = [
        ppi_mean_pointestimate(answers, guessed[:budget], guessed[budget:]).item() if answers.any() else 0.0
        for answers, guessed in zip(known.T, guesses.T, strict=True)
    ]
    return np.array(others)


def _mapie(confidences: np.ndarray, right: np.ndarray, risk: BinaryRisk | str, target: float, starts: int) -> float:
    """The lowest threshold that learn-then-test finds safe, or infinity."""
    controller = BinaryClassificationController(
        lambda scores: np.column_stack([1 - scores, scores]),
        risk,
        target,
        confidence_level=CONFIDENCE,
        best_predict_param_choice="recall",
        list_predict_params=THRESHOLDS,
        fwer_method=FWERFixedSequenceTesting(starts),
    )
    with warnings.catch_warnings(action="ignore"):  # that no threshold is safe, or that the risk is not monotone
        controller.calibrate(confidences, right.astype(int))
    return float(np.min(controller.valid_predict_params, initial=np.inf))


def _bargain(confidences: np.ndarray, right: np.ndarray, level: float, budget: int, seed: int) -> float:
    """The confidence down to which BARGAIN accepts whole twentieths of the rows, or infinity."""
    search = BARGAIN_P(_Proxy(confidences), _Oracle(right), 1 - CONFIDENCE, level, budget, seed=seed)
    surest_first = np.argsort(confidences)[::-1]
    is_accepted = np.isin(surest_first, search.process(np.arange(len(right))))
    step = len(right) // 20
    accepted = np.argmin(np.append(is_accepted, False)) // step * step
    return np.inf if not accepted else 0.0 if accepted + step > len(right) else confidences[surest_first[accepted - 2]]


class _Proxy(Proxy):
    """The forest, which always says that it is right. Records are row numbers."""

    def __init__(self, confidences: np.ndarray) -> None:
        super().__init__(verbose=False)
        self.confidences = confidences

    def get_preds_and_scores(self, _: np.ndarray, records: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.ones(len(records)), self.confidences[records]


class _Oracle(Oracle):
    def __init__(self, right: np.ndarray) -> None:
        super().__init__(verbose=False)
        self.right = 1.0 * right

    def get_pred(self, records: np.ndarray, _: object = None) -> np.ndarray:
        return self.right[np.asarray(records, int)]

    def is_answer_correct(self, _: np.ndarray, records: np.ndarray, __: np.ndarray) -> np.ndarray:
        return self.right[records]


def _texts(rows: pd.DataFrame) -> pd.Series:
    return rows.fillna("").astype(str).agg(" ".join, axis=1)
