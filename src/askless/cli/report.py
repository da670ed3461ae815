"""The report of a study."""

from __future__ import annotations

from pathlib import Path

from askless.cli.command import command
from askless.cli.options import output_option, study_argument
from askless.cli.output import say


@command("askless report loans.study", "askless report loans.study -o report.html")
@study_argument
@output_option("The .html file to write (default: loans-report.html beside loans.study).")
def report(path: Path, output: Path | None) -> None:
    """Write one page that explains the result.

    It needs no other file and no network, so it can be mailed.
    """
    from askless.cli.studies import opened
    from askless.report import check_report, study_report, write_report

    output = output or path.with_name(f"{path.stem}-report.html")
    with opened(path) as study:
        check_report(output, [path, *study.sources])
        write_report(study_report(study), output)
    say(f"Wrote {output}.")
