"""A short study of generated rows. Run as a program, it leaves the default model's compiled loops on disk."""

from __future__ import annotations

import logging
import os

import numpy as np
import pandas as pd

from askless.study.study import Study

_ROWS = 400
_LABELS = 40


def rehearse() -> None:
    """The steps are in a user's order, so that what is needed first is compiled first."""
    numbers = np.random.default_rng(0).normal(size=(_ROWS, 3))
    table = pd.DataFrame(numbers).add_prefix("x").assign(kind=np.resize(["a", "b"], _ROWS))
    for n_classes in (2, 3):
        truth = pd.Series(numbers[:, :n_classes].argmax(axis=1))
        with Study.create(None, table, classes=range(n_classes)) as study:
            study.ask()
            study.tell(truth[:_LABELS])
            study.ask()
            study.predict()


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # Anything on standard error is taken for a failure.
    if hasattr(os, "nice"):
        os.nice(10)
    rehearse()
