"""What every command has in common: examples in its help, and one plain message for a user's mistake."""

from __future__ import annotations

import atexit
import gc
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from askless.cli.output import printable
from askless.errors import AsklessError

_OBJECTS_BETWEEN_COLLECTIONS = 30_000  # Python's own is 700. Set by hand; benchmarks/large.py measures the memory.


class Mistake(click.ClickException):
    """Shown as one message, with no usage text and no traceback."""

    exit_code = 2


class Command(click.Command):
    """A command whose epilog is a list of examples, one to a line."""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            for example in (self.epilog or "").splitlines():
                formatter.write(f"  {example}\n")  # Not wrapped, so that it can be pasted.

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            example = (self.epilog or "").partition("\n")[0]
            raise Mistake(
                f"{printable(error.format_message())}\nSee `askless {self.name} --help`. For example:\n  {example}"
            ) from error

    def invoke(self, ctx: click.Context) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # As in our files, whatever the locale.
        try:
            super().invoke(ctx)
            sys.stdout.flush()  # A full disk or a closed pipe shows only now.
        except AsklessError as error:
            raise Mistake(printable(str(error))) from error
        except BrokenPipeError:
            raise  # The reader has all it wants, as with `| head`. click ends quietly.
        except OSError as error:
            raise Mistake(_explain(error)) from error


class Program(click.Group):
    """The commands, listed in the order of the job."""

    format_epilog = Command.format_epilog

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # Collecting the libraries' objects on the way out would add a sixth to a short command, and free nothing.
        atexit.register(gc.freeze)
        # So would collecting them again and again while they load.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        return super().__call__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def command(*examples: str, name: str | None = None) -> Callable[[Callable[..., Any]], Command]:
    """Make a function a command. Its docstring is the help, and its first sentence is shown in the list of commands."""
    return click.command(name, cls=Command, epilog="\n".join(examples))


@contextmanager
def collector_paused() -> Iterator[None]:
    """For a short job that loads many libraries. Searching their objects for garbage would add a tenth to its time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # Together these two count every object as old, or the next allocation would start the search.
        gc.unfreeze()
        gc.enable()


def _explain(error: OSError) -> str:
    """The cause and the remedy of a failure to read or write."""
    cause = error.strerror or str(error)
    where = f"{error.filename}: " if error.filename else ""
    if isinstance(error, PermissionError):
        return f"{where}{cause}. Close the file if another program has it open, or use a folder that you can write to."
    return f"{where}{cause.rstrip('.')}. Check the path and the free space on the disk, and try again."
