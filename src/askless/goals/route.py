"""The goal of deciding the safe rows, and referring the rest to people."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from askless.goals.forecasts import check_growths, earlier_standing, mistake_chances
from askless.goals.goal import Rule
from askless.goals.levels import percent
from askless.goals.stated import Finding, LevelGoal, Scene, carried_forward, check_alpha
from askless.goals.thresholds import ThresholdTests, with_thresholds
from askless.quality import sequence
from askless.quality.draws import rates_for
from askless.quality.estimates import Estimate
from askless.quality.ledger import Guesses, Ledger, Move, Standing, Wager, Walk
from askless.wording import counted

_CHECK_MISTAKES = 15  # A check is planned at the size in which the level allows so many mistakes. Set by hand.
_WORTHWHILE = 0.005 / 50  # The share of rows that a label must spare a referral. The default goal's convention.
_OPTIMISM = 1.5  # A check keeps a threshold in reach while it is forecast to take this many times the draws left.
_FEWEST_TO_FREEZE = 30  # Labels.
_LOOK_AHEAD = 5_000  # Held-out rows that a move looks at. A bound on its time.


@dataclass(frozen=True)
class Route(LevelGoal):
    """At least this share of the rows that it decides are right, in the table and in new ones from the same source.

    Half of the rows are held out of the model, so that to it they are new. It is taught on the others, and frozen.
    Held-out rows then show how far down its confidence the decisions can be trusted. The other rows are referred.
    It goes on while more labels, for the check or for a better model, spare enough referrals.
    """

    name = "route"
    refers = True

    @property
    def title(self) -> str:
        return f"Decide the rows that are {percent(self.level)} safe, and refer the rest"

    @property
    def picture(self) -> tuple[str, None]:
        return "Share of rows decided", None

    def rule(self, ledger: Ledger) -> Rule:
        tests = self._best(ledger)
        if tests is None:
            return Rule(least_confidence=math.inf)
        return Rule(tests.frozen, float(tests.frozen.thresholds[tests.passed - 1]))

    def move(self, scene: Scene, count: int) -> Move:
        ledger = scene.ledger
        is_checking = bool(ledger.moves) and ledger.moves[-1].walk is not None
        if not is_checking:
            return self._teach_or_freeze(scene, count)
        move = self._check(scene, count, self._tests(ledger, len(ledger.checks), hopeful=True))
        if move is not None:
            return move
        needed = self._next_cycle(ledger, len(_held_out(scene)))
        standing = self.judge(ledger).standing._replace(labels_needed=needed)
        return Move(self.name, scene.teach(count, _held_out(scene)), standing)

    def judge(self, ledger: Ledger) -> Finding:
        tests = self._best(ledger)
        is_over = not ledger.remaining or any(move.standing.labels_needed == 0 for move in ledger.moves)
        if tests is None:
            figures = {"accuracy": Estimate(None, 0.0, 1.0), "referred": Estimate(1.0, 1.0, 1.0)}
            shown = "no row has been shown to be safe, so all are referred"
            obstacle = (
                f"The held-out rows cannot show any decisions to be {percent(self.level)} right. "
                "Ask for less, label any skipped rows, or add rows or columns."
            )
            standing = carried_forward(ledger, 0.0 if ledger.checks else None)
            return Finding(False, standing, figures, shown, "", obstacle if is_over else "")
        referred = 1 - tests.share
        figures = {"accuracy": Estimate(max(tests.accuracy, self.level), self.level, 1.0), "referred": tests.referred}
        shown = (
            f"at least {percent(self.level)} of the rows that it decides are right, "
            f"and it refers {f'about {referred:.0%}' if referred else 'none'} to people"
        )
        statement = (
            f"With {percent(self.confidence)} confidence, of rows from the same source as this table, at least "
            f"{percent(self.level)} of those that the model decides are right. It decides about {tests.share:.0%} of "
            f"them. It was fixed and then checked on {counted(tests.checked, 'row')} drawn at random from rows held "
            "out of its training. Its threshold was chosen by testing in a fixed order (Angelopoulos and others, 2021, "
            f"arXiv:2110.01052), with tests that hold at whatever time the labelling was stopped ({sequence.SOURCE})."
        )
        return Finding(is_over or not referred, carried_forward(ledger, tests.share), figures, shown, statement)

    @property
    def _check_size(self) -> float:
        return _CHECK_MISTAKES / (1 - self.level)

    def _tests(self, ledger: Ledger, number: int, hopeful: bool = False) -> ThresholdTests:
        alpha = check_alpha(self.confidence, number)
        return ThresholdTests.of(ledger, ledger.checks[number - 1], 1 - self.level, alpha, hopeful)

    def _best(self, ledger: Ledger) -> ThresholdTests | None:
        """Of the checks that have shown some rows to be safe, the one that decides the most."""
        checks = [self._tests(ledger, number + 1) for number in range(len(ledger.checks))]
        return max((tests for tests in checks if tests.passed), key=lambda tests: tests.share, default=None)

    def _teach_or_freeze(self, scene: Scene, count: int) -> Move:
        ledger = scene.ledger
        held_out = _held_out(scene)
        population = scene.population()
        probabilities = population.probabilities
        own = Guesses(population.positions, probabilities.argmax(axis=1), probabilities.max(axis=1))
        is_held_out = np.isin(own.rows, held_out)
        # The other rows have lost their most doubtful ones to the questions, unless the pool is large.
        typical = own.confidences[is_held_out] if population.scale == 1 and is_held_out.any() else own.confidences
        alpha = check_alpha(self.confidence, len(ledger.checks) + 1)
        share, draws = self._outlook(mistake_chances(typical, ledger, ledger.moves), alpha, len(held_out))
        taught = len(ledger.labels) - int(np.sum(ledger.answers(held_out) >= 0))
        to_teach = self._teaching_goal(ledger, len(held_out)) - taught
        standing = self.judge(ledger).standing
        if scene.has_model:
            needed = draws if share == 1 else max(to_teach, 0) + self._check_size
            standing = standing._replace(expected=share, labels_needed=needed + scene.pending)
        is_ready = to_teach <= 0 or (share == 1 and taught >= _FEWEST_TO_FREEZE and _has_stalled(ledger, standing))
        if is_ready and taught and len(held_out):
            frozen = with_thresholds(scene, scene.freeze(held_out), held_out, share)
            move = self._check(scene, count, ThresholdTests.of_new(frozen, alpha))
            if move is not None:
                return replace(move, frozen=frozen)
        if to_teach <= 0 and self._next_cycle(ledger, len(held_out)) == 0:
            standing = standing._replace(labels_needed=0)
        rows = scene.teach(count, held_out)
        return Move(self.name, rows, standing, guesses=own.of(rows))

    def _teaching_goal(self, ledger: Ledger, held_out: int) -> float:
        """How many labels the next model is to have: as many as a check takes at first, and then twice the last's."""
        earlier = [len(check[0].frozen.rows) for check in ledger.checks if check[0].frozen]
        goal = 2 * earlier[-1] + self._check_size if earlier else self._check_size
        return min(goal, (ledger.rows - held_out) / 2)

    def _outlook(self, chances: np.ndarray, alpha: float, held_out: int) -> tuple[float, float]:
        """The largest share of the rows that a check should show to be safe, and the draws that it takes."""
        ranks = np.arange(1, len(chances) + 1)
        draws = -math.log(alpha) / check_growths(np.sort(chances), (1 - self.level) * ranks)
        feasible = np.flatnonzero(draws <= np.minimum(self._check_size, held_out * ranks / len(ranks)))
        return (float(ranks[feasible[-1]] / len(ranks)), float(draws[feasible[-1]])) if len(feasible) else (0.0, 0.0)

    def _next_cycle(self, ledger: Ledger, held_out: int) -> float:
        """The labels that a better model and its check would take, or 0 if they would not pay."""
        best = self._best(ledger)
        labels = len(ledger.labels)
        needed = max(self._teaching_goal(ledger, held_out) - labels, 0) + self._check_size
        if held_out < 2 * self._check_size or needed > ledger.remaining:
            return 0
        if best is None:
            return needed
        # The last doubling of the labels is taken to show what the next would bring.
        frozen_at = ledger.checks[-1][0].standing
        halfway = earlier_standing(ledger.moves, frozen_at.labels / 2)
        gain = (frozen_at.expected or 0) - (halfway.expected or 0) if halfway else 1
        return needed if min(gain, 1 - best.share) >= _WORTHWHILE * needed else 0

    def _check(self, scene: Scene, count: int, tests: ThresholdTests) -> Move | None:
        """The next stretch of a check. None if no further threshold is in reach and worth its draws."""
        ledger = scene.ledger
        held_out = _held_out(scene)
        if not len(held_out):
            return None
        ahead = scene.guess(tests.frozen, held_out[: max(_LOOK_AHEAD, 20 * count)])
        chances = mistake_chances(ahead.confidences, ledger, ledger.moves)
        surest_first = np.argsort(-ahead.confidences, kind="stable")
        sizes = np.searchsorted(-ahead.confidences[surest_first], -tests.frozen.thresholds, side="right")
        all_growths = check_growths(chances[surest_first], (1 - self.level) * np.arange(1, len(chances) + 1))
        growths = np.append(1e-9, all_growths)[sizes]
        needed = tests.missing_evidence / growths
        available = sizes * len(held_out) / len(chances)
        horizon = max(self._check_size - tests.drawn, tests.drawn / 2)
        best = self._best(ledger)
        gains = tests.frozen.shares - max(tests.share, best.share if best else 0)
        is_open = (needed <= _OPTIMISM * np.minimum(horizon, available)) & (gains >= _WORTHWHILE * needed) & (gains > 0)
        if is_open.any():
            last = int(np.flatnonzero(is_open)[-1])
        elif tests.drawn < self._check_size / 3 and best is None:
            last = min(int(np.searchsorted(available, self._check_size)), len(sizes) - 1)  # the model may be too modest
        else:
            return None

        rates = rates_for(chances * (1 - chances), max(growths[last], 1 / self._check_size))
        in_reach = ahead.confidences >= tests.frozen.thresholds[last]
        if not in_reach.any():
            return None
        # The held-out rows must last for the rest of the check, and need not last longer.
        base = max(2 * horizon / (rates[in_reach].mean() * available[last]), 1 / rates[in_reach].max())
        taking = np.minimum(base * rates, 1)
        taken = np.flatnonzero(in_reach & (scene.rng.random(len(taking)) < taking))
        new = taken[~np.isin(ahead.rows[taken], scene.taken)][:count]
        end = int(new[-1]) + 1 if len(new) == count else len(taking)
        taken = taken[taken < end]
        heaviest = 1 / min(base * rates.min(), 1)
        weights = 1 / taking[in_reach]
        error = 1 - self.level
        bet = sequence.best_bet(taking[in_reach], chances[in_reach], error * weights, (error - 1) * weights)
        rows = ahead.rows[new]
        if len(rows) < count:
            rows = np.append(rows, scene.teach(count - len(rows), held_out[end:], pending=rows))
        return Move(
            goal=self.name,
            rows=rows,
            standing=self.judge(ledger).standing._replace(
                expected=float(tests.frozen.shares[last]),
                labels_needed=float(np.clip(needed[last], 1, _OPTIMISM * horizon)) + scene.pending,
            ),
            guesses=Guesses(*(field[taken] for field in ahead)),
            walk=Walk(1 / taking[taken], heaviest, last + 1, _passed(ledger.moves) + end),
            wager=Wager(0.0, bet),
        )


def _held_out(scene: Scene) -> np.ndarray:
    """The rows that no model may learn from yet, in the order in which checks pass them."""
    shuffled = scene.shuffled
    return shuffled[len(shuffled) // 2 + _passed(scene.ledger.moves) :]


def _passed(moves: Sequence[Move]) -> int:
    return max((move.walk.end for move in moves if move.walk), default=0)


def _has_stalled(ledger: Ledger, standing: Standing) -> bool:
    """Whether the latest labels have shortened the check by fewer draws than they took."""
    before = earlier_standing(ledger.moves, standing.labels - max(standing.labels / 4, 10))
    if before is None or before.expected != 1:
        return False
    return before.labels + (before.labels_needed or 0) <= standing.labels + (standing.labels_needed or 0)
