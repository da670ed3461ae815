"""The present state of a study, which follows from replaying its history."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from askless.quality.audit import Audit
from askless.study.store.records import SKIPPED, Answer, Draw, Entry, Origin, Question
from askless.study.store.settings import Settings


class Standing(NamedTuple):
    """A row's answer, the step that gave it, and what an undo of that step goes back to."""

    answer: Answer
    step: int
    previous: Standing | None


@dataclass
class Auditing:
    """An audit, and what it takes to tell whether its decisions are still the study's.

    Attributes:
        rows: Those drawn, in order.
        basis: The state's, when it was planned.
        changed: Each other row whose label has changed since, with the step that gave the label it had (0 for none).
    """

    plan: Audit
    basis: tuple[Any, ...]
    rows: dict[int, None] = field(default_factory=dict)
    changed: dict[int, int] = field(default_factory=dict)


class State:
    """Rows go by their position in the pool, and classes by their code.

    Attributes:
        labels: Each labelled row's class, oldest first.
        standings: Each labelled or skipped row's answer.
        waiting: The questions whose rows have no answer, whether or not anyone still holds them.
        answered: The questions that have an answer, audits aside.
        taught: The last step that changed what the model learns from, or how it decides.
        undoable: Each asker's tells that have not been taken back.
        known: For each id that the history mentions, its row and the id itself, which spares reading the table.
    """

    settings: Settings

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.origins: dict[int, Origin] = {}
        self.rows = self.taught = self.questions_asked = 0
        self.labels: dict[int, int] = {}
        self.standings: dict[int, Standing] = {}
        self.questions: dict[int, Question] = {}
        self.waiting: dict[int, Question] = {}
        self.answered: dict[int, Question] = {}
        self.notes: dict[Hashable, str] = {}
        self.audits: list[Auditing] = []
        self.undoable: dict[str, list[Entry]] = defaultdict(list)
        self.known: dict[Hashable, tuple[int, Hashable]] = {}
        self.last_snapshot: int | None = None

    @property
    def revision(self) -> int:
        return len(self.entries)

    @property
    def basis(self) -> tuple[Any, ...]:
        """What decisions depend on, other than labels."""
        return self.rows, self.settings.basis

    @property
    def live_audit(self) -> Auditing | None:
        """The latest audit, unless it is stale."""
        audit = self.audits[-1] if self.audits else None
        return audit if audit and not audit.changed and audit.basis == self.basis else None

    @property
    def audit_rows(self) -> dict[int, None]:
        """The rows that the latest audit drew."""
        return self.audits[-1].rows if self.audits else {}

    def open_audit_rows(self) -> list[int]:
        return [row for row in self.audit_rows if row not in self.standings]

    def asked(self) -> list[Question]:
        """The unanswered questions of `ask`, held or not, without those whose row the audit has drawn since."""
        drawn = self.audit_rows
        return [question for row, question in self.waiting.items() if question.source != "audit" and row not in drawn]

    def open_rows(self) -> list[int]:
        """The questions that any asker holds, and then the open audit rows."""
        return [question.row for question in self.asked() if question.held()] + self.open_audit_rows()

    def answered_rows(self) -> np.ndarray:
        """Those labelled or skipped."""
        return np.fromiter(self.standings, np.intp, len(self.standings))

    def skipped(self) -> list[Answer]:
        return [standing.answer for standing in self.standings.values() if standing.answer.code == SKIPPED]

    def training(self) -> dict[int, int]:
        """The labels that the model may learn from: all but the answers to an audit of its decisions."""
        audit = self.live_audit
        return {row: code for row, code in self.labels.items() if row not in audit.rows} if audit else self.labels

    def source(self, row: int) -> str:
        """How a row that is being answered now was chosen."""
        if row in self.audit_rows:
            return "audit"
        if row in self.standings:
            return self.standings[row].answer.source
        return self.questions[row].source if row in self.questions else "volunteered"

    def apply(self, entry: Entry) -> None:
        self.entries.append(entry)
        if entry.settings:
            if entry.step == 1 or entry.settings.basis != self.settings.basis:
                self.taught = entry.step
            self.settings = entry.settings
        if entry.origin:
            self.origins[entry.step] = entry.origin
            self.rows += entry.origin.rows
            self.taught = entry.step
        for answer in entry.answers:
            self._answer(answer, entry)
        if entry.action == "tell":
            self.undoable[entry.asker].append(entry)
        elif entry.action == "undo":
            self.undoable[entry.asker].pop()
        if entry.note:
            self.notes[entry.note.id] = entry.note.text
            self.known[entry.note.id] = entry.note.row, entry.note.id
        if entry.draw:
            self._draw(entry.draw)

    def pose(self, question: Question) -> None:
        self.questions[question.row] = question
        self.known[question.id] = question.row, question.id
        self.questions_asked = max(self.questions_asked, question.number)
        self._file(question.row)

    def _answer(self, answer: Answer, entry: Entry) -> None:
        row, before = answer.row, self.standings.get(answer.row)
        after = before.previous if before and entry.undoes else Standing(answer, entry.step, before)
        self.known[answer.id] = row, answer.id
        if after:
            self.standings[row] = after
        else:
            del self.standings[row]
        self._file(row)
        if answer.code >= 0:
            self.labels[row] = answer.code
        else:
            self.labels.pop(row, None)
        if _labelled_at(before) == _labelled_at(after) or (row in self.audit_rows and self.live_audit):
            return
        self.taught = entry.step
        if self.audits and row not in self.audit_rows:
            # Undoing a stray label brings back the very decisions that were frozen, and with them the audit.
            changed = self.audits[-1].changed
            if changed.setdefault(row, _labelled_at(before)) == _labelled_at(after):
                del changed[row]

    def _file(self, row: int) -> None:
        """Put a row's question with those that are waiting, or answered, or neither."""
        if question := self.questions.get(row):
            self.waiting.pop(row, None)
            self.answered.pop(row, None)
            if row not in self.standings:
                self.waiting[row] = question
            elif self.standings[row].answer.source in ("asked", "random"):
                self.answered[row] = question

    def _draw(self, draw: Draw) -> None:
        if draw.plan:
            self.audits.append(Auditing(draw.plan, self.basis))
        self.audits[-1].rows = dict.fromkeys(self.audits[-1].plan.positions[: draw.drawn].tolist())


def _labelled_at(standing: Standing | None) -> int:
    return standing.step if standing and standing.answer.code >= 0 else 0
