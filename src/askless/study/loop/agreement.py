"""People's votes, and how far they agree. Neither takes the table or a model."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from askless.quality.alpha import alpha, coincidences
from askless.quality.reliability import Votes
from askless.study.agreement import Agreement
from askless.study.loop.lookup import id_index
from askless.study.seeds import Purpose, generator
from askless.study.state.answers import Vote
from askless.study.state.second_opinions import DOUBT
from askless.study.state.state import State
from askless.tables import name_key

_TRUTH = (
    "The truth is taken to be the label that people gave: the settled one, or else the one that their votes favour. "
    "The model has no say in it, and people's own mistakes are not seen."
)


def truth(state: State) -> str:
    """What audits and goals take as the truth, where that needs saying."""
    return _TRUTH if state.answers.voted else ""


def votes(state: State, by: str | None) -> pd.DataFrame:
    """The labels that count, oldest first: everyone's, or one person's."""
    answers = state.answers
    found = [vote for row in answers.votes for vote in answers.counting(row)]
    if by is not None:
        name = answers.spelling(by)
        found = [vote for vote in found if vote.answer.by == name]
    found.sort(key=lambda vote: vote.step)
    codes = np.array([answers.code(vote) for vote in found], np.intp)
    columns = {
        "by": pd.Series([vote.answer.by for vote in found], dtype=object),
        "label": state.settings.classes.labels(codes),
        "time": pd.to_datetime([state.entries[vote.step - 1].time for vote in found], utc=True, format="ISO8601"),
        "final": np.array([vote.answer.kind == "final" for vote in found], bool),
        "note": pd.Series([state.note(vote.answer.id, vote.answer.by) for vote in found], dtype=object),
    }
    return pd.DataFrame(columns).set_axis(id_index(state, [vote.answer.id for vote in found]))


def agreement(state: State) -> Agreement:
    answers = state.answers
    shared = sorted(row for row in answers.compared if len(answers.ballot(row)) > 1)
    is_census = len(shared) == state.rows
    sample = {row: ballot for row in shared if len(ballot := _impartial_votes(state, row, is_census)) > 1}
    counts = np.zeros((len(sample), len(state.settings.classes)))
    for place, ballot in enumerate(sample.values()):
        np.add.at(counts[place], [answers.code(vote) for vote in ballot], 1)
    found = alpha(counts, generator(state.settings.seed, Purpose.AGREEMENT))
    value, low, high = found or (None, None, None)
    all_votes = answers.as_arrays(shared)
    return Agreement(
        alpha=value,
        low=low,
        high=high,
        rows=len(sample),
        undrawn=0 if is_census else len(sample.keys() - state.second_opinions.drawn.keys()),
        overlap=state.settings.overlap,
        people=_people(state, all_votes),
        confusions=_confusions(state, all_votes),
        disputes=_disputes(state, sorted(answers.disputed)),
    )


def _impartial_votes(state: State, row: int, is_census: bool) -> Sequence[Vote]:
    """A row's votes, without those that were sought because it is hard."""
    ballot = state.answers.ballot(row)
    asked = state.second_opinions.asked.get(row, {})
    if is_census or row in state.second_opinions.drawn:
        kept = 2
    else:
        first = state.questions.by_row.get(row)
        if first and (first.source != "random" or first.is_drawn):
            return ()
        kept = 0
    # A question is closed by the next vote, whoever gives it.
    doubted_at = min((question.step or 0 for question in asked.values() if question.purpose == DOUBT), default=np.inf)
    return [vote for place, vote in enumerate(ballot) if place < kept or vote.step <= doubted_at]


def _people(state: State, shared: Votes) -> pd.DataFrame:
    answers = state.answers
    names = answers.names
    given = pd.Series([vote.answer.by for row in answers.votes for vote in answers.ballot(row)], dtype=object)
    counts = shared.counts()
    others = counts.sum(axis=1)[shared.places] - 1
    agreeing = (counts[shared.places, shared.codes] - 1) / others
    compared = np.bincount(shared.people, minlength=len(names))
    reliability = answers.reliability(())
    has_shared = np.where(compared > 0, 1.0, np.nan)
    columns = {
        "votes": given.value_counts().reindex(names, fill_value=0).to_numpy(),
        "shared": compared,
        "agreement": has_shared * np.bincount(shared.people, agreeing, len(names)) / np.maximum(compared, 1),
        "reliability": has_shared * (reliability.accuracies @ reliability.shares),
    }
    people = pd.DataFrame(columns, pd.Index(names, name="by", dtype=object))
    return people[people["votes"] > 0].sort_index(key=lambda index: index.map(name_key))


def _confusions(state: State, shared: Votes) -> pd.DataFrame:
    counts = shared.counts()
    pairs = np.triu(coincidences(counts), 1)
    first, second = np.nonzero(pairs > 0)
    has_vote = (counts > 0).astype(float)
    classes = state.settings.classes
    columns = {
        "class": classes.labels(first),
        "other": classes.labels(second),
        "rows": (has_vote.T @ has_vote)[first, second].astype(int),
        "share": pairs[first, second] / (pairs.sum() or 1),
    }
    return pd.DataFrame(columns).sort_values("share", ascending=False, kind="stable", ignore_index=True)


def _disputes(state: State, rows: list[int]) -> pd.DataFrame:
    answers = state.answers
    classes = state.settings.classes
    codes = np.array([state.labels[row] for row in rows], np.intp)
    beliefs = answers.reliability(state.audit_rows).beliefs(answers.as_arrays(rows))
    ballots = [{vote.answer.by: classes.names[answers.code(vote)] for vote in answers.ballot(row)} for row in rows]
    columns = {
        "label": classes.labels(codes),
        "confidence": beliefs[np.arange(len(rows)), codes],
        "votes": pd.Series(ballots, dtype=object),
    }
    ids = id_index(state, [state.standings[row].answer.id for row in rows])
    return pd.DataFrame(columns).set_axis(ids).sort_values("confidence", kind="stable")
