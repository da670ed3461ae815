"""A language model as the labeller: what is sent to it, and when to give up on it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from typing import Any

import numpy as np

from askless.errors import AsklessError
from askless.limits import SENT_CHARACTERS, check_sent_columns
from askless.llm.calls import GRACE_SECONDS, call_each
from askless.llm.language_model import LanguageModel
from askless.llm.prompt import Prompt
from askless.llm.replies import Failure, Fault, Reply
from askless.study.consulting.consultation import Consultation
from askless.study.consulting.labeller import Labeller
from askless.study.pool.pool import Pool
from askless.study.store.settings import Settings
from askless.study.workspace import Workspace
from askless.tables.cells import cell_text
from askless.wording import counted, install_command, listing

_SENT_KINDS = ("number", "category", "date", "text")  # Any other kind, such as a path or a vector, stays here.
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
        self.columns = [column for column in settings.used if column.kind in _SENT_KINDS]
        if not self.columns:
            raise AsklessError(
                "The study has no column of text, numbers, categories or dates, and a language model is sent nothing "
                "else. In Python, `consult` takes a function of your own, which is given every used column."
            )
        check_sent_columns(len(self.columns))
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
        _, cells = self._cells(pool, rows[:1])[0]
        messages = [message["content"] for message in self._prompt.messages(cells)]
        return "\n\n".join([f"{self._announcement('would')} The first call would say:", *messages])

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
        wanted = (row for row in self._cells(pool, rows) if not self.has_given_up)
        call_each(lambda row: self._client.ask(row[1]), wanted, self._receive, self._model.concurrency, self._stop)

    def _announcement(self, verb: str) -> str:
        names = [column.name for column in self.columns]
        kept_back = [column.name for column in self.settings.used if column not in self.columns]
        return (
            f"Up to {counted(self.most, 'row')} {verb} go to {self._model.model!r} at {self._model.endpoint.address}, "
            f"with the classes and the {'column' if len(names) == 1 else 'columns'} {listing(names, len(names))}."
        ) + (f" The model does not see {listing(kept_back)}." if kept_back else "")

    def _cells(self, pool: Pool, rows: np.ndarray) -> list[tuple[Any, dict[str, str]]]:
        """For each row, its id and all that is sent of it."""
        frame = pool.cells(rows)
        texts = {str(column.name): list(map(cell_text, frame[column.name])) for column in self.columns}
        return [
            (id, {name: cells[place] for name, cells in texts.items()}) for place, id in enumerate(frame.index.tolist())
        ]

    def _receive(self, row: tuple[Any, dict[str, str]], outcome: Reply | Failure) -> None:
        id, cells = row
        if isinstance(outcome, Failure):
            self._count_failure(outcome)
            return
        self.save({id: outcome.name})
        self._faults.clear()
        self._cut_rows += any(len(text) > SENT_CHARACTERS for text in cells.values())
        if outcome.tokens is None:
            self._uncounted += 1
        else:
            self.result.prompt_tokens += outcome.tokens[0]
            self.result.reply_tokens += outcome.tokens[1]
        if outcome.name is None:
            self._last_unusable = outcome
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
