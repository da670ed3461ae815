"""A goal's course as lines and axes, for the plot and for the page. This needs no Matplotlib."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

from askless.wording import roughly

if TYPE_CHECKING:
    from askless.goals import Outcome

Point = tuple[int, float]

_MOST_POINTS = 150  # in a line: about one for every two pixels of the page's picture
_FEWEST_LABELS = 10  # along the axis of a study that has just begun


class CourseLines(NamedTuple):
    """Each point is a number of labels and a share.

    Attributes:
        end: The number of labels at which the goal should be reached. None once it is, or without a forecast.
        right, bottom, top: The ends of the axes.
    """

    measure: str
    target: float | None
    shown: list[Point]
    expected: list[Point]
    end: int | None
    right: int
    bottom: float
    top: float

    @classmethod
    def of(cls, outcome: Outcome) -> CourseLines:
        assert outcome.course is not None
        measure, target, standings = outcome.course
        # After an undo, some standings have more labels than today's.
        by_labels = sorted((one for one in standings if one.labels <= outcome.labels), key=lambda one: one.labels)
        shown = _thinned([(one.labels, one.shown) for one in by_labels if one.shown is not None])
        expected = _thinned([(one.labels, one.expected) for one in by_labels if one.expected is not None])
        end = outcome.labels + roughly(outcome.labels_needed) if outcome.labels_needed else None
        right = max(end or outcome.labels, _FEWEST_LABELS)
        return cls(measure, target, shown, expected, end, right, *_share_axis([shown, expected], target))


def _thinned(points: list[Point]) -> list[Point]:
    """Evenly spaced ones, which end in the last."""
    step = max(math.ceil(len(points) / _MOST_POINTS), 1)
    return points[::-step][::-1]


def _share_axis(lines: list[list[Point]], target: float | None) -> tuple[float, float]:
    """Whole percentages around the target and the later part of each line.

    A bound starts out far from the truth. With room for that, the last points before the goal could not be told apart.
    """
    shares = [share for line in lines for _, share in line[len(line) // 3 :]]
    if not shares:
        return 0.0, 1.0
    if target is not None:
        shares.append(target)
    room = max(max(shares) - min(shares), 0.02) / 4
    return max(math.floor(100 * (min(shares) - room)) / 100, 0.0), min(math.ceil(100 * (max(shares) + room)) / 100, 1.0)
