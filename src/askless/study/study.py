"""The study: one table, its labels, and the loop of asking and telling. Each method hands its work to `loop`."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from askless.costs import Costs
from askless.errors import AsklessError
from askless.features import Column
from askless.goals import Advice, Goal, Outcome
from askless.llm.language_model import LanguageModel
from askless.progress import Progress, silent
from askless.quality.audit import Quality, audit_size
from askless.study import exports
from askless.study.agreement import Agreement
from askless.study.arguments import as_list, check_count
from askless.study.consulting.consultation import Consultation
from askless.study.learning.plugins import Plugins, prepare_model
from askless.study.loop import (
    add,
    agreement,
    ask,
    audit,
    consult,
    create,
    doubts,
    embed,
    grounds,
    hint,
    hint_status,
    history,
    import_votes,
    importance,
    invite,
    leaks,
    lookup,
    overview,
    own_pipeline,
    predict,
    settings,
    shares,
    status,
    tell,
    undo,
    word_search,
)
from askless.study.loop.ask import Batch
from askless.study.loop.claims import Hold
from askless.study.loop.oracle import Oracle, run
from askless.study.loop.predict import OtherTable
from askless.study.loop.tell import Telling
from askless.study.numbered_rows import FrameFromOne, SeriesFromOne
from askless.study.people import asker_for, person_name
from askless.study.pool import intake, pictures
from askless.study.pool.features import fixed_sample
from askless.study.pool.hint_checks import named_columns
from askless.study.results import AuditProgress, Overview, Status, Step
from askless.study.store import database
from askless.study.store.class_changes import ClassEdits
from askless.study.store.recipes import Recipes
from askless.study.store.settings import Settings
from askless.study.store.store import Store
from askless.study.workspace import Workspace
from askless.tables import Reading, Table
from askless.tables.files.atomic import AnyPath

if TYPE_CHECKING:
    import threading

    from distributed import Client

    from askless.study.classifier import StudyClassifier
    from askless.study.explaining.explanation import Explanation


class Study:
    """Asks for the labels worth having, and decides every other row. Make one with `create` or `open`.

    Threads may share a study, and processes its file. Wherever an id or a class is taken, its text does as well.
    Every result is up to date with the file, whoever wrote to it last.

    >>> study = Study.create(None, [[0.0], [0.1], [0.9], [1.0]], classes=["low", "high"], model="neighbors")
    >>> print(study.tell({0: "low", 3: "high"}))
    2 labels ('0: low', '3: high').
    >>> study.predict()["label"].tolist()
    ['low', 'low', 'high', 'high']

    Attributes:
        remarks: What the user should know about how the last table given was read, or about the last `set`.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._store = workspace.store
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
        hint: Any = None,
        hint_confidence: Any = None,
        add_classes: Iterable[Any] = (),
        descriptions: Mapping[Any, str] | None = None,
        instructions: str = "",
        costs: Costs | None = None,
        price: float | None = None,
        goal: Goal | None = None,
        overlap: float | None = None,
        model: Any = "auto",
        strategy: Any = "value",
        encoder: Any = "auto",
        text_model: AnyPath | None = None,
        picture_model: AnyPath | None = None,
        seed: int = 0,
        count_from: int = 0,
        reading: Reading | None = None,
        client: Client | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Start a study in a new file, or in memory if `path` is None.

        Args:
            table: A path, a frame (pandas or Polars) or an array. The path may be that of a folder of pictures.
            classes: By default those in the `label` column. `add_classes` come after them.
            id: The column of ids. Without it rows go by a frame's index, or by their number.
            label: Holds the labels known so far. Any column can be given by its name, or its number from 1.
            ignore: Columns that are shown but not learned from.
            kinds: For a column that was misjudged, "number", "category", "date", "text", "vector" or "picture".
            hint: A column of guesses at the class, or a list of such columns. They are neither labels nor features.
            hint_confidence: The column that says how sure each guess is. For a list of hints, a list with None
                where a hint has no such column, or a dict by hint.
            descriptions: What each class means, for those who label.
            instructions: How to go about it, for those who label. The page and questions workbooks show them.
            price: The price of one label, in the units of the costs.
            goal: What the user wants from the table, from `askless.goals`. By default, the lowest cost.
            overlap: The share of the questions that are drawn at random, for two people to answer. By default none.
            model: The name of a built-in one, or a scikit-learn classifier. A pipeline that picks columns by name, or
                encodes categories, is given the raw frame.
            strategy: A built-in's name, or an object with the method `choose(round, count)`.
            encoder: A scikit-learn transformer, or None to use the columns as they are.
            text_model: A sentence model for text columns, by its name on the Hugging Face Hub or its folder.
                "none" is words alone. By default a small English model is downloaded: `remarks` says what was done.
            picture_model: The same for pictures. By default facebook/dinov2-small.
            count_from: The number of the first row, if the table has no ids. 0 is what pandas gives the same table.
            reading: Options for a file that is ambiguous.
            client: A Dask client on which `predict` and `export` run.
            progress: Called with a task's name, the work done and the total.
        """
        file = None if path is None else Path(path)
        if file:
            database.check_free(file)
        plugins = Plugins(model, strategy, "none" if encoder is None else encoder)
        options = create.Options(
            classes=classes,
            add_classes=as_list(add_classes),
            descriptions=descriptions or {},
            instructions=instructions,
            id=id,
            label=label,
            ignore=[] if ignore is None else as_list(ignore),
            hint=hint,
            hint_confidence=hint_confidence,
            kinds=kinds or {},
            costs=costs,
            price=price,
            goal=goal,
            overlap=overlap or 0.0,
            text_model=text_model,
            picture_model=picture_model,
            seed=seed,
            count_from=count_from,
        )
        wanted = [id, label, *options.ignore, *named_columns(hint, hint_confidence)]
        source = intake.read_source(table, reading, wanted, progress, label)
        entry, pool, remarks = create.first_entry(table, source, plugins, options)
        assert entry.settings
        remarks += pictures.record(source, entry.settings, file, progress or silent)
        store = Store.create(file, Recipes(vars(plugins)), entry, source if isinstance(source, Table) else None)
        workspace = Workspace(store, plugins, client, progress)
        workspace.pools.remember([1], pool)
        prepare_model(entry.settings)
        study = cls(workspace)
        study.remarks = remarks + study.leaks()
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
        plugins = Plugins(model, strategy, encoder)
        store = Store(Path(path), Recipes(vars(plugins)))
        study = cls(Workspace(store, plugins, client, progress, moved=None if pool is None else Path(pool)))
        try:
            plugins.check(study._settings)
        except BaseException:
            study.close()
            raise
        return study

    def close(self) -> None:
        """Let go of the file. Nothing is lost without this: every change is saved as it is made."""
        self._store.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make the block's calls one write, which no other writer comes between. An exception takes back all.

        Other threads and processes wait meanwhile, so leave `ask` and `predict` outside it.
        """
        with self._store.writing():
            yield

    # Asking and telling

    def ask(
        self, count: int = 10, *, by: str | None = None, asker: str = "", lease: float | None = None
    ) -> pd.DataFrame:
        """Rows to label, by id: the asker's open questions first. A short batch says why in `.attrs["note"]`.

        Each person, named in `by`, gets other rows, except where a second opinion is wanted.
        With a `lease`, the questions pass to other askers after that many seconds, unless asked for again.
        """
        return self._frame(ask.ask(self._workspace, count, Hold(asker_for(asker, by), lease)))

    def audit(
        self, count: int = 60, *, by: str | None = None, asker: str = "", lease: float | None = None, draw: bool = True
    ) -> pd.DataFrame:
        """Draw rows on which to check the decisions. With `draw=False`, only rows that were drawn before."""
        return self._frame(audit.audit(self._workspace, count, Hold(asker_for(asker, by), lease), draw))

    def withdraw_audit(self, *, asker: str = "") -> None:
        """End the audit. Its open rows go back to the questions, and its answers are learned from.

        If it had finished and was then enlarged, and no further row has an answer, only those rows are taken back.
        """
        audit.withdraw(self._store, str(asker))

    def tell(
        self,
        labels: Mapping[Any, Any] | pd.Series,
        *,
        skip: Iterable[Any] = (),
        replace: bool = True,
        by: str | None = None,
        final: bool = False,
        asker: str = "",
    ) -> Step:
        """Record labels by id, and skip other rows, all or nothing.

        A new label for a labelled row corrects it or, with `replace=False`, raises ConflictError.
        With `by`, each label is that person's vote, and corrects only their own. `final` labels settle their rows.
        """
        telling = Telling(asker_for(asker, by), person_name(by), replace, final)
        return tell.tell(self._workspace, labels, as_list(skip), telling)

    def skip(self, ids: Iterable[Any], *, by: str | None = None, asker: str = "") -> Step:
        """Set rows aside. They can still be labelled, and a row that has a label keeps it.

        A row that is skipped `by` a person is put to other people.
        """
        return self.tell({}, skip=ids, by=by, asker=asker)

    def undo(self, *, by: str | None = None, asker: str = "") -> Step:
        """Take back the asker's last `tell`, `skip`, `add`, `drop_hints` or change of classes, and say what it was."""
        return undo.undo(self._workspace, asker_for(asker, by))

    def undoable(self, count: int, *, by: str | None = None, asker: str = "") -> list[Step]:
        """The next `count` steps that `undo` would take back, newest first."""
        check_count(count, "steps", least=0)
        with self._store.reading() as state:
            return undo.undoable(state, asker_for(asker, by), count)

    def run(self, oracle: Oracle, budget: int, batch: int = 10, *, by: str | None = None) -> int:
        """Put up to `budget` questions to `oracle`, and return how many labels it gave.

        It returns early once a stated goal is reached. With `by`, the oracle is that person.

        `oracle(rows)` returns their labels, in order or by id, or yields them in order. None skips a row. Every answer
        that it has given is kept, also after an exception or Ctrl-C.
        """
        return run(self._workspace, oracle, budget, batch, Telling(asker_for("", by), person_name(by)))

    def note(self, id: Any, text: str, seen: str | None = None, *, by: str | None = None) -> None:
        """Keep a remark on a row, in place of the same person's earlier one. An empty one removes it.

        With `seen`, the note that the writer started from, it raises ConflictError if another is stored by now.
        """
        tell.note(self._workspace, id, text, seen, person_name(by))

    # People

    def votes(self, *, by: str | None = None) -> pd.DataFrame:
        """By id, oldest first, each person's present label: `by`, `label`, `time`, `final` and their `note`.

        Labels that were given without a name have an empty one. `history` also has the votes that were replaced.
        """
        with self._store.reading() as state:
            return agreement.votes(state, _whose(by))

    def import_votes(
        self, table: Any, *, reading: Reading | None = None, replace: bool = True, asker: str = ""
    ) -> Step:
        """Record a file or a frame of votes in one step, all or nothing. Its columns are the id, `person` and `label`.

        A vote corrects the same person's earlier one or, with `replace=False`, raises ConflictError.
        """
        return import_votes.import_votes(self._workspace, table, reading, replace, str(asker))

    def agreement(self) -> Agreement:
        """Krippendorff's alpha with its interval, each person's reliability, the confused classes and the disputes."""
        with self._store.reading() as state:
            return agreement.agreement(state)

    @property
    def people(self) -> list[str]:
        """Everyone who has answered under a name, as it was first spelled."""
        with self._store.reading() as state:
            return list(state.answers.people.values())

    @property
    def overlap(self) -> float:
        return self._settings.overlap

    # Links to the page

    def invite(self, name: str, *, address: str | None = None) -> str:
        """A personal link for labelling under this name. It ends their earlier link, and cannot be shown again.

        `address` is where they reach the page: by default `shared_address`, or else the study's port on this machine.
        """
        return invite.invite(self._store, name, address)

    def revoke(self, name: str) -> None:
        """End a person's link at once, also on a running server. Their answers stay."""
        invite.revoke(self._store, name)

    def invitations(self) -> pd.DataFrame:
        """By person, oldest first: the `address` and `time` of their latest link, and whether it is `revoked`."""
        return invite.invitations(self._store)

    def invited(self, token: str) -> str | None:
        """Whose link has this token. None if nobody's has, or it is revoked."""
        return invite.invited(self._store, token)

    @property
    def shared_address(self) -> str | None:
        """The HTTPS address of the latest link that has one."""
        return invite.shared_address(self._store)

    # Hints

    def hint(
        self,
        hints: Mapping[Any, Any] | pd.Series,
        *,
        source: str = "hints",
        confidence: Mapping[Any, Any] | pd.Series | float | None = None,
    ) -> Step:
        """Record a source's guesses by id, all or nothing. A hint is never a label, and `undo` leaves it alone.

        It replaces the source's earlier hint on that row, and None removes that. `confidence` is from 0 to 1: one
        for all the hints, or by id.
        """
        return hint.hint(self._workspace, hints, source, confidence)

    def consult(
        self,
        labeller: Oracle | LanguageModel,
        budget: int,
        *,
        source: str | None = None,
        dry_run: bool = False,
        say: Callable[[str], None] | None = None,
    ) -> Consultation:
        """Ask a cheap labeller about up to `budget` more rows, those most worth it, and keep its answers as hints.

        Each answer is saved as it arrives. A source is never asked about a row, or a copy of it, that it has answered.

        Args:
            labeller: A function like the oracle of `run`, or a `LanguageModel`. Neither sees the ignored columns.
            source: The name of the hints. By default, that of the model or the function.
            dry_run: Say what would be sent, and send nothing.
            say: Is given each message, such as where the rows will go. By default they go to the logger "askless".
        """
        return consult.consult(self._workspace, labeller, budget, source, dry_run, say)

    def drop_hints(self, source: str, *, asker: str = "") -> Step:
        """Stop using a source. `undo` brings stored hints back. A column of hints becomes an ignored one."""
        columns = self._settings.hint_columns
        kept = [column.name for column in columns if column.source != source]
        if len(kept) == len(columns):
            return hint.drop_stored(self._store, source, str(asker))
        self.set(hint=kept, asker=asker)
        return Step(changes=[hint.describe_drop(source)], number=self.revision)

    # Changing the study

    def add(self, table: Any, *, reading: Reading | None = None, asker: str = "") -> pd.Index:
        """Bring in more rows, with any labels in the label column, and return their ids."""
        ids, self.remarks[:] = add.add(self._workspace, table, reading, str(asker))
        return ids

    def set(
        self,
        *,
        add_classes: Iterable[Any] = (),
        rename_classes: Mapping[Any, Any] | None = None,
        merge_classes: Mapping[Any, Any] | None = None,
        remove_classes: Iterable[Any] = (),
        descriptions: Mapping[Any, str] | None = None,
        instructions: str | None = None,
        costs: Costs | None = None,
        ignore: Iterable[Any] | None = None,
        kinds: Mapping[Any, str] | None = None,
        hint: Any = None,
        hint_confidence: Any = None,
        price: float | None = None,
        clear_price: bool = False,
        goal: Goal | None = None,
        overlap: float | None = None,
        text_model: AnyPath | None = None,
        picture_model: AnyPath | None = None,
        asker: str = "",
    ) -> None:
        """Change what is given, all or nothing.

        Args:
            rename_classes: The new name by the old. This comes first, so the other arguments use the new names.
            merge_classes: For each class that goes, the class that gets its labels.
            remove_classes: Classes that have no label.
            descriptions: What each class means. An empty one removes it.
            instructions: Replaces those for the people who label. An empty text removes them.
            ignore: Replaces the ignored columns.
            kinds: Adds to the kinds given before.
            hint: Replaces the columns of hints. One that stays keeps its confidences, and one that goes is ignored.
            hint_confidence: Replaces their columns of confidences, as in `create`.
            text_model: "none" goes back to words alone.
            asker: Who can undo the changes to the classes.
        """
        classes = ClassEdits(
            rename=rename_classes or {},
            add=as_list(add_classes),
            merge=merge_classes or {},
            remove=as_list(remove_classes),
            descriptions=descriptions or {},
        )
        ignored = None if ignore is None else as_list(ignore)
        changes = settings.SettingEdits(
            classes,
            costs,
            price,
            clear_price,
            goal,
            ignored,
            kinds,
            text_model,
            picture_model,
            hint,
            hint_confidence,
            overlap,
        )
        self.remarks[:] = settings.change(self._workspace, replace(changes, instructions=instructions), str(asker))

    def add_class(self, name: Any, *, asker: str = "") -> None:
        """Its mistakes get costs on the scale of the others, which `remarks` then shows."""
        self.set(add_classes=[name], asker=asker)

    def rename_class(self, old: Any, new: Any, *, asker: str = "") -> None:
        self.set(rename_classes={old: new}, asker=asker)

    def merge_class(self, source: Any, into: Any, *, asker: str = "") -> None:
        """Count the labels of `source` as labels of `into`, which keeps its own costs."""
        self.set(merge_classes={source: into}, asker=asker)

    def remove_class(self, name: Any, *, asker: str = "") -> None:
        """Remove a class that has no label."""
        self.set(remove_classes=[name], asker=asker)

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
        """By id: `label`, `p_<class>`, `expected_cost` and `source`. For all rows, or some `ids`, or another table.

        Decisions that rest on hints or on the classes' names say so in `.attrs["note"]`. In a team, a row's votes
        are weighed with the model: where that gives another class than `labels` has, the source is "overruled".
        """
        if ids is None:
            decisions = predict.frame(self._workspace, self._other(table, reading, count_from, force))
            return self._noted(self._guarded(decisions) if table is None else decisions)
        if table is not None:
            raise AsklessError("ids are rows of the study. Give either them or another table.")
        return self._noted(self._guarded(predict.frame_of_rows(self._workspace, self._positions(ids))))

    def export(
        self, table: Any = None, *, reading: Reading | None = None, count_from: int = 0, force: bool = False
    ) -> Iterator[pd.DataFrame]:
        """Blocks of the id, the columns of `predict` and the row's own cells, in bounded memory."""
        return map(exports.marked, predict.export(self._workspace, self._other(table, reading, count_from, force)))

    def explain(self, id: Any) -> Explanation:
        """The columns, words and hints that moved this row's decision most, and the most similar labelled rows."""
        from askless.study.loop.explain import explain  # loads scikit-learn

        return explain(self._workspace, id)

    def classifier(self, *, force: bool = False) -> StudyClassifier:
        """A fitted scikit-learn estimator that can be pickled. It decides raw rows as the study does."""
        from askless.study.classifier import StudyClassifier  # loads scikit-learn

        return StudyClassifier.of(self._workspace, force)

    def pipeline(self) -> Any:
        """A fitted copy of your own pipeline, which needs no askless. It knows nothing of costs, hints and copies."""
        return own_pipeline.fitted_pipeline(self._workspace)

    @property
    def can_decide(self) -> bool:
        """Whether the labels, the hints or the classes' names are enough for `predict`."""
        return self._workspace.fits.can_decide(self._workspace.current_training())

    @property
    def rests_on(self) -> str:
        """In a sentence, what the decisions rest on besides the labels. Empty if there is nothing else."""
        return grounds.rests_on(self._workspace, self._workspace.current_training())

    def refit(self) -> None:
        """Fit the model now, if it is out of date, so that the next call need not. Labels can be told meanwhile."""
        training = self._workspace.current_training()
        if self._workspace.fits.can_decide(training):
            self._workspace.fits.fitted(training)

    # How it is going

    def quality(self) -> Quality | None:
        """What the latest audit found. None before an audit has an answer."""
        with self._store.reading() as state:
            return audit.quality(state)

    def audit_progress(self) -> AuditProgress | None:
        """How far the latest audit has come, and whether it is still live. It needs neither the table nor a model."""
        with self._store.reading() as state:
            return audit.audit_progress(state)

    def audit_size(self, width: float) -> int:
        """About how many audit rows an interval takes that is `width` wide: 0.1 is 10 points from low to high."""
        with self._store.reading() as state:
            return audit_size(width, state.rows - len(state.standings))

    def advice(self, price: float | None = None) -> Advice:
        """Whether to go on labelling, at this price of a label or else at the study's."""
        with self._store.reading() as state:
            return status.advice(self._workspace, state, price)

    def outcome(self) -> Outcome:
        """Whether the goal is reached, its figures with their intervals, and a forecast of the labels still needed."""
        with self._store.reading() as state:
            return status.outcome(self._workspace, state)

    def shares(self, by: Hashable | None = None) -> pd.DataFrame:
        """By class, its `share` of all rows, between `low` and `high`. With `by`, of each group in that column.

        It takes rows that were drawn at random: by a goal, an audit or the random strategy. Each interval has the
        goal's confidence, or 95%, however often it is looked at. `share` is NaN where only the bounds are known.
        """
        return shares.shares(self._workspace, by)

    def doubts(self) -> pd.DataFrame:
        """Labels worth a second look, the most doubtful first: `label`, `suggested`, `p_label`, `p_suggested`."""
        return doubts.doubts(self._workspace, self._workspace.current_training())

    def importance(self) -> pd.DataFrame:
        """By column, most important first: its share of the rise in held-out loss when columns are shuffled."""
        return importance.importance(self._workspace, self._workspace.current_training())

    def leaks(self) -> list[str]:
        """A sentence for each column that gives the label away. It needs no model."""
        return leaks.leaks(self._workspace, self._workspace.current_training())

    def status(self) -> Status:
        hints = hint_status.hint_accuracies(self._workspace)  # first, so that no lock is held while they are read
        with self._store.reading() as state:
            return replace(status.status(self._workspace, state), hints=hints)

    def overview(self, size: int = 1500) -> Overview:
        """The rows of `sample(size)` and the labelled ones, with their features and decisions."""
        check_count(size, "rows in the overview")
        return overview.overview(self._workspace, *predict.current_labels(self._workspace), size)

    def embed(self, *, stop: threading.Event | None = None) -> None:
        """Embed the pool's texts and pictures now, rather than when they are needed. It changes no result.

        Other threads can use the study meanwhile, and can end this early by setting `stop`.
        """
        embed.embed(self._workspace, stop)

    # Labels and history. These need no table.

    def labels(self, *, by: str | None = None) -> pd.Series:
        """By id, oldest first. Where votes differ, the more reliable people prevail. With `by`, one person's own."""
        with self._store.reading() as state:
            labels = history.labels(state, _whose(by))
        return SeriesFromOne(labels) if self._counts_from_one else labels

    def skipped(self, *, by: str | None = None) -> pd.Index:
        with self._store.reading() as state:
            return history.skipped(state, _whose(by))

    def notes(self, *, by: str | None = None) -> pd.Series:
        """One person's, or those that were written without a name."""
        with self._store.reading() as state:
            return history.notes(state, person_name(by))

    def history(self, *, by: str | None = None) -> pd.DataFrame:
        """Every label, skip, merge and undo, by id and in order. With `by`, one person's own.

        The columns are `step`, `time`, `action`, `label`, `source`, `asker`, the row's present `note` and, once people
        have given their names, `by`. An undo has the label that its row went back to, if there is one.
        """
        with self._store.reading() as state:
            return history.history(state, _whose(by))

    # Rows

    def open_rows(self) -> pd.Index:
        """The ids of the questions and audit rows that wait for an answer, whoever asked."""
        with self._store.reading() as state:
            rows = state.open_rows()
        return self.ids.take(rows)

    def check_rows(self) -> pd.Index:
        """The ids of the rows that a goal has drawn as checks and that have no label. A guess could sway the answer."""
        with self._store.reading() as state:
            rows = [row for row, one in state.questions.by_row.items() if one.is_drawn and row not in state.labels]
        return self.ids.take(rows)

    def rows(self, ids: Iterable[Any], *, with_hints: bool = False) -> pd.DataFrame:
        """The cells exactly as they were given, without the id, the label column and, by default, the hints."""
        cells = self._workspace.current_pool().cells(self._positions(ids))
        return cells if with_hints else self._workspace.without_hints(cells)

    def values(self, ids: Iterable[Any]) -> pd.DataFrame:
        """The columns that are learned from, each read as its kind."""
        return self._workspace.current_pool().values(self._positions(ids), self._settings.used)

    def pictures(self, ids: Iterable[Any]) -> pd.DataFrame:
        """The columns of pictures. A cell is None, or has a `path`, a `fault` if any, and `open()` for its pixels."""
        return pictures.of_rows(self._workspace.current_pool(), self._positions(ids), self._settings)

    def picture_faults(self) -> pd.DataFrame:
        """By id, the `column`, `path` and `fault` of each picture that is missing, changed, unreadable or too large."""
        return pictures.faults(self._workspace.current_pool(), self._settings)

    def sample(self, size: int = 1500) -> pd.Index:
        """The ids of a uniform sample of up to 20,000 rows, which is the same every time."""
        check_count(size, "rows in the sample")
        ids = self.ids
        return ids.take(fixed_sample(len(ids), self._settings.seed)[:size])

    def search(self, words: str) -> word_search.Found:
        """The rows that have all these words, in any letter case, in cells that a labeller sees, numbers aside."""
        return word_search.rows_with(self._workspace, words)

    def find(self, ids: Iterable[Any]) -> list[Any]:
        """Each id as the study has it, or None if no row has it."""
        return [None if found is None else found[1] for found in lookup.find(self._workspace, as_list(ids))]

    @property
    def ids(self) -> pd.Index:
        """The ids of all rows, in order."""
        return self._workspace.current_pool().ids.index

    @property
    def sources(self) -> list[Path]:
        """The files that rows came from."""
        with self._store.reading() as state:
            origins = list(state.origins.values())
        return [place for origin in origins for place in self._workspace.pools.places(origin)]

    # Settings

    def match_class(self, label: Any) -> Any:
        """The class that a label means."""
        classes = self._settings.classes
        return classes.names[classes.code(label)]

    def own_name(self, name: str) -> str:
        """What a column of ours is called beside the user's: `label`, or `askless_label` if they have a `label`."""
        with self._store.reading() as state:
            return settings.name_beside_columns(state, name)

    @property
    def path(self) -> Path | None:
        return self._store.path

    @property
    def uid(self) -> str:
        """Tells this study from others, wherever its file goes."""
        return self._settings.uid

    @property
    def classes(self) -> list[Any]:
        return list(self._settings.classes.names)

    @property
    def class_ids(self) -> dict[Any, int]:
        """By class, a number that survives renaming and is never given to another class."""
        classes = self._settings.classes
        return dict(zip(classes.names, classes.ids, strict=True))

    @property
    def descriptions(self) -> dict[Any, str]:
        """By class, for those that have one."""
        records = self._settings.classes.records
        return {record.name: record.description for record in records if record.present and record.description}

    @property
    def instructions(self) -> str:
        """For those who label."""
        return self._settings.instructions

    @property
    def former_names(self) -> dict[Any, Any]:
        """For each name that a class once had, what its labels say today. None if no one class has them."""
        return self._settings.classes.former_names()

    @property
    def costs(self) -> Costs:
        return self._settings.costs

    @property
    def price(self) -> float | None:
        return self._settings.price

    @property
    def goal(self) -> Goal:
        return self._settings.goal

    @property
    def columns(self) -> list[Column]:
        """What each column was taken to be, without the id, the label and the ignored ones."""
        return list(self._settings.columns)

    @property
    def ignored(self) -> list[Hashable]:
        return list(self._settings.ignored)

    @property
    def hint_columns(self) -> dict[Hashable, Hashable | None]:
        """For each column of hints, the column of its confidences, or None."""
        return {column.name: column.confidence for column in self._settings.hint_columns}

    @property
    def id_name(self) -> Hashable:
        return self._settings.id_name

    @property
    def label_name(self) -> Hashable | None:
        return self._settings.label

    @property
    def revision(self) -> int:
        """Rises whenever labels, rows, settings, hints, notes or audits change, and when a stated goal asks."""
        with self._store.reading() as state:
            return state.revision

    def __len__(self) -> int:
        with self._store.reading() as state:
            return state.rows

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        with self._store.reading() as state:
            return f"<Study {self.path or 'in memory'}: {len(state.labels):,} of {state.rows:,} rows labelled>"

    def _repr_html_(self) -> str:
        return self.status()._repr_html_()

    @property
    def _settings(self) -> Settings:
        return self._workspace.current_settings()

    @property
    def _counts_from_one(self) -> bool:
        with self._store.reading() as state:
            return state.origins[1].first_id == 1

    def _guarded(self, decisions: pd.DataFrame) -> pd.DataFrame:
        return FrameFromOne(decisions) if self._counts_from_one else decisions

    def _noted(self, decisions: pd.DataFrame) -> pd.DataFrame:
        note = self.rests_on
        if note:
            decisions.attrs["note"] = note
        return exports.marked(decisions)

    def _positions(self, ids: Iterable[Any]) -> np.ndarray:
        return np.array([row for row, _ in lookup.locate(self._workspace, as_list(ids))], np.intp)

    def _other(self, table: Any, reading: Reading | None, count_from: int, force: bool) -> OtherTable | None:
        return None if table is None else OtherTable(table, reading, count_from, force, self.remarks)

    def _frame(self, batch: Batch) -> pd.DataFrame:
        rows = self._workspace.without_hints(self._workspace.current_pool().typed(np.array(batch.rows, np.intp)))
        if batch.note:
            rows.attrs["note"] = batch.note
        return rows


def _whose(by: str | None) -> str | None:
    """None is everyone, and an empty name whoever gave none."""
    return None if by is None else person_name(by)
