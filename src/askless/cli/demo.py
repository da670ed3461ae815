"""The whole job, on a real table that scikit-learn bundles."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from askless.cli.command import command
from askless.cli.findings import lines_of
from askless.cli.label import page_options, serve_study
from askless.cli.options import output_option, seed_option
from askless.cli.output import progress_bars, say, show
from askless.cli.simulate import side_by_side

if TYPE_CHECKING:
    import pandas as pd

STUDY = Path("askless-demo.study")
# Not tuned: enough to show the job, and few enough to finish while a visitor watches.
LABELS = 60
REPEATS = 8


@command("askless demo", "askless demo --label")
@click.option("--label", "by_hand", is_flag=True, help=f"Label the rows yourself, on the page. They go in {STUDY}.")
@page_options
@output_option("The report to write (default: askless-demo.html).")
@seed_option
def demo(by_hand: bool, port: int | None, browser: bool, output: Path | None, seed: int) -> None:
    """See the whole job on a real table, with no network.

    It hides the diagnoses of 569 breast tumours, answers its own questions from them, compares the result with random
    labelling, audits its decisions and writes a report.
    """
    from sklearn.datasets import load_breast_cancer

    bundled = load_breast_cancer(as_frame=True)
    table = bundled.data
    diagnoses = bundled.target.map(dict(enumerate(bundled.target_names.tolist())))
    if by_hand:
        _open_page(table, diagnoses, seed, port, browser)
    else:
        _play(table, diagnoses, seed, output or STUDY.with_suffix(".html"))


def _play(table: pd.DataFrame, diagnoses: pd.Series, seed: int, output: Path) -> None:
    from askless.report import check_report, study_report, write_report
    from askless.simulation.replay import replay, simulate

    check_report(output)
    show(
        f"The table has {table.shape[1]} measurements of {len(table)} breast tumours, each malignant or benign.",
        "The diagnoses are hidden, and askless must ask for each one that it wants.",
        "",
        f"1. Do its questions beat random ones? The mean of {REPEATS} repeats, on rows set aside, ± their spread:",
        "",
    )
    with progress_bars() as progress:
        found = simulate(
            table, diagnoses, strategies={"askless": "value"}, repeats=REPEATS, budget=100, seed=seed, progress=progress
        )
    show(*lines_of(side_by_side(found)), "", *found.verdicts(), "")

    *_, (study, error, _) = replay(table, diagnoses, budget=LABELS, seed=seed)
    show(f"2. The job itself: it asks about {LABELS} rows and decides the rest. Enough?", "", str(study.advice()), "")
    audited = study.audit().index
    study.tell(diagnoses[audited])
    show(
        f"3. How good are those decisions? It asks about {len(audited)} more, drawn for an audit.",
        "",
        str(study.quality()),
        f"The true error, from all the hidden diagnoses, is {error:.1%}.",
        "",
    )
    write_report(study_report(study), output)
    say(f"Wrote the report to {output}. Next: `askless demo --label`, or `askless start --help` for your own table.")


def _open_page(table: pd.DataFrame, diagnoses: pd.Series, seed: int, port: int | None, browser: bool) -> None:
    """Few visitors can diagnose a tumour, so the page shows the answer, in a column that the model may not use."""
    from askless.study import Study

    if not STUDY.exists():
        shown = diagnoses.to_frame("pathologist's answer").join(table)
        Study.create(STUDY, shown, classes=sorted(set(diagnoses)), ignore=shown.columns[0], seed=seed).close()
    say(f"Each row shows the pathologist's answer, which the model cannot see. Your labels go in {STUDY}.")
    with Study.open(STUDY) as study:
        serve_study(study, port, browser)
