"""The units that can be converted into each other, by their definitions. To convert another, add it to a family."""

from __future__ import annotations

from functools import cache

_DAY = 86_400
# Each family has its units' spellings, with their size in one of them. A plural in s needs no entry.
_FAMILIES: dict[str, dict[str, float]] = {
    "count": {
        "k K thousand Tsd": 1e3,
        "万": 1e4,
        "lakh": 1e5,
        "m M mn mm MM million Mio": 1e6,
        "crore": 1e7,
        "億 亿": 1e8,
        "b B bn billion Mrd": 1e9,
        "T tn trillion": 1e12,
    },
    "time": {
        "µs μs us": 1e-6,
        "ms": 1e-3,
        "s S sec second Sek": 1,
        "m min minute minuten": 60,
        "h hr hour Std stunde stunden": 3600,
        "d D day tag tage": _DAY,
        "w wk week": 7 * _DAY,
        "mo month": 365.2425 / 12 * _DAY,
        "y yr year": 365.2425 * _DAY,
    },
    "length": {
        "nm": 1e-9,
        "µm μm um": 1e-6,
        "mm": 1e-3,
        "cm": 1e-2,
        "m metre meter": 1,
        "km": 1e3,
        "in inch inches \" ″ ” ''": 0.0254,
        "ft foot feet ' ′ ’": 0.3048,
        "yd yard": 0.9144,
        "mi mile": 1609.344,
    },
    "mass": {
        "µg μg ug mcg": 1e-6,
        "mg": 1e-3,
        "g gram": 1,
        "kg kilo kilogram": 1e3,
        "t tonne": 1e6,
        "oz ounce": 28.349523125,
        "lb pound": 453.59237,
        "st stone": 6350.29318,
    },
    "volume": {"µl μl ul": 1e-6, "ml cc": 1e-3, "cl": 1e-2, "dl": 0.1, "l L litre liter": 1},
    "data": {
        "B byte": 1,
        "kB": 1e3,
        "MB": 1e6,
        "GB": 1e9,
        "TB": 1e12,
        "KiB": 2**10,
        "MiB": 2**20,
        "GiB": 2**30,
        "TiB": 2**40,
    },
}
SECONDS = "s"


@cache
def _sizes(family: str) -> dict[str, float]:
    return {_key(unit): size for units, size in _FAMILIES[family].items() for unit in units.split()}


def _key(unit: str) -> str:
    """Letter case tells single letters apart, and nothing else."""
    return unit if len(unit) == 1 else unit.lower()


def size_in(family: str, unit: str) -> float | None:
    """None if the family has no such unit."""
    sizes = _sizes(family)
    singular = unit.lower().removesuffix("s") if len(unit) > 2 else ""
    return sizes.get(_key(unit), sizes.get(singular))


def families_of(unit: str) -> list[str]:
    """`m` may be a million, a minute or a metre."""
    return [family for family in _FAMILIES if size_in(family, unit)]


def family_of(unit: str) -> str | None:
    """The family of a column's unit. A bare number is a count, and a column of minutes is in `min`."""
    measures = [family for family in families_of(unit) if family != "count"]
    return next(reversed(measures), None) if unit else "count"
