"""How much of the pool belongs to classes that are declared, and that no label has turned up yet."""

from __future__ import annotations

import math

import numpy as np

# From Jeffreys's prior, under which one class may have nearly every row, to classes of about equal size.
_CONCENTRATIONS = np.geomspace(0.5, 200, 24)
_log_gamma = np.vectorize(math.lgamma, otypes=[float])  # SciPy's would slow the commands that fit nothing.


def unseen_shares(counts: np.ndarray) -> np.ndarray:
    """For each class, its expected share of the rows if it has no label, and otherwise 0.

    The classes' shares have a symmetric Dirichlet prior, whose concentration is learnt from the counts. Fifty labels
    in 40 of 77 classes say that the classes are alike in size, so the other 37 hold nearly half of the rows. Fifty
    labels in one of two classes leave the other about 1%.
    """
    if counts.all():
        return np.zeros(len(counts))
    totals = len(counts) * _CONCENTRATIONS
    distinct, repeats = np.unique(counts, return_counts=True)
    by_class = repeats @ (_log_gamma(distinct[:, None] + _CONCENTRATIONS) - _log_gamma(_CONCENTRATIONS))
    log_evidence = _log_gamma(totals) - _log_gamma(counts.sum() + totals) + by_class
    posterior = np.exp(log_evidence - log_evidence.max())
    share = np.average(_CONCENTRATIONS / (counts.sum() + totals), weights=posterior)
    return np.where(counts == 0, share, 0.0)
