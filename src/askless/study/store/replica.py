"""What one process has read of a study's database, and reading on from there."""

from __future__ import annotations

import sqlite3
from dataclasses import replace

from askless.quality.snapshots import Snapshot
from askless.study.state.state import State
from askless.study.store import log
from askless.study.store.classes import Classes
from askless.study.store.recipes import Recipes, with_digests


class Replica:
    """The state that has been replayed so far, and how far that is. A new replica has read no step yet.

    Attributes:
        write: The last write that the state includes.
        recipes: The stored recipes, by number.
        recipe_number: The number of the last of them.
    """

    def __init__(self, connection: sqlite3.Connection, recipes: Recipes) -> None:
        self._stored = log.read_recipes(connection)
        self.recipe_number = max(self._stored)
        self.state = State(recipes.running(self._stored[self.recipe_number]))
        self.recipes = with_digests(self._stored, self.state.recipe)
        self.write: log.Write | None = None
        self._recoded: list[Snapshot] = []
        self._recoded_for: Classes | None = None

    def is_continued_by(self, connection: sqlite3.Connection) -> bool:
        """Whether the database holds what has been read and more, rather than another version of the study."""
        if self.write is None or not log.has_write(connection, self.write):
            return False
        # Another recipe can change which audits were live, and with that what each earlier step meant.
        return log.read_recipes(connection) == self._stored

    def catch_up(self, connection: sqlite3.Connection) -> None:
        state = self.state
        for entry in log.read_entries(connection, state.revision, state.answers.count, self.recipes):
            state.apply(entry)
        if 1 not in state.origins:
            raise ValueError("its first step is missing")
        for question in log.read_questions(connection, self.write.number if self.write else 0, self.recipes):
            state.put_question(question)
        self.write = log.last_write(connection)

    def store_recipe(self, connection: sqlite3.Connection) -> None:
        """Make the running recipe the last stored one."""
        recipe = self.state.recipe
        if self._stored[self.recipe_number] != recipe:
            self.recipe_number = log.add_recipe(connection, recipe)
            self._stored[self.recipe_number] = recipe
            self.recipes[self.recipe_number] = recipe

    def recoded(self, snapshots: list[Snapshot], classes: Classes) -> list[Snapshot]:
        """The study's snapshots in the codes of these classes. Each is converted once."""
        if self._recoded_for is not classes:
            self._recoded = []
            self._recoded_for = classes
        for snapshot in snapshots[len(self._recoded) :]:
            self._recoded.append(replace(snapshot, probabilities=classes.by_code(snapshot.probabilities)))
        return list(self._recoded)
