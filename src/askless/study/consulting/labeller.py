"""What `consult` needs of a labeller, and how each answer is saved."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from askless.features import Column
from askless.study.consulting.consultation import Consultation
from askless.study.loop.hint import hint
from askless.study.pool.pool import Pool
from askless.study.store.settings import Settings
from askless.study.workspace import Workspace

TASK = "Consulting"


class Labeller(ABC):
    """One run of a function or of a language model.

    Args:
        settings: The study's, when the run began.
        most: How many rows it may be asked about.

    Attributes:
        columns: The used columns that it sees. Rows that are equal in these get one call.
        has_given_up: Whether further calls would be wasted.
    """

    columns: list[Column]

    def __init__(self, workspace: Workspace, settings: Settings, result: Consultation, most: int) -> None:
        self.workspace = workspace
        self.settings = settings
        self.result = result
        self.most = most
        self.has_given_up = False

    @abstractmethod
    def preview(self, pool: Pool, rows: np.ndarray) -> str:
        """What a run that begins with these rows would do."""

    @abstractmethod
    def ask(self, pool: Pool, rows: np.ndarray) -> None:
        """Put these positions to it, and save each answer as it arrives. Call it while `running`."""

    @contextmanager
    def running(self) -> Iterator[None]:
        yield

    def save(self, answers: Mapping[Any, Any]) -> None:
        """Store answers by id. One that is no class is stored as no hint, so that its row is not paid for again."""
        classes = self.workspace.current_settings().classes
        usable = {id: None if classes.get(answer) is None else answer for id, answer in answers.items()}
        hint(self.workspace, usable, self.result.source, None)
        unusable = sum(answer is None for answer in usable.values())
        self.result.hints += len(usable) - unusable
        self.result.unusable += unusable
        self.workspace.progress(TASK, self.result.calls, self.most)
