"""Labels, skips and taking them back. Each call is one transaction."""

from __future__ import annotations

import time
from collections.abc import Hashable, Sequence

from askless.errors import AsklessError
from askless.study.results import ConflictError, Step
from askless.study.state.state import State
from askless.study.store.records import SKIPPED, UNANSWERED, Answer, Entry
from askless.study.store.store import Store
from askless.wording import listing

_GRACE = 300  # seconds for which whoever undoes an answer holds its question, if that was on lease


def tell(store: Store, given: Sequence[tuple[int, Hashable, int]], replace: bool, asker: str) -> Step:
    """Record each (row, id, class code or SKIPPED)."""
    with store.writing() as state:
        names = state.settings.classes.names
        answers: dict[int, Answer] = {}
        for row, id, code in given:
            earlier = answers.setdefault(row, Answer(row, id, code, state.source(row))).code
            if earlier != code:
                both = " and ".join("skipped" if one == SKIPPED else repr(names[one]) for one in (earlier, code))
                raise AsklessError(f"The row {id!r} is given twice, as {both}. Keep one of them.")
        changes = [answer for answer in answers.values() if _is_news(state, answer)]
        corrected = {answer.id: names[state.labels[answer.row]] for answer in changes if answer.row in state.labels}
        if corrected and not replace:
            stored = listing(f"{id}: {label}" for id, label in corrected.items())
            raise ConflictError(f"Other labels are stored already ({stored}). Replace them on purpose.", corrected)
        unchanged = [answer.id for answer in answers.values() if not _is_news(state, answer)]
        if changes:
            store.append(Entry("tell", asker, changes))
        return _step(names, changes, corrected, unchanged)


def undo(store: Store, asker: str) -> Step:
    with store.writing() as state:
        if not state.undoable[asker]:
            raise AsklessError("There is nothing to undo: no label or skip of yours is left to take back.")
        entry, names = state.undoable[asker][-1], state.settings.classes.names
        taken_back, restored, corrected, unchanged = [], [], {}, []
        for answer in entry.answers:
            standing = state.standings[answer.row]
            if standing.step != entry.step:
                unchanged.append(answer.id)
                continue
            taken_back.append(answer)
            restored.append(standing.previous.answer if standing.previous else answer._replace(code=UNANSWERED))
            if restored[-1].code >= 0:
                corrected[answer.id] = names[restored[-1].code]
        store.append(Entry("undo", asker, restored, undoes=entry.step))
        reopened = [state.waiting[answer.row] for answer in restored if answer.row in state.waiting]
        store.pose([old._replace(asker=asker, expires=time.time() + _GRACE) for old in reopened if old.expires])
        return _step(names, taken_back, corrected, unchanged)


def _is_news(state: State, answer: Answer) -> bool:
    """A skip never erases a label."""
    return answer.row not in state.standings if answer.code == SKIPPED else state.labels.get(answer.row) != answer.code


def _step(
    names: Sequence[Hashable], answers: Sequence[Answer], corrected: dict[Hashable, Hashable], unchanged: list[Hashable]
) -> Step:
    told = {answer.id: names[answer.code] for answer in answers if answer.code >= 0}
    return Step(told, [answer.id for answer in answers if answer.code == SKIPPED], corrected, unchanged)
