"""Commands that show where a study stands: status and history."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from askless.cli.command import command
from askless.cli.options import json_option, output_option, study_argument
from askless.cli.output import aligned, print_json, quoted, say, show, tally
from askless.cli.studies import opened
from askless.cli.target import check_target
from askless.wording import counted

if TYPE_CHECKING:
    from askless.costs import Costs
    from askless.study import Study
    from askless.study.results import Status

_PAIRS_SHOWN = 12


@command("askless status loans.study", "askless status loans.study --json")
@study_argument
@json_option
def status(path: Path, as_json: bool) -> None:
    """Show the counts, the quality, and whether to go on."""
    with opened(path) as study:
        now = study.status()
        if as_json:
            print_json(now.to_dict())
            return
        lines = [
            ("Rows", f"{now.rows:,}"),
            ("Labelled", f"{now.labelled:,} ({tally(now.counts)})"),
            ("Skipped", f"{now.skipped:,}"),
            ("Open", counted(now.open, "question")),
            *settings_lines(study),
            ("Model", f"{now.model}, with the strategy {now.strategy}"),
            *_quality_lines(now),
            ("Advice", str(now.advice)),
        ]
        show(*aligned(lines, wrap=sys.stdout.isatty()))
    if now.price is None and now.advice.gain is not None and now.unanswered:
        say("", "To give the price of a label, in the units of the costs:", f"  askless set {quoted(path)} --price P")


@command("askless history loans.study", "askless history loans.study -o labels.xlsx")
@study_argument
@output_option()
def history(path: Path, output: Path | None) -> None:
    """List the labels, with their times and sources.

    Skips and undos are listed too, oldest first. Times are in UTC.
    """
    from askless.tables import write_table

    with opened(path) as study:
        check_target(output, study)
        events = study.history()
        ours = {name: study.own_name(name) for name in events if name in ("label", "source", study.id_name)}
        write_table(events.rename(columns=ours).reset_index(), output)
    if output:
        say(f"Wrote {counted(len(events), 'line')} to {output}.")


def settings_lines(study: Study) -> list[tuple[str, str]]:
    """The classes, the costs and the price, each with its heading."""
    lines = [("Classes", ", ".join(map(str, study.classes))), ("Costs", _describe(study.costs))]
    return lines if study.price is None else [*lines, ("Price", f"{study.price:,.10g} a label")]


def _describe(costs: Costs) -> str:
    """In words, since costs that were given the wrong way round look fine as numbers."""
    if len(costs.pairs) > _PAIRS_SHOWN:
        amounts = costs.pairs.values()
        return f"from {min(amounts):,.10g} to {max(amounts):,.10g}, by true and predicted class"
    if costs.pairs:
        pairs = costs.pairs.items()
        return "; ".join(
            f"deciding {str(made)!r} for a true {str(true)!r} costs {cost:,.10g}"
            for (true, made), cost in pairs
            if cost or true != made
        )
    misses = [f"missing a true {str(name)!r} costs {cost:,.10g}" for name, cost in costs.misses.items()]
    return "; ".join([*misses, "any other mistake costs 1"]) if misses else "every mistake costs 1"


def _quality_lines(now: Status) -> list[tuple[str, str]]:
    from askless.quality.audit import not_measured

    lines = []
    if now.audit and now.audit.open and not now.audit.stale:
        lines.append(("Audit", f"{now.audit.answered:,} of {counted(now.audit.drawn, 'row')} answered"))
    if now.quality is None:
        return [*lines, ("Quality", not_measured(now.unanswered))]
    lines.append(("Quality", str(now.quality)))
    for heading, estimates in (("Precision", now.quality.precision), ("Recall", now.quality.recall)):
        for number, (name, share) in enumerate(estimates.items()):
            lines.append(
                ("" if number else heading, f"{name}: {share.value:.0%} ({share.low:.0%} to {share.high:.0%})")
            )
    return lines
