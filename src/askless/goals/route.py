"""The goal of deciding the safe rows, and referring the rest to people."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from askless.goals.forecasts import check_growths, earlier_standing, mistake_chances, teaching_pays
from askless.goals.goal import Rule
from askless.goals.levels import percent
from askless.goals.stated import Finding, LevelGoal, Scene, carried_forward, check_alpha
from askless.goals.thresholds import ThresholdTests, plan_trial
from askless.quality import sequence
from askless.quality.draws import draw_order
from askless.quality.estimates import UNANSWERED, Estimate
from askless.quality.ledger import Guesses, Ledger, Move, Walk
from askless.wording import counted

# These were set by hand.
_CHECK_MISTAKES = 15  # A check is planned at the size in which the level allows so many mistakes.
_OVERTIME = 1.5  # A check that has used up its size may go on to this many times that, and so on.
_TRIAL_ROWS = 20  # Times its size: the held-out rows that a check may use.
_FIRST_PROBE = 40  # Labels.
_SHARPER = 1.3  # The confidences that decide have floors, so their log odds tend to be this many times too small.
_WORTHWHILE = 0.005 / 50  # The share of rows that a label must spare a referral. The default goal's convention.


@dataclass(frozen=True)
class Route(LevelGoal):
    """At least this share of the rows that it decides are right, in the table and in new ones from the same source.

    Two thirds of the rows are held out of the model, so that to it they are new. It is taught on the others, and frozen.
    Held-out rows then show how far down its confidence the decisions can be trusted. The other rows are referred.
    It goes on while more labels, for the check or for a better model, spare enough referrals.
    """

    name = "route"
    refers = True

    @property
    def title(self) -> str:
        return f"Decide rows with {percent(self.level)} of them right, and refer the rest"

    @property
    def picture(self) -> tuple[str, None]:
        return "Share of rows decided", None

    def rule(self, ledger: Ledger) -> Rule:
        tests = self._best(ledger)
        if tests is None:
            return Rule(least_confidence=math.inf)
        return Rule(tests.frozen, float(tests.trial.thresholds[tests.passed - 1]))

    def move(self, scene: Scene, count: int) -> Move:
        ledger = scene.ledger
        held_out = _held_out(scene)
        is_checking = ledger.checks and (ledger.moves[-1].walk or ledger.is_goal_new)
        if not is_checking:
            return self._teach_or_freeze(scene, count, held_out)
        check = self._check(scene, count, self._checks(ledger)[-1], ledger.checks[-1])
        if check:
            return check
        standing = self.judge(ledger).standing._replace(labels_needed=self._next_cycle(ledger, held_out))
        return Move(self.name, scene.teach(count, held_out), standing)

    def judge(self, ledger: Ledger) -> Finding:
        tests = self._best(ledger)
        is_over = not ledger.remaining or _is_over(ledger)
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
            f"and it refers {f'about {max(referred, 0.01):.0%}' if referred else 'none'} to people"
        )
        statement = (
            f"With {percent(self.confidence)} confidence, of rows from the same source as this table, at least "
            f"{percent(self.level)} of those that the model decides are right. It decides about {tests.share:.0%} of "
            f"them. It was fixed, and then checked on {counted(int(tests.checked.sum()), 'row')} drawn at random from "
            "rows held out of its training. Its threshold was chosen by testing in a fixed order (Angelopoulos and "
            "others, 2021, arXiv:2110.01052), with tests that hold at whatever time the labelling was stopped "
            f"({sequence.SOURCE})."
        )
        return Finding(is_over or not referred, carried_forward(ledger, tests.share), figures, shown, statement)

    @property
    def _check_size(self) -> float:
        return round(_CHECK_MISTAKES / (1 - self.level))

    def _checks(self, ledger: Ledger) -> list[ThresholdTests]:
        firsts = [check[0] for check in ledger.checks]
        return [
            ThresholdTests(first.frozen, first.trial, ledger, 1 - self.level, check_alpha(self.confidence, number))
            for number, first in enumerate(firsts, 1)
            if first.frozen and first.trial
        ]

    def _best(self, ledger: Ledger) -> ThresholdTests | None:
        """Of the checks that have shown some rows to be safe, the one that decides the most."""
        return max((one for one in self._checks(ledger) if one.passed), key=lambda one: one.share, default=None)

    def _teach_or_freeze(self, scene: Scene, count: int, held_out: np.ndarray) -> Move:
        ledger = scene.ledger
        standing = self.judge(ledger).standing
        if not scene.has_model:
            return Move(self.name, scene.teach(count, held_out), standing)
        guesses = scene.guesses()
        risks = mistake_chances(guesses.confidences, ledger, _SHARPER)
        is_held_out = np.isin(guesses.rows, held_out)
        # The other rows of a small pool have lost their most doubtful ones to the questions.
        typical = risks[is_held_out] if is_held_out.mean() > 1 / 4 else risks
        alpha = check_alpha(self.confidence, len(ledger.checks) + 1)
        share, draws = self._outlook(typical, alpha, len(held_out))
        taught = len(ledger.labels) - int(np.sum(ledger.answers(held_out) != UNANSWERED))
        to_teach = self._teaching_size(ledger, held_out) - taught
        is_easy = share == 1 and draws <= min(taught, self._check_size / 3)
        if is_easy and not teaching_pays(taught, typical, lambda ones: self._outlook(ones, alpha, len(held_out))[1]):
            to_teach = 0
        if to_teach <= count / 2 and taught and len(held_out):
            check = self._freeze(scene, count, held_out, share, alpha)
            if check:
                return check
        needed = max(to_teach, 0) + (draws if share == 1 else self._check_size) + scene.pending
        standing = standing._replace(
            expected=share, labels_needed=needed if to_teach > 0 and not _is_over(ledger) else 0
        )

        # Half of the questions probe the rows that would be decided. The strategy's lie among those that would not.
        surest = np.argsort(risks, kind="stable")[: math.ceil(max(1.2 * share, 1 / 4) * len(risks))]
        surest = surest[~is_held_out[surest]]
        n_probes = int(count / 2 + scene.rng.random()) if taught >= _FIRST_PROBE else 0
        probes = guesses.rows[surest[draw_order(np.sqrt(risks[surest] + 0.005), scene.rng)[:n_probes]]]
        rows = np.append(scene.teach(count - len(probes), held_out, probes), probes)
        return Move(self.name, rows, standing, guesses=guesses.of(probes))

    def _teaching_size(self, ledger: Ledger, held_out: np.ndarray) -> float:
        """How many labels the next model is to have: nearly as many as a check takes, and twice the last model's."""
        earlier = [len(check[0].frozen.rows) for check in ledger.checks if check[0].frozen]
        size = 0.8 * self._check_size + 2 * max(earlier, default=0)
        return min(size, (ledger.rows - len(held_out)) * 0.8)

    def _outlook(self, risks: np.ndarray, alpha: float, held_out: int) -> tuple[float, float]:
        """The largest share of the rows that a check should show to be safe, and the draws that it takes."""
        ranks = np.arange(1, len(risks) + 1)
        draws = -math.log(alpha) / check_growths(np.sort(risks), (1 - self.level) * ranks)
        feasible = np.flatnonzero(draws <= np.minimum(self._check_size, held_out * ranks / len(ranks)))
        return (float(ranks[feasible[-1]] / len(ranks)), float(draws[feasible[-1]])) if len(feasible) else (0.0, 0.0)

    def _next_cycle(self, ledger: Ledger, held_out: np.ndarray) -> float:
        """The labels that a better model and its check would take, or 0 if they would not pay."""
        best = self._best(ledger)
        needed = max(self._teaching_size(ledger, held_out) - len(ledger.labels), 0) + self._check_size
        if len(held_out) < 2 * self._check_size or needed > ledger.remaining:
            return 0
        if best is None:
            return needed
        # The last doubling of the labels is taken to show what the next would bring.
        frozen_at = ledger.checks[-1][0].standing
        halfway = earlier_standing(ledger.moves, frozen_at.labels / 2)
        gain = (frozen_at.expected or 0) - (halfway.expected or 0) if halfway else 1
        return needed if min(gain, 1 - best.share) >= _WORTHWHILE * needed else 0

    def _freeze(self, scene: Scene, count: int, held_out: np.ndarray, share: float, alpha: float) -> Move | None:
        """The first move of a check."""
        frozen = scene.freeze(held_out)
        size = int(_TRIAL_ROWS * self._check_size)
        guesses = scene.guess(frozen, held_out[:size])
        others = scene.shuffled[~np.isin(scene.shuffled, np.concatenate([held_out, frozen.rows]))]
        risks = mistake_chances(guesses.confidences, scene.ledger, _SHARPER)
        spread = scene.guess(frozen, others[:2000]).confidences
        trial = plan_trial(guesses, risks, spread, 1 - self.level, share, scene.rng)
        trial = trial._replace(places=trial.places + _passed(scene.ledger.moves))
        move = self._check(scene, count, ThresholdTests(frozen, trial, scene.ledger, 1 - self.level, alpha), [])
        return move and replace(move, frozen=frozen, trial=trial)

    def _check(self, scene: Scene, count: int, tests: ThresholdTests, earlier: Sequence[Move]) -> Move | None:
        """The rows that the lowest threshold in reach still needs. None if no threshold is worth its labels."""
        ledger = scene.ledger
        trial = tests.trial
        drawn = sum(len(move.rows) for move in earlier)
        is_free = ~np.isin(trial.rows, scene.taken)
        risks = mistake_chances(trial.confidences, ledger, _SHARPER)
        best = self._best(ledger)
        gains = trial.shares - (best.share if best else 0)
        for hope in (1, 2) if best else (1, 2, math.inf):  # It gives up only on what luck would not bring either.
            wanted = tests.forecast(risks / hope, is_free)
            needed = wanted.sum(axis=0)
            is_open = (needed > 0) & (gains >= _WORTHWHILE * needed * hope) if best else needed > 0
            if hope > 1 and not best:
                is_open[np.flatnonzero(trial.stakes)[-1] + 1 :] = False
            if is_open.any():
                break
        else:
            return None
        deadline = 1.2 * self._check_size
        while not np.any(is_open & (drawn + needed <= deadline)):
            deadline *= _OVERTIME
        target = np.flatnonzero(is_open & (drawn + needed <= deadline))[-1]
        # Of the target's rows, those that a higher threshold needs come first. So a check shows something early.
        turns = np.where(
            wanted[:, target], wanted.argmax(axis=1), target + 1 + (trial.confidences < trial.thresholds[target])
        )
        free = np.flatnonzero(is_free)
        places = free[np.argsort(turns[free], kind="stable")][:count]
        rows = trial.rows[places]
        standing = self.judge(ledger).standing._replace(
            expected=float(trial.shares[target]), labels_needed=float(needed[target] + scene.pending)
        )
        return Move(
            goal=self.name,
            rows=np.append(rows, scene.teach(count - len(rows), pending=rows)) if len(rows) < count else rows,
            standing=standing,
            guesses=Guesses(rows, trial.decisions[places], trial.confidences[places]),
            walk=Walk(trial.weights[places], int(trial.places[places].max()) + 1),
        )


def _held_out(scene: Scene) -> np.ndarray:
    """The rows that no model may learn from yet, in the order in which checks pass them."""
    shuffled = scene.shuffled
    return shuffled[len(shuffled) // 3 + _passed(scene.ledger.moves) :]


def _is_over(ledger: Ledger) -> bool:
    """Whether the latest move found that no more labels would pay."""
    return bool(ledger.moves) and not ledger.is_goal_new and ledger.moves[-1].standing.labels_needed == 0


def _passed(moves: Sequence[Move]) -> int:
    return max((move.walk.end for move in moves if move.walk), default=0)
