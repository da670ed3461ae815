"""The examples of the README and of each page under docs/ run as they are written, and their links lead somewhere.

A page's blocks run in order, in a folder of their own that starts with the tables of examples/loans.py.

| Fence | What happens |
|---|---|
| `sh` | Each line runs. Before a `tell`, the file's empty labels are filled in. |
| `python` | It runs, with the names of the blocks before it. |
| `pycon` | The same, and what it prints must match. |
| `csv title="costs.csv"` | It is saved under that name. |
| below `<!-- not run: reason -->` | Its askless commands, or its Python, are only parsed. |
"""

import doctest
import os
import re
import runpy
import shlex
import subprocess
import sys
from itertools import cycle
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from askless import Study
from askless.cli import main
from askless.page.server import Server
from askless.tables import read_table, write_table

ROOT = Path(__file__).parents[1]
PAGES = {path.relative_to(ROOT).as_posix(): path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]}
BLOCK = re.compile(r"^(<!-- not run: .+? -->\s*)?^ *```(\w*)([^\n]*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
OWN_SCRIPT = re.compile(r"(?<![\w/])(?:benchmarks|examples|scripts|\.ci)/[\w./-]+")


def fill_in(study, file):
    with Study.open(study) as opened:
        column, classes = opened.own_name("label"), cycle(map(str, opened.classes))
    cells = read_table(file, escaped=True).cells
    if column in cells and cells[column].isna().any():
        write_table(
            cells.assign(**{column: [next(classes) if pd.isna(cell) else cell for cell in cells[column]]}), file
        )


def run_shell(script, only_parse):
    for line in script.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if scripts := OWN_SCRIPT.findall(line):
            assert all((ROOT / script).exists() for script in scripts), line
        elif words[:1] != ["askless"] or {"|", ">", "&", "&&"} & set(words):
            if words and not only_parse:
                subprocess.run(["bash", "-eo", "pipefail", "-c", line], check=True)
        elif only_parse:
            main.commands[words[1]].make_context(words[1], words[2:])
        else:
            if words[1] == "tell":
                fill_in(*words[2:4])
            result = CliRunner().invoke(main, words[1:], catch_exceptions=False)  # A process each would take minutes.
            assert result.exit_code == 0, f"{line}\n{result.stderr}"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Here the labelling page opens no browser, and stops as soon as it has started."""
    serve = Server.run
    monkeypatch.setattr(Server, "run", lambda server: (server.stop(), serve(server)))
    monkeypatch.setattr("webbrowser.open", lambda address: True)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    runpy.run_path(ROOT / "examples/loans.py", run_name="__main__")


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page):
    text, names = PAGES[page].read_text(encoding="utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        only_parse, language, attributes, code = block.groups()
        line = text.count("\n", 0, block.start(4))
        assert language not in ("", "bash", "shell", "console", "py"), f"{page}:{line}: say sh, python, pycon or text"
        if title := re.search(r'title="(.+)"', attributes):
            Path(title[1]).write_text(code, encoding="utf-8")
        elif language == "sh":
            run_shell(code, only_parse)
        elif language == "python":
            program = compile("\n" * line + code, PAGES[page], "exec")  # so that a traceback shows the page's line
            if not only_parse:
                exec(program, names)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(code, names, page, page, line)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            assert not runner.run(test, clear_globs=False).failed
            names.update(test.globs)


def prose(path):
    return BLOCK.sub("", path.read_text(encoding="utf-8"))


def anchors(path):
    headings = re.findall(r"^#+ (.+)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_the_links_lead_somewhere(page):
    broken = []
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(PAGES[page])):
        target = PAGES[page].parent / file if file else PAGES[page]
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{file}#{anchor}")
    assert broken == []
