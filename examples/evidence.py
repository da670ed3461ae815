"""The marginal likelihood of a vote of columns, on noise and with a planted label, and forward selection by it."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from askless import forward_selection, log_evidence
from askless.models import FeatureVoteClassifier
from askless.plots import plot_evidence

SIX_ROWS = np.array([(1, 1, -1), (1, -1, -1), (-1, 1, 1), (-1, -1, 1), (1, 1, 1), (-1, 1, -1)])
SIX_LABELS = [1, 1, -1, -1, 1, 1]


def table(planted: bool, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """100 rows of 10 random ±1 columns, whose label is either random or the second column."""
    signs = np.random.default_rng(seed).choice([-1, 1], size=(100, 11))
    return signs[:, :10], signs[:, 1 if planted else 10]


def main(repeats: int = 100) -> tuple[pd.DataFrame, pd.DataFrame]:
    for noise in (0, 0.1, 0.4):
        values = [log_evidence(FeatureVoteClassifier(noise), SIX_ROWS[:, :size], SIX_LABELS) for size in (1, 2, 3)]
        print(f"Six rows, noise {noise}:", *(f"{value:.6f}" for value in values))

    figure = Figure(figsize=(8, 3.2), layout="constrained")
    curves = {}
    choices = {}
    for ax, noise in zip(figure.subplots(1, 2), (0.1, 0.4), strict=True):
        model = FeatureVoteClassifier(noise)
        means = {}
        for name, planted in [("pure noise", False), ("column 2 is the label", True)]:
            tables = [table(planted, seed) for seed in range(repeats)]
            means[name] = np.mean([[log_evidence(model, X[:, :size], y) for size in range(11)] for X, y in tables], 0)
            searches = [forward_selection(model, X, y, shuffles=0) for X, y in tables]
            chosen = [forward_selection(model, X, y, shuffles=19).columns for X, y in tables]
            curves[noise, name] = means[name]
            choices[noise, name] = {
                "beats no columns": np.mean([max(s.scores[1:]) > s.scores[0] for s in searches]),
                "after paying": np.mean([bool(search.columns) for search in searches]),
                "after shuffling": np.mean([bool(columns) for columns in chosen]),
                "just column 2": np.mean([columns == [1] for columns in chosen]),
            }
        plot_evidence(means, ax).set_title(f"Label noise {noise}")

    evidence = pd.DataFrame(curves).T
    found = pd.DataFrame(choices).T
    print(f"\nMean log evidence of the first 0, 1, 2, 3 and 10 columns:\n{evidence[[0, 1, 2, 3, 10]].round(1)}")
    print(f"\nHow often forward selection finds something:\n{found.to_string(float_format='{:.0%}'.format)}")
    figure.savefig("evidence.png", dpi=90)
    return evidence, found


if __name__ == "__main__":
    main()
