"""The command that asks a language model for hints."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from askless.cli.audit_guard import confirm_ending_audit, end_audit_option
from askless.cli.command import command
from askless.cli.options import AtLeast, json_option, study_argument
from askless.cli.output import print_json, say
from askless.cli.studies import opened


@command(
    "askless consult tickets.study --llm llama3.2 --endpoint http://localhost:11434/v1",
    "askless consult tickets.study --llm gpt-4o-mini --budget 2000 --dry-run",
)
@study_argument
@click.option("--llm", metavar="MODEL", required=True, help="The model's name on the server.")
@click.option("--endpoint", metavar="URL", help="A server of OpenAI's protocol (default: OPENAI_BASE_URL, or OpenAI).")
@click.option("--budget", metavar="N", type=AtLeast(1), default=500, help="The most rows to send (default: 500).")
@click.option("--source", metavar="NAME", help="What to call these hints (default: the model's name).")
@click.option("--no-pictures", is_flag=True, help="Leave out the pictures, for a model that reads only text.")
@click.option("--concurrency", metavar="N", type=AtLeast(1), help="Calls under way at a time (default: 4).")
@click.option("--timeout", metavar="SECONDS", type=float, help="How long to wait for a reply (default: 60).")
@click.option("--max-tokens", metavar="N", type=AtLeast(1), help="In a reply, with any reasoning (default: 2048).")
@click.option("--dry-run", is_flag=True, help="Show what would be sent, and send nothing.")
@end_audit_option
@json_option
def consult(
    path: Path,
    llm: str,
    endpoint: str | None,
    budget: int,
    source: str | None,
    no_pictures: bool,
    dry_run: bool,
    end_audit: bool,
    as_json: bool,
    **tuning: Any,
) -> None:
    """Send rows to a language model, for hints.

    It picks the rows that are worth a call, and sends their used columns: no id, label or ignored column. Each answer
    is saved as it arrives, and no row is sent to the same model again. The key is read from ASKLESS_API_KEY or, for
    the default server alone, from OPENAI_API_KEY.
    """
    from askless.llm.language_model import LanguageModel

    given = {name: value for name, value in tuning.items() if value is not None}
    model = LanguageModel(llm, endpoint, pictures=not no_pictures, **given)
    with opened(path) as study:
        if not (dry_run or end_audit):
            confirm_ending_audit(study)
        result = study.consult(model, budget, source=source, dry_run=dry_run, say=say)
    if as_json:
        print_json(result)
    if dry_run:
        say(*result.remarks, "Nothing was sent.")
    else:
        say(str(result))
