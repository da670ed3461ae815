"""Finding a column that gives the label away, as one does that was filled in after the outcome.

A column gives a class away if a short rule on it alone picks out that class among the labelled rows: a few of its
values, a range, or a few words. A column of near-unique values has no short rule. This needs no model.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable

import numpy as np
import pandas as pd

from askless.features import Column
from askless.study.learning.training_set import TrainingSet
from askless.study.pool.copies import cell_hashes
from askless.study.pool.features import fixed_sample
from askless.study.pool.pool import Pool
from askless.study.workspace import Workspace
from askless.wording import listing

# These were set by hand. A side is the rows of a class, or all the others.
_FEWEST_ROWS = 10  # On each side. Chance splits 10 from 10 in one column of about 100,000.
_MOST_WRONG = 0.1  # The rule's mistakes, as a share of the smaller side.
_ROWS_PER_VALUE = 5  # Each value in a rule must stand for this many rows of the smaller side, and each word for twice.
_MOST_VALUES = 8
_MOST_WORDS = 3
_MOST_LABELS = 2_000
_MOST_REMARKS = 3


def leaks(workspace: Workspace, training: TrainingSet) -> list[str]:
    """A sentence for each column that gives the label away, the plainest first."""
    settings = training.settings
    # A study's only column is meant to give the label away.
    if len(settings.used) < 2 or len(training.seen) < 2 or len(training.rows) < 2 * _FEWEST_ROWS:
        return []
    pool = workspace.pools.pool(training.origins, settings)
    examined = _examined(pool, training)
    codes = training.codes[examined]
    counts = np.bincount(codes)
    smaller_sides = np.minimum(counts, len(codes) - counts)
    judged = np.flatnonzero(smaller_sides >= _FEWEST_ROWS)
    if not len(judged):
        return []
    is_of_class = codes[:, None] == judged
    values = pool.values(training.rows[examined], settings.used)
    found = []
    for column, (_, cells) in zip(settings.used, values.items(), strict=True):
        mistakes = _mistakes(column, cells, is_of_class, smaller_sides[judged])
        given_away = mistakes <= _MOST_WRONG * smaller_sides[judged]
        if given_away.any():
            is_whole = given_away.sum() >= len(training.seen) - 1
            names = None if is_whole else [settings.classes.names[code] for code in judged[given_away]]
            wrong = int(mistakes[given_away].max())
            found.append(((-given_away.sum(), wrong), _remark(column.name, names, wrong, len(codes))))
    found.sort(key=lambda ranked: ranked[0])
    return [remark for _, remark in found[:_MOST_REMARKS]]


def _examined(pool: Pool, training: TrainingSet) -> np.ndarray:
    """Places among the labels. Of a pool in its file, rows that have been read already are taken if they are enough."""
    places = np.arange(len(training.rows))
    if pool.on_disk:
        in_sample = np.flatnonzero(np.isin(training.rows, fixed_sample(len(pool), training.settings.seed)))
        if len(in_sample) >= _MOST_LABELS // 4:
            places = in_sample
    return np.sort(np.random.default_rng(training.settings.seed).permutation(places)[:_MOST_LABELS])


def _remark(column: Hashable, classes: list[Hashable] | None, wrong: int, rows: int) -> str:
    """A question, since the labels cannot tell a leak from a column that is simply very good."""
    what = "the label" if classes is None else f"whether a row is {listing(classes, 3)}"
    extent = f"all but {wrong:,} of" if wrong else "all"
    return (
        f"The column {column!r} alone gives away {what}, in {extent} {rows:,} labelled rows. Is it filled in only "
        "once the label is known? If so, ignore it, with --ignore or ignore=, since new rows will not have it."
    )


def _mistakes(column: Column, cells: pd.Series, is_of_class: np.ndarray, smaller_sides: np.ndarray) -> np.ndarray:
    """For each column of `is_of_class`, the fewest rows that a short rule gets wrong."""
    rules = [_by_values(cells, is_of_class, np.minimum(smaller_sides // _ROWS_PER_VALUE, _MOST_VALUES))]
    if cells.dtype.kind in "fM":
        ranks = pd.factorize(cells.to_numpy(), sort=True)[0] + 1
        rules += [_by_range(ranks, is_of_class), _by_range(ranks, ~is_of_class)]
    if column.is_prose:
        has_word = _word_table(cells)
        most_words = np.minimum(smaller_sides // (2 * _ROWS_PER_VALUE), _MOST_WORDS)
        for sides in (is_of_class, ~is_of_class):
            rules.append(np.array([_by_words(has_word, *pair) for pair in zip(sides.T, most_words, strict=True)]))
    return np.min(rules, axis=0)


def _by_values(cells: pd.Series, is_of_class: np.ndarray, most_values: np.ndarray) -> np.ndarray:
    """The rule names a few values, of which a gap is one, for either side."""
    gains = _gains(pd.factorize(cell_hashes(cells))[0], is_of_class)
    mistakes = []
    for side, side_gains in ((is_of_class, gains), (~is_of_class, -gains)):
        best = -np.sort(-side_gains.clip(min=0), axis=0)[:_MOST_VALUES]
        allowed = np.arange(len(best))[:, None] < most_values
        mistakes.append(side.sum(axis=0) - np.sum(best * allowed, axis=0))
    return np.minimum(*mistakes)


def _by_range(ranks: np.ndarray, is_on_side: np.ndarray) -> np.ndarray:
    """The rule names one range of numbers or dates, and may add the gaps, whose rank is 0."""
    gains = _gains(ranks, is_on_side)
    totals = np.cumsum(gains, axis=0)
    best_range = np.max(totals - np.minimum.accumulate(totals, axis=0), axis=0)
    return is_on_side.sum(axis=0) - best_range - gains[0].clip(min=0)


def _gains(places: np.ndarray, is_on_side: np.ndarray) -> np.ndarray:
    """Values by classes: the rows that a rule gets right by naming the value, less those that it gets wrong."""
    return np.column_stack([np.bincount(places, np.where(side, 1, -1)) for side in is_on_side.T])


def _by_words(has_word: np.ndarray, is_on_side: np.ndarray, most_words: int) -> int:
    """The rule names a few words, chosen greedily, of which a text must have one."""
    gains = np.where(is_on_side, 1, -1).astype(np.float32)
    mistakes = int(is_on_side.sum())
    for _ in range(most_words):
        by_word = gains @ has_word
        if by_word.max(initial=0) <= 0:
            break
        mistakes -= int(by_word.max())
        gains *= 1 - has_word[:, by_word.argmax()]
    return mistakes


def _word_table(cells: pd.Series) -> np.ndarray:
    """Texts by their commonest words, 1 where a text has the word. Of a long text, the two ends are read."""
    ends = (text if len(text) < 400 else f"{text[:200]} {text[-200:]}" for text in cells.fillna("").str.lower())
    texts = [dict.fromkeys(re.findall(r"\w+", text)) for text in ends]
    commonest = Counter(word for text in texts for word in text).most_common(1_000)
    places = {word: place for place, (word, _) in enumerate(commonest)}
    has_word = np.zeros((len(texts), len(places)), np.float32)
    for row, text in enumerate(texts):
        has_word[row, [places[word] for word in text if word in places]] = 1
    return has_word
