"""How long a study of 100,000 labels takes to open, and to catch up after another connection has told one more."""

import statistics
import tempfile
from pathlib import Path

import numpy as np
from measure import once, show

from askless import Study

LABELS = 100_000
REPEATS = 5


def write(path: Path, batch: int) -> None:
    """A study whose labels came `batch` at a time."""
    table = np.random.default_rng(0).normal(size=(LABELS + REPEATS, 2))
    with Study.create(path, table, classes=["good", "bad"]) as study, study.transaction():
        for first in range(0, LABELS, batch):
            study.tell({row: "good" if row % 3 else "bad" for row in range(first, first + batch)})


def figures(path: Path, batch: int) -> dict[str, object]:
    write(path, batch)
    full = statistics.median(once(lambda: Study.open(path).close()) for _ in range(REPEATS))
    catching_up = []
    with Study.open(path) as reader, Study.open(path) as writer:
        for row in range(LABELS, LABELS + REPEATS):
            before = reader.revision
            writer.tell({row: "good"})
            catching_up.append(once(lambda: reader.revision))
            assert reader.revision == before + 1
    catch_up = statistics.median(catching_up)
    return {
        "labels in a tell": f"{batch:,}",
        "full replay, ms": 1000 * full,
        "catching up, ms": 1000 * catch_up,
        "times faster": full / catch_up,
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        show([figures(Path(folder, f"{batch}.study"), batch) for batch in (1, 10, LABELS)])
