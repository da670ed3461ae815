"""Find's claim when its assumption is false: a part of the class looks like any other row, and the rest is easy."""

from __future__ import annotations

import numpy as np
from measure import show

from askless.quality.recall import Search

ROWS, LOOKS, RUNS = 5_000, 50, 200
RECALL, CONFIDENCE = 0.95, 0.95
EXPOSURES = np.cumsum([0, *1 / np.arange(ROWS, 0, -1)])


def recall_at_stop(finds: np.ndarray, advantage: float | None) -> float:
    """`finds` are the numbers of the questions that find. Without an `advantage`, the goal assumes its own."""
    for read in range(0, ROWS, ROWS // LOOKS):
        so_far = finds[finds <= read]
        search = Search(
            RECALL, CONFIDENCE, len(so_far), 0, ROWS - read, read, so_far, EXPOSURES[so_far], EXPOSURES[read]
        )
        if (search.evidence(search.allowed + 1, advantage) if advantage else search.progress) >= 1:
            return len(so_far) / len(finds)
    return 1.0


def trial(size: int, share: float) -> dict[str, object]:
    rng, hidden = np.random.default_rng(0), round(share * size)
    easy = np.arange(1, size - hidden + 1)
    later = np.arange(len(easy) + 1, ROWS + 1)
    runs = [np.append(easy, np.sort(rng.choice(later, hidden, replace=False))) for _ in range(RUNS)]
    own, at_chance = (np.array([recall_at_stop(finds, advantage) for finds in runs]) for advantage in (None, 1))
    return {
        "class": size,
        "hidden, %": round(100 * share),
        "holds, %": 100 * np.mean(own >= RECALL),
        "mean recall, %": 100 * own.mean(),
        "holds if only chance is assumed, %": 100 * np.mean(at_chance >= RECALL),
    }


if __name__ == "__main__":
    show([trial(size, share) for size in (50, 200) for share in (0.04, 0.1, 0.3)])
