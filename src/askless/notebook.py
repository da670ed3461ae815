"""The one look of a study or a result in a notebook."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def summary(
    title: str,
    text: str = "",
    facts: Mapping[str, object] | None = None,
    table: pd.DataFrame | None = None,
    table_lines: int | None = 30,
) -> str:
    """HTML for `_repr_html_`: a title, a sentence, named facts and a table, all shown as text.

    A table of more than `table_lines` loses its middle. It sets no colours, so that it suits the notebook's own theme.
    """
    parts = [f"<strong>{escape(title)}</strong>"]
    if text:
        parts.append(f'<p style="margin: .3em 0">{escape(text)}</p>')
    if facts:
        lines = "".join(
            f'<span style="opacity: .7">{escape(name)}</span><span>{escape(figure(value))}</span>'
            for name, value in facts.items()
        )
        parts.append(f'<div style="display: grid; grid-template-columns: max-content auto; gap: 0 1em">{lines}</div>')
    if table is not None and len(table):
        parts.append(table.to_html(float_format=figure, na_rep="", border=0, max_rows=table_lines))
    # The two classes stop Jupyter from reading a user's dollar signs as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        f'style="border-left: 3px solid #0072b2; padding: .2em 1em; max-width: 48em">{"".join(parts)}</div>'
    )


def figure(value: object) -> str:
    """A value for reading: `12,000`, `0.0786`. Fractions keep three significant digits."""
    if isinstance(value, float):
        rounds_to_hundreds = abs(value) >= 99.95
        return f"{value:,.0f}" if rounds_to_hundreds else f"{value:#.3g}"
    if type(value) is int:  # not a bool
        return f"{value:,}"
    return str(value)
