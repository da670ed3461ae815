"""Personal links to the labelling page."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from askless.cli.command import command
from askless.cli.options import study_argument
from askless.cli.output import aligned, say, show
from askless.errors import AsklessError
from askless.wording import quoted

if TYPE_CHECKING:
    from askless.study import Study


@command(
    "askless invite loans.study ann --address https://label.example.org",
    "askless invite loans.study ann --revoke",
    "askless invite loans.study",
)
@study_argument
@click.argument("name", required=False)
@click.option("--address", metavar="URL", help="Where colleagues reach the page (default: the last HTTPS one given).")
@click.option("--revoke", is_flag=True, help="End the person's link at once. Their answers stay.")
def invite(path: Path, name: str | None, address: str | None, revoke: bool) -> None:
    """Give a colleague their own link to the page.

    It lets them label under that NAME while `askless label` runs. Without a NAME, this lists who is invited.
    """
    from askless.cli.studies import opened

    if name is None and (revoke or address):
        raise AsklessError(f"Say whose link is meant, as in: askless invite {quoted(path)} ann")
    if revoke and address:
        raise AsklessError("--address is for a new link. Give either it or --revoke.")
    with opened(path) as study:
        if name is None:
            _list_invitations(study)
        elif revoke:
            study.revoke(name)
            say(f"The link of {name} is revoked. Their answers stay.")
        else:
            _print_link(study, path, name, address)


def _list_invitations(study: Study) -> None:
    lines = [
        (name, f"{time:%Y-%m-%d %H:%M} UTC", "revoked" if revoked else address)
        for name, address, time, revoked in study.invitations().itertuples()
    ]
    if lines:
        show(*aligned(lines))
    else:
        say("Nobody is invited yet.")


def _print_link(study: Study, path: Path, name: str, address: str | None) -> None:
    live_before = (~study.invitations()["revoked"]).sum()
    link = study.invite(name, address=address)
    say(f"Send this link to {name} alone. It is shown only once.")
    if (~study.invitations()["revoked"]).sum() == live_before:
        say("Their earlier link no longer works.")
    if link.startswith("https:"):
        say(
            f"It works while `askless label {quoted(path)} --port N` runs, with your HTTPS proxy in front of that port."
        )
    else:
        say(
            f"It works on this machine only, while `askless label {quoted(path)}` runs at the link's port.",
            "For other machines, put an HTTPS proxy in front of the page, and give its --address.",
        )
    click.echo(link)
