"""Numbers in the notations of labs, banks and timers: `<2.6`, `1,200.00 DR`, `1.2k`, `64:53`, `5 ft 11 in`.

A cell is taken apart into terms, each a numeral and a factor. `numbers.py` reads the numerals.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from askless.tables.cells import GLANCE_CELLS, distinct_texts, matches, texts
from askless.tables.parsing.numbers import number_readings, spelled_numbers
from askless.tables.parsing.readings import ANY_SPELLING, Readings, any_reading, filled_from
from askless.tables.parsing.unit_sizes import SECONDS, families_of, family_of, size_in
from askless.tables.parsing.units import common_unit, unit_pattern, without_unit

_BEYOND = 1e-3  # A bound's value lies this share beyond its number: enough to keep the order, and no more.
_POSSIBLE = r"[\d¼-¾⅐-⅞]|[$€£¥₹]\s*-"  # A quick test that every notation passes.
_NUMERAL = r"[.,]?\d(?:[\d.,]|['’ ](?=\d{3}(?!\d)))*"
_CURRENCY = (
    r"[A-Z]{0,2}[$€£¥₹₽₩₺₪₫₱₴₦฿]|Rs\.?|Rp\.?|RM|R(?= )|Ft|TL|lei|kr\.?|zł|Kč|Fr\.|руб\.?|грн"
    r"|円|元|원|(?i:euros?|dollars?)"
    r"|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|ISK|PLN|CZK|HUF|RON|BGN|RUB|UAH|TRY|ILS|AED|SAR|EGP"
    r"|ZAR|NGN|KES|BRL|MXN|ARS|CLP|COP|HKD|SGD|KRW|TWD|THB|MYR|IDR|PHP|VND|PKR"
)
_AFFIXES = re.compile(
    r"(?:(?P<below><(?!=)|(?i:less than|under|below))|(?P<above>>(?!=)|(?i:more than|greater than|over|above))"
    r"|[<>]?=|[≤≥~≈]|(?i:ca\.?|approx\.?|about))? ?"
    rf"(?:(?P<debit_first>DR|Dr\.?) |CR |Cr\.? )?(?P<open>\()?(?P<sign>[-+])? ?(?:(?:{_CURRENCY}) ?)?(?P<late_sign>-)?"
    rf"(?P<body>.+?)(?:[.,]--?)?(?: ?(?:{_CURRENCY}))?(?(open)\))"
    r"(?: ?(?P<debit>DR|Dr\.?|dr|DB|(?<=\d\d )[DS])| ?(?:CR|Cr\.?|cr|(?<=\d\d )C)"  # Debit and credit; Soll and Haben.
    r"| ?\+| (?P<flag>HH?|LL?)| ?\((?:HH?|LL?|A)\)| ?[*!↑↓]+)?"  # A lab's flags.
)
_TOLERANCE = re.compile(rf" ?(?:±|\+/-) ?{_NUMERAL}")
_POWER = re.compile(rf"({_NUMERAL}) ?[x×*·] ?10\^([-+]?\d{{1,2}})")
_FRACTION = re.compile(r"(?:(\d+)[ -])?(\d{1,2})(?:⁄(\d{1,2})|/(2|3|4|8|16|32|64))")
_CLOCK = re.compile(
    r"(?:(?:(?P<days>\d+)(?: ?(?:days?,?|d) ?\+?|[.:-]))?(?P<hours>\d+):(?=\d\d:))?"
    r"(?P<minutes>\d+):(?P<seconds>[0-5]\d)(?:[.,](?P<fraction>\d+))?"
)
_ISO_DURATION = re.compile(r"P(?:([\d.]+)D)?(?:T(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?)?")
_TERM = re.compile(rf"({_NUMERAL}) ?([^\W\d_]+|''|['\"′″’”])\.?(?:,? (?:and )?)?")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_TRIED_CELLS = 20  # A round figure.
_MAX_LENGTH = 70  # Longer than any value in these notations.
_AGREEING_SHARE = 0.9  # Of the cells with a digit, for a column to be in one family of units. Set by judgement.


class _Term(NamedTuple):
    """A part of a value: the numeral times the factor, in the unit."""

    numeral: str
    factor: float = 1.0
    unit: str = ""


class _Quantity(NamedTuple):
    """A cell's value is `sign` times the sum of its terms, or a little to the `side` of that."""

    terms: list[_Term]
    sign: int
    side: int


def quantity_readings(column: pd.Series, unit: str = "", decimal: str | None = None) -> Readings:
    """The column's numbers in `unit`, under each decimal mark. Only cells that are no plain number are taken apart."""
    readings = number_readings(without_unit(column, unit), decimal)
    if column.dtype.kind == "m" and (size := size_in("time", unit)):
        return {mark: seconds / size for mark, seconds in readings.items()}
    if column.dtype.kind != "O":
        return readings
    unread = np.flatnonzero(np.isnan(any_reading(readings)))
    unread = unread[column.notna().to_numpy()[unread]]
    if not len(unread):
        return readings
    codes, words = distinct_texts(texts(column.iloc[unread]))
    notated = _notated(words, unit)
    if np.isnan(any_reading(notated)).all():
        return readings
    if len(readings) == 1 and ANY_SPELLING not in readings:  # The plain cells show the mark.
        notated = {mark: filled_from(notated[mark], any_reading(notated)) for mark in readings}
    completed = {}
    for mark, numbers in notated.items():
        completed[mark] = readings.get(mark, readings.get(ANY_SPELLING, numbers)).copy()
        completed[mark][unread] = numbers[codes]
    return completed


def find_unit(column: pd.Series) -> str:
    """The unit in which to read a column: the one that all its cells have, or the commonest of one family."""
    if column.dtype.kind == "m":
        return SECONDS
    if column.dtype.kind != "O":
        return ""
    cells = texts(column)
    notated = cells.filter(matches(cells, r"\d") & matches(cells, r"[^\d\s.,+-]"))
    spread = notated[:: max(len(notated) // GLANCE_CELLS, 1)].to_pylist()
    quantities = [quantity for cell in spread if len(cell) < _MAX_LENGTH and (quantity := _take_apart(cell))]
    units = Counter(term.unit for quantity in quantities for term in quantity.terms if term.unit)
    families: Counter[str] = Counter()
    for unit, count in units.items():
        families.update(dict.fromkeys(families_of(unit), count))
    family, members = families.most_common(1)[0] if families else ("", 0)
    single = common_unit(column)
    if not members or members < _AGREEING_SHARE * units.total():
        return single
    if single and len(units) == 1 and (family != "count" or single == "m" or _is_set_apart(cells, single)):
        return single
    if family == "count":
        return ""
    commonest = next(unit for unit, _ in units.most_common() if size_in(family, unit))
    return "min" if (family, commonest) == ("time", "m") else commonest


def may_be_quantities(cells: pa.Array) -> bool:
    """Whether enough of a few filled cells start with a number or are in some notation. Most columns of words fail."""
    few = [cell for cell in cells[:: max(len(cells) // _TRIED_CELLS, 1)].to_pylist() if len(cell) < _MAX_LENGTH]
    return sum(bool(re.match(r"\W*\d", cell) or _take_apart(cell)) for cell in few) > min(len(cells), _TRIED_CELLS) / 4


def _is_set_apart(cells: pa.Array, unit: str) -> bool:
    """Whether a letter is kelvin, molar, bytes or tesla, as in `300 K`, rather than a multiplier, as in `300K`."""
    return unit in ("K", "M", "B", "T") and not matches(cells, rf"\d{unit}").any()


def _notated(words: pa.Array, unit: str) -> Readings:
    family = family_of(unit)
    own_size = size_in(family, unit) if family and unit else 1.0
    own_unit = re.compile(rf"(?<=\d) ?{unit_pattern(unit)}(?= [HL(*]|\*|$)") if unit else None
    places = []
    numerals = []
    factors = []
    sides = np.zeros(len(words))
    possible = np.flatnonzero(matches(words, _POSSIBLE) & (pc.utf8_length(words).to_numpy() < _MAX_LENGTH))
    for place, word in zip(possible.tolist(), words.take(possible).to_pylist(), strict=True):
        quantity = _take_apart(word, own_unit, family)
        if quantity is None:
            continue
        sides[place] = quantity.side
        for term in quantity.terms:
            size = (size_in(family, term.unit) if family else None) if term.unit else own_size
            places.append(place)
            numerals.append(term.numeral)
            factors.append(quantity.sign * term.factor * (size / own_size if size and own_size else np.nan))
    is_read = np.bincount(places, minlength=len(words)) > 0
    readings = {}
    for mark, numbers in spelled_numbers(pa.array(numerals, pa.large_string())).items():
        sums = np.bincount(places, numbers * factors, len(words))
        readings[mark] = np.where(is_read, sums + sides * _BEYOND * np.where(sums == 0, 1, np.abs(sums)), np.nan)
    return readings


def _take_apart(cell: str, own_unit: re.Pattern[str] | None = None, family: str | None = None) -> _Quantity | None:
    text = " ".join(_plain(cell).split())
    if re.fullmatch(rf"(?:{_CURRENCY}) ?-", text):  # How a spreadsheet's accounting format shows 0.
        return _Quantity([_Term("0")], 1, 0)
    text = _TOLERANCE.sub("", text)
    bare = _AFFIXES.fullmatch(own_unit.sub("", text)) if own_unit else None
    affixes = bare if bare and re.fullmatch(_NUMERAL, bare["body"]) else _AFFIXES.fullmatch(text)
    if affixes is None:
        return None
    is_negative = affixes["sign"] == "-" or any(affixes.group("late_sign", "open", "debit", "debit_first"))
    is_litres = affixes["flag"] == "L" and family == "volume"
    terms = _terms(affixes["body"] + "L" * is_litres, is_negative)
    side = -1 if affixes["below"] else 1 if affixes["above"] else 0
    return _Quantity(terms, -1 if is_negative else 1, side) if terms else None


def _plain(cell: str) -> str:
    """With ½ as 1⁄2, 10⁹ as 10^9, and one kind of minus."""
    if cell.isascii():
        return cell
    text = re.sub("[¼-¾⅐-⅞]", lambda fraction: " " + unicodedata.normalize("NFKC", fraction[0]), cell)
    text = re.sub("(?<=10)[⁰¹²³⁴-⁹⁻]+", lambda power: "^" + power[0].translate(_SUPERSCRIPTS), text)
    return re.sub("[−–—]", "-", text).replace("＜", "<").replace("＞", ">")


def _terms(body: str, is_negative: bool) -> list[_Term]:
    """The terms of a value without its sign and affixes. There are none if it is no value."""
    if re.fullmatch(rf"{_NUMERAL}(?:[eE][-+]?\d+| ?%)?", body):
        return [_Term(body)]
    if clock := _CLOCK.fullmatch(body):
        days, hours, minutes, seconds = (int(part or 0) for part in clock.groups()[:4])
        time = 3600 * hours + 60 * minutes + seconds + float(f"0.{clock['fraction'] or 0}")
        counts_back = is_negative and "day" in body  # Python writes minus an hour as -1 day, 23:00:00.
        return [_Term("1", 86_400 * days + (-time if counts_back else time), SECONDS)]
    if short := re.fullmatch(r"(\d+):([0-5]\d) ?(h|hrs?|Std\.?|min\.?)", body):
        return [_Term("1", (60 * int(short[1]) + int(short[2])) * (1 if "min" in short[3] else 60), SECONDS)]
    if iso := _ISO_DURATION.fullmatch(body):
        parts = zip(iso.groups(), ("d", "h", "min", SECONDS), strict=True)
        return [_Term(numeral, unit=unit) for numeral, unit in parts if numeral]
    if power := _POWER.fullmatch(body):
        return [_Term(power[1], 10.0 ** int(power[2]))]
    if fraction := _FRACTION.fullmatch(body):
        whole, above, below = int(fraction[1] or 0), int(fraction[2]), int(fraction[3] or fraction[4])
        return [_Term("1", whole + above / below)] if above < below else []
    body = re.sub(r"^(\d+ ?h ?[0-5]\d)$", r"\1min", re.sub(r"^(\d['′’] ?\d\d?)$", r"\1in", body))  # 1h30 and 5'11
    return [] if _TERM.sub("", body) else [_Term(numeral, unit=unit) for numeral, unit in _TERM.findall(body)]
