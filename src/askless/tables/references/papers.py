"""Knowing one paper again, though two databases spell its title, authors and DOI in their own ways."""

from __future__ import annotations

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import pandas as pd

from askless.tables.cells import TEXT, texts
from askless.tables.references.fields import LEARNED_FROM, SEPARATOR
from askless.tables.table import Table, name_key
from askless.wording import counted

# What the tables that databases export call the fields, with our own name first.
_NAMES = {
    "title": ("title", "article title", "document title", "primary_title", "ti"),
    "abstract": ("abstract", "abstract note", "ab"),
    "authors": ("authors", "author", "au"),
    "year": ("year", "publication year", "py"),
    "doi": ("doi", "di"),
}
_SOURCE_NAMES = {"database", "db", "source", "source database", "source_database", "name_of_database"}
# These were set by judgement. Each leans toward two papers, since a paper that is merged wrongly is never read.
_TELLING_LETTERS = 25  # A shorter title, such as Editorial, is no sign by itself.
_ALIKE_TITLES = 0.8  # Under one DOI, which all the abstracts of a conference may share.
_COMPARED = 50  # The latest papers of one title or DOI. A bound on the time.


class _Paper(NamedTuple):
    """What identifies a paper, without letter case, accents and punctuation. A field that it lacks is empty."""

    title: str
    doi: str
    year: int
    first_author: frozenset[str]

    def is_same(self, other: _Paper) -> bool:
        if self.doi and other.doi:
            return self.doi == other.doi and _are_alike(self.title, other.title)
        if self.year and other.year and abs(self.year - other.year) > 1:  # Online in one year, in print the next.
            return False
        if self.title != other.title:
            return False
        if self.first_author and other.first_author:
            is_telling = len(self.title) >= _TELLING_LETTERS or self.year == other.year
            return is_telling and bool(self.first_author & other.first_author)
        return len(self.title) >= _TELLING_LETTERS


def find_doi(text: str) -> str:
    """The bare DOI in a text such as `https://doi.org/10.1000/x` or `10.1000/x [doi]`, or nothing."""
    found = re.search(r"10\.\d+/\S+", unquote(text))
    return found[0].rstrip(".") if found else ""


def field_column(table: Table, field: str) -> Hashable | None:
    """The table's column for a field, under any of its usual names."""
    return next((own for name in _NAMES.get(field, [field]) for own in table.names if name_key(own) == name), None)


def first_records(*tables: Table) -> np.ndarray:
    """For each row of the tables end to end, the position of the first row that is the same paper."""
    papers = [paper for table in tables for paper in _papers(table)]
    firsts = np.arange(len(papers))
    seen: dict[str, list[int]] = defaultdict(list)
    for position, paper in enumerate(papers):
        keys = [key for key in (paper.doi, paper.title) if key]
        earlier = (other for key in keys for other in seen[key][-_COMPARED:])
        first = next((firsts[other] for other in earlier if paper.is_same(papers[other])), position)
        firsts[position] = first
        # So that a record with no DOI cannot link two that have different ones.
        papers[position] = paper._replace(doi=paper.doi or papers[first].doi)
        papers[first] = papers[first]._replace(doi=papers[first].doi or paper.doi)
        for key in keys:
            seen[key].append(position)
    return firsts


def merged_papers(table: Table) -> Table:
    """One row for each paper. Its first record's gaps are filled from the others, and it lists all their databases."""
    firsts = first_records(table)
    repeats = np.flatnonzero(firsts != np.arange(len(table)))
    if not len(repeats):
        return table
    cells = table.cells.groupby(firsts).first()
    if "database" in cells:
        databases = table.cells["database"].dropna()
        listed = databases.groupby(firsts[databases.index]).agg(lambda names: SEPARATOR.join(names.unique()))
        cells["database"] = listed.astype(TEXT)
    example = str(cells.at[firsts[repeats[0]], "title"])[:60]
    note = f"Merged {counted(len(repeats), 'record')} into an earlier one of the same paper, such as {example!r}."
    return replace(table, cells=cells.reset_index(drop=True), lines=None, notes=(*table.notes, note))


def bookkeeping_columns(table: Table) -> list[Hashable]:
    """The columns of a table of papers that say where a record came from, and would make one paper look like two."""
    if table.holds_references:
        return [name for name in table.names if name not in LEARNED_FROM]
    title, abstract, authors, doi = (field_column(table, field) for field in ("title", "abstract", "authors", "doi"))
    if title is None:
        return []
    sources = [name for name in table.names if name_key(name) in _SOURCE_NAMES]
    if abstract is None and doi is None:
        # It may be a table of something else, whose source says much. So only copies of a row speak against that.
        candidates = [name for name in sources if name_key(name) != "source" or authors is not None]
        sources = []
    else:
        candidates = [name for name in table.names if name not in (title, abstract, *sources)]
    return [*sources, *_differing(table, candidates)]


def _differing(table: Table, names: list[Hashable]) -> list[Hashable]:
    """Those of the columns in which most records of a paper differ from its first."""
    firsts = first_records(table) if names else np.empty(0, np.intp)
    repeats = np.flatnonzero(firsts != np.arange(len(firsts)))
    differing = []
    for name in names if len(repeats) else ():
        codes, _ = pd.factorize(pd.array(texts(table.cells[name]), dtype=TEXT))
        if np.mean(codes[repeats] != codes[firsts[repeats]]) > 0.5:
            differing.append(name)
    return differing


def _papers(table: Table) -> list[_Paper]:
    def cells(field: str) -> list[str]:
        name = field_column(table, field)
        return [""] * len(table) if name is None else texts(table.cells[name]).fill_null("").to_pylist()

    return list(map(_paper, cells("title"), cells("doi"), cells("year"), cells("authors")))


def _paper(title: str, doi: str, year: str, authors: str) -> _Paper:
    digits = re.search(r"\d{4}", year)
    names = _words(authors.partition(";")[0])
    first_author = frozenset([word for word in names if len(word) > 2] or [word for word in names if len(word) > 1])
    return _Paper("".join(_words(title)), find_doi(doi).lower(), int(digits[0]) if digits else 0, first_author)


def _words(text: str) -> list[str]:
    without_markup = re.sub(r"</?[a-z]+>", "", html.unescape(text).casefold())
    without_accents = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", without_markup))
    return re.findall(r"[^\W_]+", without_accents)


def _are_alike(title: str, other: str) -> bool:
    """Whether one title may be the other, respelled or with a subtitle or translation."""
    if title in other or other in title:
        return True
    return SequenceMatcher(None, title[:200], other[:200], autojunk=False).ratio() >= _ALIKE_TITLES
