"""What is usual for one column of the pool, and whether another table's column plainly means something else.

An honest sample must pass however small it is, and so must drift, such as later dates or a few new categories. So each
test asks for a large change that chance cannot explain. The thresholds were set by hand, and checked on samples of
the benchmark tables by benchmarks/mismatch.py.
"""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from askless.features import Column
from askless.features.levels import YES_WORDS, count_levels, is_yes_no
from askless.study.pool.copies import holds_vectors
from askless.tables.cells import GAPS, spelled_gaps, texts
from askless.wording import listing, rounded

FEWEST_ROWS = 3  # fewer can show no change
_SURPRISE = 16  # A change counts if its chance is under exp(-16), about one in ten million.
_LEAST_RATE = 0.01  # What the pool never has may still be in this share of honest rows.


class Profile(Protocol):
    def mismatch(self, values: pd.Series) -> str | None:
        """What is wrong with these values, as the rest of a sentence that begins with the column's name."""
        ...


@dataclass(frozen=True)
class Gaps:
    """For a column of any kind: `rate` is the share of its cells that are empty."""

    rate: float

    @classmethod
    def of(cls, values: pd.Series) -> Gaps:
        return cls(_count_gaps(values) / len(values))

    def mismatch(self, values: pd.Series) -> str | None:
        gaps = _count_gaps(values)
        is_emptied = len(values) - gaps <= 0.05 * (1 - self.rate) * len(values)
        if not (is_emptied and _is_beyond_chance(gaps, len(values), self.rate)):
            return None
        state = "empty" if gaps == len(values) else "almost empty"
        return f"is {state}, where the study has a value in {1 - self.rate:.0%} of its rows"


@dataclass(frozen=True)
class Levels:
    """For categories.

    Attributes:
        shares: Each level's share of the filled cells, commonest first.
        new_rate: The share of honest cells that will have another level, by Good and Turing's estimate.
        is_yes_no: Whether any spelling of yes and no will do.
    """

    shares: dict[str, float]
    new_rate: float
    is_yes_no: bool

    @classmethod
    def of(cls, values: pd.Series) -> Levels:
        yes_no = is_yes_no(_count_levels(values, False))
        counts = _count_levels(values, yes_no)
        shares = {level: count / counts.total() for level, count in counts.most_common()}
        seen_once = sum(count == 1 for count in counts.values())
        return cls(shares, (seen_once + 1) / (counts.total() + 1), yes_no)

    def mismatch(self, values: pd.Series) -> str | None:
        counts = _count_levels(values, self.is_yes_no)
        new = [level for level, _ in counts.most_common() if level not in self.shares]
        new_cells = sum(counts[level] for level in new)
        if not _is_beyond_chance(new_cells, counts.total(), self.new_rate):
            return None
        excess = (new_cells / counts.total() - self.new_rate) / (1 - self.new_rate)
        # A level that was renamed is missed where it should have been common. A level that is new displaces none.
        missed = [
            level for level, share in self.shares.items() if level not in counts and share * counts.total() > _SURPRISE
        ]
        is_renamed = excess >= 0.15 and sum(self.shares[level] for level in missed) >= 0.15
        if excess < 0.8 and not is_renamed:
            return None
        return f"has {listing(new, 3)}, where the study has {listing(missed or self.shares, 3)}"


@dataclass(frozen=True, eq=False)
class Magnitudes:
    """For numbers. Zero is the same in every unit, so it is left out.

    Attributes:
        percentiles: The 0th to the 100th, of the logarithms of the absolute values.
        count: How many values those come from.
    """

    percentiles: np.ndarray
    count: int

    @classmethod
    def of(cls, values: pd.Series) -> Magnitudes:
        logs = np.sort(_log_magnitudes(values))
        if not len(logs):
            return cls(logs, 0)
        # As `np.percentile` gives them, which takes ten times as long to select so many as to sort.
        return cls(np.interp(np.linspace(0, len(logs) - 1, 101), np.arange(len(logs)), logs), len(logs))

    def mismatch(self, values: pd.Series) -> str | None:
        logs = _log_magnitudes(values)
        if self.count < 10 or np.sum((logs < self.percentiles[0]) | (logs > self.percentiles[-1])) < FEWEST_ROWS:
            return None
        if not (self._is_far_off(logs) or self._is_rescaled(logs)):
            return None
        theirs, ours = np.exp([np.median(logs), self.percentiles[50]])
        return f"has values of about {rounded(theirs)}, where the study's are about {rounded(ours)}, as in another unit"

    def _is_far_off(self, logs: np.ndarray) -> bool:
        """Whether the typical value is ten times the pool's or a tenth, and well outside all that the pool has."""
        median = np.median(logs)
        beyond = max(median - self.percentiles[-1], self.percentiles[0] - median)
        return bool(abs(median - self.percentiles[50]) > math.log(10) and beyond > math.log(3))

    def _is_rescaled(self, logs: np.ndarray) -> bool:
        """Whether small and large values have all moved by much the same factor. A counter that runs on has not."""
        deciles = np.arange(10, 100, 10)
        shifts = np.percentile(logs, deciles) - self.percentiles[deciles]
        shifts *= np.sign(shifts[4])
        least_factor = 1.5 if self.count >= 200 else 8  # a small pool may have missed a whole kind of row
        if shifts.min() < math.log(least_factor) or shifts.max() > 2 * shifts.min():
            return False
        # Mann and Whitney's test: how far the mean rank among the pool's values is from the middle.
        ranks = np.searchsorted(self.percentiles, logs) + np.searchsorted(self.percentiles, logs, side="right")
        lead = abs(ranks.mean() / (2 * len(self.percentiles)) - 0.5)
        variance = (1 / len(logs) + 1 / self.count) / 12
        return bool(lead > 0.3 and lead**2 / (2 * variance) > _SURPRISE)


@dataclass(frozen=True)
class Period:
    """For dates. `early_rate` is the share of the pool's days that could be read as a month: the 1st to the 12th."""

    first_year: int
    last_year: int
    early_rate: float

    @classmethod
    def of(cls, values: pd.Series) -> Period:
        years, _, days = _calendar(values)
        return cls(int(years.min()), int(years.max()), float(np.mean(days <= 12)))

    def mismatch(self, values: pd.Series) -> str | None:
        years, months, days = _calendar(values)
        if len(years) < FEWEST_ROWS:
            return None
        year = int(np.median(years))
        margin = 20 + self.last_year - self.first_year
        if not self.first_year - margin <= year <= self.last_year + margin:
            return f"has dates around {year}, where the study's are from {self.first_year} to {self.last_year}"
        # The first days of one month, read in the wrong order, become one day of each of many months.
        if self.early_rate < 0.7 and days.max() <= 12 and np.ptp(days) <= 1 and len(np.unique(months)) >= 6:
            return f"has day {days[0]} of many months and hardly another, as if day and month were swapped"
        return None


@dataclass(frozen=True)
class Vocabulary:
    """For text: the pool's commonest words, and the share of all its words that they make up."""

    common: frozenset[str]
    coverage: float

    @classmethod
    def of(cls, values: pd.Series) -> Vocabulary:
        counts = _count_words(values)
        commonest = {word: count for word, count in counts.most_common(200) if count >= 5}
        return cls(frozenset(commonest), sum(commonest.values()) / max(counts.total(), 1))

    def mismatch(self, values: pd.Series) -> str | None:
        # Names and codes have no common words, and a few texts can be about anything.
        if self.coverage < 0.25 or values.nunique() < 20:
            return None
        counts = _count_words(values)
        if sum(counts[word] for word in self.common) >= self.coverage * counts.total() / 5:
            return None
        return "has few of the words that are common in the study, as if it were in another language"


def profiles_of(column: Column, values: pd.Series) -> list[Profile]:
    """From a sample of one column's values. A column that the sample never fills has none."""
    gaps = Gaps.of(values)
    if gaps.rate == 1:
        return []
    if values.dtype.kind == "M":
        return [gaps, Period.of(values)]
    if column.is_quantity:
        return [gaps, Magnitudes.of(values)]
    if column.is_prose:
        return [gaps, Vocabulary.of(values)]
    return [gaps] if column.is_multidimensional else [gaps, Levels.of(values)]


def _is_beyond_chance(count: int, total: int, rate: float) -> bool:
    """Whether `count` of `total` are too many for something that has this `rate`, by Chernoff's bound."""
    rate = max(rate, _LEAST_RATE)
    if count <= rate * total:
        return False
    others = total - count
    surprise = count * math.log(count / (rate * total))
    if others:
        surprise += others * math.log(others / ((1 - rate) * total))
    return surprise > _SURPRISE


def _count_gaps(values: pd.Series) -> int:
    if holds_vectors(values):
        return sum(bool(np.isnan(vector).all()) for vector in values)
    if values.dtype.kind in "fM":
        return int(np.isnan(values.to_numpy()).sum())
    return int(spelled_gaps(texts(values)).sum())


def _count_levels(values: pd.Series, as_yes_no: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for level, count in count_levels(texts(values)).items():
        if level in GAPS:
            continue
        if as_yes_no and level in YES_WORDS:
            counts["yes"] += count
        elif as_yes_no and is_yes_no([level, "yes"]):
            counts["no"] += count
        else:
            counts[level] += count
    return counts


def _log_magnitudes(values: pd.Series) -> np.ndarray:
    numbers = values.to_numpy()
    return np.log(np.abs(numbers[np.isfinite(numbers) & (numbers != 0)]))


def _calendar(values: pd.Series) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The year, month and day of each date."""
    dates = values.dropna().dt
    return dates.year.to_numpy(), dates.month.to_numpy(), dates.day.to_numpy()


def _count_words(values: pd.Series) -> Counter[str]:
    """In the openings of up to 1,000 texts, which show a language well enough."""
    some = texts(values.iloc[:: -(-len(values) // 1_000)]).drop_null()
    openings = pc.utf8_lower(pc.utf8_slice_codeunits(some, 0, 200))
    return Counter(word for word in " ".join(openings.to_pylist()).split() if word.isalpha())
