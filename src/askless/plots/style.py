"""The look that every plot and page shares."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind people can tell apart, with their yellow darkened to show on white.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#a8a022")
# Colour is never the only sign of a class. Seven colours and five shapes make 35 different marks.
MARKERS = ("o", "^", "s", "D", "v")
LOOKS = len(COLOURS) * len(MARKERS)
MUTED = "#7b818c"


def colour(index: int) -> str:
    """The colour of the class or series at this position."""
    return COLOURS[index % len(COLOURS)]


def marker(index: int) -> str:
    """The shape of the class or series at this position."""
    return MARKERS[index % len(MARKERS)]


def percent(share: float, _position: float) -> str:
    """A share as the label of a tick."""
    return f"{100 * share:g}%"


def plain(text: object, most: int = 40) -> str:
    """A user's text as a label: one short line that Matplotlib neither reads as mathematics nor hides from a legend."""
    line = "".join(letter if letter.isprintable() else " " for letter in str(text))
    if len(line) > most:
        tail = most // 3  # Long names often differ only at their ends.
        line = f"{line[: most - tail - 1]}…{line[-tail:]}"
    if line.startswith("_"):
        line = f" {line}"
    return line.replace("$", r"\$")


def axes(ax: Axes | None = None, size: tuple[float, float] = (6.4, 4)) -> Axes:
    """`ax`, or the axes of a new figure of this size in inches, with a quiet frame."""
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=size, layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(color=MUTED, labelsize=9)
    ax.set_axisbelow(True)
    return ax
