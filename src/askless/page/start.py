"""The start screen: the folder's studies, and making a new one."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from flask import Blueprint, abort, render_template

from askless.errors import AsklessError
from askless.features import describe_columns
from askless.page.columns import EXAMPLE_ROWS, Roles, column_lines
from askless.page.goals import given_goal
from askless.page.messages import Reply, field, field_of
from askless.page.sources import LONGEST_FILE_NAME, NOT_IN_FILE_NAMES, Sources, given_reading
from askless.study import Study
from askless.study.pool import checks, intake
from askless.study.pool.columns import glimpse
from askless.study.pool.parts import Part
from askless.study.store.classes import check_class_like, classes_in
from askless.tables import cell_text
from askless.tables.pictures.folder import is_picture_folder
from askless.wording import counted

SUFFIX = ".study"


class Activity(logging.Handler):
    """What a slow step is doing: its latest task, and the messages that the shell would print, such as a download's."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.task: Reply | None = None
        self.messages: list[str] = []
        self._one_at_a_time = threading.Lock()

    def progress(self, name: str, done: int, total: int) -> None:
        self.task = {"name": name, "done": done, "total": total}

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())

    @contextmanager
    def watching(self) -> Iterator[list[str]]:
        """The list is filled with the block's messages."""
        with self._one_at_a_time:
            logging.getLogger("askless").addHandler(self)
            try:
                yield self.messages
            finally:
                logging.getLogger("askless").removeHandler(self)
                self.task = None
                self.messages = []


class StartScreen(ExitStack):
    """For the studies in a folder. Leaving it, as a context, closes those that it has opened."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder.resolve()
        self._sources = Sources(self._folder)
        self._activity = Activity()

    def routes(self, serve: Callable[[Study], str]) -> Blueprint:
        """`serve` returns the `address` of a study's page."""
        routes = Blueprint("start", __name__)
        routes.register_blueprint(self._sources.routes(), url_prefix="/api")

        @routes.get("/")
        def page() -> str:
            return render_template("start.html", folder=self._folder)

        @routes.get("/api/studies")
        def studies() -> list[Reply]:
            """The last changed first. None is opened for this, since that would migrate an old one."""
            changed = {path.name: datetime.fromtimestamp(path.stat().st_mtime, UTC) for path in self._studies()}
            names = sorted(changed, key=changed.__getitem__, reverse=True)
            return [{"name": name, "time": changed[name].isoformat()} for name in names]

        @routes.post("/api/open")
        def open_study() -> Reply:
            path = next((path for path in self._studies() if path.name == field("name", str)), None)
            if path is None:
                abort(404, "That study is no longer in the folder.")
            return {"address": serve(self.enter_context(Study.open(path)))}

        @routes.post("/api/inspect")
        def inspect() -> Reply:
            with self._activity.watching():
                return self._inspect()

        @routes.post("/api/create")
        def create() -> Reply:
            with self._activity.watching() as messages:
                path, remarks = self._create()
            return {"address": serve(self.enter_context(Study.open(path))), "remarks": [*remarks, *messages]}

        @routes.get("/api/activity")
        def activity() -> Reply:
            return {"task": self._activity.task, "messages": self._activity.messages}

        return routes

    def _studies(self) -> list[Path]:
        return [path for path in self._folder.glob(f"*{SUFFIX}") if path.is_file()]

    def _inspect(self) -> Reply:
        """How the table would be read with these `roles`. Nothing is written or downloaded."""
        path = self._sources.given()
        roles = Roles.given()
        label = roles.only("label")
        wanted = [roles.only("id"), label, *roles.having("ignored"), *roles.having("hint")]
        part = Part(intake.read_source(path, given_reading(), wanted, self._activity.progress, label), None)
        checks.check_filled(part.table)
        table = glimpse(part, seed=0)
        columns = describe_columns(table, skip=roles.not_learned_from, kinds=roles.kinds)
        classes = [] if label is None else classes_in(part.column(label), True)
        check_class_like(len(classes), len(part), label, "Choose another column for the labels.")
        examples = table.take(np.arange(min(len(table), EXAMPLE_ROWS))).cells
        return {
            "summary": f"{path.name} has {counted(len(part), 'row')}.",
            "columns": column_lines(examples, columns, roles.chosen),
            "remarks": list(part.header.notes),
            "classes": [cell_text(name) for name in classes],
            "has_pictures_in_folders": is_picture_folder(path),
            "name": self._free_name(path.stem),
        }

    def _free_name(self, stem: str) -> str:
        name = stem
        number = 1
        while (self._folder / f"{name}{SUFFIX}").exists():
            number += 1
            name = f"{stem}-{number}"
        return name

    def _create(self) -> tuple[Path, list[str]]:
        """The new study's file, and the remarks that `askless start` would print."""
        path = self._folder / _file_name(field("study", str))
        roles = Roles.given()
        typed = field("classes", list)
        classes = [field_of(known, "name", str).strip() for known in typed]
        descriptions = [field_of(known, "description", str).strip() for known in typed]
        with Study.create(
            path,
            self._sources.given(),
            classes=classes,
            descriptions={name: text for name, text in zip(classes, descriptions, strict=True) if text},
            instructions=field("instructions", str).strip(),
            goal=given_goal(lambda: field("class", str)),
            id=roles.only("id"),
            label=roles.only("label"),
            ignore=roles.having("ignored"),
            kinds=roles.kinds,
            hint=roles.having("hint") or None,
            text_model="none" if field("words_alone", bool) else None,
            count_from=1,
            reading=given_reading(),
            progress=self._activity.progress,
        ) as study:
            labelled = len(study.labels())
            started = f"Started {path.name} with {counted(len(study), 'row')}, {labelled:,} of them labelled."
            return path, [started, *study.remarks]


def _file_name(typed: str) -> str:
    name = typed.strip().removesuffix(SUFFIX)
    if not name.strip(".") or NOT_IN_FILE_NAMES.search(name) or len(name) > LONGEST_FILE_NAME:
        raise AsklessError(
            f"A study cannot be called {typed!r}. "
            f'Give 1 to {LONGEST_FILE_NAME} characters, and none of < > : " / \\ | ? *'
        )
    return f"{name}{SUFFIX}"
