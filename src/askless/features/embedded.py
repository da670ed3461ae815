"""The features that are embeddings: vectors in which only the directions mean something, and no single number does."""

from __future__ import annotations

from itertools import accumulate, pairwise, starmap
from typing import NamedTuple, Protocol, runtime_checkable

from askless.features.column import Column, ColumnEncoder
from askless.features.kinds.text import TextEncoder


@runtime_checkable
class EmbeddingEncoder(Protocol):
    """A column's encoder whose features may be embeddings.

    Attributes:
        embedding_sizes: The length of each, in order. Together they are all of its features, or there are none.
    """

    embedding_sizes: list[int]


class EmbeddedColumn(NamedTuple):
    """A column of texts, pictures or ready-made embeddings.

    Attributes:
        origin: Its position among the encoder's columns.
        embeddings: Which features each of its embeddings has. Of a text, the topics come before the sentence vector.
        text: Its encoder, if it holds text.
    """

    column: Column
    origin: int
    embeddings: list[slice]
    text: TextEncoder | None

    @property
    def span(self) -> slice:
        """All its features."""
        return slice(self.embeddings[0].start, self.embeddings[-1].stop)

    @classmethod
    def of(cls, column: Column, origin: int, encoder: ColumnEncoder, first: int) -> EmbeddedColumn | None:
        """For a column whose features begin at `first`. None if they are no embeddings."""
        if not isinstance(encoder, EmbeddingEncoder) or not encoder.embedding_sizes:
            return None
        ends = accumulate(encoder.embedding_sizes, initial=first)
        text = encoder if isinstance(encoder, TextEncoder) else None
        return cls(column, origin, list(starmap(slice, pairwise(ends))), text)
