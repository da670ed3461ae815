"""Do audits cover the truth, and beat a uniform sample?  python benchmarks/audit.py TABLES_DIR"""

from __future__ import annotations

import numpy as np
import pandas as pd
from measure import show
from race.running import parser, recorded, with_mean
from scipy import stats

from askless.quality.audit import Audit
from askless.quality.estimates import mean_loss
from askless.simulation.replay import replay

ROWS = 60
LABELS = (100, 200, 300)
AUDITS = 100


def trial(pool: pd.DataFrame, labels: np.ndarray, seed: int) -> list[dict[str, float]]:
    """Audits of a study's decisions at three points. The uniform sample's figures are exact."""
    rng = np.random.default_rng(seed)
    records = []
    widths = [np.ptp(stats.binomtest(wrong, ROWS).proportion_ci()) for wrong in range(ROWS + 1)]
    for study, error, _ in replay(pool, labels, batch=20, budget=max(LABELS), seed=seed):
        if len(study.labels()) not in LABELS:
            continue
        decided = study.predict().query("source == 'predicted'")
        probabilities = decided.filter(regex="^p_").to_numpy()
        classes = pd.Index(study.classes)
        decisions = classes.get_indexer(decided["label"])
        truth = classes.get_indexer(labels)
        mistakes = study.costs.matrix(study.classes)
        rows = len(decided)
        estimates = []
        for _ in range(AUDITS):
            audit = Audit.plan(
                decided.index, probabilities, mistakes, decisions=decisions, rows=rows, count=ROWS, rng=rng
            )
            answers = truth[audit.positions[:ROWS]]
            estimates.append(mean_loss(audit.sample(ROWS), audit.decisions[:ROWS], answers, mistakes))
        value, low, high = np.transpose(estimates)
        uniform = stats.hypergeom.pmf(range(ROWS + 1), rows, round(error * rows), ROWS)
        records.append(
            {
                "error, %": 100 * error,
                "covered, %": 100 * np.mean((low <= error) & (error <= high)),
                "width, points": 100 * np.mean(high - low),
                "Clopper-Pearson's": 100 * uniform @ widths,
                "variance": np.mean((value - error) ** 2),
                "uniform": uniform @ (np.arange(ROWS + 1) / ROWS - error) ** 2,
            }
        )
    return records


if __name__ == "__main__":
    runs = recorded(trial, parser(__doc__, seeds=5).parse_args())
    by_table = runs.drop(columns="seed").groupby("table").mean()
    ratios = by_table.pop("uniform") / by_table.pop("variance")
    lines = zip(with_mean(by_table), [*ratios, stats.gmean(ratios)], strict=True)
    show([line | {"uniform variance over ours": ratio} for line, ratio in lines])
    rare = runs[runs["error, %"] < 1]
    print(f"On the {len(rare)} sets of decisions with an error under 1%, {rare['covered, %'].mean():.1f}% are covered.")
