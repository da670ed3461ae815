"""Which class a label in a file means, though classes were renamed, merged or removed since the file went out."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from askless.errors import AsklessError
from askless.exchange.marks import label_letters, naming_letters
from askless.tables import name_key
from askless.wording import listing

if TYPE_CHECKING:
    from askless.study import Study


class ClassNames:
    """The names that a study's classes have and had.

    Attributes:
        naming: The letters that a file written now carries, to say what its class names mean.
    """

    def __init__(self, study: Study) -> None:
        self._study = study
        former = study.former_names
        current = set(map(name_key, study.classes))
        self._former = {name_key(name): today for name, today in former.items()}
        self._reused = {key: today for key, today in self._former.items() if key in current and name_key(today) != key}
        self._by_letters = {label_letters(name): name for name in [*former, *study.classes]}
        self.naming = naming_letters(self._reused)

    def written_as(self, letters: str) -> Hashable | None:
        """The name whose `label_letters` these are."""
        return self._by_letters.get(letters)

    def is_reused(self, label: object) -> bool:
        return name_key(label) in self._reused

    def get(self, label: object) -> Hashable | None:
        """Today's class of that name or former name."""
        try:
            return self._study.match_class(label)
        except AsklessError:
            return self._former.get(name_key(label))

    def match(self, label: str, naming: str | None) -> Hashable:
        """Like `get`, but a label that means no class, or two, is refused.

        Args:
            naming: That of the label's line. None for a line that askless did not write, which speaks today's names.
        """
        if self.is_reused(label) and naming not in (None, self.naming):
            raise AsklessError(
                f"{label!r} has named another class since this file was written, so it is unclear which is meant. "
                "Give today's names, in a file of just the ids and the labels."
            )
        meant = self.get(label)
        if meant is not None:
            return meant
        if name_key(label) in self._former:
            raise AsklessError(f"The class {label!r} was removed. Give one of {listing(self._study.classes)}.")
        return self._study.match_class(label)  # refuses, naming the nearest class
