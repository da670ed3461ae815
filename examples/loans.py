"""Write the made-up tables that the examples in the README and the manual use, into the current folder.

loans.csv and loans.parquet have 300 loans, labelled.csv has the same with their `risk`, and april.csv has 20 more.
"""

import numpy as np
import pandas as pd


def main() -> None:
    rng = np.random.default_rng(0)
    rows = 320
    table = pd.DataFrame(
        {
            "loan_id": np.arange(1001, 1001 + rows),
            "income": rng.lognormal(7.5, 0.5, rows).round(2),
            "age": rng.integers(20, 70, rows),
            "region": rng.choice(["north", "south", "east"], rows),
            "opened": (np.datetime64("2024-01-01") + rng.integers(0, 365, rows)).astype(str),
            "notes": [" ".join(rng.choice(["paid", "late", "called", "moved", "new", "job"], 6)) for _ in range(rows)],
            "name": [f"customer {number}" for number in rng.permutation(rows)],
        }
    )
    risk = np.where(np.log(table["income"]) + table["age"] / 100 + rng.normal(0, 0.1, rows) < 7.7, "bad", "good")
    table[:300].to_csv("loans.csv", index=False)
    table[:300].to_parquet("loans.parquet")
    table.assign(risk=risk)[:300].to_csv("labelled.csv", index=False)
    table[300:].to_csv("april.csv", index=False)


if __name__ == "__main__":
    main()
