"""The questions of a search for one class: the rows that are likeliest to have it, and some that explore."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from askless.querying import Round
from askless.study.learning.twins import are_copies_trusted
from askless.study.loop.candidates import Chooser
from askless.study.loop.view import VIEW_ROWS

# A pool that is too large to rank whole is ranked a sample at a time, and its best rows are kept for the next round.
# These bound the time of a round and the size of a move, and were set by hand.
_ROWS_PER_QUESTION = 20
_LEAST_ROWS_ON_DISK = 25_000  # Reading them takes a pass over the file, however few they are.
_SHORTLIST = 200
_FUSION = 60  # The usual constant of reciprocal rank fusion (Cormack and others, 2009).


def search(chooser: Chooser, code: int, exploring: int, shortlist: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """The chooser's questions, of which the last `exploring` explore; and of a large pool, the next shortlist.

    All of them explore while there is nothing to rank by.
    """
    count = chooser.count
    chooser = replace(chooser, view_rows=_view_rows(chooser), also_in_view=shortlist)
    view = chooser.view
    free = np.setdiff1d(np.arange(len(view.features)), view.taken, assume_unique=True)
    scores = _scores(chooser, code, free)
    if scores is None:
        scores = np.zeros(len(free))
        exploring = count
    turns = _turns(chooser, code)[free]
    order = np.lexsort((chooser.rng.random(len(free)), -scores, turns))
    ranked = free[order]
    # Copies of a find come before any exploring, and other copies after it.
    exploring = min(exploring, max(count - int(np.sum(turns < 0)), 0))
    picks = ranked[: count - exploring]
    others = ranked[len(picks) : max(int(np.sum(turns <= 0)), count)]
    picks = np.concatenate([picks, _explored(chooser, picks, others, exploring)])
    runners_up = ranked[~np.isin(ranked, picks)][:_SHORTLIST]
    return view.in_pool(picks), None if view.positions is None else view.in_pool(runners_up)


def _view_rows(chooser: Chooser) -> int:
    training = chooser.training
    pool = chooser.workspace.pools.pool(training.origins, training.settings)
    is_cheap = not any(column.is_prose for column in training.settings.used)
    least = _LEAST_ROWS_ON_DISK if pool.on_disk and is_cheap else VIEW_ROWS
    return max(least, _ROWS_PER_QUESTION * chooser.count)


def _scores(chooser: Chooser, code: int, free: np.ndarray) -> np.ndarray | None:
    """Higher for the likelier of the `free` places. None while there is nothing to go by.

    Under the default model, texts are ranked by a model of their words that is made for rare classes. Where there
    are other columns too, hints or a sentence model, its ranking is fused with that of the study's model.
    """
    training = chooser.training
    settings = training.settings
    fits = chooser.workspace.fits
    if code not in fits.known_classes(training):
        return None
    is_prose = [column.is_prose and settings.reads_embeddings for column in settings.used]
    rankings = []
    if any(is_prose) and code in training.seen:
        view = chooser.view
        places = np.concatenate([view.place(training.rows), free])
        ranker = fits.word_ranker(training)
        rankings.append(ranker.scores(view.in_pool(places), view.features[places], training.codes == code))
    knows_more = not rankings or settings.text_model or not all(is_prose) or fits.hints(training)
    if knows_more and chooser.scores.bold is not None:
        rankings.append(chooser.scores.bold[free, code])
    if len(rankings) < 2:
        return rankings[0] if rankings else None
    by_words, by_model = (np.searchsorted(np.sort(-scores), -scores, side="right") for scores in rankings)
    return _weight_of_words(chooser) / (_FUSION + by_words) + 1 / (_FUSION + by_model)


def _weight_of_words(chooser: Chooser) -> float:
    """Against the model's ranking. It is less than 1 as far as the model trusts the other columns more than texts."""
    likeness = chooser.scores.likeness
    share = 0 if likeness is None else min(likeness.share, 0.5)
    return share / (1 - share)


def _turns(chooser: Chooser, code: int) -> np.ndarray:
    """For each place in view: -1 for a copy of a find, 1 for a copy of any other taken or earlier row, and else 0.

    Copies that were asked together would make a few rows without a find look like many.
    """
    view = chooser.view
    training = chooser.training
    turns = np.zeros(len(view.features), np.intp)
    if not view.has_equal_rows:
        return turns
    features = chooser.workspace.fits.features(training)
    if not are_copies_trusted(features.keys, features.keys.at(training.rows), training.codes):
        return turns
    sets = view.equal_rows.sets
    alike = np.flatnonzero(np.bincount(sets)[sets] > 1)
    groups = np.arange(len(turns))
    groups[alike] = alike[features.copy_groups(view.in_pool(alike))]
    turns[(groups != np.arange(len(turns))) | np.isin(groups, groups[view.taken])] = 1
    turns[np.isin(groups, groups[view.place(training.rows[training.codes == code])])] = -1
    return turns


def _explored(chooser: Chooser, picks: np.ndarray, candidates: np.ndarray, count: int) -> np.ndarray:
    """`count` of the candidates, the more likely the less they are like any row that has been asked."""
    if not count:
        return picks[:0]
    from askless.querying.explore import explore  # loads Numba

    view = chooser.view
    training = chooser.training
    known = chooser.rng.permutation(np.concatenate([view.taken, picks]))
    if not len(known):
        return chooser.rng.choice(candidates, count, replace=False)
    round = Round(
        features=view.features,
        probabilities=None,
        candidates=candidates,
        labelled=known[:0],
        labels=training.codes[:0],
        costs=training.settings.matrix,
        rng=chooser.rng,
        pending=known,
    )
    return explore(round, candidates, count)
