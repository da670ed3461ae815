"""Choosing between a new row and a second opinion on a label that is in doubt."""

from __future__ import annotations

import numpy as np

from askless.goals import StatedGoal
from askless.study.learning.fit_cache import TooFewLabels
from askless.study.learning.weighing import Weighed
from askless.study.loop.candidates import Chooser
from askless.study.state.state import State

_MOST_ANSWERS = 7  # A row that is still in doubt after so many is for the owner to settle. Chosen by judgement.
_LEAST_DOUBT = 0.01  # A row whose worth at equal costs is lower is not asked about again. Chosen by judgement.
_LABEL_SHARE = 0.2  # Enough for a person to be asked about each label that the model overrules. Chosen by judgement.
_TEACHING = 0.25  # The weight of what a new row teaches. In benchmarks/votes.py, 1 does a little worse than 0.


def open_to_doubt(state: State, person: str) -> list[int]:
    """The labelled rows on which the model may send for this person's opinion.

    A row that tests the model is never among them. Asking again only where the model disagrees would flatter it.
    """
    settings = state.settings
    answers = state.answers
    if not person or isinstance(settings.goal, StatedGoal) or settings.strategy != "value":
        return []
    opinions = state.second_opinions
    taken = {row for (row, whose), question in opinions.waiting.items() if whose == person or question.held()}
    tests = {row for row, question in state.questions.by_row.items() if question.is_drawn}
    tests.update(state.moves.rows, *(audit.rows for audit in state.audits.all))
    unsettled = (row for row in answers.voted - taken - tests if not answers.is_settled(row))
    people = ((row, answers.answered_by(row)) for row in unsettled)
    return sorted(row for row, answered in people if person not in answered and len(answered) < _MOST_ANSWERS)


def doubted_rows(chooser: Chooser, rows: list[int], count: int) -> list[int]:
    """Those of `rows` that are among the `count` questions most worth asking, beside the chooser's new rows.

    A question is worth the expected cost of its row's decision. A new row also teaches the model about the rows that
    have no label, and so is worth more while those are many.
    """
    training = chooser.training
    try:
        weighed = chooser.workspace.fits.weighed(training) if rows else None
    except TooFewLabels:  # The chooser warns of it.
        weighed = None
    if weighed is None:
        return []
    costs = training.settings.matrix
    worth = _worth(weighed, costs)
    is_open = np.isin(weighed.rows, rows) & (_worth(weighed, 1 - np.eye(len(costs))) > _LEAST_DOUBT)
    worth = worth[is_open]
    order = np.argsort(-worth, kind="stable")[:count]

    rivals = np.zeros(count)
    probabilities = chooser.scores.calibrated if chooser.count else None
    if probabilities is not None:
        best = np.sort(_regrets(probabilities[chooser.view.candidates], costs).min(axis=1))[::-1][: chooser.count]
        unlabelled = sum(origin.rows for origin in training.origins.values()) - len(training.rows)
        rivals[: len(best)] = best * (1 + _TEACHING * np.log1p(unlabelled / len(training.rows)))
    # The best second opinion takes the place of the weakest new row, and so on.
    wins = worth[order] > rivals[::-1][: len(order)]
    return weighed.rows[is_open][order[wins]].tolist()


def _worth(weighed: Weighed, costs: np.ndarray) -> np.ndarray:
    """The regret of each row's cheapest decision and, in part, of its label, which the model goes on learning from."""
    regrets = _regrets(weighed.beliefs, costs)
    of_label = regrets[np.arange(len(regrets)), weighed.codes]
    return (1 - _LABEL_SHARE) * regrets.min(axis=1) + _LABEL_SHARE * of_label


def _regrets(probabilities: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """n by K: how much more each decision is expected to cost than the right one."""
    return probabilities @ (costs - costs.min(axis=0)).T
