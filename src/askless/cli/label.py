"""The labelling page."""

from __future__ import annotations

import threading
from pathlib import Path
from typing import TYPE_CHECKING

import click

from askless.cli.command import command
from askless.cli.options import study_argument, together
from askless.cli.output import say

if TYPE_CHECKING:
    from askless.study import Study

page_options = together(
    click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Listen on this port; 0 for any free one."),
    click.option("--no-browser", "browser", flag_value=False, default=True, help="Only print the address."),
)


@command("askless label loans.study", "askless label loans.study --port 8765 --no-browser")
@study_argument
@page_options
def label(path: Path, port: int | None, browser: bool) -> None:
    """Label rows on a page in your browser.

    The page is served to this machine only, at the address that is printed, until you press Ctrl-C.
    """
    from askless.study import Study

    with Study.open(path) as study:
        serve_study(study, port, browser)


def serve_study(study: Study, port: int | None = None, browser: bool = True) -> None:
    """Print the page's address, and serve it until Ctrl-C."""
    import webbrowser

    from askless.page.server import Server

    server = Server(study, port)
    say("The page is at this address until you press Ctrl-C. Each answer is saved as you give it.")
    click.echo(server.address)
    if browser:  # In a thread, since some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    server.run()
