"""Do the probabilities hold?  python benchmarks/calibration.py TABLES_DIR [TEXT_DIR]

A gap is the error that the probabilities imply on the test rows less the true one, in points, as a mean over the seeds.
"One run's gap" is the mean size of a single study's. A row is sure if it has 0.99 or more for a class. The bold lines
give the mean size of each gap, and the worst share of sure rows that are wrong. The constants were fitted on other
seeds of the sets "tuned on".
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from measure import show
from race.protocol import BATCH, HELD_OUT, split
from race.running import on_all_cores, parser, seeds_of, summarised

from askless import Study

LABELS = (50, 150, 300)
SURE = 0.99
WIDEST_GAP, MOST_WRONG = 6, 2  # The targets for every set, in points and in percent of the sure rows.
# No constant of the calibration was fitted on these.
NOT_FITTED_ON = (*HELD_OUT, "chile", "houses", "sms_spam", "trec")


def trial(table: Path, seed: int) -> list[dict[str, object]]:
    """At each number of labels: how far the implied error on the test rows is from the true one, and the sure rows."""
    pool, hidden, test, truth = split(table, seed)
    study = Study.create(None, pool, classes=sorted({*hidden, *truth}), seed=seed)
    records = []
    for labels in LABELS:
        study.run(lambda rows: hidden[rows.index], budget=labels - len(study.labels()), batch=BATCH)
        decided = study.predict(test)
        wrong = decided["label"].to_numpy() != truth
        sure = decided.filter(regex="^p_").max(axis=1).to_numpy() >= SURE
        gap = 100 * (decided["expected_cost"].mean() - wrong.mean())
        counts = {"rows": len(wrong), "sure": sure.sum(), "sure and wrong": wrong[sure].sum()}
        records.append({"table": table.stem, "labels": labels, "gap": gap} | counts)
    return records


def trial_on_noise(table: Path, seed: int) -> dict[str, float]:
    """With a coin's answers, the implied error should be a half, and the advice should say that nothing is learnt."""
    pool = split(table, seed)[0]
    coins = np.random.default_rng([seed, *table.stem.encode()]).integers(2, size=len(pool))
    study = Study.create(None, pool, classes=[0, 1], seed=seed)
    study.run(lambda rows: coins[rows.index], budget=LABELS[1], batch=BATCH)
    reason = study.advice().reason
    return {
        "implied error, %": 100 * study.predict().query("source == 'predicted'")["expected_cost"].mean(),
        "stops, as nothing is learnt, %": 100 * reason.startswith("Stop: nothing is being learnt"),
        "says that it is or may be so, %": 100 * ("nothing is being learnt" in reason),
    }


def by_table(runs: pd.DataFrame) -> pd.DataFrame:
    """The mean gap over the seeds, and the worst of the three shares of sure rows that are wrong."""
    grouped = runs.groupby(["table", "labels"])
    table = grouped["gap"].mean().unstack().add_prefix("gap at ")
    table["one run's gap"] = runs["gap"].abs().groupby(runs["table"]).mean()
    totals = grouped[["rows", "sure", "sure and wrong"]].sum()
    table["sure, %"] = (100 * totals["sure"] / totals["rows"]).groupby("table").mean()
    table["sure and wrong, %"] = (100 * totals["sure and wrong"] / totals["sure"].clip(lower=1)).groupby("table").max()
    return table.round(1)


def against_targets(table: pd.DataFrame) -> dict[str, object]:
    gaps = table.filter(like="gap at ").abs()
    return {
        "mean gap": gaps.mean(axis=None),
        f"gaps over {WIDEST_GAP}": f"{(gaps > WIDEST_GAP).sum().sum()} of {gaps.size}",
        f"sets with over {MOST_WRONG}% of the sure rows wrong": (
            f"{(table['sure and wrong, %'] > MOST_WRONG).sum()} of {len(table)}"
        ),
    }


if __name__ == "__main__":
    arguments = parser(__doc__, seeds=10).parse_args()
    trials = on_all_cores(trial, arguments.tables, seeds_of(arguments))
    table = by_table(pd.DataFrame([record for records in trials for record in records]))
    summaries = dict.fromkeys(table, lambda column: column.abs().mean()) | {"sure and wrong, %": np.max}
    kept_out = table.index.isin(NOT_FITTED_ON)
    show(summarised(table, summaries, {"tuned on": table[~kept_out], "kept out": table[kept_out]}))
    show([against_targets(table)])
    on_noise = pd.DataFrame(on_all_cores(trial_on_noise, arguments.tables, seeds_of(arguments)[:1]))
    show([{"runs": len(on_noise), **on_noise.mean()}])
