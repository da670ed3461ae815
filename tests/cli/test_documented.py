"""docs/command-line.md and the help describe the commands as they are."""

import re
import shlex
from pathlib import Path

import click
import pytest

from askless.cli import main
from askless.features import KINDS
from askless.models import MODELS
from askless.querying import STRATEGIES

MANUAL = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"^#+ (.*?)\n(.*?)(?=^#|\Z)", MANUAL, re.MULTILINE | re.DOTALL))
SHARED = {"[READING]": "Reading options", "[GOAL]": "Goal options"}


def options_in(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text))


def test_the_manual_has_a_section_for_each_command_and_no_other():
    assert {title for title in SECTIONS if title.startswith("askless ")} == {
        f"askless {name}" for name in main.commands
    }


@pytest.mark.parametrize("name", main.commands)
def test_the_manual_gives_each_option_and_no_other(name):
    usage = re.search(r"```text\n(.*?)```", SECTIONS[f"askless {name}"], re.DOTALL)[1]
    shared = [SECTIONS[title].partition("```")[0] for short, title in SHARED.items() if short in usage]
    documented = options_in(" ".join([usage, *shared]))
    options = [option for option in main.commands[name].params if isinstance(option, click.Option)]
    assert documented == {option.opts[0] for option in options}
    assert all(option.help for option in options)


@pytest.mark.parametrize("name", [None, *main.commands])
def test_the_help_shows_examples_that_parse(askless, name):
    shown = askless(*filter(None, [name, "--help"])).stdout
    examples = shown.partition("Examples:\n")[2].splitlines()
    assert examples
    for example in examples:
        _, command, *words = shlex.split(example)
        if "--help" not in words:
            main.commands[command].make_context(command, words)


def test_each_model_strategy_and_kind_is_named(askless):
    shown = "".join(askless("start", "--help").stdout.split())
    assert [name for name in [*MODELS, *STRATEGIES, *KINDS] if name not in shown or f"`{name}`" not in MANUAL] == []


def test_no_summary_is_cut_short(askless):
    assert not re.search(r"[a-z,]\.\.\.$", askless("--help").stdout, re.MULTILINE)
