"""Telling from a column's name that it identifies a record, a person or a moment, and measures nothing."""

import re

from playtype.events.field_paths import folded

LARGEST_MEASUREMENT = 1e8  # A column whose numbers are larger than this holds ids or dates.

_IDS = {"id", "ids", "uid", "uuid", "guid"}
_VERSIONS = {"version", "build", "seed", "hash"}
_DATES = {"timestamp", "ts", "date", "datetime", "epoch", "timezone", "tz", "utc"}
_PERSONAL = {"ip", "addr", "address", "zip", "zipcode", "postcode", "phone"}
_PERSONAL |= {"latitude", "longitude", "lat", "lng", "lon"}
_ANYWHERE = _IDS | _VERSIONS | _DATES | _PERSONAL
# A table's column may well be a "diversity_index", and a log's field a "second_jump".
_ONLY_IN_LOGS = {"key", "token", "branch", "port", "unnamed", "index", "idx", "seq", "sequence"}
_ONLY_IN_TABLES = {"code", "year", "month", "day", "hour", "minute", "second"}

# Whole names, whose words may be run together.
_ROW_ID = re.compile(r"id|(sess|session|persistentsession|response|case|row|record)id")
_PERSON = re.compile(
    r"(user|player|student|participant|prolific|worker)p?id|externalreference|.*e?mail|.*address"
    r"|(recipient)?(first|last|full|sur|user|nick|player|student|participant|)name|.*phone(number)?"
    r"|location(latitude|longitude)|post(al)?code|zipcode"
)
_DATE = re.compile(r"(start|end|recorded|birth|submit)?date(time|ofbirth)?|dob|timestamp")


def words_in(name: str) -> list[str]:
    """Splits a name such as ``userID`` or ``max speed`` into its words, in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", spaced.lower())


def _ends_in(name: str, endings: set[str]) -> bool:
    words = words_in(name)
    return not endings.isdisjoint(words[-1:]) and words[-2:-1] != ["per"]


def is_id(name: str) -> bool:
    return _ends_in(name, _IDS)


def is_row_id(name: str) -> bool:
    return bool(_ROW_ID.fullmatch(folded(name)))


def is_personal(name: str) -> bool:
    return is_row_id(name) or _ends_in(name, _PERSONAL) or bool(_PERSON.fullmatch(folded(name)))


def is_date(name: str) -> bool:
    return _ends_in(name, _DATES) or bool(_DATE.fullmatch(folded(name)))


def is_bookkeeping_field(name: str) -> bool:
    """Tells whether any word of a log's field, without the path to it, says that it measures nothing."""
    return not (_ANYWHERE | _ONLY_IN_LOGS).isdisjoint(words_in(name.rpartition(".")[2]))


def is_bookkeeping_column(name: str) -> bool:
    """Tells whether the last word of a ready table's column says that it measures nothing."""
    return _ends_in(name, _ANYWHERE | _ONLY_IN_TABLES)
