"""How a stated goal stands, and the command to run next."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from askless.cli.output import FEW_CLASSES
from askless.wording import counted, quoted, roughly

if TYPE_CHECKING:
    from askless.goals import Goal, Outcome
    from askless.study.results import Status

_BAR_WIDTH = 24  # characters


def goal_title(goal: Goal) -> str:
    """The goal in words, with the confidence of its claim."""
    from askless.goals import StatedGoal
    from askless.goals.levels import percent

    return f"{goal.title}, with {percent(goal.confidence)} confidence" if isinstance(goal, StatedGoal) else goal.title


def goal_lines(outcome: Outcome) -> list[tuple[str, str]]:
    """The progress, the forecast and the figures, each with its heading."""
    lines = [("Progress", _progress(outcome)), ("Standing", str(outcome))]
    figures = [f"{name}: {text}" for name, text in outcome.figure_texts().items()]
    if len(figures) > FEW_CLASSES:
        figures = [f"`askless shares` lists the shares of the {len(figures):,} classes."]
    return lines + [("" if place else "Figures", figure) for place, figure in enumerate(figures)]


def next_step(now: Status, path: Path, by: str | None = None) -> list[str]:
    """The lines that say which command to run next. Questions are for the same person again."""
    study = quoted(path)
    for_person = f"{study} --by {quoted(by or 'NAME')}" if by or now.people else study
    ask = f"  askless ask {for_person} -o questions.xlsx"
    predict = f"  askless predict {study} -o decisions.xlsx"
    audit = now.audit if now.audit and not now.audit.stale else None
    if audit and audit.open and now.unanswered:
        return ["Next:", f"  askless audit {for_person} -n {audit.open} -o audit.xlsx"]
    if not now.goal.is_stated:
        if audit or not now.unanswered:
            return ["Next:", predict]
        return ["Next:", f"  askless audit {for_person} -o audit.xlsx" if now.advice.stop else ask]
    if now.goal.reached:
        result = f"  askless shares {study}" if now.goal.name == "count" else predict
        return ["Next:", result, f"  askless report {study}"]
    if now.goal.dead_end:
        return ["To ask for less or for another goal, see `askless set --help`. The labels stay."]
    if not now.unanswered:
        return [
            "Only skipped rows are left. To list them, and label what you can:",
            f"  askless history {study} -o labels.xlsx",
        ]
    if now.goal.out_of_reach:
        return ["To ask for less, see `askless set --help`. To go on all the same:", ask]
    return ["Next:", ask]


def _progress(outcome: Outcome) -> str:
    """`[######..........] 120 labels, and about 200 to go`."""
    labels = counted(outcome.labels, "label")
    if outcome.reached:
        done, text = 1.0, f"reached, with {labels}"
    elif outcome.labels_needed is None:
        done, text = 0.0, f"{labels}, and {'out of reach' if outcome.out_of_reach else 'no forecast yet'}"
    else:
        done = outcome.labels / (outcome.labels + max(outcome.labels_needed, 1))
        text = f"{labels}, and about {roughly(outcome.labels_needed):,} to go"
    return f"[{('#' * int(done * _BAR_WIDTH)).ljust(_BAR_WIDTH, '.')}] {text}"
