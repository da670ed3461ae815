"""The options of `set` that change classes. Names and texts may hold commas and = signs."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from askless.cli.options import PATH, split_names, together
from askless.errors import AsklessError
from askless.wording import suggestion

if TYPE_CHECKING:
    from askless.study import Study

classes_file_option = click.option(
    "--classes-file", type=PATH, metavar="FILE", help="One class to a line; a second column may describe it."
)
class_change_options = together(
    click.option("--rename-class", "renames", multiple=True, metavar="OLD=NEW", help="Give a class another name."),
    click.option("--merge-class", "merges", multiple=True, metavar="FROM=INTO", help="Make two classes one."),
    click.option("--remove-class", "removals", multiple=True, metavar="CLASS", help="Drop a class that has no label."),
    click.option(
        "--describe", "descriptions", multiple=True, metavar="CLASS=TEXT", help="Say what a class means, for labellers."
    ),
)


@dataclass(frozen=True)
class ClassChanges:
    """The arguments for `Study.set`."""

    added: list[str]
    renamed: dict[str, str]
    merged: dict[str, str]
    removed: list[str]
    described: dict[str, str]

    @classmethod
    def parse(
        cls,
        study: Study,
        added: Sequence[str],
        listed: Mapping[str, str],
        renames: Sequence[str],
        merges: Sequence[str],
        removals: Sequence[str],
        descriptions: Sequence[str],
    ) -> ClassChanges:
        """`listed` is a classes file: its new classes are added, and its descriptions replace the stored ones."""
        renamed = _pairs("--rename-class", "OLD=NEW", renames, study.classes)
        known: list[Hashable] = [*study.classes, *renamed.values(), *added]
        new = [name for name in listed if not _is_among(name, known)]
        known += new
        merged = _pairs("--merge-class", "FROM=INTO", merges, known)
        removed = []
        for text in removals:
            removed += [text] if _is_among(text, known) else split_names([text])
        described = {name: text for name, text in listed.items() if text}
        described |= _pairs("--describe", "CLASS=TEXT", descriptions, known, may_be_empty=True)
        return cls([*new, *added], renamed, merged, removed, described)

    @property
    def touched(self) -> list[str]:
        """The classes that are new or changed, and remain."""
        return [*self.added, *self.renamed.values(), *self.merged.values(), *self.described]


def _pairs(
    option: str, form: str, texts: Sequence[str], classes: Sequence[Hashable], may_be_empty: bool = False
) -> dict[str, str]:
    """Each text split at the = that follows a class's name, so that `<=50K=low` is `<=50K` and `low`."""
    pairs: dict[str, str] = {}
    for text in texts:
        splits = [(text[:at].strip(), text[at + 1 :].strip()) for at, sign in enumerate(text) if sign == "="]
        splits = [(name, value) for name, value in splits if name and (value or may_be_empty)]
        if not splits:
            raise AsklessError(f"{option} {text!r} is not of the form {form}.")
        fitting = [(name, value) for name, value in splits if _is_among(name, classes)]
        if not fitting:
            name = splits[0][0]
            raise AsklessError(f"{name!r}, in {option}, is not a class. {suggestion(name, classes)}")
        name, value = fitting[-1]  # of the classes `a` and `a=b`, the longer
        if pairs.setdefault(name, value) != value:
            raise AsklessError(f"{option} gives {name!r} twice, as {pairs[name]!r} and {value!r}. Keep one.")
    return pairs


def _is_among(name: str, classes: Iterable[Hashable]) -> bool:
    from askless.tables import cell_text, name_key

    return name_key(name) in (name_key(cell_text(known)) for known in classes)
