"""The whole job, on a generated table."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from askless.cli.command import command
from askless.cli.findings import lines_of
from askless.cli.label import page_options, serve
from askless.cli.options import output_option, seed_option
from askless.cli.output import progress_bars, say, show
from askless.cli.simulate import side_by_side

if TYPE_CHECKING:
    import pandas as pd

STUDY = Path("askless-demo.study")
# Not tuned: enough to show the job, and few enough to finish while a visitor watches.
LABELS = 60
REPEATS = 8
WORDS_ALONE = "none"  # A sentence model would have to be downloaded.


@command("askless demo", "askless demo --label")
@click.option("--label", "by_hand", is_flag=True, help=f"Label the rows yourself, on the page. They go in {STUDY}.")
@page_options
@output_option("The report to write (default: askless-demo.html).")
@seed_option
def demo(by_hand: bool, port: int | None, browser: bool, output: Path | None, seed: int) -> None:
    """See the whole job on a made-up table, with no network.

    It hides the topics of 1,000 messages to a shop, answers its own questions from them, compares the result with
    random labelling, audits its decisions and writes a report.
    """
    from askless.tables.shop_messages import shop_messages

    table, topics = shop_messages()
    if by_hand:
        _open_page(table, seed, port, browser)
    else:
        _play(table, topics, seed, output or STUDY.with_suffix(".html"))


def _play(table: pd.DataFrame, topics: pd.Series, seed: int, output: Path) -> None:
    from askless.report import check_report, study_report, write_report
    from askless.simulation.replay import replay, simulate

    check_report(output)
    show(
        f"The table has {len(table):,} made-up messages to a shop, each about delivery, payment, praise or danger.",
        "The topics are hidden, and askless must ask for each one that it wants.",
        "",
        f"1. Do its questions beat random ones? The mean of {REPEATS} repeats, on rows set aside, ± their spread:",
        "",
    )
    with progress_bars() as progress:
        found = simulate(
            table,
            topics,
            strategies={"askless": "value"},
            repeats=REPEATS,
            budget=LABELS,
            text_model=WORDS_ALONE,
            seed=seed,
            progress=progress,
        )
    show(*lines_of(side_by_side(found)), "", *found.verdicts(), "")

    *_, (study, error, _) = replay(table, topics, budget=LABELS, text_model=WORDS_ALONE, seed=seed)
    show(f"2. The job itself: it asks about {LABELS} rows and decides the rest. Enough?", "", str(study.advice()), "")
    audited = study.audit().index
    study.tell(topics[audited])
    show(
        f"3. How good are those decisions? It asks about {len(audited)} more, drawn for an audit.",
        "",
        str(study.quality()),
        f"The true error, from all the hidden topics, is {error:.1%}.",
        "",
    )
    write_report(study_report(study), output)
    say(f"Wrote the report to {output}. Next: `askless demo --label`, or `askless label` for your own table.")


def _open_page(table: pd.DataFrame, seed: int, port: int | None, browser: bool) -> None:
    from askless.study import Study
    from askless.tables.shop_messages import DESCRIPTIONS, INSTRUCTIONS

    if not STUDY.exists():
        Study.create(
            STUDY,
            table,
            classes=list(DESCRIPTIONS),
            descriptions=DESCRIPTIONS,
            instructions=INSTRUCTIONS,
            text_model=WORDS_ALONE,
            seed=seed,
        ).close()
    say(f"Your labels go in {STUDY}. Delete that file to begin again.")
    with Study.open(STUDY) as study:
        serve(study, port, browser)
