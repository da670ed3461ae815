import functools
import os

import pytest

# Many tests have a text column in passing. Those of the default sentence model take this variable away again.
os.environ["ASKLESS_TEXT_MODEL"] = "none"
# No test leaves a process behind. Those of compiling in the background take this variable away.
os.environ["ASKLESS_COMPILE_AHEAD"] = "0"


@pytest.fixture
def default_text_model(monkeypatch):
    monkeypatch.delenv("ASKLESS_TEXT_MODEL")


@pytest.fixture
def vector_cache(tmp_path, monkeypatch):
    """The folder of an empty cache of vectors."""
    import huggingface_hub

    own = functools.partial(huggingface_hub.cached_assets_path, assets_dir=tmp_path / "cache")
    monkeypatch.setattr(huggingface_hub, "cached_assets_path", own)
    return tmp_path / "cache"
