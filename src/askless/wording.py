"""The wording that messages share."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches


def counted(count: int, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def rounded(amount: float) -> str:
    """`0.0786`, `12.5`, `12,345`: three significant digits, and no exponent for a large amount."""
    return f"{amount:,.0f}" if abs(amount) >= 100 else f"{amount:.3g}"


def listing(items: Iterable[object], most: int = 8) -> str:
    """The first few items, for a message: `'a', 'b' and 3 more`."""
    names = [repr(str(item)) for item in items]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def suggestion(wrong: object, known: Iterable[object]) -> str:
    """A sentence that offers the known name nearest to `wrong`, and lists the choices."""
    names = {str(name).casefold(): str(name) for name in known}
    nearest = get_close_matches(str(wrong).casefold(), names, n=1, cutoff=0)
    offer = f"The nearest is {names[nearest[0]]!r}. " if nearest else ""
    return f"{offer}The choices are {listing(names.values())}."
