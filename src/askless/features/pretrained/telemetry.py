"""Switching off what the libraries behind a pretrained model would report to their makers."""

from __future__ import annotations

import os

_OPT_OUTS = {
    "ORT_DISABLE_TELEMETRY": "1",  # ONNX Runtime stores a device id and queues an event as soon as it is imported.
    "HF_HUB_DISABLE_TELEMETRY": "1",  # The Hub's client tells the Hub which other programs it finds.
    "HF_XET_TELEMETRY_ENABLED": "false",  # The Hub's downloader reports on its transfers.
}


def disable_telemetry() -> None:
    """Call this before importing ONNX Runtime or downloading. It holds for the process and for its children."""
    os.environ.update(_OPT_OUTS)
    from huggingface_hub import constants

    # The client reads its variable once, and the user's program may have imported it already.
    constants.HF_HUB_DISABLE_TELEMETRY = True
