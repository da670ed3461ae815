"""Asking a cheap labeller about the rows that are worth a call, and keeping its answers as hints."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from askless.errors import AsklessError
from askless.llm.language_model import LanguageModel
from askless.study.arguments import check_count
from askless.study.consulting.by_function import FunctionLabeller
from askless.study.consulting.by_language_model import LanguageModelLabeller
from askless.study.consulting.consultation import Consultation
from askless.study.consulting.labeller import Labeller
from askless.study.consulting.picking import Picker
from askless.study.loop.hint import check_source
from askless.study.loop.oracle import Oracle
from askless.study.state.state import State
from askless.study.workspace import Workspace

Say = Callable[[str], None]

_NO_ROW_LEFT = "No row is left: each has a label or an answer from this source, is a copy of such a row, or is empty."


def consult(
    workspace: Workspace, asked: Oracle | LanguageModel, budget: int, source: str | None, dry_run: bool, say: Say | None
) -> Consultation:
    check_count(budget, "calls", least=0)
    if not callable(asked) and not isinstance(asked, LanguageModel):
        raise AsklessError(
            f"The labeller cannot be a {type(asked).__name__}. Give a function of rows, or an askless.LanguageModel."
        )
    say = say or logging.getLogger("askless").warning  # which Python prints, unless the program has set up logging
    result = Consultation(_name_of(asked) if source is None else source)
    if dry_run:
        run = _Run(workspace, asked, budget, result, say)
        run.preview()
        return result
    with _only_run(workspace, say):
        with workspace.store.writing():  # A study that cannot be written is refused before a call is paid for.
            pass
        run = _Run(workspace, asked, budget, result, say)
        try:
            run.go()
        except BaseException:
            if result.hints or result.unusable:
                say(str(result))
            raise
    return result


class _Run:
    """It holds to the rows, columns and classes that the study had when it began, and stops if they change."""

    def __init__(
        self, workspace: Workspace, asked: Oracle | LanguageModel, budget: int, result: Consultation, say: Say
    ) -> None:
        self._workspace = workspace
        self._result = result
        self._say = say
        self._budget = budget
        with workspace.store.reading() as state:
            check_source(state, result.source)
            training = workspace.fits.training_set(state)
            self._terms = _terms(state)
            free = state.rows - len(np.union1d(state.hints.of(result.source).rows, _labelled(state)))
        settings = training.settings
        self._pool = workspace.pools.pool(training.origins, settings)
        self._labeller: Labeller
        if isinstance(asked, LanguageModel):
            self._labeller = LanguageModelLabeller(asked, say, workspace, settings, result, min(budget, free))
        else:
            self._labeller = FunctionLabeller(asked, workspace, settings, result, min(budget, free))
        self._picker = Picker(workspace, training, self._labeller.columns)

    def preview(self) -> None:
        if len(rows := self._next_rows()):
            self._say(self._labeller.preview(self._pool, rows))

    def go(self) -> None:
        with self._labeller.running():
            while len(rows := self._next_rows()):
                self._labeller.ask(self._pool, rows)

    def _next_rows(self) -> np.ndarray:
        """No rows once the run is over."""
        left = self._budget - self._result.calls
        if not left or self._labeller.has_given_up:
            return np.empty(0, np.intp)
        with self._workspace.store.reading() as state:
            if _terms(state) != self._terms:
                self._result.remarks.append("It stopped because the rows, columns or classes changed. Run it again.")
                return np.empty(0, np.intp)
            training = self._workspace.fits.training_set(state)
            given = state.hints.of(self._result.source)
            labelled = _labelled(state)
        rows = self._picker.pick(training, given, labelled, left)
        if not len(rows) and not self._result.failed:
            self._result.remarks.append(_NO_ROW_LEFT)
        return rows


def _terms(state: State) -> tuple[Any, ...]:
    settings = state.settings
    return tuple(state.origins), settings.learned_from, settings.ignored, settings.classes.records


def _labelled(state: State) -> np.ndarray:
    return np.fromiter(state.labels, np.intp, len(state.labels))


def _name_of(asked: Oracle | LanguageModel) -> str:
    if isinstance(asked, LanguageModel):
        return asked.model
    name = getattr(asked, "__name__", "")
    return name if name.isidentifier() else "labeller"


@contextmanager
def _only_run(workspace: Workspace, say: Say) -> Iterator[None]:
    """Two runs at once would pay for the same rows, so the later one waits. A lock ends with its process."""
    from filelock import FileLock, Timeout  # slow to import

    if workspace.store.path is None:
        with workspace.consulting:
            yield
        return
    path = workspace.store.path.resolve()
    lock = FileLock(path.with_name(f".{path.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say("Another consult is running on this study. Waiting for it to end.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
