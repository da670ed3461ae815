"""The goal of deciding the safe rows, and referring the rest to people."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from askless.goals.forecasts import check_growths, earlier_standing, mistake_chances, teaching_pays
from askless.goals.goal import Rule
from askless.goals.levels import percent
from askless.goals.stated import SHUFFLED_ROWS, Finding, LevelGoal, Scene, carried_forward, check_alpha, teach_and_probe
from askless.goals.thresholds import ThresholdTests, fewest_rows, plan_trial
from askless.quality import sequence
from askless.quality.estimates import UNANSWERED, Estimate
from askless.quality.ledger import Guesses, Ledger, Move, Walk
from askless.wording import counted

# These were set by hand.
_CHECK_MISTAKES = 15  # A check is planned at the size in which the level allows so many mistakes.
_TAUGHT = 0.8  # Times that size: the labels that teach the first model. Also the most of the rows that may teach.
_LEAST_TAUGHT = 240  # Labels. A low level has a short check, and its model is no easier to teach for that.
_FIRST_DEADLINE = 1.2  # Times that size: a check aims at the lowest threshold that it should pass in so many labels.
_OVERTIME = 1.5  # If none is left, it aims at this many times as many, and so on.
_MOST_CHECKS = 3  # Each has a smaller part of the chance of a wrong claim than the last.
_SMALL_TABLE = 1_000  # Rows. Only half of such a table is held out.
_SPREAD_ROWS = 2_000  # Over whose confidences the thresholds are spread.
_TRIAL_ROWS = 20  # Times its size: the held-out rows that a check may use.
_FIRST_PROBE = 40  # Labels.
_PROBES = 1 / 2  # Of the questions. On 16 tables, 57% of the rows could then be decided, against 52% with none.
_SHARPER = 1.3  # The confidences that decide have floors, so their log odds tend to be this many times too small.
_WORTHWHILE = 0.005 / 50  # The share of rows that a label must spare a referral. The default goal's convention.


@dataclass(frozen=True)
class Route(LevelGoal):
    """At least this share of the rows that it decides are right, in the table and in new ones from the same source.

    Most of the rows are held out of the model, so that to it they are new. It is taught on the rest, and frozen.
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
        is_checking = ledger.checks and (ledger.moves[-1].walk or ledger.is_goal_new or self._is_undecided(ledger))
        if not is_checking:
            return self._teach_or_freeze(scene, count, held_out)
        return self._check(scene, count, self._checks(ledger)[-1], ledger.checks[-1])

    def closing_move(self, scene: Scene) -> Move | None:
        """The held-out rows of a table that is all labelled can check a model at once."""
        held_out = _held_out(scene)
        can_learn = len(scene.freeze(held_out).rows) > 0
        return self._freeze(scene, 0, held_out) if can_learn and not scene.ledger.checks else None

    def dead_end(self, ledger: Ledger) -> str:
        checks = self._checks(ledger)
        if any(tests.passed for tests in checks):
            return ""
        held_out = _held_out_count(ledger)
        if checks:
            if checks[-1].can_pass or self._next_cycle(ledger, 0, len(checks[-1].frozen.rows)):
                return ""
            return (
                f"The held-out rows cannot show any decisions to be {percent(self.level)} right, however the others "
                "are labelled. Ask for less, label any skipped rows, or add rows or columns."
            )
        fewest = fewest_rows(1 - self.level, check_alpha(self.confidence, 1))
        if held_out >= fewest:
            return ""
        return (
            f"Even a model that makes no mistake takes {fewest:,} held-out rows to show {percent(self.level)}, and "
            f"this table gives {held_out:,}. Ask for less{', or add rows' if ledger.rows < SHUFFLED_ROWS else ''}."
        )

    def judge(self, ledger: Ledger) -> Finding:
        tests = self._best(ledger)
        if tests is None:
            figures = {"accuracy": Estimate(None, 0.0, 1.0), "referred": Estimate(1.0, 1.0, 1.0)}
            shown = "no row has been shown to be safe, so all are referred"
            obstacle = ""
            if not ledger.remaining and not ledger.checks:
                obstacle = "No row is left to label. Ask once more, and the held-out rows will check a model."
            standing = carried_forward(ledger, 0.0 if ledger.checks else None)
            return Finding(False, standing, figures, shown, "", obstacle)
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
        reached = not referred or not ledger.remaining or _is_over(ledger)
        return Finding(reached, carried_forward(ledger, tests.share), figures, shown, statement)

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

    def _is_undecided(self, ledger: Ledger) -> bool:
        """Whether nothing has been shown, and the latest check may yet show something, as after a late answer."""
        checks = self._checks(ledger)
        return not any(tests.passed for tests in checks) and checks[-1].can_pass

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
        last_size = max((len(tests.frozen.rows) for tests in self._checks(ledger)), default=0)
        to_teach = self._teaching_size(ledger, last_size) - taught
        if taught > 2 * last_size and self._is_easy(typical, taught, alpha, len(held_out)):
            # Today's model has learned from any held-out rows that have labels, and the frozen one will not have.
            has_seen_more = taught < len(ledger.labels)
            if not has_seen_more or self._is_easy(self._held_out_guesses(scene)[1], taught, alpha, len(held_out)):
                to_teach = 0
        is_over = _is_over(ledger) and self._best(ledger) is not None
        if to_teach <= count / 2 and taught and not is_over:
            return self._freeze(scene, count, held_out)
        needed = max(to_teach, 0) + (draws if share == 1 else self._check_size) + scene.pending
        standing = standing._replace(expected=share, labels_needed=0 if is_over else needed)

        # The probes go to the rows that would be decided, and a few beyond.
        surest = np.argsort(risks, kind="stable")[: math.ceil(max(1.2 * share, 1 / 4) * len(risks))]
        surest = surest[~is_held_out[surest]]
        probed = Guesses(*(field[surest] for field in guesses))
        probes = _PROBES if taught >= _FIRST_PROBE else 0
        return teach_and_probe(self.name, scene, count, standing, probed, risks[surest], probes, held_out)

    def _is_easy(self, risks: np.ndarray, taught: int, alpha: float, held_out: int) -> bool:
        """Whether a short check should show every row to be safe, and more teaching would hardly shorten it."""
        share, draws = self._outlook(risks, alpha, held_out)
        is_short = share == 1 and draws <= min(taught, self._check_size / 3)
        return is_short and not teaching_pays(taught, risks, lambda ones: self._outlook(ones, alpha, held_out)[1])

    def _held_out_guesses(self, scene: Scene) -> tuple[Guesses, np.ndarray]:
        """What a model that was frozen now would make of the rows of its check, and their chances of a mistake."""
        held_out = _held_out(scene)
        guesses = scene.guess(scene.freeze(held_out), held_out[: int(_TRIAL_ROWS * self._check_size)])
        return guesses, mistake_chances(guesses.confidences, scene.ledger, _SHARPER)

    def _teaching_size(self, ledger: Ledger, last_size: int) -> float:
        """How many labels the next model is to have: nearly as many as a check takes, and twice the last model's."""
        first_size = max(_TAUGHT * self._check_size, _LEAST_TAUGHT)
        return min(first_size + 2 * last_size, _TAUGHT * (ledger.rows - _held_out_count(ledger)))

    def _outlook(self, risks: np.ndarray, alpha: float, held_out: int) -> tuple[float, float]:
        """The largest share of the rows that a check should show to be safe, and the draws that it takes."""
        ranks = np.arange(1, len(risks) + 1)
        draws = -math.log(alpha) / check_growths(np.sort(risks), (1 - self.level) * ranks)
        feasible = np.flatnonzero(draws <= np.minimum(self._check_size, held_out * ranks / len(ranks)))
        return (float(ranks[feasible[-1]] / len(ranks)), float(draws[feasible[-1]])) if len(feasible) else (0.0, 0.0)

    def _next_cycle(self, ledger: Ledger, shown: float, last_size: int) -> float:
        """The labels that a better model and its check would take, or 0 if they would not pay."""
        labels = len(ledger.labels)
        needed = max(self._teaching_size(ledger, last_size) - labels, 0) + self._check_size
        is_short_of_rows = _held_out_count(ledger) < 2 * self._check_size or needed > ledger.remaining
        if is_short_of_rows or len(ledger.checks) >= _MOST_CHECKS:
            return 0
        if not shown:
            return needed
        # The last doubling of the labels is taken to show what the next would bring.
        now, halfway = (earlier_standing(ledger.moves, size) for size in (last_size, last_size / 2))
        gain = (now.expected or 0) - (halfway.expected or 0) if now and halfway else 0
        return needed if min(gain, 1 - shown) >= _WORTHWHILE * needed else 0

    def _freeze(self, scene: Scene, count: int, held_out: np.ndarray) -> Move:
        """The first move of a check."""
        ledger = scene.ledger
        frozen = scene.freeze(held_out)
        guesses, risks = self._held_out_guesses(scene)
        alpha = check_alpha(self.confidence, len(ledger.checks) + 1)
        share, _ = self._outlook(risks, alpha, len(held_out))
        others = scene.shuffled[~np.isin(scene.shuffled, np.concatenate([held_out, frozen.rows]))]
        spread = scene.guess(frozen, others[:_SPREAD_ROWS]).confidences
        error = 1 - self.level
        trial = plan_trial(
            guesses, risks, spread, error, alpha, self._check_size, share, len(ledger.classes), scene.rng
        )
        trial = trial._replace(places=trial.places + _passed(ledger.moves))
        move = self._check(scene, count, ThresholdTests(frozen, trial, ledger, error, alpha), [])
        return replace(move, frozen=frozen, trial=trial)

    def _check(self, scene: Scene, count: int, tests: ThresholdTests, earlier: Sequence[Move]) -> Move:
        """The rows that the lowest threshold in reach still needs. Once none is worth them, questions that teach."""
        ledger = scene.ledger
        trial = tests.trial
        standing = self.judge(ledger).standing
        shown = max(standing.shown or 0, tests.share)
        is_free = ~np.isin(trial.rows, scene.taken)
        wanted, is_open = _open_thresholds(tests, is_free, shown)
        if not is_open.any():
            held_out = _held_out(scene)
            needed = self._next_cycle(ledger, shown, len(tests.frozen.rows))
            # Labels that are there already can fail a check as it begins.
            has_failed = not (shown or needed or tests.can_pass)
            rows = scene.teach(count, held_out) if count and not has_failed else held_out[:0]
            return Move(self.name, rows, standing._replace(labels_needed=needed))

        needed = wanted.sum(axis=0)
        sizes = needed + sum(len(move.rows) for move in earlier)
        deadline = _FIRST_DEADLINE * self._check_size
        while sizes[is_open].min() > deadline:
            deadline *= _OVERTIME
        target = np.flatnonzero(is_open & (sizes <= deadline))[-1]
        # Of the target's rows, those that a higher threshold needs come first. So a check shows something early.
        is_beyond = trial.confidences < trial.thresholds[target]
        turns = np.where(wanted[:, target], wanted.argmax(axis=1), target + 1 + is_beyond)
        free = np.flatnonzero(is_free)
        places = free[np.argsort(turns[free], kind="stable")][:count]
        rows = trial.rows[places]
        forecast = float(needed[target] + scene.pending)
        return Move(
            goal=self.name,
            rows=np.append(rows, scene.teach(count - len(rows), pending=rows)) if len(rows) < count else rows,
            standing=standing._replace(expected=float(trial.shares[target]), labels_needed=forecast),
            guesses=Guesses(rows, trial.decisions[places], trial.confidences[places]),
            walk=Walk(trial.weights[places], int(trial.places[places].max()) + 1),
        )


def _open_thresholds(tests: ThresholdTests, is_free: np.ndarray, shown: float) -> tuple[np.ndarray, np.ndarray]:
    """The tests' forecast, and the thresholds that are in reach and worth their labels once a share has been `shown`.

    If none is, it asks again with the risks halved. Before it gives up with nothing shown, it asks with no risk at all.
    """
    trial = tests.trial
    risks = mistake_chances(trial.confidences, tests.ledger, _SHARPER)
    is_modest = np.arange(len(trial.stakes)) <= np.flatnonzero(trial.stakes)[-1]
    for luck in (1, 2) if shown else (1, 2, math.inf):
        wanted = tests.forecast(risks / luck, is_free)
        needed = wanted.sum(axis=0)
        is_worth = trial.shares - shown >= _WORTHWHILE * needed * luck if shown else is_modest | (luck == 1)
        is_open = (needed > 0) & is_worth
        if is_open.any():
            break
    return wanted, is_open


def _held_out(scene: Scene) -> np.ndarray:
    """The rows that no model may learn from yet, in the order in which checks pass them."""
    shuffled = scene.shuffled
    return shuffled[len(shuffled) - _held_out_count(scene.ledger) :]


def _held_out_count(ledger: Ledger) -> int:
    shuffled = min(ledger.rows, SHUFFLED_ROWS)
    teaching = max(shuffled // 3, min(shuffled // 2, _SMALL_TABLE // 2))
    return shuffled - teaching - _passed(ledger.moves)


def _is_over(ledger: Ledger) -> bool:
    """Whether the latest move found that no more labels would pay."""
    return bool(ledger.moves) and not ledger.is_goal_new and ledger.moves[-1].standing.labels_needed == 0


def _passed(moves: Sequence[Move]) -> int:
    return max((move.walk.end for move in moves if move.walk), default=0)
