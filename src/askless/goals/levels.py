"""A goal's levels as people write them: 98%, 0.98 or 98."""

from __future__ import annotations

import math
from typing import Any

from askless.errors import AsklessError


def read_level(given: Any, name: str) -> float:
    """A share that should be high, such as an accuracy or a confidence: from 50% up to, but not including, 100%."""
    number, has_sign = _number(given, name, "95%")
    share = _as_share(number) if has_sign or number > 1 else number
    if has_sign and 0.5 <= number < 1:
        raise AsklessError(f"The {name} is {given}, which is under one in a hundred. Did you mean {percent(number)}?")
    if share == 1:
        raise AsklessError(
            f"The {name} is 100%. Only a label on every row can show that. Give a little less, such as 99%."
        )
    if not 0.5 <= share < 1:
        raise AsklessError(f"The {name} is {given}. Give a share from 50% to under 100%, such as 95%.")
    return share


def read_margin(given: Any) -> float:
    """A share that should be low. Without a sign, 2 and 0.02 are both 2%, and 0.5 could be either."""
    number, has_sign = _number(given, "margin", "2%")
    if not has_sign and 0.25 <= number < 1:
        raise AsklessError(f"The margin {given} could be {number:g}% or {percent(number)}. Write it with a % sign.")
    share = _as_share(number) if has_sign or number >= 1 else number
    if not 0 < share < 0.25:
        raise AsklessError(f"The margin is {given}. Give a share above 0% and under 25%, such as 2%.")
    return share


def percent(share: float) -> str:
    """`98%`, `99.5%`: a level as it was given."""
    return f"{100 * share:.10g}%"


def rounded_down(share: float) -> str:
    """`96.1%`: a lower bound, never shown higher than it is."""
    return percent(math.floor(round(1000 * share, 6)) / 1000 if share < 0.999 else math.floor(1e5 * share) / 1e5)


def _number(given: Any, name: str, example: str) -> tuple[float, bool]:
    """The number, and whether it had a percent sign."""
    text = str(given).strip()
    try:
        return float(text.removesuffix("%").replace(",", ".")), text.endswith("%")
    except ValueError:
        raise AsklessError(f"The {name} is {given!r}. Give a share, such as {example}.") from None


def _as_share(percentage: float) -> float:
    return round(percentage / 100, 12)  # so that 99.9% equals 0.999
