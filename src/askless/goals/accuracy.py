"""The goal of having a given share of the whole table right."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from askless.goals.forecasts import check_growths, forecast_while_teaching, mistake_chances, teaching_pays
from askless.goals.goal import Rule
from askless.goals.levels import percent, rounded_down
from askless.goals.stated import Finding, LevelGoal, Scene, carried_forward, check_alpha, teach_and_probe
from askless.quality import sequence
from askless.quality.draws import Draws, by_draw, drawn_rows, estimates, rates_for
from askless.quality.estimates import UNANSWERED, Estimate
from askless.quality.ledger import Frozen, Guesses, Ledger, Move, Standing, Wager
from askless.quality.sequence import Steps
from askless.wording import counted

_WORTH_REFREEZING = 0.75  # A new check must promise to take no more than this share of the labels of the one under way.
_FIRST_PROBE = 60  # Labels.
_MOST_PROBES = 1 / 3  # Of the questions.
_PROBE_SCALE = 40  # Their share is this over the labels, so their number grows only as the logarithm.
_ROUNDS = 4  # Of the damped iteration that finds how many draws a check takes.


class Finish(NamedTuple):
    """The cheapest way to finish with given decisions: label the most doubtful rows, and draw from the others.

    Attributes:
        growth: The log wealth that one of the draws should win.
    """

    corrections: float
    draws: float
    growth: float

    @property
    def labels(self) -> float:
        return self.corrections + self.draws


@dataclass(frozen=True)
class Accuracy(LevelGoal):
    """At least this share of all rows are right, told rows included.

    It teaches the model while that pays, and then freezes its decisions. From there the questions are of two kinds:
    corrections of the likeliest mistakes, and random draws that bound how many are left. The model goes on learning
    from both, and steers them. If it comes to be much better than the frozen one, a new check begins with it.
    """

    name = "accuracy"

    @property
    def title(self) -> str:
        return f"Get {percent(self.level)} of the table right"

    @property
    def picture(self) -> tuple[str, float]:
        return "Share of all rows right", self.level

    def rule(self, ledger: Ledger) -> Rule:
        return Rule(ledger.checks[-1][0].frozen if ledger.checks else None)

    def move(self, scene: Scene, count: int) -> Move:
        ledger = scene.ledger
        chances = mistake_chances(scene.population().probabilities.max(axis=1), ledger)
        fresh = self._finish(scene, chances, len(ledger.checks) + 1)
        frozen = self.rule(ledger).frozen
        if frozen:
            guesses = _judged(scene, frozen)
            frozen_chances = mistake_chances(guesses.confidences, ledger)
            finish = self._finish(scene, frozen_chances, len(ledger.checks))
            if fresh.labels >= _WORTH_REFREEZING * finish.labels:
                return self._check(scene, count, guesses, frozen_chances, finish)
        elif not self._is_ready(scene, chances, fresh):
            return self._teach(scene, count, chances, fresh)
        frozen = scene.freeze()
        return replace(self._check(scene, count, _judged(scene, frozen), chances, fresh), frozen=frozen)

    def judge(self, ledger: Ledger) -> Finding:
        most_mistakes = ledger.rows - len(ledger.labels)
        steps = _steps(ledger, ledger.checks[-1]) if ledger.checks else None
        if steps:
            bound = -steps.lower_bounds(check_alpha(self.confidence, len(ledger.checks)))[-1, 0]
            most_mistakes = math.floor(np.clip(bound, 0, most_mistakes))
        least = 1 - most_mistakes / ledger.rows
        standing = carried_forward(ledger, least if steps else None)
        reached = most_mistakes <= self._allowed(ledger)
        figures = {"accuracy": Estimate(_estimate(ledger, least), least, 1.0)}
        if not steps and not reached:
            return Finding(False, standing, figures, "the model is still being taught", "", self._obstacle(ledger))
        shown = f"at least {rounded_down(least)} of the {counted(ledger.rows, 'row')} are right"
        method = f"{len(ledger.labels):,} were labelled, and their labels are taken as true."
        if steps:
            method += (
                f" Of them, {len(steps.centres):,} were drawn at random with known chances after the decisions were "
                f"fixed, and the bound is a betting confidence sequence ({sequence.SOURCE}), which holds at whatever "
                "time the labelling was stopped."
            )
        statement = f"With {percent(self.confidence)} confidence, {shown}. {method}"
        return Finding(reached, standing, figures, shown, statement, self._obstacle(ledger))

    def _allowed(self, ledger: Ledger) -> int:
        """How many mistakes the table may hold."""
        return math.floor(round((1 - self.level) * ledger.rows, 6))

    def _teach(self, scene: Scene, count: int, chances: np.ndarray, finish: Finish) -> Move:
        """While the model says that much must be corrected, some questions probe whether it is too modest."""
        ledger = scene.ledger
        needed = forecast_while_teaching(ledger, chances, lambda ones: self._finish(scene, ones, 1).labels)
        standing = self._standing(scene, chances, needed)
        labels = len(ledger.labels)
        is_far = labels >= _FIRST_PROBE and finish.corrections > finish.draws
        share = min(_MOST_PROBES, _PROBE_SCALE / labels) if is_far else 0
        population = scene.population()
        probabilities = population.probabilities
        guesses = Guesses(population.positions, probabilities.argmax(axis=1), probabilities.max(axis=1))
        return teach_and_probe(self.name, scene, count, standing, guesses, chances, share)

    def _is_ready(self, scene: Scene, chances: np.ndarray, finish: Finish) -> bool:
        """Whether to freeze the first model. Until the draws are the larger part of the rest, teaching corrects too."""
        if not scene.has_model or finish.corrections > finish.draws:
            return False
        return not teaching_pays(len(scene.ledger.labels), chances, lambda ones: self._finish(scene, ones, 1).labels)

    def _finish(self, scene: Scene, chances: np.ndarray, number: int) -> Finish:
        """For the check of this number, which may be the one under way, if the rows have these chances of a mistake."""
        ledger = scene.ledger
        scale = scene.population().scale
        allowed = self._allowed(ledger) + 1
        chances = np.sort(chances)
        kept = scale * np.arange(1, len(chances) + 1)  # the surest rows, which are left to the draws
        corrected = scale * (chances.sum() - np.cumsum(chances))
        missing = np.full(len(chances), -math.log(check_alpha(self.confidence, number)))
        steps = _steps(ledger, ledger.checks[-1], hopeful=True) if number == len(ledger.checks) else None
        if steps:
            missing -= steps.last_log_wealth(-allowed - corrected)
        drawn = np.zeros(len(chances))  # as a share of the kept rows
        for _ in range(_ROUNDS):
            # Draws correct mistakes too, and no row is drawn twice. Both tell the more, the more are drawn.
            growths = check_growths(chances, (allowed - len(ledger.skipped)) / scale / (1 - drawn / 2))
            drawn = (drawn - np.expm1(-np.maximum(missing, 0) / growths / kept)) / 2
        drawn = -np.expm1(-np.maximum(missing, 0) / growths / kept)
        best = np.argmin(kept * (drawn - 1))
        growth = max(growths[best], missing[best] / kept[best])
        return Finish(kept[-1] - kept[best], kept[best] * drawn[best], growth)

    def _check(self, scene: Scene, count: int, guesses: Guesses, chances: np.ndarray, finish: Finish) -> Move:
        """Corrections and draws, in the proportion of the `finish`."""
        ledger = scene.ledger
        standing = self._standing(scene, chances, finish.labels)
        share = finish.corrections / max(finish.labels, 1)
        n_corrections = min(int(share * count + scene.rng.random()), math.ceil(finish.corrections), count)
        doubtful_first = np.argsort(-chances, kind="stable")
        corrections = guesses.rows[doubtful_first[:n_corrections]]
        if n_corrections == count:
            return Move(self.name, corrections, standing, guesses=guesses.of(corrections))
        population = scene.population(without=corrections)
        chances = chances[np.sort(doubtful_first[n_corrections:])]
        rates = rates_for(chances * (1 - chances).clip(0.5), finish.growth)
        draws = Draws.make(population, rates, count - n_corrections, scene.rng)
        # The corrections that are still to come will have been found by the end, so the bet allows for them.
        later = np.sort(chances)[::-1][: int((finish.corrections - n_corrections) / population.scale)]
        wager = Wager(self._allowed(ledger) + population.scale * later.sum(), 1 / (population.scale * rates.sum()))
        rows = np.concatenate([corrections, draws.rows])
        return Move(self.name, rows, standing, guesses=guesses.of(rows), draws=draws, wager=wager)

    def _standing(self, scene: Scene, chances: np.ndarray, needed: float) -> Standing:
        ledger = scene.ledger
        labels = len(ledger.labels)
        shown = self.judge(ledger).standing.shown
        if not scene.has_model:
            return Standing(labels, shown)
        expected = 1 - scene.population().scale * chances.sum() / ledger.rows
        return Standing(labels, shown, float(expected), float(needed + scene.pending))

    def _obstacle(self, ledger: Ledger) -> str:
        batches = [move.draws for move in ledger.checks[-1] if move.draws] if ledger.checks else []
        skipped = ledger.skipped_share(batches)
        if skipped < (1 - self.level) * 0.75:
            return ""
        return (
            f"Skipped rows count as wrong, and they stand for {skipped:.1%} of the table. "
            "Label them, or give them a class of their own."
        )


def _judged(scene: Scene, frozen: Frozen) -> Guesses:
    """The frozen decisions on the population, each with the probability that today's model gives it."""
    population = scene.population()
    rows, decisions, _ = scene.guess(frozen, population.positions)
    return Guesses(rows, decisions, population.probabilities[np.arange(len(rows)), decisions])


def _steps(ledger: Ledger, check: Sequence[Move], hopeful: bool = False) -> Steps | None:
    """The draws of a check, about minus the mistakes among the rows that have no label today.

    A row with no answer counts as a mistake, unless it may still get one and the steps are to be `hopeful`. A label
    that was not asked for counts as no mistake found, since what the frozen model made of its row is not on record.
    """
    moves = [move for move in check if move.draws]
    if not moves:
        return None
    guesses = [move.guesses for move in check if move.guesses]
    decided = {
        row: code for one in guesses for row, code in zip(one.rows.tolist(), one.decisions.tolist(), strict=True)
    }
    found = {row for row, code in decided.items() if ledger.labels.get(row, code) != code}

    def mistakes(rows: np.ndarray) -> np.ndarray:
        is_unknown = np.isin(rows, list(ledger.skipped)) if hopeful else ledger.answers(rows) == UNANSWERED
        return 1.0 * (is_unknown | np.array([row in found for row in rows.tolist()], bool))

    batches = [move.draws for move in moves if move.draws]
    centres, bets = by_draw(batches, [move.wager for move in moves if move.wager]).T
    heaviest, drifts = by_draw(batches, [(batch.heaviest, batch.drift) for batch in batches]).T
    outside = by_draw(batches, ledger.outside_totals(batches, mistakes))
    known, weighted = estimates(batches, mistakes(drawn_rows(batches)))
    # The allowance for a large pool's sample. Mistakes are rare, so this is far less than `Steps.drifts` would take.
    inflation = 1 / (1 - 2 * drifts / ledger.rows**2)
    surprises = centres - inflation * weighted
    fields = len(found) - outside - known - centres, surprises, inflation * heaviest - centres, bets
    return Steps(*np.array(fields)[:, :, None])


def _estimate(ledger: Ledger, least: float) -> float | None:
    """The share of rows right, by the draws alone. Those that still wait for their answers are taken to be right."""
    steps = _steps(ledger, ledger.checks[-1], hopeful=True) if ledger.checks else None
    if steps is None:
        return 1.0 if least == 1 else None
    return float(np.clip(1 + np.average(steps.centres + steps.surprises, weights=steps.bets) / ledger.rows, least, 1))
