"""The second opinions that take no model to choose: on rows that were skipped, and for the agreement figure."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from itertools import chain

import numpy as np

from askless.study.loop.claims import Claims, Hold
from askless.study.people import ANYONE, person_of
from askless.study.pool.ids import Ids
from askless.study.seeds import Purpose, generator, sample_except
from askless.study.state.second_opinions import OVERLAP, SKIPPED
from askless.study.state.state import State
from askless.study.store.records import Question
from askless.study.store.store import Store
from askless.study.workspace import Workspace

_MOST_SKIPS = 3  # A row that so many people have skipped is offered to no more. Chosen by judgement.


def hand_out(workspace: Workspace, count: int, hold: Hold) -> None:
    """Give a person the rows that wait for one more, until they have `count` open questions."""
    store = workspace.store

    def prepare() -> tuple[int, Ids]:
        with store.reading() as state:
            setup_step = state.setup_step
        return setup_step, workspace.current_pool().ids

    def commit(state: State, prepared: tuple[int, Ids]) -> bool | None:
        setup_step, ids = prepared
        if state.setup_step != setup_step:
            return None
        own = {question.row for question in Claims.of(state, hold.asker).own}
        wanted = max(count - len(own), 0)
        person = person_of(hold.asker)
        skipped = ((row, SKIPPED) for row in skipped_by_others(state, person))
        drawn = chain(list(state.second_opinions.drawn), _draw(store, state, ids, wanted))
        overlapping = ((row, OVERLAP) for row in drawn if _lacks_a_person(state, row, person))
        offers = (offer for offer in chain(skipped, overlapping) if offer[0] not in state.audit_rows)
        for row, purpose in offers if wanted else ():
            if row not in own:
                own.add(row)
                store.put_questions([question_for(state, row, ids.at([row])[0], purpose, hold)])
            if len(own) == count:
                break
        return True

    store.retrying(prepare, commit)


def skipped_by_others(state: State, person: str) -> Iterator[int]:
    """The rows that named people have skipped, and that neither this person nor anyone else has been given since."""
    for skip in state.skipped():
        skippers = state.answers.answered_by(skip.row)
        is_open = not skippers & {"", person} and len(skippers) < _MOST_SKIPS
        if is_open and not state.second_opinions.holders(skip.row):
            yield skip.row


def question_for(state: State, row: int, id: Hashable, purpose: str, hold: Hold) -> Question:
    """A second opinion, or the row's first question if nobody has that."""
    first = state.waiting.get(row)
    is_first = row not in state.standings and not (first and (first.held() or first.is_drawn))
    source = "random" if purpose == OVERLAP else "asked"
    by = "" if is_first else person_of(hold.asker)
    return Question(row, id, state.questions_asked + 1, source, None, hold.asker, hold.expiry(), None, purpose, by)


def _lacks_a_person(state: State, row: int, person: str) -> bool:
    """Whether fewer than two people have labelled a row or hold it, and this person could be another."""
    voters = len(state.answers.ballot(row))
    if voters > 1:
        return False
    answered = state.answers.answered_by(row)
    holders = state.second_opinions.holders(row)
    if person in answered | holders or len(answered) - voters >= _MOST_SKIPS:
        return False
    first = state.questions.by_row.get(row)
    if first and first.held():
        holder = person_of(first.asker)
        if row in state.waiting and holder in (person, ""):  # A label without a name would settle the row.
            return False
        if holder not in {person, "", *answered}:
            holders.add(holder)
    return voters + len(holders) < 2


def _draw(store: Store, state: State, ids: Ids, wanted: int) -> Iterator[int]:
    """Draw rows one by one, until they are the overlap's share of the questions, with `wanted` more of those.

    They come from the whole table, labelled or not. The rows that `ask` chooses are hard, and those it leaves are easy.
    """
    drawn = state.second_opinions.drawn
    questions = max(len(state.questions.by_row), len(state.answers.voted) + len(state.waiting))
    due = round(state.settings.overlap * min(questions + wanted, state.rows))
    while len(drawn) < due:
        rng = generator(state.settings.seed, Purpose.OVERLAP, len(drawn))
        (row,) = sample_except(state.rows, np.array(sorted(drawn), np.intp), 1, rng).tolist()
        chance = 1 / (state.rows - len(drawn))
        store.put_questions([Question(row, ids.at([row])[0], 0, "random", None, "", None, chance, OVERLAP, ANYONE)])
        yield row
