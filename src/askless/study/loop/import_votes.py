"""Recording many people's votes at once, from a table of id, person and label."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple

from askless.errors import AsklessError
from askless.study.exports import is_export
from askless.study.loop.lookup import Located, find
from askless.study.loop.tell import is_news, on_rows, replaced
from askless.study.people import person_name
from askless.study.pool.intake import with_id_column
from askless.study.results import ConflictError, Step
from askless.study.state.state import State
from askless.study.store.classes import is_blank
from askless.study.store.records import Answer, Entry
from askless.study.store.settings import Settings
from askless.study.workspace import Workspace
from askless.tables import Reading, Table, cell_text, name_key, read_table
from askless.wording import counted, listing

PERSON_COLUMNS = ("by", "person", "annotator", "labeller", "labeler", "rater", "coder", "worker")
_SKIP = "?"
_YES = ("true", "yes", "1")


class GivenVote(NamedTuple):
    place: str
    id: Any
    by: str
    label: Any
    is_final: bool


def import_votes(workspace: Workspace, source: Any, reading: Reading | None, may_replace: bool, asker: str) -> Step:
    """One step, all or nothing."""
    given = read_votes(source, reading, workspace.current_settings())
    ids = [vote.id for vote in given]
    for vote, found in zip(given, find(workspace, ids), strict=True):
        if found is None:
            raise AsklessError(
                f"No row has the id {cell_text(vote.id)!r}, which is in {vote.place}. Correct that line."
            )

    def record(state: State, rows: list[Located]) -> Step:
        answers = _answers(state, given, rows)
        changes = [answer for answer in answers if is_news(state, answer, answer.kind == "final")]
        corrected = [answer for answer in changes if replaced(state, answer, answer.kind == "final") is not None]
        if corrected and not may_replace:
            stored = listing(f"{answer.id}: {answer.by}" for answer in corrected)
            raise ConflictError(f"The same people have other votes stored on some rows ({stored}).")
        if not changes:
            return Step(unchanged=list(dict.fromkeys(answer.id for answer in answers)))
        workspace.store.append(Entry("tell", asker, changes))
        return replace(describe_votes(changes), number=state.revision)

    return on_rows(workspace, ids, record)


def describe_votes(answers: list[Answer]) -> Step:
    people = len({answer.by for answer in answers})
    whose = "1 person" if people == 1 else f"{people:,} people"
    rows = counted(len({answer.row for answer in answers}), "row")
    return Step(changes=[f"{counted(len(answers), 'vote')} of {whose} on {rows}"])


def person_column(table: Table) -> Hashable | None:
    return _first_column(table, PERSON_COLUMNS)


def read_votes(source: Any, reading: Reading | None, settings: Settings) -> list[GivenVote]:
    """The lines that have a label or a question mark."""
    label_names = ["label", settings.label]
    table = read_table(source, reading, escaped=True, wanted=[settings.id_name, *label_names, *PERSON_COLUMNS])
    indexed = with_id_column(table, settings.id_name)
    assert isinstance(indexed, Table)
    table = indexed
    if is_export(table):
        raise AsklessError(f"{table.title} came from predict or history. Give a table of id, person and label.")
    columns = [_first_column(table, [settings.id_name, "id"]), person_column(table), _first_column(table, label_names)]
    if None in columns or len(set(columns)) < len(columns):
        raise AsklessError(
            f"Votes need the columns {settings.id_name!r}, 'person' and 'label', and {table.title} has "
            f"{listing(table.names)}. Rename its columns."
        )
    final_column = table.get("final")
    finals = [False] * len(table) if final_column is None else table.cells[final_column].tolist()
    lines = zip(*(table.cells[column].tolist() for column in columns), finals, strict=True)
    votes = []
    for position, (id, by, label, final) in enumerate(lines):
        if cell_text(label).strip() != _SKIP and is_blank(label):
            continue
        place = table.place(position)
        try:
            name = person_name(cell_text(by).strip())
        except AsklessError as error:
            raise AsklessError(f"In {place}: {error}") from None
        if not name:
            raise AsklessError(f"The vote in {place} has no person. Fill in the name, or remove the line.")
        votes.append(GivenVote(place, id, name, label, name_key(cell_text(final)) in _YES))
    return votes


def _first_column(table: Table, names: Any) -> Hashable | None:
    found = (table.get(name) for name in names if name is not None)
    return next((column for column in found if column is not None), None)


def _answers(state: State, given: list[GivenVote], rows: list[Located]) -> list[Answer]:
    """One for each person on each row."""
    classes = state.settings.classes
    spellings = dict(state.answers.people)
    answers: dict[tuple[int, str, bool], tuple[Answer, str]] = {}
    for vote, (row, id) in zip(given, rows, strict=True):
        by = spellings.setdefault(name_key(vote.by), vote.by)
        source = state.source(row)
        answer = Answer(row, id, "skip", None, "imported" if source == "volunteered" else source, by)
        if cell_text(vote.label).strip() != _SKIP:
            class_id = classes.ids[classes.code(vote.label, f" in {vote.place}")]
            answer = answer._replace(kind="final" if vote.is_final else "label", class_id=class_id)
        earlier, place = answers.setdefault((row, by, answer.kind == "final"), (answer, vote.place))
        if earlier != answer:
            raise AsklessError(f"{by} has two answers for the row {id!r}, in {place} and {vote.place}. Keep one.")
    return [answer for answer, _ in answers.values()]
