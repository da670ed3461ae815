"""The report of a study."""

from __future__ import annotations

from pathlib import Path

from askless.cli.command import command
from askless.cli.options import output_option, study_argument
from askless.cli.output import say


@command("askless report loans.study", "askless report loans.study -o report.html")
@study_argument
@output_option("The .html file to write (default: STUDY_STEM-report.html, beside the study).")
def report(path: Path, output: Path | None) -> None:
    """Write one page that explains the result.

    It needs no other file and no network, so it can be mailed.
    """
    from askless.cli.studies import opened
    from askless.report import check_report, study_report, write_report

    output = output or path.with_name(f"{path.stem}-report.html")
    with opened(path) as study:
        check_report(output)
        write_report(study_report(study), output, protect=[path, *study.sources])
    say(f"Wrote {output}.")
