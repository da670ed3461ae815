"""Do audits cover the truth, and beat a uniform sample?  python benchmarks/audit.py TABLES_DIR

On each table, five studies are audited 100 times with 60 rows, at 100, 200 and 300 labels. Twenty audits of each
hundred are enlarged to 90, 120, 240 and 480 rows. "At every look" is the share of those whose five intervals all hold
the truth, which no rule for stopping at one of them can lower.

The targets: coverage of 94% overall and 90% on each table; a uniform sample's variance at least 1.4 times ours, as a
geometric mean; a mean width no more than Clopper and Pearson's. The floor of the draws' chances was chosen on the
sixteen tables of the published run, and the bets on the ten of them that are not held out.
"""

from __future__ import annotations

import numpy as np
import pandas as pd
from measure import show
from race.running import parser, recorded, with_mean
from scipy import stats

from askless.quality.audit import Audit
from askless.quality.estimates import Estimate
from askless.simulation.replay import replay
from askless.study.loop.audit import decided_rows

ROWS = 60
LABELS = (100, 200, 300)
AUDITS = 100
ENLARGED = 20  # of those
LOOKS = (ROWS, 90, 120, 240, 480)


def error_after(audit: Audit, truth: np.ndarray, drawn: int) -> Estimate:
    given = audit.answers(truth[audit.positions[:drawn]])
    return given.estimates([given.mean_loss(audit.costs)])[0]


def trial(pool: pd.DataFrame, labels: np.ndarray, seed: int) -> list[dict[str, float]]:
    """Audits of a study's decisions at three points. The uniform sample's figures are exact."""
    rng = np.random.default_rng(seed)
    records = []
    widths = [np.ptp(stats.binomtest(wrong, ROWS).proportion_ci()) for wrong in range(ROWS + 1)]
    for study, _, _ in replay(pool, labels, batch=20, budget=max(LABELS), seed=seed):
        if len(study.labels()) not in LABELS:
            continue
        workspace = study._workspace
        answered = np.sort(study.labels().index)
        population, decisions = decided_rows(workspace, workspace.current_training(), answered, rng)
        truth = pd.Index(study.classes).get_indexer(labels)
        error = np.mean(decisions != truth[population.positions])
        mistakes = study.costs.matrix(study.classes)
        audits = [Audit.plan(population, mistakes, decisions=decisions, count=ROWS, rng=rng) for _ in range(AUDITS)]
        value, low, high = np.transpose([error_after(audit, truth, ROWS) for audit in audits])
        _, lows, highs = np.transpose([[error_after(audit, truth, n) for n in LOOKS] for audit in audits[:ENLARGED]])
        rows = population.size
        uniform = stats.hypergeom.pmf(range(ROWS + 1), rows, round(error * rows), ROWS)
        records.append(
            {
                "error, %": 100 * error,
                "covered, %": 100 * np.mean((low <= error) & (error <= high)),
                "at every look, %": 100 * np.mean(np.all((lows <= error) & (error <= highs), axis=0)),
                "width, points": 100 * np.mean(high - low),
                "Clopper-Pearson's": 100 * uniform @ widths,
                "at 120 rows": 100 * np.mean((highs - lows)[LOOKS.index(120)]),
                "at 480": 100 * np.mean((highs - lows)[LOOKS.index(480)]),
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
