"""An audit: frozen decisions, a random queue of rows on which to check them, and what the answers show."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.notebook import summary
from askless.quality import estimates, sampling
from askless.quality.estimates import UNANSWERED, Estimate
from askless.quality.intervals import TAILS
from askless.quality.sampling import Sample
from askless.wording import counted, listing, rounded

# These four were chosen by judgement, not tuned. benchmarks/audit.py measures the audits that they give.
AUDIT_POOL = 20_000  # rows scored to plan an audit; a larger pool is sampled uniformly first
QUEUE = 5_000  # rows that audits of the same decisions can add up to
STRATA = 10
FEWEST_OF_A_CLASS = 5  # audit rows, below which a precision or a recall is not worth stating

TOO_FEW = "too few rows to say"


class ClassQuality(NamedTuple):
    """A class's name, with its precision and recall as text."""

    name: Any
    precision: str
    recall: str


@dataclass(frozen=True)
class Quality:
    """What an audit found. Each interval is a 95% one.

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
        return " ".join(sentences)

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
        strata: The stratum of each place.
        shares: Each stratum's share of the rows.
        costs: K by K, the cost of predicting i when the truth is j.
        rows: How many rows the strata stand for.
    """

    positions: np.ndarray
    decisions: np.ndarray
    strata: np.ndarray
    shares: np.ndarray
    costs: np.ndarray
    rows: int

    @classmethod
    def plan(
        cls,
        positions: np.ndarray,
        probabilities: np.ndarray,
        costs: np.ndarray,
        *,
        decisions: np.ndarray,
        rows: int,
        count: int,
        rng: np.random.Generator,
        copies: np.ndarray | None = None,
    ) -> Audit:
        """Freeze the decisions on some rows, and draw the queue.

        Args:
            positions: All of the `rows` in question, or a uniform sample of them.
            probabilities: Their class probabilities, n by K, which only shape the strata.
            costs: K by K, the cost of predicting i when the truth is j.
            decisions: The class that the goal decides for each.
            rows: How many rows the audit describes.
            count: The size of the first draw, which must reach every stratum.
            rng: The source of the draws.
            copies: For each, a number that its exact copies share. Copies have the same decision.
        """
        if not len(positions):
            raise AsklessError("Every row is labelled or skipped, so there are no decisions to audit.")
        strata = sampling.stratify(probabilities, decisions, costs, min(STRATA, count))
        drawn = sampling.draw_queue(strata, rng)
        asked = drawn if copies is None else sampling.replace_copies(drawn, copies)
        return cls(
            positions=np.asarray(positions)[asked[:QUEUE]],
            decisions=decisions[asked[:QUEUE]],
            strata=strata[drawn[:QUEUE]],
            shares=np.bincount(strata) / len(strata),
            costs=costs,
            rows=rows,
        )

    def chances(self, drawn: int) -> np.ndarray:
        """For each of the first `drawn` places, the chance that a row of its stratum had of being among them."""
        return sampling.draw_chances(self._weights(drawn), self.rows)

    def sample(self, drawn: int) -> Sample:
        """The distinct rows in the first `drawn` places, and their weights."""
        return Sample.of(self.positions[:drawn], self._weights(drawn), self.rows)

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
        sample = self.sample(len(answers))
        decisions = self.decisions[sample.places]
        answers = answers[sample.places]
        answered = answers != UNANSWERED
        if not answered.any():
            return None

        mistakes = 1 - np.eye(len(classes))
        has_costs = not np.array_equal(self.costs, mistakes)
        error = estimates.mean_loss(sample, decisions, answers, mistakes)
        commonest, baseline = estimates.best_single_decision(sample, answers, mistakes)
        if has_costs:
            cost = estimates.mean_loss(sample, decisions, answers, self.costs)
            cheapest_class, baseline_cost = estimates.best_single_decision(sample, answers, self.costs)
        else:
            cost, cheapest_class, baseline_cost = error, commonest, baseline

        def rates(estimate: Callable[..., Estimate], codes: np.ndarray) -> dict[Any, Estimate]:
            frequent = np.flatnonzero(np.bincount(codes) >= FEWEST_OF_A_CLASS).tolist()
            return {classes[code]: estimate(sample, decisions, answers, code) for code in frequent}

        return Quality(
            *error,
            *cost,
            stale=stale,
            rows=self.rows,
            answered=int(answered.sum()),
            unanswered=int((~answered).sum()),
            under_way=open > 0 and not stale,
            precision=rates(estimates.precision, decisions[answered]),
            recall=rates(estimates.recall, answers[answered]),
            shares=dict(zip(classes, estimates.class_shares(sample, answers, len(classes)), strict=True)),
            baseline=baseline,
            baseline_class=classes[commonest],
            baseline_cost=baseline_cost,
            baseline_cost_class=classes[cheapest_class],
            has_costs=has_costs,
        )

    def _weights(self, drawn: int) -> np.ndarray:
        return sampling.place_weights(self.strata[:drawn], self.shares)


def audit_size(width: float, rows: int, error: float = 0.5) -> int:
    """About how many audit rows give an interval `width` wide, from low to high. An `error` of 0.5 takes the most."""
    if not 0 < width < 1:
        raise AsklessError(f"The width is {width!r}. Give a share between 0 and 1: 0.1 is an interval of 10 points.")
    by_normal_approximation = (2 * NormalDist().inv_cdf(TAILS[1]) / width) ** 2 * error * (1 - error)
    # Even with no mistake found, the interval reaches up to 3 / n, with n the effective size in the surest stratum.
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
