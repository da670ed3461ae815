"""The default goal: decide every row at the lowest cost."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from askless.goals.advice import Advice
from askless.goals.goal import Goal
from askless.quality.gain import forecast_gain
from askless.quality.history import History
from askless.quality.rare_classes import RareClass, rare_classes
from askless.quality.skill import Skill
from askless.wording import counted, listing, rounded

# Without a price, labels are worth their trouble while the next 50 spare the cheapest mistake in this share of rows.
# A dear mistake is no yardstick: decisions avoid it by making cheap ones, so those bound all that can be saved.
_WORTHWHILE = 0.005  # A convention, as is the next.
_NO_SKILL = 0.8  # The probability of no skill from which the advice says that nothing is being learnt.
_NAMED = 3  # Classes that a sentence names.


@dataclass(frozen=True)
class LowestCost(Goal):
    """Every row gets the class of least expected cost. The advice is to stop once more labels no longer pay."""

    name = "lowest-cost"

    @property
    def title(self) -> str:
        return "Decide every row at the lowest cost"

    def advise(self, history: History, price: float | None) -> Advice:
        latest = history.latest
        if not history.remaining:
            return Advice(True, "Stop: no row is left to label.", 0.0, 0, price)
        if history.only_copies_left:
            return Advice(True, "Stop: every row that is left is a copy of a labelled one.", 0.0, history.ahead, price)
        gain = forecast_gain(history)
        rare = rare_classes(history, latest) if latest else []
        # Only questions are evidence of an unseen class's size, and only those put to today's rows.
        can_count_unseen = history.asked > 0 and (gain is not None or not history.has_changed)
        unseen = _unseen_rows(history) if can_count_unseen else {}
        stop, why = (False, _why_no_forecast(history)) if gain is None else _weigh(history, gain, price, rare)
        verdict = f"{'Stop' if stop else 'Go on'}: {why}."
        sentences = [verdict, *_on_skill(history.skill), *_on_rare(rare), *_on_unseen(history, unseen)]
        missed = {each.name: each.missed for each in rare} | unseen
        return Advice(stop, " ".join(sentences), gain, history.ahead, price, missed)


def _weigh(history: History, gain: float, price: float | None, rare: list[RareClass]) -> tuple[bool, str]:
    """Whether to stop, and why. A price says exactly what a label is worth, so with one the costs alone decide."""
    every_mistake_costs_1 = np.array_equal(history.costs, 1 - np.eye(len(history.costs)))
    saving = f"about {counted(round(gain), 'mistake')}" if every_mistake_costs_1 else f"a cost of about {rounded(gain)}"
    rows_left = counted(history.remaining, "row")
    outlook = f"the next {counted(history.ahead, 'label')} should save {saving} among the {rows_left} left"
    has_no_skill = history.skill.chance_of_none > _NO_SKILL
    no_skill = (
        "nothing is being learnt. Even on the rows that it is surest of, the model does no better than a guess, "
        "so check that the columns bear on the class. A label corrects only its own row"
    )
    if price is not None:
        reason = f"{outlook}, and would cost {rounded(price * history.ahead)}"
        return gain < price * history.ahead, f"{no_skill}: {reason}" if has_no_skill else reason
    turning_up = [each.name for each in rare if each.turning_up]
    if turning_up:
        reason = f"labels may still turn up more of {listing(turning_up, _NAMED)}"
        return False, f"{reason}, though {no_skill}" if has_no_skill else f"{reason}, and {outlook}"
    if has_no_skill:
        return True, no_skill
    cheapest_mistake = min(history.costs[(history.costs > 0) & ~np.eye(len(history.costs), dtype=bool)], default=0)
    stop = gain < _WORTHWHILE * history.remaining * cheapest_mistake
    return bool(stop), f"{outlook}. Give the price of a label to weigh that exactly"


def _why_no_forecast(history: History) -> str:
    if history.snapshots and not history.is_current:
        return "the labels have changed since the last advice, and the next round of questions renews it"
    wait = "it takes a few more rounds of questions to tell what further labels would bring"
    return f"the study or its model has changed, and {wait}" if history.has_changed else wait


def _unseen_rows(history: History) -> dict[Any, float]:
    """About how many rows each class has that cannot be decided."""
    rows = history.remaining * history.unknown_shares
    return {history.classes[code]: float(rows[code]) for code in np.flatnonzero(history.unknown_shares).tolist()}


def _on_skill(skill: Skill) -> list[str]:
    is_open = skill.is_suspect and skill.chance_of_none <= _NO_SKILL
    return ["It may be that nothing is being learnt: the model has yet to beat a guess."] if is_open else []


def _on_rare(rare: list[RareClass]) -> list[str]:
    if not rare:
        return []
    counts = [
        f"{counted(round(each.missed), 'row')} of {listing([each.name])} ({each.missed / each.size:.0%} of that class)"
        for each in rare[:_NAMED]
    ]
    others = f", and less of {len(rare) - _NAMED:,} more" if len(rare) > _NAMED else ""
    return [
        f"Of the rare classes, the decisions probably miss about {', '.join(counts)}{others}."
        if len(rare) > 1
        else f"The decisions probably miss about {counts[0]}.",
        "Such a count can be three times too high or too low.",
    ]


def _on_unseen(history: History, rows: dict[Any, float]) -> list[str]:
    names = [name for code, name in enumerate(history.classes) if code not in history.decidable]
    if not names or not len(history.decidable):
        return []
    where = " outside the audit" if history.audit else ""
    size = f", which may miss about {counted(round(sum(rows.values())), 'row')}" if rows else ""
    those = "for that class" if len(names) == 1 else "for those classes"
    return [f"No row{where} has been labelled {listing(names, _NAMED)} yet. No decision is {those}{size}."]
