"""What the goals with a guarantee share."""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from askless.goals.advice import Advice
from askless.goals.goal import Goal
from askless.goals.levels import read_level
from askless.goals.outcome import Course, Outcome
from askless.quality.draws import Population, draw_order
from askless.quality.estimates import Estimate
from askless.quality.history import History
from askless.quality.ledger import Frozen, Guesses, Ledger, Move, Standing
from askless.wording import counted, roughly

SHUFFLED_ROWS = 20_000  # As many as the encoder learns from, which are at hand.
_NEARLY_ALL = 0.8  # Of the rows. A convention.
_FEWEST_TO_GIVE_UP = 100  # Labels. Before so many, a model says little about what it will come to.
_PATIENCE = 30  # Labels that may come in before an open question is overdue. The page holds fewer.
_LEAST_RISK = 0.005  # Added to each row's, so that sure rows are probed too. Set by hand.
_NO_ROWS = np.empty(0, np.intp)


class Scene(Protocol):
    """What a goal can look at and ask for while it makes a move. Slow parts are worked out only if they are used.

    Attributes:
        rng: The only source of chance.
        taken: The positions that are answered or wait for an answer.
        pending: How many of them wait.
    """

    ledger: Ledger
    rng: np.random.Generator
    taken: np.ndarray
    pending: int

    @property
    def has_model(self) -> bool:
        """Whether the labels say anything yet about the other rows."""

    @property
    def shuffled(self) -> np.ndarray:
        """Up to `SHUFFLED_ROWS` of the table's positions, in a random order that is the same every time."""

    def population(self, without: np.ndarray = ...) -> Population:
        """The rows that can be asked about, with today's model's probabilities."""

    def teach(self, count: int, avoided: np.ndarray = ..., pending: np.ndarray = ...) -> np.ndarray:
        """What the study's strategy would ask besides the `pending` positions; if possible, none that are `avoided`."""

    def freeze(self, held_out: np.ndarray = ...) -> Frozen:
        """Today's labels, without those of the `held_out` positions."""

    def guesses(self) -> Guesses:
        """What today's model decides for the population, with the confidences that it would have if it were frozen."""

    def guess(self, frozen: Frozen, positions: np.ndarray) -> Guesses:
        """What the model of those labels decides."""

    def search(self, code: int, exploring: int) -> tuple[np.ndarray, np.ndarray | None]:
        """The round's questions, the likeliest of a class first and then `exploring` others; and a `Move.shortlist`."""


class Finding(NamedTuple):
    """What a goal makes of its ledger.

    Attributes:
        standing: Today's.
        shown: A clause that says what has been shown, such as "at least 96.1% of the rows are right".
        statement: As in `Outcome`. Empty while nothing has been shown.
        obstacle: A sentence on what keeps the goal out of reach whatever is asked, if anything does.
    """

    reached: bool
    standing: Standing
    figures: dict[Any, Estimate]
    shown: str
    statement: str
    obstacle: str = ""


@dataclass(frozen=True)
class StatedGoal(Goal):
    """A goal with a claim, which holds with this `confidence` however often it is looked at."""

    confidence: float = field(default=0.95, kw_only=True)

    def __post_init__(self) -> None:
        self._set("confidence", read_level(self.confidence, "confidence"))

    @property
    @abstractmethod
    def picture(self) -> tuple[str, float | None]:
        """The `measure` and the `target` of its `Course`."""

    @abstractmethod
    def move(self, scene: Scene, count: int) -> Move:
        """The next `count` questions. There are always enough rows. It has none if it leads to a `dead_end`."""

    @abstractmethod
    def judge(self, ledger: Ledger) -> Finding:
        """What the answers show."""

    def closing_move(self, scene: Scene) -> Move | None:
        """A move with no questions, if the goal has any use for one when no row is left to ask about."""
        return None

    def dead_end(self, ledger: Ledger) -> str:
        """Why no answer to a new question can bring the goal nearer, and the remedy. Empty while one can."""
        return ""

    def outcome(self, ledger: Ledger) -> Outcome:
        finding = self.judge(ledger)
        dead_end = self.dead_end(ledger)
        finding = finding._replace(obstacle=dead_end or finding.obstacle)
        needed = _whole_labels(finding, ledger)
        labels = len(ledger.labels)
        takes_nearly_all = needed is not None and labels + needed > _NEARLY_ALL * ledger.rows
        is_far = takes_nearly_all and _FEWEST_TO_GIVE_UP <= labels < (needed or 0)
        standings = [*(move.standing for move in ledger.moves), finding.standing]
        return Outcome(
            name=self.name,
            parameters=self.parameters(),
            title=self.title,
            reached=finding.reached,
            summary=_summary(finding, needed, is_far, ledger),
            labels=labels,
            labels_needed=needed,
            out_of_reach=not finding.reached and (is_far or bool(finding.obstacle)),
            dead_end=bool(dead_end),
            figures=finding.figures,
            statement=finding.statement or f"Nothing has been shown yet: {finding.shown}. {finding.obstacle}".strip(),
            course=Course(*self.picture, list({standing.labels: standing for standing in standings}.values())),
        )

    def advise(self, history: History, price: float | None) -> Advice:
        return replace(self.assess(history)[0], price=price)

    def assess(self, history: History) -> tuple[Advice, Outcome]:
        outcome = self.outcome(history.ledger)
        stop = outcome.reached or outcome.dead_end or not history.remaining
        reason = f"{'Stop' if stop else 'Go on'}: {outcome.summary[0].lower()}{outcome.summary[1:]}"
        return Advice(stop, reason, None, history.ahead, history.price), outcome

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)


@dataclass(frozen=True)
class LevelGoal(StatedGoal):
    """A goal that asks for a `level` of rows to be right. Every mistake counts alike, whatever the costs."""

    level: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("level", read_level(self.level, "share of rows that must be right"))

    def costs(self, given: np.ndarray) -> np.ndarray:
        return 1 - np.eye(len(given))


def check_alpha(confidence: float, number: int) -> float:
    """The chance of a wrong claim that a goal's check may take, counting checks from 1. These sum to 1 - confidence.

    The first gets most, since there is seldom a second.
    """
    return (1 - confidence) * (0.8 if number == 1 else 0.2 / (number * (number - 1)))


def teach_and_probe(
    goal: str,
    scene: Scene,
    count: int,
    standing: Standing,
    guesses: Guesses,
    risks: np.ndarray,
    share: float,
    avoided: np.ndarray = _NO_ROWS,
) -> Move:
    """The strategy's questions, and for a `share` of them probes: rows of `guesses` at random, the risky more often.

    The strategy asks at the boundary, which shows nothing of how good the model is elsewhere. Probes do, and teach too.
    """
    n_probes = int(share * count + scene.rng.random())
    probes = guesses.rows[draw_order(np.sqrt(risks + _LEAST_RISK), scene.rng)[:n_probes]]
    rows = np.append(scene.teach(count - len(probes), avoided, probes), probes)
    return Move(goal, rows, standing, guesses=guesses.of(probes))


def carried_forward(ledger: Ledger, shown: float | None, expected: float | None = None) -> Standing:
    """Today's standing. The latest move's guess stays, and its forecast is less the labels that have come since."""
    labels = len(ledger.labels)
    last = ledger.moves[-1].standing if ledger.moves and not ledger.is_goal_new else Standing(labels)
    needed = None if last.labels_needed is None else max(last.labels_needed - (labels - last.labels), 0)
    return Standing(labels, shown, last.expected if expected is None else expected, needed)


def _whole_labels(finding: Finding, ledger: Ledger) -> int | None:
    forecast = finding.standing.labels_needed
    if finding.reached:
        return 0
    if forecast is None or finding.obstacle:
        return None
    return min(max(math.ceil(forecast), 1), ledger.rows - len(ledger.labels))


def _summary(finding: Finding, needed: int | None, is_far: bool, ledger: Ledger) -> str:
    if finding.reached:
        return f"The goal is reached: {finding.shown}."
    so_far = f"The goal is not reached yet: {finding.shown}.{_on_overdue(ledger)}"
    if finding.obstacle:
        return f"{so_far} {finding.obstacle}"
    if needed is None:
        return f"{so_far} It takes a few more rounds of questions to tell how many labels are needed."
    about = roughly(needed)
    if is_far:
        return (
            f"{so_far} It looks out of reach, short of labelling nearly everything: about {about:,} of the "
            f"{counted(ledger.remaining, 'row')} left. Ask for less, or add columns that tell the classes apart."
        )
    return f"{so_far} About {counted(about, 'more label')} should do it."


def _on_overdue(ledger: Ledger) -> str:
    """A sentence on drawn rows that were passed over, as those of a questions file are that is never told."""
    passed = (move for move in ledger.moves if move.standing.labels + len(move.rows) + _PATIENCE < len(ledger.labels))
    drawn = (row for move in passed if move.draws or move.walk for row in move.rows.tolist())
    overdue = sum(row not in ledger.labels and row not in ledger.skipped for row in drawn)
    if not overdue:
        return ""
    return f" Earlier questions on {counted(overdue, 'row')} count as the worst case until they are answered."
