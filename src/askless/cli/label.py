"""The labelling page."""

from __future__ import annotations

import threading
from pathlib import Path
from typing import TYPE_CHECKING

import click

from askless.cli.command import command
from askless.cli.options import PATH, together
from askless.cli.output import say

if TYPE_CHECKING:
    from askless.page.server import StartScreen as Screen
    from askless.study import Study

page_options = together(
    click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Listen on this port; 0 for any free one."),
    click.option("--no-browser", "browser", flag_value=False, default=True, help="Only print the address."),
)


@command("askless label", "askless label loans.study", "askless label loans.study --port 8765 --no-browser")
@click.argument("path", metavar="[STUDY]", type=PATH, required=False)
@page_options
def label(path: Path | None, port: int | None, browser: bool) -> None:
    """Label rows on a page in your browser.

    Without STUDY, it opens a screen on which you start one from a file, or choose one of this folder's.
    The page is served to this machine only, at the address that is printed, until you press Ctrl-C.
    """
    from askless.page.start import StartScreen
    from askless.study import Study

    if path is None:
        with StartScreen(Path.cwd()) as screen:
            serve(screen.routes, port, browser)
    else:
        with Study.open(path) as study:
            serve(study, port, browser)


def serve(first: Study | Screen, port: int | None = None, browser: bool = True) -> None:
    """Print the page's address, and serve it until Ctrl-C."""
    import webbrowser

    from askless.page.server import Server

    server = Server(first, port)
    say("The page is at this address until you press Ctrl-C. Each answer is saved as you give it.")
    click.echo(server.address)
    if browser:  # In a thread, since some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    server.run()
