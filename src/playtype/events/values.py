"""What a logged value means as text, as a number or as a time.

Reading a log and classifying live both go through these, so that they cannot disagree.
"""

import json
import math
import re
import unicodedata
from datetime import UTC, date, datetime, timedelta
from numbers import Real

MISSING_WORDS = frozenset({"", "NULL", "null", "\\N"})
"""Text that stands for no value. "None" and "NA" are not here: they can name an event or a level."""

MISSING_NUMBERS = frozenset(
    {"", "null", "\\n", "none", "nil", "undefined", "nan", "nat", "na", "n/a", "#n/a", "<na>"}
)
"""Words, in lower case, that stand for no value where a number or a time is wanted."""

_AMOUNT = r"(\d+(?:[.,]\d+)?)"
_DURATION = re.compile(
    rf"(-?)P(?=.*\d)(?:{_AMOUNT}W)?(?:{_AMOUNT}D)?(?:T(?:{_AMOUNT}H)?(?:{_AMOUNT}M)?(?:{_AMOUNT}S)?)?"
)
_THOUSANDS = re.compile(r"(?<=\d)[\xa0\u202f](?=\d{3}\b)")
_NO_BREAK = re.compile(r"(?<!\d)\xa0|\xa0(?!\d{3})")
_ZERO_DECIMALS = re.compile(r"^(-?[0-9]+)\.0+\Z")
_DURATION_UNITS = (604_800, 86_400, 3_600, 60, 1)
_STOPWATCH = re.compile(r"(?:(\d+)(?:\.| days?,? ))?(\d+):([0-5]\d):([0-5]\d(?:[.,]\d+)?)")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = (
    r"(?:(?:[T_-]|,? +(?:at )?)(?P<hour>\d\d?)[:.-](?P<minute>\d\d)"
    r"(?:[:.-](?P<second>\d\d)(?:[.,:](?P<fraction>\d+))?)?"
    r" ?(?P<half>[AP]M)? ?(?:Z|UTC|GMT)?(?P<offset>[+-]\d\d(?::?\d\d)?)?(?: \(.*\))?)?"
)
_DATES = [
    re.compile(day + _CLOCK, re.IGNORECASE)
    for day in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?:[a-z]+,? )?(?P<day>\d\d?)[ -](?P<month>[a-z]{3})[a-z]*\.?,?[ -](?P<year>\d{4})",
        r"(?:[a-z]+,? )?(?P<month>[a-z]{3})[a-z]*\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    )
]


def normal_form(text: str) -> str:
    """Returns one spelling for texts that look the same: accents composed, and plain spaces."""
    return unicodedata.normalize("NFC", _NO_BREAK.sub(" ", text))


def plain_name(name: str | None) -> str | None:
    """Drops the zero decimals from an event's or segment's name, so that "3.0" and "3" are the same."""
    return _ZERO_DECIMALS.sub(r"\1", name) if name and "." in name else name


def as_text(value: object) -> str | None:
    """Returns a value as trimmed text, or None if it is missing.

    >>> as_text(" jump "), as_text(3.0), as_text(True), as_text("NULL"), as_text("None")
    ('jump', '3', 'true', None, 'None')
    """
    if isinstance(value, str):
        text = value.strip().rstrip("\0").rstrip()
        if not text.isascii():
            text = normal_form(text)
        return None if text in MISSING_WORDS else text
    if value is None:
        return None
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        if not math.isfinite(value):
            return None
        return str(int(value)) if value.is_integer() else repr(float(value))
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
    return str(value)


def as_number(value: object) -> float:
    """Returns a value as a number, or NaN if it is missing or not finite. Raises ValueError for a non-number.

    >>> as_number(" 1.5"), as_number("true"), as_number("PT1M30S"), as_number("n/a")
    (1.5, 1.0, 90.0, nan)
    """
    if value is None:
        return math.nan
    if isinstance(value, float | int | Real):
        try:
            number = float(value)
        except OverflowError:
            return math.nan
    elif isinstance(value, timedelta):
        number = value.total_seconds()
    else:
        number = _spelled_number(str(value).strip())
    return number if math.isfinite(number) else math.nan


def as_seconds(value: object) -> float:
    """Returns a number as it is, and a date as seconds since 1970. A date with no offset is in UTC.

    >>> as_seconds("1970-01-01T01:01:00+01:00"), as_seconds(2.5)
    (60.0, 2.5)
    """
    if not isinstance(value, date):
        try:
            return as_number(value)
        except ValueError:
            value = _spelled_date(" ".join(str(value).split()))
    moment = value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _spelled_number(text: str) -> float:
    if not text.isascii():  # full-width digits, a true minus, no-break spaces between thousands
        text = unicodedata.normalize("NFKC", _THOUSANDS.sub("", text)).replace("\u2212", "-")
    if "_" not in text:  # Python alone reads 1_0 as ten
        try:
            return float(text)
        except ValueError:
            pass
    word = text.lower()
    if word in MISSING_NUMBERS:
        return math.nan
    if word in ("true", "false"):
        return float(word == "true")
    match = _DURATION.fullmatch(text)
    if match:
        return _total(match.groups()[1:]) * (-1 if match[1] else 1)
    match = _STOPWATCH.fullmatch(text)
    if match:
        return _total((None, *match.groups()))
    match = re.fullmatch(r"(\d+):([0-5]\d[.,]\d+)", text)  # with no fraction, it could be hours and minutes
    if match:
        return _total((None, None, None, *match.groups()))
    raise ValueError(f"{text[:80]!r} is not a number")


def _total(amounts: tuple[str | None, ...]) -> float:
    pairs = zip(amounts, _DURATION_UNITS, strict=True)
    return math.fsum(float(amount.replace(",", ".")) * unit for amount, unit in pairs if amount)


def _spelled_date(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        match = next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None)
    if not match or not (match["month"].isdigit() or match["month"].lower() in _MONTHS):
        raise ValueError(f"{text[:80]!r} is not a time")
    part = match.groupdict("")
    month = int(part["month"]) if part["month"].isdigit() else _MONTHS.index(part["month"].lower()) + 1
    hour = int(part["hour"] or 0)
    if part["half"]:
        hour = hour % 12 + 12 * (part["half"].upper() == "PM")
    day = f"{part['year']}-{month:02}-{part['day']:0>2}"
    clock = f"{hour:02}:{part['minute']:0>2}:{part['second']:0>2}.{part['fraction'] or 0}"
    return datetime.fromisoformat(f"{day}T{clock}{part['offset']}")
