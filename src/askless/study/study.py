"""The study: one table, its labels, and the loop of asking and telling."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from askless.costs import Costs
from askless.errors import AsklessError
from askless.progress import Progress
from askless.quality.audit import Quality, audit_size
from askless.quality.stopping import Advice
from askless.study.contents import Contents
from askless.study.learning.plugins import Plugins
from askless.study.learning.training_set import TrainingSet
from askless.study.loop import ask, audit, create, doubts, overview, predict, status, tell
from askless.study.loop.ask import Batch, Hold, check_count
from askless.study.loop.oracle import Oracle, consult
from askless.study.pool import intake
from askless.study.results import AuditProgress, ConflictError, Overview, Status, Step
from askless.study.store import database
from askless.study.store.records import SKIPPED, Entry, Note
from askless.study.store.settings import Settings
from askless.study.store.store import Store
from askless.study.workspace import Workspace
from askless.tables import Reading, Table
from askless.tables.files.atomic import AnyPath

if TYPE_CHECKING:
    from distributed import Client

    from askless.study.classifier import StudyClassifier


class Study(Contents):
    """Asks for the labels worth having, and decides every other row. Make one with `create` or `open`.

    Threads may share a study, and processes its file. Wherever an id or a class is taken, its text does as well.

    >>> study = Study.create(None, [[0.0], [0.1], [0.9], [1.0]], classes=["low", "high"], model="neighbors")
    >>> print(study.tell({0: "low", 3: "high"}))
    2 labels ('0: low', '3: high').
    >>> study.predict()["label"].tolist()
    ['low', 'low', 'high', 'high']

    Attributes:
        remarks: What the user should know about how the last table given was read.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.remarks: list[str] = []

    @classmethod
    def create(
        cls,
        path: AnyPath | None,
        table: Any,
        *,
        classes: Iterable[Any] | None = None,
        id: Any = None,
        label: Any = None,
        ignore: Iterable[Any] | None = None,
        kinds: Mapping[Any, str] | None = None,
        add_classes: Iterable[Any] = (),
        costs: Costs | None = None,
        price: float | None = None,
        model: Any = "auto",
        strategy: Any = "value",
        encoder: Any = "auto",
        text_model: AnyPath | None = None,
        seed: int = 0,
        count_from: int = 0,
        reading: Reading | None = None,
        client: Client | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Start a study in a new file, or in memory if `path` is None.

        Args:
            table: A path, a frame (pandas or Polars) or an array.
            classes: By default those in the `label` column. `add_classes` come after them.
            id: The column of ids. Without it rows go by a frame's index, or count from 1 in a file and 0 in an array.
            label: Holds the labels known so far. Any column can be given by its name, or its number from 1.
            ignore: Columns that are shown but not learned from.
            kinds: For a column that was misjudged, "number", "category", "date", "text" or "vector".
            price: That of one label, in the units of the costs.
            model: The name of a built-in one, or a scikit-learn classifier.
            strategy: A built-in's name, or an object with the method `choose(round, count)`.
            encoder: A scikit-learn transformer, or None to use the columns as they are.
            text_model: A sentence model for text columns, by its name on the Hugging Face Hub or its folder.
            reading: Options for a file that is ambiguous.
            client: A Dask client on which `predict` and `export` run.
            progress: Called with a task's name, the work done and the total.
        """
        file = None if path is None else Path(path)
        if file:
            database.check_free(file)
        plugins = Plugins(model, strategy, "none" if encoder is None else encoder)
        ignore = [] if ignore is None else intake.as_list(ignore)
        source = intake.read_source(table, reading, [id, label, *ignore], progress)
        entry, pool, remarks = create.first_entry(
            table,
            source,
            plugins,
            classes=classes,
            add_classes=intake.as_list(add_classes),
            id=id,
            label=label,
            ignore=ignore,
            kinds=kinds or {},
            costs=costs,
            price=price,
            text_model=text_model,
            seed=seed,
        )
        store = Store.create(file, entry, source if isinstance(source, Table) else None)
        workspace = Workspace.of(store, plugins, client, progress)
        workspace.pools.remember([1], pool)
        study = cls(workspace)
        study.remarks = remarks
        return study

    @classmethod
    def open(
        cls,
        path: AnyPath,
        *,
        model: Any = None,
        strategy: Any = None,
        encoder: Any = None,
        pool: AnyPath | None = None,
        client: Client | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Go on with a study. Pass your own model, strategy or encoder again, and a Parquet `pool` that has moved."""
        store, plugins = Store.open(Path(path)), Plugins(model, strategy, encoder)
        study = cls(Workspace.of(store, plugins, client, progress, moved=None if pool is None else Path(pool)))
        try:
            plugins.check(study._settings)
        except BaseException:
            study.close()
            raise
        return study

    def close(self) -> None:
        """Let go of the file. Nothing is lost without this: every change is saved as it is made."""
        self._store.close()

    # Asking and telling

    def ask(self, count: int = 10, *, asker: str = "", lease: float | None = None) -> pd.DataFrame:
        """Rows to label, by id: the asker's open questions first. A short batch says why in `.attrs["note"]`.

        With a `lease`, the questions pass to other askers after that many seconds, unless asked for again.
        """
        return self._frame(ask.ask(self._workspace, count, Hold(str(asker), lease)))

    def audit(self, count: int = 60, *, asker: str = "", lease: float | None = None, draw: bool = True) -> pd.DataFrame:
        """Draw rows on which to check the decisions. With `draw=False`, only rows that were drawn before."""
        return self._frame(audit.audit(self._workspace, count, Hold(str(asker), lease), draw))

    def tell(
        self, labels: Mapping[Any, Any] | pd.Series, *, skip: Iterable[Any] = (), replace: bool = True, asker: str = ""
    ) -> Step:
        """Record labels by id, and skip other rows, all or nothing.

        A new label for a labelled row corrects it or, with `replace=False`, raises ConflictError.
        """
        if not isinstance(labels, Mapping | pd.Series):
            raise AsklessError(f"The labels cannot be a {type(labels).__name__}. Give a dict or a Series by row id.")
        classes, given, skipped = self._settings.classes, list(labels.items()), intake.as_list(skip)
        codes = [classes.code(label, f", for the row {id!r},") for id, label in given] + [SKIPPED] * len(skipped)
        rows = self._rows([id for id, _ in given] + skipped)
        answers = [(*row, code) for row, code in zip(rows, codes, strict=True)]
        return tell.tell(self._store, answers, replace, str(asker))

    def skip(self, ids: Iterable[Any], *, asker: str = "") -> Step:
        """Set rows aside. They can still be labelled, and a row that has a label keeps it."""
        return self.tell({}, skip=ids, asker=asker)

    def undo(self, *, asker: str = "") -> Step:
        """Take back the asker's last tell or skip, and return it. Its questions are open again."""
        return tell.undo(self._store, str(asker))

    def run(self, oracle: Oracle, budget: int, batch: int = 10) -> int:
        """Put up to `budget` questions to `oracle`, and return how many labels it gave.

        `oracle(rows)` returns their labels, in order or by id. None skips a row.
        """
        check_count(budget, "questions", least=0)
        check_count(batch, "rows in a batch")
        asked = told = 0
        while asked < budget and (rows := ask.ask(self._workspace, min(batch, budget - asked), Hold()).rows):
            pool = self._pool
            codes, fault = consult(oracle, pool.typed(np.array(rows)), self._settings.classes)
            given = zip(rows, pool.ids.at(rows), codes, strict=True)
            tell.tell(self._store, [(row, id, code) for row, id, code in given if code is not None], True, "")
            if fault:
                raise AsklessError(f"{fault} The other labels of the batch are kept.")
            asked, told = asked + len(rows), told + len(rows) - codes.count(SKIPPED)
            self._workspace.progress("Asking the oracle", asked, budget)
        return told

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make the block's calls one change, which no other writer comes between. An exception takes back all."""
        with self._store.writing():
            yield

    def audit_progress(self) -> AuditProgress | None:
        with self._store.reading() as state:
            return audit.audit_progress(state)

    @property
    def ids(self) -> pd.Index:
        return self._pool.ids.index

    @property
    def class_ids(self) -> dict[Any, int]:
        return {name: id for id, name in enumerate(self.classes)}

    def note(self, id: Any, text: str, seen: str | None = None) -> None:
        """Keep a remark on a row, in place of any earlier one. An empty one removes it."""
        ((row, id),) = self._rows([id])
        text = str(text or "").encode(errors="replace").decode()  # SQLite refuses a lone surrogate
        with self._store.writing() as state:
            stored = state.notes.get(id, "")
            if seen is not None and stored not in (seen, text):
                raise ConflictError(f"The note on the row {id!r} was changed meanwhile. Read it first.", {id: stored})
            if stored != text:
                self._store.append(Entry("note", note=Note(row, id, text)))

    # Changing the study

    def add(self, table: Any, *, reading: Reading | None = None) -> pd.Index:
        """Bring in more rows, with any labels in the label column, and return their ids."""
        return create.add(self._workspace, table, reading, self.remarks)

    def set(
        self,
        *,
        add_classes: Iterable[Any] = (),
        costs: Costs | None = None,
        ignore: Iterable[Any] | None = None,
        kinds: Mapping[Any, str] | None = None,
        price: float | None = None,
        clear_price: bool = False,
        text_model: AnyPath | None = None,
    ) -> None:
        """Change what is given, all or nothing. `ignore` replaces the ignored columns; `kinds` adds to the kinds.

        A `text_model` of "none" goes back to words alone.
        """
        more, ignored = intake.as_list(add_classes), None if ignore is None else intake.as_list(ignore)

        def edit(settings: Settings) -> Settings:
            settings = settings.with_classes(more, costs)
            if price is not None or clear_price:
                settings = dataclasses.replace(settings, price=price)
            if ignored is not None or kinds:
                left_out = settings.ignored if ignored is None else ignored
                settings = intake.with_columns(settings, self._pool, left_out, kinds or {})
            return intake.with_text_model(settings, text_model)

        create.change(self._workspace, edit)

    def add_class(self, name: Any) -> None:
        self.set(add_classes=[name])

    def set_costs(self, costs: Costs) -> None:
        self.set(costs=costs)

    # Decisions

    def predict(
        self,
        table: Any = None,
        *,
        ids: Iterable[Any] | None = None,
        reading: Reading | None = None,
        count_from: int = 0,
        force: bool = False,
    ) -> pd.DataFrame:
        """By id: `label`, `p_<class>`, `expected_cost` and `source`. For all rows, or some `ids`, or another table."""
        if ids is None:
            return predict.frame(self._workspace, self._other(table, reading, count_from, force))
        if table is not None:
            raise AsklessError("ids are rows of the study. Give either them or another table.")
        return predict.frame_of_rows(self._workspace, self._positions(ids))

    def export(
        self, table: Any = None, *, reading: Reading | None = None, count_from: int = 0, force: bool = False
    ) -> Iterator[pd.DataFrame]:
        """Blocks of the id, the columns of `predict` and the row's own cells, in bounded memory."""
        return predict.export(self._workspace, self._other(table, reading, count_from, force))

    def classifier(self, *, force: bool = False) -> StudyClassifier:
        """A fitted scikit-learn estimator that can be pickled. It decides raw rows as the study does."""
        from askless.study.classifier import StudyClassifier  # loads scikit-learn

        return StudyClassifier.of(self._workspace, force)

    @property
    def can_decide(self) -> bool:
        """Whether the labels are enough for `predict`."""
        return self._workspace.fits.can_decide(self._training()[0])

    def refit(self) -> None:
        """Fit the model now, if it is out of date, so that the next call need not. Labels can be told meanwhile."""
        training, labels = self._training()
        if labels:
            self._workspace.fits.fitted(training)

    # How it is going

    def quality(self) -> Quality | None:
        """What the latest audit found. None before an audit has an answer."""
        with self._store.reading() as state:
            return audit.quality(state)

    def audit_size(self, width: float) -> int:
        """About how many audit rows an interval takes that is `width` wide: 0.1 is 10 points from low to high."""
        with self._store.reading() as state:
            return audit_size(width, state.rows - len(state.standings))

    def advice(self, price: float | None = None) -> Advice:
        """Whether to go on labelling, at this price of a label or else at the study's."""
        with self._store.reading() as state:
            return status.advice(self._workspace, state, price)

    def doubts(self) -> pd.DataFrame:
        """Labels worth a second look, the most doubtful first: `label`, `suggested`, `p_label`, `p_suggested`."""
        return doubts.doubts(self._workspace, self._training()[0])

    def status(self) -> Status:
        with self._store.reading() as state:
            return status.status(self._workspace, state)

    def overview(self, size: int = 1500) -> Overview:
        """The rows of `sample(size)` and the labelled ones, with their features and decisions."""
        check_count(size, "rows in the overview")
        return overview.overview(self._workspace, *self._training(), size)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        with self._store.reading() as state:
            return f"<Study {self.path or 'in memory'}: {len(state.labels):,} of {state.rows:,} rows labelled>"

    def _repr_html_(self) -> str:
        return self.status()._repr_html_()

    def _training(self) -> tuple[TrainingSet, dict[int, int]]:
        """What the model learns from, and all labels, at one moment."""
        with self._store.reading() as state:
            return self._workspace.fits.training_set(state), dict(state.labels)

    def _other(self, table: Any, reading: Reading | None, count_from: int, force: bool) -> predict.OtherTable | None:
        return None if table is None else predict.OtherTable(table, reading, count_from, force, self.remarks)

    def _frame(self, batch: Batch) -> pd.DataFrame:
        rows = self._pool.typed(np.array(batch.rows, np.intp))
        if batch.note:
            rows.attrs["note"] = batch.note
        return rows
