"""What every report shares: its frame, its plots as inline drawings, and its way to the disk."""

from __future__ import annotations

import io
import threading
import warnings
from collections.abc import Callable, Iterable
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure

from askless.errors import AsklessError
from askless.goals.levels import percent
from askless.notebook import figure
from askless.report.cost_tables import amount
from askless.tables import cell_text, replacing
from askless.tables.files.atomic import AnyPath, check_destination
from askless.wording import counted, rounded

PLOT_WIDTHS = 7.6, 4.4  # inches, for a wide window and for a narrow one
NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))  # Matplotlib's would hold web addresses
_drawing = threading.Lock()  # Matplotlib's settings belong to the whole process, and the page serves from threads.


def _or_dash(show: Callable[[Any], str]) -> Callable[[Any], str]:
    return lambda value: "–" if pd.isna(value) else show(value)


_templates = Environment(
    loader=PackageLoader("askless.report"),
    autoescape=True,
    undefined=StrictUndefined,
    extensions=["jinja2.ext.do"],
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(
    figure=_or_dash(figure),
    percent=_or_dash("{:.1%}".format),
    amount=amount,
    counted=counted,
    text=cell_text,
    quoted=lambda name: f"“{cell_text(name)}”",
)
_templates.globals.update(
    as_percent="{:.1%}".format, as_whole_percent="{:.0%}".format, as_cost=rounded, as_level=percent
)


def render(template: str, title: str, /, **content: Any) -> str:
    """A whole report. Whatever `content` holds is shown as text."""
    stamp = f"askless {version('askless')}, {date.today():%Y-%m-%d}"
    return _templates.get_template(template).render(title=title, stamp=stamp, **content)


def drawn(plot: Callable[..., object], *arguments: Any, height: float = 3.6) -> Markup:
    """`plot(*arguments, ax=...)` as SVG, with its words left as text for the browser to set and colour.

    It is drawn for a wide window and again for a narrow one, where the words of the first would be too small to read.
    """
    drawings = Markup()
    for width in PLOT_WIDTHS:
        svg = io.StringIO()
        with _drawing, rc_context({"svg.fonttype": "none", "svg.hashsalt": str(width)}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from font")  # The browser has fonts for every script.
            canvas = Figure(figsize=(width, height), layout="constrained")
            plot(*arguments, ax=canvas.subplots())
            canvas.savefig(svg, format="svg", transparent=True, metadata=NO_METADATA)
        document = svg.getvalue()
        drawings += Markup(document[document.index("<svg") :])  # without the XML declaration
    return drawings


def check_report(path: AnyPath, protect: Iterable[AnyPath] = ()) -> None:
    """Refuse, before the work, a path to which a report cannot or should not be written."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise AsklessError(f"A report is a web page, so it cannot be written to {path}. End the name with .html.")
    check_destination(path, protect)


def write_report(html: str, path: AnyPath, protect: Iterable[AnyPath] = ()) -> None:
    """Write the report whole or not at all, and never over a file in `protect`."""
    check_report(path, protect)
    with replacing(path) as temporary:
        temporary.write_text(html, encoding="utf-8")
