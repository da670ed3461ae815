"""Rewriting the times and zones of forms, logs and databases in the form that `dates.py` reads."""

from __future__ import annotations

import datetime
import re
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from askless.tables.cells import matches

# Hours east of UTC. Of a name with several meanings the commonest is taken: CST is Chicago, IST India, BST Britain.
_ZONES = {
    "HST": -10,
    "AKST": -9,
    "AKDT": -8,
    "PST": -8,
    "PDT": -7,
    "MST": -7,
    "MDT": -6,
    "CST": -6,
    "CDT": -5,
    "EST": -5,
    "EDT": -4,
    "AST": -4,
    "ADT": -3,
    "BRT": -3,
    "ART": -3,
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "WAT": 1,
    "CET": 1,
    "MEZ": 1,
    "CEST": 2,
    "MESZ": 2,
    "EET": 2,
    "SAST": 2,
    "CAT": 2,
    "EEST": 3,
    "MSK": 3,
    "EAT": 3,
    "GST": 4,
    "PKT": 5,
    "IST": 5.5,
    "ICT": 7,
    "WIB": 7,
    "HKT": 8,
    "SGT": 8,
    "PHT": 8,
    "AWST": 8,
    "JST": 9,
    "KST": 9,
    "ACST": 9.5,
    "AEST": 10,
    "ACDT": 10.5,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
}
_ZONE_NAME = rf"\b({'|'.join(_ZONES)})\b"
_REGION = r"(?P<last>[\dMm]) (?P<region>[A-Z][a-z]+/[A-Z][\w/-]+)$"
_REWRITES = (  # In order, in RE2's syntax.
    (r"[\pZ\s]+", " "),
    (r" (?:at|um|à|a las) (\d)", r" \1"),
    (r"(\d|Z) ?(\([\pL ]+\)|\[[\w/+-]+\])$", r"\1"),  # GMT+0100 (Central European Time), +01:00[Europe/Paris]
    (r"(:\d\d(?:\.\d+)? ?(?:[AaPp][Mm])? ?)\(?(?:GMT|UTC) ?([+-])(\d)(:\d\d)?\)?$", r"\1\20\3\4"),  # GMT+1
    (r"\(?(?:GMT|UTC) ?([+-]\d\d:?\d\d)\)?$", r"\1"),
    (r"([+-]\d{4}) (UTC|[A-Z]{3,4})$", r"\1"),  # +0100 CET
    (r"^(\d{4})(\d\d)(\d\d)[T _](\d\d)(\d\d)(\d\d)", r"\1-\2-\3 \4:\5:\6"),  # 20240325T143005Z
    (r"^(\d{4}):(\d\d):(\d\d) ", r"\1-\2-\3 "),  # A camera's.
    (r"(\pL/?\d{2,4}):(\d\d:\d\d:\d\d)", r"\1 \2"),  # 25/Mar/2024:14:30:05, 25MAR2024:14:30:05
    (r"^(.*\pL{3} \d\d?) (\d\d?:\d\d:\d\d(?: [AP]M)?)( \S+)? (\d{4})$", r"\1 \4 \2\3"),  # Mon Mar 25 14:30:05 CET 2024
    (r"(\d\d,? )(\d\d?)\.(\d\d)\.(\d\d)(\.\d+)?( ?[AP]M)?$", r"\1\2:\3:\4\5\6"),  # 25-MAR-24 02.30.05 PM
    (r"(\d\d?)[.:](\d\d) ?(?:Uhr|hrs|h)$", r"\1:\2"),
    (r"(\d{4},?) (\d\d?)[h:](\d\d)$", r"\1 \2:\3"),  # 25/03/2024 à 14h30
    (r"(^| )(\d\d?)\.(\d\d) ?([AaPp]\.?[Mm]\.?)", r"\1\2:\3 \4"),  # 2.30 pm
    (r"(^| )(\d\d?) ?([AaPp]\.?[Mm]\.?)", r"\1\2:00 \3"),  # 2pm
    (r"(?:午前|上午|오전) ?(\d\d?:[\d:]+)", r" \1 AM"),
    (r"(?:午後|下午|오후) ?(\d\d?:[\d:]+)", r" \1 PM"),
    (r"([AaPp])\. [Mm]\.", r"\1m"),  # 2:30 p. m.
)
_POSSIBLE = r"\d(:\d|\.\d\d|h\d|T\d| ?[AaPp]\.?[Mm]|[ _]\d{6})"  # A quick test that all those pass.


def with_usual_times(words: pa.Array) -> pa.Array:
    """The texts, with each time as hours, minutes and seconds after the day, and each zone as an offset."""
    possible = matches(words, _POSSIBLE)
    if not possible.any():
        return words
    rewritten = words.filter(possible)
    for pattern, replacement in _REWRITES:
        rewritten = pc.replace_substring_regex(rewritten, pattern, replacement)
    names = pc.extract_regex(rewritten, _ZONE_NAME.replace("(", "(?P<name>")).field("name").unique()
    for name in filter(None, names.to_pylist()):
        rewritten = pc.replace_substring_regex(rewritten, rf"\(?\b{re.escape(name)}\)?$", _offset(_ZONES[name]))
    return pc.replace_with_mask(words, pa.array(possible), rewritten)


def split_region(words: pa.Array) -> tuple[pa.Array, list[str]]:
    """The texts without a last word such as `Europe/Berlin`, and each one's such word, or nothing."""
    regions = pc.extract_regex(words, _REGION).field("region").fill_null("").to_pylist()
    return pc.replace_substring_regex(words, _REGION, r"\1"), regions


def in_utc(seconds: np.ndarray, regions: list[str]) -> np.ndarray:
    """Local times as UTC, by the rules of their regions. A region that the zone database lacks gives NaN."""

    def converted(local: float, region: str) -> float:
        try:
            moment = datetime.datetime(1970, 1, 1, tzinfo=ZoneInfo(region)) + datetime.timedelta(seconds=local)
        except (KeyError, ValueError, OSError):
            return np.nan
        return moment.timestamp()

    return np.array([converted(*pair) if pair[1] else pair[0] for pair in zip(seconds, regions, strict=True)])


def _offset(hours: float) -> str:
    return f"{int(hours):+03}:{round(hours % 1 * 60):02}"
