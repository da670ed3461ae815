"""Results go to standard output or to a file. Messages and progress go to standard error."""

from __future__ import annotations

import dataclasses
import json
import math
import re
import shutil
import sys
import textwrap
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import click

FEW_CLASSES = 10  # up to this many are all named on one line
_LARGEST_SHOWN = 2  # of more classes; names such as card_payment_fee_charged fill the line


def say(*messages: str) -> None:
    """Tell the user something, a line for each message."""
    for message in messages:
        click.echo(printable(message), err=True)


def show(*lines: str) -> None:
    """Print figures for a person to read."""
    for line in lines:
        click.echo(printable(line))


def printable(text: str) -> str:
    """A name from the user's file must not be able to steer the terminal."""
    return re.sub(r"[\0-\x08\x0b-\x1f\x7f-\x9f]", lambda control: repr(control[0])[1:-1], text)


def tally(counts: Mapping[Any, int]) -> str:
    """`8 'good', 2 'bad'`, or the largest of many. The quotes tell a class that is a number from its count."""
    if len(counts) <= FEW_CLASSES:
        return ", ".join(f"{number:,} {str(name)!r}" for name, number in counts.items())
    largest = dict(Counter(counts).most_common(_LARGEST_SHOWN))
    rest = sum(counts.values()) - sum(largest.values())
    return f"{tally(largest)}, and {rest:,} in the other {len(counts) - len(largest):,} classes"


def aligned(rows: Sequence[Sequence[object]], wrap: bool = False) -> list[str]:
    """Rows of cells as lines whose columns line up. With `wrap`, the last column is folded to fit the terminal."""
    widths = [max(len(str(cell)) for cell in column) + 2 for column in zip(*rows, strict=True)]
    lines = ["".join(map(str.ljust, map(str, row), widths)).rstrip() for row in rows]
    if not wrap:
        return lines
    width = shutil.get_terminal_size().columns
    return [textwrap.fill(line, width, subsequent_indent=" " * sum(widths[:-1])) for line in lines]


def print_json(figures: Any) -> None:
    """Strict JSON from mappings, dataclasses, frames (as records) and arrays. What is not finite becomes null."""
    click.echo(json.dumps(_plain(figures), indent=2, allow_nan=False))


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """A `progress(task, done, total)` that draws a bar for each task that is still at work after a second."""
    starts: dict[str, float] = {}
    bars: dict[str, Any] = {}

    def close() -> None:
        starts.clear()
        while bars:
            bars.popitem()[1].close()

    def progress(task: str, done: int, total: int) -> None:
        if task not in starts:
            close()
            starts[task] = time.monotonic()
        if task in bars:
            bars[task].update(done - bars[task].n)
        elif done < total and (elapsed := time.monotonic() - starts[task]) > 1:
            bars[task] = _bar(task, done, total)
            bars[task].start_t -= elapsed  # It shows the task's time, and not its own.
        if done >= total:
            close()

    try:
        yield progress
    finally:
        close()


def _bar(task: str, done: int, total: int) -> Any:
    from tqdm import tqdm

    pause = 0.1 if sys.stderr.isatty() else 5  # In a log every redraw stays, so redraw seldom.
    shape = "{l_bar}{bar}| {n:,}/{total:,} [{elapsed}<{remaining}]"
    return tqdm(desc=task, initial=done, total=max(total, 1), mininterval=pause, bar_format=shape)


def _plain(value: Any) -> Any:
    import pandas as pd

    if dataclasses.is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, pd.DataFrame):
        return _plain(value.to_dict("records"))
    if isinstance(value, Mapping | pd.Series):
        return {str(key): _plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if pd.isna(value) or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return value if isinstance(value, str | int | float) else str(value)
