import shlex
import sys
import tomllib
from pathlib import Path

import pytest

from askless import wording

EXTRAS = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]["optional-dependencies"]


@pytest.mark.parametrize("extra", ["dask", "text"])
@pytest.mark.parametrize(
    ("pip", "start"),
    [
        (object(), [sys.executable, "-m", "pip", "install"]),
        (None, ["uv", "pip", "install", "--python", sys.executable]),
    ],
    ids=["pip", "uv"],
)
def test_an_extra_is_installed_by_its_own_packages_into_this_interpreter(monkeypatch, extra, pip, start):
    monkeypatch.setattr(wording, "find_spec", lambda name: pip)
    assert shlex.split(wording.install_command(extra)) == [*start, *sorted(EXTRAS[extra])]
