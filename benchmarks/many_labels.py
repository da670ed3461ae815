"""Time and peak memory of a process that fits the default model on many labelled rows of 20 generated columns."""

import sys

from measure import process, show

FIT = """
import sys
from sklearn.datasets import make_classification
from askless.models import AutoClassifier
AutoClassifier().fit(*make_classification(int(sys.argv[1]), 20, n_informative=8, random_state=0))
"""

if __name__ == "__main__":
    process([sys.executable, "-c", FIT, 1000])  # compiles the kernels, if that is still to do
    figures = {rows: process([sys.executable, "-c", FIT, rows]) for rows in (1_000, 10_000, 100_000)}
    show([{"labels": f"{rows:,}", "seconds": time, "peak MiB": peak} for rows, (time, peak) in figures.items()])
