"""An audit: frozen decisions, a random queue of rows on which to check them, and what the answers show."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.notebook import summary
from askless.quality import sampling
from askless.quality.draws import Draws, Population
from askless.quality.estimates import UNANSWERED, Answers, Estimate, Figure
from askless.quality.intervals import TAILS, Look
from askless.quality.sampling import Sample, Strata
from askless.wording import counted, listing, rounded

# These three were chosen by judgement, not tuned. benchmarks/audit.py measures the audits that they give.
AUDIT_POOL = 20_000  # rows scored to plan an audit; a larger pool is sampled uniformly first
QUEUE = 5_000  # rows that audits of the same decisions can add up to
FEWEST_OF_A_CLASS = 5  # audit rows, below which a precision or a recall is not worth stating

TOO_FEW = "too few rows to say"


class ClassQuality(NamedTuple):
    """A class's name, with its precision and recall as text."""

    name: Any
    precision: str
    recall: str


@dataclass(frozen=True)
class Quality:
    """What an audit found. Each interval is a 95% one, however often the audit is enlarged and looked at.

    While audit rows are unanswered, only the bounds are a result, and the text gives nothing else. `error`, `cost` and
    the values of `precision` and `recall` are then the worst case, and those of the baselines and `shares` are None.

    Attributes:
        error: The share of wrong decisions, between `low` and `high`.
        cost: The mean cost of a decision, between `cost_low` and `cost_high`.
        stale: Whether the study has changed since, so that these are no longer its decisions.
        rows: How many decisions the figures describe: those that the model made when the audit began.
        answered: Audit rows with a label.
        unanswered: Audit rows without one, whether skipped or still waiting.
        under_way: Whether some of them are still waiting.
        precision: For a class, the share of the rows decided to be of it that are.
        recall: For a class, the share of its rows that were found. Both leave out a class with too few audit rows.
        shares: For every class, the share of the `rows` that truly are of it.
        baseline: The error of giving every row `baseline_class`, the commonest class.
        baseline_cost: The mean cost of giving every row `baseline_cost_class`, the cheapest single decision.
        has_costs: Whether the cost is more than the error again: False if every mistake costs 1.
        why_stale: What has made it stale, where the study knows.
        truth: What it takes as the truth, if people have voted under their names.
    """

    error: float
    low: float
    high: float
    cost: float
    cost_low: float
    cost_high: float
    stale: bool
    rows: int
    answered: int
    unanswered: int
    under_way: bool
    precision: dict[Any, Estimate]
    recall: dict[Any, Estimate]
    shares: dict[Any, Estimate]
    baseline: Estimate
    baseline_class: Any
    baseline_cost: Estimate
    baseline_cost_class: Any
    has_costs: bool
    why_stale: str = ""
    truth: str = ""

    def by_class(self) -> list[ClassQuality]:
        """Every class, in the study's order."""
        return [
            ClassQuality(name, self._rate_text(self.precision.get(name)), self._rate_text(self.recall.get(name)))
            for name in self.shares
        ]

    def text_of(self, estimate: Estimate, show: Callable[[float], str] = "{:.1%}".format) -> str:
        """One of this audit's estimates in words: only its bounds, if rows are unanswered."""
        return estimate.text(show, bounds_only=self.unanswered > 0)

    def to_dict(self) -> dict[str, Any]:
        """The same figures, ready for JSON."""
        figures = dict(vars(self))
        for field in ("precision", "recall", "shares"):
            figures[field] = {str(name): estimate._asdict() for name, estimate in figures[field].items()}
        for field in ("baseline", "baseline_cost"):
            figures[field] = figures[field]._asdict()
        return figures

    def __str__(self) -> str:
        sentences = self._progress() if self.under_way else self._findings()
        if self.stale:
            sentences.insert(0, f"This is stale: {self.why_stale or 'these are no longer the decisions'}.")
        return " ".join(filter(None, [*sentences, self.truth]))

    def _repr_html_(self) -> str:
        table = pd.DataFrame(self.by_class()).set_index("name").rename_axis("class")
        table["share"] = [self.text_of(share) for share in self.shares.values()]
        return summary("Quality", str(self), table=table, table_lines=None)

    def _rate_text(self, rate: Estimate | None) -> str:
        return TOO_FEW if rate is None else self.text_of(rate, "{:.0%}".format)

    def _progress(self) -> list[str]:
        return [
            f"An audit is under way, with {self.answered:,} of its {self.answered + self.unanswered:,} rows answered.",
            f"Until it is finished, the error can only be placed between {self.low:.1%} and {self.high:.1%}.",
        ]

    def _findings(self) -> list[str]:
        decisions = counted(self.rows, "decision")
        audit_rows = counted(self.answered, "audit row")
        if self.unanswered:
            sentences = [
                f"Between {self.low:.1%} and {self.high:.1%} of {decisions} are wrong "
                f"(95% interval, from {audit_rows}).",
                f"No single figure can be given, since {counted(self.unanswered, 'more row')} got no answer.",
            ]
        else:
            sentences = [
                f"{self.error:.1%} of {decisions} are wrong "
                f"(95% interval {self.low:.1%} to {self.high:.1%}, from {audit_rows})."
            ]
        commonest = listing([self.baseline_class])
        sentences.append(f"Always deciding {commonest} would get {self.text_of(self.baseline)} wrong.")
        if self.has_costs:
            cost = self.text_of(Estimate(self.cost, self.cost_low, self.cost_high), rounded)
            baseline_cost = self.text_of(self.baseline_cost, rounded)
            cheapest_class = listing([self.baseline_cost_class])
            lead = f"A decision costs {cost}, against {baseline_cost} for always deciding {cheapest_class}."
            sentences.insert(0, lead)
        rare = [name for name in self.shares if name not in self.recall]
        if rare:
            sentences.append(f"The audit met too few rows of {listing(rare, 3)} to say how many are found.")
        return sentences


@dataclass(frozen=True)
class Audit:
    """Frozen decisions, and the order in which to check them.

    Attributes:
        positions: The queue: the row to ask about at each place. Each of its prefixes is a sample. A row stands in
            several places if it answers for its copies.
        decisions: The class decided at each place.
        draws: How the places were drawn. Their one probability is that of a mistake.
        costs: K by K, the cost of predicting i when the truth is j.
        expected: K by K, the share of rows that the model expects to be decided as i and to be j.
        rows: How many rows the audit describes.
        look: The first look, which comes after the first places that are drawn.
    """

    positions: np.ndarray
    decisions: np.ndarray
    draws: Draws | Strata
    costs: np.ndarray
    expected: np.ndarray
    rows: int
    look: Look

    @classmethod
    def plan(
        cls,
        population: Population,
        costs: np.ndarray,
        *,
        decisions: np.ndarray,
        count: int,
        rng: np.random.Generator,
        copies: np.ndarray | None = None,
    ) -> Audit:
        """Freeze the decisions on some rows, and draw the queue.

        Args:
            population: The rows in question. Its `toggled` are those that have an answer.
            costs: K by K, the cost of predicting i when the truth is j.
            decisions: The class that the goal decides for each of its positions.
            count: How many rows are asked about first.
            rng: The source of the draws.
            copies: For each position, a number that its exact copies share. Copies have the same decision.
        """
        scored = len(decisions)
        if not scored:
            raise AsklessError("Every row is labelled or skipped, so there are no decisions to audit.")
        probabilities = population.probabilities
        rates = sampling.sampling_rates(sampling.loss_deviations(probabilities, decisions, costs))
        doubts = 1 - probabilities[np.arange(scored), decisions]
        numbered = population._replace(positions=np.arange(scored), probabilities=doubts[:, None])
        draws = Draws.make(numbered, rates, min(scored, QUEUE), rng)
        asked = draws.rows if copies is None else sampling.replace_copies(draws.rows, copies)
        expected = np.zeros_like(costs, float)
        np.add.at(expected, decisions, probabilities / scored)
        first_places = np.sort(np.unique(asked, return_index=True)[1])
        return cls(
            positions=population.positions[asked],
            decisions=decisions[asked],
            draws=replace(draws, rows=population.positions[draws.rows]),
            costs=costs,
            expected=expected,
            rows=population.size,
            look=Look(int(first_places[:count][-1]) + 1, rng.random()),
        )

    def chances(self, drawn: int) -> np.ndarray:
        """For each of the first `drawn` places, about the chance that its row had of being among them."""
        return sampling.draw_chances(self.draws, drawn, self.rows)

    def class_draws(self, drawn: int, classes: int) -> Draws:
        """The first `drawn` places as draws about the first `classes` classes, guessed from each row's decision."""
        draws = self.draws
        assert isinstance(draws, Draws)
        decided = self.expected.sum(axis=1)
        guesses = self.expected[:, :classes] / np.maximum(decided, 1e-12)[:, None]
        return replace(
            draws,
            rows=draws.rows[:drawn],
            weights=draws.weights[:drawn],
            probabilities=guesses[self.decisions[:drawn]],
            totals=self.rows * decided @ guesses,
            variances=self.rows**2 * decided @ (guesses * (1 - guesses)),
            falls=draws.heaviest * guesses.max(axis=0),
            drift=draws.drift * drawn / len(draws.rows),
        )

    def answers(self, classes: np.ndarray) -> Answers:
        """The head of the queue, given the class at each of its places."""
        drawn = len(classes)
        decisions = self.decisions[:drawn]
        sample = Sample.of(self.draws, drawn, self.rows)
        scored: float = min(self.rows, AUDIT_POOL)
        if isinstance(self.draws, Draws):
            scored = self.rows / self.draws.scale
            doubts = self.draws.probabilities[:drawn, 0]
            sample = sample.corrected(classes != decisions, doubts, self.draws.totals[0] / self.rows)
        return Answers(sample, self.positions[:drawn], decisions, classes, self.expected, self.rows, scored, self.look)

    def quality(
        self, answers: np.ndarray, classes: Sequence[Hashable], *, stale: bool, open: int = 0
    ) -> Quality | None:
        """The figures from the head of the queue, or None before its first answer.

        Args:
            answers: For each drawn place, the class of its row, or -1 where there is none.
            classes: The name of each class in `costs`.
            stale: Whether the study's decisions have changed since.
            open: How many of the drawn rows still wait for an answer.
        """
        distinct = np.unique(self.positions[: len(answers)], return_index=True)[1]
        answered = distinct[answers[distinct] != UNANSWERED]
        if not len(answered):
            return None

        given = self.answers(answers)
        mistakes = 1 - np.eye(len(classes))
        commonest, baseline = given.best_single_decision(mistakes)
        cheapest_class, baseline_cost = given.best_single_decision(self.costs)
        figures: dict[tuple[str, int | None], Figure] = {
            ("error", None): given.mean_loss(mistakes),
            ("cost", None): given.mean_loss(self.costs),
            ("baseline", None): baseline,
            ("baseline_cost", None): baseline_cost,
        }
        figures |= {("shares", code): given.share(code) for code in range(len(classes))}
        figures |= {("precision", code): given.precision(code) for code in _frequent(self.decisions[answered])}
        figures |= {("recall", code): given.recall(code) for code in _frequent(answers[answered])}
        found = dict(zip(figures, given.estimates(list(figures.values())), strict=True))

        def by_class(kind: str) -> dict[Any, Estimate]:
            return {name: found[kind, code] for code, name in enumerate(classes) if (kind, code) in found}

        error, cost = found["error", None], found["cost", None]
        assert error.value is not None
        assert cost.value is not None
        return Quality(
            error=error.value,
            low=error.low,
            high=error.high,
            cost=cost.value,
            cost_low=cost.low,
            cost_high=cost.high,
            stale=stale,
            rows=self.rows,
            answered=len(answered),
            unanswered=len(distinct) - len(answered),
            under_way=open > 0 and not stale,
            precision=by_class("precision"),
            recall=by_class("recall"),
            shares=by_class("shares"),
            baseline=found["baseline", None],
            baseline_class=classes[commonest],
            baseline_cost=found["baseline_cost", None],
            baseline_cost_class=classes[cheapest_class],
            has_costs=not np.array_equal(self.costs, mistakes),
        )


def _frequent(codes: np.ndarray) -> list[int]:
    return np.flatnonzero(np.bincount(codes) >= FEWEST_OF_A_CLASS).tolist()


def audit_size(width: float, rows: int, error: float = 0.5) -> int:
    """About how many audit rows give an interval `width` wide, from low to high. An `error` of 0.5 takes the most."""
    if not 0 < width < 1:
        raise AsklessError(f"The width is {width!r}. Give a share between 0 and 1: 0.1 is an interval of 10 points.")
    by_normal_approximation = (2 * NormalDist().inv_cdf(TAILS[1]) / width) ** 2 * error * (1 - error)
    # Even with no mistake found, the interval reaches up to 3 / n, with n the effective size among the surest rows.
    by_rule_of_three = 3 / (sampling.FLOOR * width)
    size = max(by_normal_approximation, by_rule_of_three)
    return math.ceil(size * rows / (size + rows))  # the correction for a finite population


def not_measured(rows: int) -> str:
    """What to say before any audit, when `rows` rows have no label."""
    if not rows:
        return "No row is left to decide, so there is nothing to measure."
    return (
        f"Quality is not measured yet. An audit of about {audit_size(0.2, rows):,} rows gives the error to within "
        f"10 points either way, and one of {audit_size(0.1, rows):,} to within 5. A low error takes fewer."
    )
