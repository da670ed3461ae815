"""The labels that are worth a second look."""

from __future__ import annotations

import numpy as np
import pandas as pd

from askless.quality.suspect_labels import find_doubts
from askless.study.learning.training_set import TrainingSet
from askless.study.workspace import Workspace


def doubts(workspace: Workspace, training: TrainingSet) -> pd.DataFrame:
    """By id, the most doubtful first: `label`, `suggested`, `p_label` and `p_suggested`."""
    if len(training.seen) > 1:
        rows = workspace.fits.inputs(training).at(training.rows)
        held_out = workspace.fits.fitted(training).held_out(rows, training.codes)
    else:
        held_out = np.eye(len(training.settings.classes))[training.codes]
    found = find_doubts(held_out, training.codes)
    classes = training.settings.classes
    columns = {
        "label": classes.labels(training.codes[found.rows]),
        "suggested": classes.labels(found.suggested),
        "p_label": found.p_label,
        "p_suggested": found.p_suggested,
    }
    ids = workspace.pools.pool(training.origins, training.settings).ids.index
    return pd.DataFrame(columns, ids.take(training.rows[found.rows]))
