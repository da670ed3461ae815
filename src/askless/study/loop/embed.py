"""Embedding the pool ahead of need."""

from __future__ import annotations

import threading

import numpy as np

from askless.numerics.rows import row_blocks
from askless.study.workspace import Workspace

_BLOCK_ROWS = 64  # A stop is heeded between blocks: after a few seconds, for pictures. A round figure.


def embed(workspace: Workspace, stop: threading.Event | None) -> None:
    """The fixed sample comes first, because the first fit needs it.

    Of a Parquet pool there is only that sample: every other block would take a pass over the file.
    """
    training = workspace.current_training()
    if not training.settings.is_slow_to_encode:
        return
    features = workspace.fits.features(training)
    positions = features.sample
    if not features.pool.on_disk:
        positions = np.concatenate([positions, np.setdiff1d(np.arange(len(features.pool)), positions)])
    for block in row_blocks(len(positions), _BLOCK_ROWS):
        if stop is not None and stop.is_set():
            return
        if workspace.current_settings().used != features.columns:  # The user has chosen another model, or none.
            return
        features.embed_ahead(positions[block])
