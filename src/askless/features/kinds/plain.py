"""The features of one column of numbers, dates, vectors or levels. Each class learns from the pool when made."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from askless.features.kinds.levels import ANSWERS, MOST_LEVELS, count_levels, is_yes_no, level_keys
from askless.tables.cells import DOUBTFUL_GAPS
from askless.tables.parsing.dates import DAY

BOUND = 3.0
_CYCLES = {"year": 365.2425 * DAY, "week": 7 * DAY, "day": DAY}


class NumberFeatures:
    """z / √(1 + (z/3)²) of the standard score z: close to z for ordinary values, and in order but bounded beyond.

    A gap is the median, and sets a flag if the pool has gaps.
    """

    def __init__(self, values: np.ndarray) -> None:
        self.suffixes = ["", " (gap)"] if np.isnan(values).any() else [""]
        finite = np.sort(values[np.isfinite(values)]) if np.isfinite(values).any() else np.zeros(1)
        # The outer hundredths are pulled in, so that one wild value does not squeeze all the others together.
        tail = max(len(finite) // 100, int(len(finite) >= 10))
        low, high = finite[tail], finite[-1 - tail]
        usual = finite.clip(low, high) if low < high else finite
        # Dividing by a power of two is exact, and keeps the squares of 1e300 and 1e-300 in range.
        self.unit = np.ldexp(1.0, int(np.frexp(np.abs(usual).max())[1]) - 1)
        usual = usual / self.unit
        self.mean, self.median = usual.mean(), np.median(usual)
        self.spread = usual.std() if usual[0] < usual[-1] else 1.0

    def write(self, values: np.ndarray, out: np.ndarray) -> None:
        gaps = np.isnan(values)
        with np.errstate(over="ignore"):
            scores = (np.where(gaps, self.median, values / self.unit) - self.mean) / self.spread
        scores = scores.clip(-1e100, 1e100)
        out[0] = scores / np.sqrt(1 + (scores / BOUND) ** 2)
        if len(out) > 1:
            out[1] = gaps


class DateFeatures:
    """The time as a number, and its sine and cosine in each of the year, week and day that the pool goes round."""

    def __init__(self, seconds: np.ndarray) -> None:
        self.time = NumberFeatures(seconds)
        present = seconds[~np.isnan(seconds)]
        cycles = {
            name: period
            for name, period in _CYCLES.items()
            if present.size and np.ptp(present) >= period / 2 and np.ptp(present % period) > 0
        }
        self.periods = list(cycles.values())
        self.suffixes = self.time.suffixes + [f" ({wave} of {name})" for name in cycles for wave in ("sine", "cosine")]

    def write(self, seconds: np.ndarray, out: np.ndarray) -> None:
        first = len(self.time.suffixes)
        self.time.write(seconds, out[:first])
        for index, period in enumerate(self.periods):
            angle = seconds % period * (2 * np.pi / period)
            out[first + 2 * index : first + 2 * index + 2] = np.nan_to_num([np.sin(angle), np.cos(angle)])


class VectorFeatures:
    """Centred, and all divided by one spread, which keeps distances in proportion. A gap is the centre."""

    def __init__(self, vectors: np.ndarray) -> None:
        whole = vectors[np.isfinite(vectors).all(axis=1)]
        self.suffixes = [f" ({number + 1})" for number in range(vectors.shape[1])]
        self.centre = whole.mean(axis=0) if len(whole) else 0
        self.spread = (whole - self.centre).std() if len(whole) else 0

    def write(self, vectors: np.ndarray, out: np.ndarray) -> None:
        out[:] = np.nan_to_num((vectors - self.centre) / (self.spread or 1), posinf=0, neginf=0).T


class CategoryFeatures:
    """A 0/1 feature for each level, commonest first, or a single one for two levels. A gap is a level too.

    A level that the pool lacked joins the rare ones, or sets no feature if none were pooled.
    """

    def __init__(self, cells: pa.Array) -> None:
        counts = count_levels(cells)
        levels = [level for level, _ in counts.most_common()]
        answers = [level for level in levels if level and level not in DOUBTFUL_GAPS]
        yes_no = is_yes_no(answers)
        pooled = len(levels) > MOST_LEVELS
        if yes_no:
            kept = ["yes", ""] if len(levels) > len(answers) else ["yes"]
        elif pooled:
            kept = [level for level in levels[: MOST_LEVELS - 1] if counts[level] > 1]
        else:
            kept = levels[1:] if len(levels) == 2 else levels
        self.suffixes = [f" = {level}" if level else " (gap)" for level in kept] + [" (rare)"] * pooled
        self.unseen = len(kept) if pooled else -1
        self.slots = dict.fromkeys(levels, self.unseen) | {level: slot for slot, level in enumerate(kept)}
        if yes_no:
            self.slots = {word: 0 for word, answer in ANSWERS.items() if answer == "yes"}
            self.slots |= dict.fromkeys(kept[1:], 1)
        # However this pool spelled its gaps, another table may spell them otherwise.
        spelled = [level for level in ("", *levels) if level in self.slots and (not level or level in DOUBTFUL_GAPS)]
        if spelled:
            self.slots = dict.fromkeys(("", *DOUBTFUL_GAPS), self.slots[spelled[0]]) | self.slots

    def write(self, cells: pa.Array, out: np.ndarray) -> None:
        codes, keys = level_keys(cells)
        slots = np.array([self.slots.get(key, self.unseen) for key in keys])[codes]
        np.equal(np.arange(len(out))[:, None], slots, out=out, casting="unsafe")
