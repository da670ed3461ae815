"""All rows that were drawn with known chances, as one series: by goals, by audits and by the random strategy.

Which of them count never depends on what their answers were.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from askless.quality.draws import Draws
from askless.quality.ledger import Ledger
from askless.quality.shares import usable_draws
from askless.study.state.state import State

# A row that a batch could not draw may be of any class. A batch that missed more than this share of the table would
# spoil the others, so it counts only if there are none. Chosen by judgement.
FEW_UNREACHED = 0.01


class _Batch(NamedTuple):
    """Draws, and the step at which they were made.

    Attributes:
        draws: Its `toggled` are all the rows that are known to have been outside its population.
        unreached: How many more it could not draw: copies, or referred rows.
    """

    step: int
    draws: Draws
    unreached: int = 0


def all_draws(state: State, with_live_audit: bool = True) -> tuple[Ledger, int]:
    """The ledger with every batch that speaks of today's table, and the most rows that one of them left unreached."""
    batches = sorted([*_of_goals(state), *_of_audits(state), *_of_random_questions(state)], key=attrgetter("step"))
    if state.live_audit and not with_live_audit:
        batches = [batch for batch in batches if batch.step != state.live_audit.step]
    ledger = state.ledger()
    usable = set(usable_draws(replace(ledger, draws=[batch.draws for batch in batches])))
    batches = [batch for batch in batches if batch.draws in usable]
    batches = [batch for batch in batches if batch.unreached <= FEW_UNREACHED * state.rows] or batches
    draws = []
    outside = np.empty(0, np.intp)
    for batch in batches:
        draws.append(replace(batch.draws, toggled=np.setxor1d(outside, batch.draws.toggled, assume_unique=True)))
        outside = batch.draws.toggled
    return replace(ledger, draws=draws), max((batch.unreached for batch in batches), default=0)


def _of_goals(state: State) -> Iterator[_Batch]:
    outside = np.empty(0, np.intp)
    for step, draws in state.moves.draws_by_step().items():
        outside = np.setxor1d(outside, draws.toggled, assume_unique=True)
        yield _Batch(step, replace(draws, toggled=outside))


def _of_audits(state: State) -> Iterator[_Batch]:
    """An audit that ended before its first answer is left out, and so is one whose strata took turns."""
    audits = state.audits.all
    ends = [*(audit.step for audit in audits[1:]), math.inf]
    for audit, end in zip(audits, ends, strict=False):
        votes = (state.standings[row] for row in audit.rows if row in state.standings)
        was_answered = any(vote.answer.source == "audit" and vote.step < end for vote in votes)
        if isinstance(audit.stored_plan.draws, Draws) and (was_answered or audit is state.live_audit):
            plan, _ = audit.plan(state.settings)
            draws = plan.class_draws(audit.drawn, len(state.settings.classes))
            yield _Batch(audit.step, draws, draws.table_rows - len(draws.toggled) - plan.rows)


def _of_random_questions(state: State) -> Iterator[_Batch]:
    """A question keeps only its chance, so the history is replayed for the rows that it could not have been."""
    asked = (question for question in state.questions.by_row.values() if question.source != "audit")
    questions = sorted(asked, key=attrgetter("number"))
    classes = state.settings.classes
    counts = np.full(len(classes.records), 1 / 2)  # of the answers to such questions so far, from Jeffreys's prior
    answered: set[int] = set()
    was_asked: set[int] = set()
    replayed = 0
    for (step, chance, purpose), group in groupby(questions, attrgetter("step", "chance", "purpose")):
        rows = [question.row for question in group]
        if step and chance and purpose == "teach":
            for answer in (answer for entry in state.entries[replayed:step] for answer in entry.answers):
                if answer.kind == "undo" and answer.class_id is None:
                    answered.discard(answer.row)
                    continue
                answered.add(answer.row)
                if answer.source == "random" and answer.class_id is not None:
                    counts[answer.class_id] += 1
            replayed = step
            outside = np.array(sorted((answered | was_asked) - set(rows)), np.intp)
            table_rows = sum(origin.rows for added, origin in state.origins.items() if added <= step)
            size = round(len(rows) / chance)
            unreached = table_rows - len(outside) - size
            if unreached >= 0:  # Otherwise a question whose hold had ended could be drawn again.
                guess = classes.by_code(counts)
                yield _Batch(step, _uniform(np.array(rows), size, guess / guess.sum(), table_rows, outside), unreached)
        was_asked.update(rows)


def _uniform(rows: np.ndarray, size: int, guess: np.ndarray, table_rows: int, outside: np.ndarray) -> Draws:
    """Draws with equal chances from `size` rows, with the same `guess` for each."""
    return Draws(
        rows=rows,
        weights=size - np.arange(len(rows), dtype=float),
        heaviest=size,
        probabilities=np.tile(guess, (len(rows), 1)),
        totals=size * guess,
        variances=size**2 * guess * (1 - guess),
        falls=size * guess,
        scale=1.0,
        table_rows=table_rows,
        toggled=outside,
        drift=0.0,
    )
