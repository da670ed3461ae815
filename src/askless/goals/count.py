"""The goal of knowing each class's share."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from askless.goals.levels import percent, read_margin
from askless.goals.outcome import figure_text
from askless.goals.stated import Finding, Scene, StatedGoal
from askless.quality import sequence
from askless.quality.draws import Draws, drawn_rows, rates_for
from askless.quality.estimates import UNANSWERED
from askless.quality.ledger import Ledger, Move, Standing
from askless.quality.shares import class_shares, usable_draws
from askless.wording import counted, listing

_GROWTH = 0.012  # The log wealth that a draw should win, as `rates_for` takes it: log(40) over 300 draws.
_NAMED = 3  # Classes that a summary names.


@dataclass(frozen=True)
class Count(StatedGoal):
    """Each class's share of the table is known to within the `margin`, either way.

    Every question is drawn at random, the doubtful rows more often, so that it both teaches the model and measures.
    """

    name = "count"
    margin: float = 0.02

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("margin", read_margin(self.margin))

    @property
    def title(self) -> str:
        return f"Know each class's share to within {percent(self.margin)}"

    @property
    def picture(self) -> tuple[str, float]:
        return "Widest margin of a share", self.margin

    def move(self, scene: Scene, count: int) -> Move:
        population = scene.population()
        probabilities = population.probabilities
        variances = np.sum(probabilities * (1 - probabilities), axis=1) / 2
        draws = Draws.make(population, rates_for(variances, _GROWTH), count, scene.rng)
        return Move(self.name, draws.rows, self.judge(scene.ledger).standing, draws=draws)

    def judge(self, ledger: Ledger) -> Finding:
        shares = class_shares(ledger, self.confidence, self.margin)
        margins = np.array([(share.high - share.low) / 2 for share in shares])
        widest = float(margins.max())
        figures = dict(zip(ledger.classes, shares, strict=True))
        standing = Standing(len(ledger.labels), widest, None, self._labels_needed(ledger, margins))
        answered = int(np.sum(ledger.answers(drawn_rows(usable_draws(ledger))) != UNANSWERED))
        if shares[0].value is None or not (answered or widest <= self.margin):
            shown = "no row that was drawn at random has a label"
            return Finding(widest <= self.margin, standing, figures, shown, "", self._obstacle(ledger))
        largest = sorted(figures, key=lambda name: -figures[name].high)
        texts = [f"{listing([name])} is {figure_text(figures[name])}" for name in largest]
        others = f", and {len(texts) - _NAMED:,} more" if len(texts) > _NAMED else ""
        shown = f"each share is known to within {math.ceil(1000 * widest - 1e-9) / 10:g}%: {', '.join(texts[:_NAMED])}"
        statement = (
            f"Of the {counted(ledger.rows, 'row')}, {', '.join(texts)}. Each interval holds with "
            f"{percent(self.confidence)} confidence, at whatever time the labelling was stopped. "
            f"{counted(answered, 'row')} were drawn at random with known chances and labelled; "
            "their answers corrected a model's totals (Zrnic and Candès, 2024, arXiv:2403.03208), and the intervals "
            f"are betting confidence sequences ({sequence.SOURCE})."
        )
        return Finding(widest <= self.margin, standing, figures, shown + others, statement, self._obstacle(ledger))

    def _labels_needed(self, ledger: Ledger, margins: np.ndarray) -> float | None:
        """From the evidence that a draw like the latest brings, and the part of it that is still missing."""
        batches = usable_draws(ledger)
        if len(batches) < 2:
            return None
        latest = batches[-1]
        variances = latest.variances / ledger.rows**2
        growths = sequence.growth(self.margin, variances, latest.heaviest / ledger.rows)
        missing = 1 - np.minimum(self.margin / np.maximum(margins, 1e-12), 1) ** 1.5
        draws = float(np.max(math.log(2 / (1 - self.confidence)) * missing / growths))
        return draws * ledger.remaining / (draws + ledger.remaining + 1)  # the correction for a finite population

    def _obstacle(self, ledger: Ledger) -> str:
        skipped = ledger.skipped_share(usable_draws(ledger))
        if skipped < self.margin:
            return ""
        return (
            f"Skipped rows could be of any class, and they stand for {skipped:.1%} of the table. "
            "Label them, or give them a class of their own."
        )
