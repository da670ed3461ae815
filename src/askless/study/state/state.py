"""The present state of a study, which follows from replaying its history."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from askless.quality.ledger import Ledger, Move
from askless.study.people import person_of
from askless.study.state.answers import AnswerState
from askless.study.state.audits import Audits, AuditState
from askless.study.state.hints import StoredHints
from askless.study.state.moves import Moves
from askless.study.state.questions import FROM_ASK, Questions
from askless.study.state.second_opinions import SecondOpinions
from askless.study.store.records import Answer, Entry, Origin, Question, Recipe
from askless.study.store.settings import Settings
from askless.tables import name_key


class Undoable(NamedTuple):
    """A step that its asker can take back, and the settings before it."""

    entry: Entry
    before: Settings


class State:
    """Rows go by their position in the pool, and classes by their code.

    Attributes:
        recipe: The recipe of the model, strategy and encoder that this process runs.
        origins: The tables of the pool, by the step that brought each.
        standings: The vote that stands on each labelled or skipped row.
        waiting: The questions whose rows have no answer, whether or not anyone still holds them.
        answered: The questions that have an answer, audits aside.
        notes: By a person's `name_key` and then by id, their remarks.
        live_audit: The latest audit, unless it is stale or withdrawn.
        hints: Those that were given to the study. The hints in its columns are read from the pool.
        hints_step: The last step that changed a hint, stored or in a column, other than by adding rows.
        training_step: The last step that changed the training labels, or anything else that a fit or a decision reads.
        basis_step: The last step that changed the rows, the classes (not their names), costs, columns, hints
            or goal, or that froze a model.
        setup_step: The same, but for stored hints. Until it moves, positions and codes keep their meaning.
        model_step: The last step that changed the rows, classes, columns or hints, and so what a fit would give.
        goal_step: The last step that changed the goal.
        columns_step: The last step that changed the columns that are learned from.
        unasked_step: The last step that changed the training labels other than by answering an open question of `ask`.
        relabelled: By step, the standing labels that a merge, or its undoing, gave to another class.
        undoable: Each asker's steps that can be taken back, by step and oldest first.
        known: For each id that the history mentions, its row and the id itself, which spares reading the table.
    """

    settings: Settings

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.entries: list[Entry] = []
        self.origins: dict[int, Origin] = {}
        self.rows = 0
        self.answers = AnswerState()
        self.standings = self.answers.standings
        self.questions = Questions(self.standings)
        self.waiting = self.questions.waiting
        self.answered = self.questions.answered
        self.second_opinions = SecondOpinions(self.answers)
        self.moves = Moves()
        self.audits = Audits()
        self.live_audit: AuditState | None = None
        self.notes: dict[str, dict[Hashable, str]] = {}
        self.hints = StoredHints()
        self.hints_step = 0
        self.training_step = 0
        self.basis_step = 0
        self.setup_step = 0
        self.model_step = 0
        self.goal_step = 0
        self.columns_step = 0
        self.unasked_step = 0
        self.relabelled: dict[int, list[Answer]] = {}
        self.undoable: dict[str, dict[int, Undoable]] = defaultdict(dict)
        self.known: dict[Hashable, tuple[int, Hashable]] = {}
        self._basis: tuple[Any, ...] = ()  # what decisions depend on, other than labels and the recipe

    @property
    def revision(self) -> int:
        return len(self.entries)

    @property
    def labels(self) -> dict[int, int]:
        """Each labelled row's class, oldest first. It follows from people's votes alone, never from a model."""
        return self.answers.labels(self.audit_rows)

    @property
    def questions_asked(self) -> int:
        return self.questions.last_number

    @property
    def audit_rows(self) -> dict[int, None]:
        """The rows that the live audit has drawn. Any other audit holds none."""
        return self.live_audit.rows if self.live_audit else {}

    def note(self, id: Hashable, by: str) -> str:
        return self.notes.get(name_key(by) if by else "", {}).get(id, "")

    def open_audit_rows(self) -> list[int]:
        return [row for row in self.audit_rows if row not in self.standings]

    def asked(self) -> list[Question]:
        """The unanswered questions of `ask` in order, held or not, without those whose row the audit has drawn."""
        drawn = self.audit_rows
        questions = (question for row, question in self.waiting.items() if row not in drawn)
        return sorted((question for question in questions if question.source != "audit"), key=attrgetter("number"))

    def open_rows(self) -> list[int]:
        """The questions that any asker holds, and then the open audit rows."""
        return [question.row for question in self.asked() if question.held()] + self.open_audit_rows()

    def answered_rows(self) -> np.ndarray:
        """The rows that are labelled or skipped."""
        return np.fromiter(self.standings, np.intp, len(self.standings))

    def skipped(self) -> list[Answer]:
        return [vote.answer for vote in self.standings.values() if vote.answer.kind == "skip"]

    def training(self) -> dict[int, int]:
        """The labels that the model may learn from: all but the answers to an audit of its decisions."""
        audited = self.audit_rows
        return {row: code for row, code in self.labels.items() if row not in audited} if audited else self.labels

    def ledger(self) -> Ledger:
        """A copy of all that a stated goal's claim follows from."""
        return Ledger(
            rows=self.rows,
            classes=self.settings.classes.names,
            labels=dict(self.labels),
            skipped=self.standings.keys() - self.labels.keys() if len(self.standings) > len(self.labels) else set(),
            moves=self._moves_that_count(),
            draws=self.moves.draws(),
            is_goal_new=self.goal_step > self.moves.last_step,
        )

    def source(self, row: int) -> str:
        """How a row that is being answered now was chosen."""
        if row in self.audit_rows:
            return "audit"
        if row in self.standings:
            return self.standings[row].answer.source
        question = self.questions.by_row.get(row)
        return question.source if question else "volunteered"

    def has_same_basis(self, step: int, recipe: object) -> bool:
        """Whether what was made at that step, by that recipe, is about today's rows, classes, costs and model."""
        return step >= self.basis_step and recipe == self.recipe

    def is_current(self, step: int, recipe: object) -> bool:
        """The same, and nothing but answers to questions has moved the model since."""
        return self.has_same_basis(step, recipe) and step >= self.unasked_step

    def put_question(self, stored: Question) -> None:
        """Take in a question as it is stored."""
        if stored.by:
            self.second_opinions.add(stored)
        else:
            self.questions.add(stored, self.settings.classes)
        self.known[stored.id] = stored.row, stored.id

    def hand_over(self, question: Question) -> None:
        """Take over the asker and the end of the hold from a question that is here already."""
        if question.by:
            self.second_opinions.add(question)
        else:
            self.questions.hand_over(question)

    def apply(self, entry: Entry) -> None:
        """Take in the next step of the history."""
        self.entries.append(entry)
        if entry.undoes:
            del self.undoable[entry.asker][entry.undoes]
        elif entry.action in ("tell", "add", "classes", "drop") and entry.step > 1:
            self.undoable[entry.asker][entry.step] = Undoable(entry, self.settings)

        if entry.settings:
            self._set(entry.settings, entry.step)
        if entry.origin:
            self.origins[entry.step] = entry.origin
            self.rows += entry.origin.rows
            self.model_step = entry.step
        for answer in entry.answers:
            self._answer(answer, entry)
        if entry.undoes in self.origins:
            self._take_out(entry.undoes)
        if entry.hints or entry.undoes:
            self._hint(entry)
        if entry.note:
            self.notes.setdefault(person_of(entry.asker), {})[entry.note.id] = entry.note.text
            self.known[entry.note.id] = entry.note.row, entry.note.id

        if entry.move:
            move, recipe = entry.move
            self.moves.add(move, entry.step, recipe, self.settings.classes, self.settings.sought_ids)

        if entry.settings or entry.origin or entry.undoes or entry.move or entry.hints:
            self._update_basis(entry.step)
        if entry.draw:
            self.audits.draw(entry.draw, entry.step, self.settings.classes, self._basis)
        if entry.action == "withdraw":
            self.audits.all[-1].withdrawn = True
        self._update_live_audit(entry.step)

    def _moves_that_count(self) -> list[Move]:
        if self.settings.sought_ids:
            return self.moves.of_search(self.settings.sought_ids, max(self.origins))
        return self.moves.of_goal(self.settings.goal.name, self.model_step, self.recipe)

    def _set(self, settings: Settings, step: int) -> None:
        if step > 1 and settings.goal != self.settings.goal:
            self.goal_step = step
        if step > 1 and settings.learned_from != self.settings.learned_from:
            self.columns_step = step
            self.model_step = step
        if step > 1 and settings.class_texts != self.settings.class_texts:
            self.model_step = step
        if step > 1 and settings.hinted_from != self.settings.hinted_from:
            self.hints_step = step
            self.model_step = step
        if step > 1 and settings.classes.records != self.settings.classes.records:
            self.training_step = step  # A fit knows the names too.
            if settings.classes.layout != self.settings.classes.layout:
                self.relabelled[step] = self.answers.recode(settings.classes)
                self.questions.recode(settings.classes)
                self.moves.recode(settings.classes)
                self.model_step = step
        self.settings = settings
        self.answers.classes = settings.classes

    def _answer(self, answer: Answer, entry: Entry) -> None:
        row = answer.row
        before = self.answers.labelled_at(row)
        self.answers.record(answer, entry)
        after = self.answers.labelled_at(row)
        self.known[answer.id] = row, answer.id
        self.questions.sort(row)
        self.second_opinions.sort(row)
        is_audited = self.live_audit and row in self.live_audit.rows
        if before == after or (is_audited and row not in self.moves.rows):
            return
        self.training_step = entry.step
        is_another_vote = answer.kind == "label" and len(after) > len(before)
        if not is_another_vote or answer.source not in FROM_ASK:
            self.unasked_step = entry.step
        self.audits.label_changed(row, before, after)

    def _hint(self, entry: Entry) -> None:
        if entry.hints and entry.action == "drop":
            self.hints.drop(entry.hints.source, entry.step)
        elif entry.hints:
            changes_a_hint = self.hints.changes_a_hint(entry.hints)
            self.hints.add(entry.hints)
            if not changes_a_hint:
                return
        elif entry.undoes and self.entries[entry.undoes - 1].action == "drop":
            self.hints.restore(entry.undoes)
        else:
            return
        self.hints_step = entry.step
        self.model_step = entry.step

    def _take_out(self, step: int) -> None:
        """Forget the last table of the pool. Its positions are free for the next one."""
        self.rows -= self.origins.pop(step).rows
        for id in [id for id, (row, _) in self.known.items() if row >= self.rows]:
            del self.known[id]
            for notes in self.notes.values():
                notes.pop(id, None)
        self.questions.drop_from(self.rows)
        self.second_opinions.drop_from(self.rows)
        self.hints.forget_rows(self.rows)
        self.audits.drop_after(step)
        self.moves.drop_after(step)
        self.model_step = self.revision

    def _update_basis(self, step: int) -> None:
        basis = tuple(self.origins), self.settings.basis, self.hints_step, self.moves.frozen_step
        if basis != self._basis:
            self._basis = basis
            self.basis_step = step
            if self.entries[-1].action != "hint":
                self.setup_step = step
            self.training_step = step

    def _update_live_audit(self, step: int) -> None:
        """An audit that ends gives its answers to the model, and one that comes back takes them away again."""
        live = self.audits.live(self._basis, self.recipe)
        if live is self.live_audit:
            return
        if any(self.answers.labelled_at(row) for audit in (live, self.live_audit) if audit for row in audit.rows):
            self.answers.reweigh()
            self.training_step = step
            self.unasked_step = step
        self.live_audit = live
