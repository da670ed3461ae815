"""A language model as the labeller: what the user is told, and when to give up on it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from itertools import islice, takewhile
from typing import Any

import numpy as np

from askless.errors import AsklessError
from askless.limits import SENT_CHARACTERS
from askless.llm.calls import GRACE_SECONDS, call_each
from askless.llm.language_model import LanguageModel
from askless.llm.prompt import Prompt, Row
from askless.llm.replies import Failure, Fault, Reply
from askless.study.consulting.consultation import Consultation
from askless.study.consulting.labeller import Labeller
from askless.study.consulting.sent_rows import PICTURE_SIDE, sent_columns, sent_rows
from askless.study.pool.pictures import picture_columns
from askless.study.pool.pool import Pool
from askless.study.store.settings import Settings
from askless.study.workspace import Workspace
from askless.tables.cells import cell_text
from askless.wording import counted, install_command, listing

_UNUSABLE_IN_A_ROW = 50  # A model that names no class this often is not worth more calls. A judgement, not tuned.


class LanguageModelLabeller(Labeller):
    def __init__(
        self,
        model: LanguageModel,
        say: Callable[[str], None],
        workspace: Workspace,
        settings: Settings,
        result: Consultation,
        most: int,
    ) -> None:
        super().__init__(workspace, settings, result, most)
        self.columns = sent_columns(settings, model.pictures)
        self._model = model
        self._say = say
        present = [record for record in settings.classes.records if record.present]
        self._prompt = Prompt({cell_text(record.name): record.description for record in present})
        self._faults: Counter[Fault] = Counter()  # since the last reply
        self._last_failure: Failure | None = None
        self._fatal_failure: Failure | None = None
        self._last_unusable: Reply | None = None
        self._unusable_in_a_row = 0
        self._uncounted = 0
        self._cut_rows = 0

    def preview(self, pool: Pool, rows: np.ndarray) -> str:
        parts = [self._announcement("would")]
        for _, row in islice(sent_rows(pool, rows, self.settings, self.columns), 1):
            parts += ["The first call would say:", self._prompt.instructions, row.text]
        return "\n\n".join(parts)

    @contextmanager
    def running(self) -> Iterator[None]:
        if find_spec("openai") is None:
            raise AsklessError(
                f"A language model needs the openai package. Install it with:\n  {install_command('llm')}"
            )
        from askless.llm.client import Client

        self._client = Client(self._model, self._prompt, self._say)
        self._say(self._announcement("will"))
        with closing(self._client):
            yield
        if self._fatal_failure:
            raise AsklessError(self._fatal_failure.cause)
        if self._last_failure and self.result.failed == self.result.calls:
            raise AsklessError(self._last_failure.cause)
        self.result.remarks += self._remarks()

    def ask(self, pool: Pool, rows: np.ndarray) -> None:
        wanted = takewhile(lambda _: not self.has_given_up, sent_rows(pool, rows, self.settings, self.columns))
        call_each(lambda sent: self._client.ask(sent[1]), wanted, self._receive, self._model.concurrency, self._stop)

    def _announcement(self, verb: str) -> str:
        names = [column.name for column in self.columns]
        kept_back = [column.name for column in self.settings.used if column not in self.columns]
        sentences = [
            f"Up to {counted(self.most, 'row')} {verb} go to {self._model.model!r} at {self._model.endpoint.address}, "
            f"with the classes and the {'column' if len(names) == 1 else 'columns'} {listing(names, len(names))}."
        ]
        if picture_columns(self.columns):
            sentences.append(
                f"Pictures go at up to {PICTURE_SIDE} pixels, without their names. The model must read them."
            )
        if kept_back:
            sentences.append(f"The model does not see {listing(kept_back)}.")
        return " ".join(sentences)

    def _receive(self, arrived: list[tuple[tuple[Any, Row], Reply | Failure]]) -> None:
        self.save({id: outcome.name for (id, _), outcome in arrived if isinstance(outcome, Reply)})
        for (_, row), outcome in arrived:
            if isinstance(outcome, Failure):
                self._count_failure(outcome)
            else:
                self._count_reply(row, outcome)

    def _count_reply(self, row: Row, reply: Reply) -> None:
        self._faults.clear()
        self._cut_rows += row.is_cut
        if reply.tokens is None:
            self._uncounted += 1
        else:
            self.result.prompt_tokens += reply.tokens[0]
            self.result.reply_tokens += reply.tokens[1]
        if reply.name is None:
            self._last_unusable = reply
            self._unusable_in_a_row += 1
        else:
            self._unusable_in_a_row = 0
        if self._unusable_in_a_row >= _UNUSABLE_IN_A_ROW:
            self.has_given_up = True

    def _count_failure(self, failure: Failure) -> None:
        self.result.failed += 1
        self._last_failure = failure
        self._faults[failure.fault] += 1
        if self._faults[failure.fault] >= failure.fault.value and not self._fatal_failure:
            self._fatal_failure = failure
            self.has_given_up = True
            self._client.stop()

    def _stop(self) -> None:
        self._client.stop()
        self._say(f"Stopping. The calls under way get {GRACE_SECONDS} seconds to finish.")

    def _remarks(self) -> Iterator[str]:
        if self.has_given_up:
            yield f"It stopped after {_UNUSABLE_IN_A_ROW} replies in a row with no class. Try another model."
        if self._last_unusable:
            yield f"The last reply with no class was {self._last_unusable.text}."
        if self._last_failure:
            yield f"The last failure: {self._last_failure.cause}"
        if self._uncounted:
            yield f"The server gave no count of tokens for {counted(self._uncounted, 'call')}."
        if self._cut_rows:
            yield f"In {counted(self._cut_rows, 'row')}, a cell was cut to {SENT_CHARACTERS:,} characters."
