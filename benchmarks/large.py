"""Time and memory on large Parquet tables, and what a second Dask worker adds.

    python benchmarks/large.py [--rows 100000 1000000 10000000] [--cluster-rows 1600000]

Each table has an id, 20 columns of numbers, and 200 labels of two classes. The largest needs 4 GB of temporary files.
`--rows` alone skips the commands, and `--cluster-rows 0` the cluster, which needs two idle cores. Its default size is
about the smallest that stays in its file. A shorter table is loaded and copied into the study, so it takes more memory
than a longer one. The process that writes the output shares the cores with the workers.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from measure import once, process, show

import askless
from askless.tables import write_table

COLUMNS, LABELS, BLOCK = 20, 200, 100_000
Row = dict[str, object]


def blocks(rows: int) -> Iterator[pd.DataFrame]:
    """A table with a curved, noisy boundary, of which the first rows are labelled."""
    rng = np.random.default_rng(0)
    for start in range(0, rows, BLOCK):
        ids = np.arange(start, min(start + BLOCK, rows))
        x = rng.normal(size=(len(ids), COLUMNS))
        truth = pd.Series(np.where(x[:, 0] + x[:, 1] * x[:, 2] > rng.normal(0, 0.5, len(ids)), "good", "bad"))
        yield pd.DataFrame(x).add_prefix("x").assign(id=ids, risk=truth.astype("string").where(ids < LABELS))


def commands(rows: int) -> list[Row]:
    """Each command in a process of its own, start-up included."""
    with tempfile.TemporaryDirectory() as folder:
        table, study = Path(folder, "pool.parquet"), Path(folder, "pool.study")
        write_table(blocks(rows), table)
        found = []
        for words in (
            ["start", table, "--id", "id", "--label", "risk", "-o", study],
            ["ask", study],
            ["predict", study, "-o", Path(folder, "out.parquet")],
        ):
            time, memory = process([sys.executable, "-m", "askless", *words])
            figures = {"Seconds": time, "µs a row": 1e6 * time / rows, "Peak MiB": memory}
            found.append({"Command": words[0], "Rows": f"{rows:,}", **figures})
        return found


def cluster(rows: int) -> list[Row]:
    """The same jobs on one worker and on two, once the model is fitted and each worker has loaded its kernels."""
    from distributed import Client, LocalCluster

    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with tempfile.TemporaryDirectory() as folder, LocalCluster(**options) as workers, Client(workers) as client:
        write_table(blocks(rows), table := Path(folder, "pool.parquet"))
        study = askless.Study.create(None, table, id="id", label="risk", client=client)
        jobs = {
            "`predict()`": study.predict,
            "`export()` to Parquet": lambda: write_table(study.export(), Path(folder, "out.parquet")),
        }
        classifier, few, times = study.classifier(), next(blocks(1000)), []
        for count in (1, 2):
            workers.scale(count)
            client.wait_for_workers(count)
            client.run(classifier.predict, few)
            times.append([once(job) for job in jobs.values()])
    return [
        {"Job": job, "Rows": f"{rows:,}", "One worker, s": one, "Two workers, s": two, "Ratio": one / two}
        for job, one, two in zip(jobs, *times, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="*", default=[100_000, 1_000_000, 10_000_000])
    parser.add_argument("--cluster-rows", type=int, default=1_600_000)
    options = parser.parse_args()
    if options.rows:
        commands(1000)  # compiles the kernels, if that is still to do
        show(sorted((row for rows in options.rows for row in commands(rows)), key=lambda row: str(row["Command"])))
    if options.cluster_rows:
        show(cluster(options.cluster_rows))


if __name__ == "__main__":
    main()
