"""How long work reports on itself: progress(task, done, total)."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]


def silent(task: str, done: int, total: int) -> None:
    """The `progress` of a caller who wants none."""
