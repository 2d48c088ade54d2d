"""The reasons for which an event is left out."""

from dataclasses import dataclass

from playtype.logs.formats import json, source


@dataclass(frozen=True)
class Reason:
    text: str
    """The name under which messages and results.json count the events."""
    advice: str = "Mend the file or the mapping."
    """What to do if so many events have this reason that the run stops."""
    harmless: bool = False
    """Whether the events do not count towards ``max_left_out``."""


NO_PLAYER_TEXT = "no player id"
REPEATED = Reason("repeated id", harmless=True)
VOIDED = Reason("voided by another event", harmless=True)
VOIDS = Reason("voids another event", harmless=True)
CUT_OFF = Reason(source.CUT_OFF, harmless=True)
NOT_JSON = Reason(json.NOT_JSON)
BROKEN_PAYLOAD = Reason("broken JSON in a field")
_WRONG_WIDTH = Reason(
    source.WRONG_WIDTH,
    "Put quotes around cells that hold the separator, such as numbers with decimal commas.",
)


def of_fault(fault: str) -> Reason:
    """Returns the reason for a value that a reader has put in the ``FAULT`` column."""
    return {source.CUT_OFF: CUT_OFF, source.WRONG_WIDTH: _WRONG_WIDTH}.get(fault, Reason(fault))


def bad_key(key: str, column: object) -> Reason:
    """Returns the reason for a player, event or time that is unusable as read from ``column``."""
    texts = {"player": NO_PLAYER_TEXT, "event": "no event name", "time": "time is not a date or a number"}
    advice = f"The {key} is read from {column!r}; --{key} names another column or an expression."
    return Reason(texts[key], advice)


def not_a_number(field: str) -> Reason:
    advice = "Mend the values, or clean them under [log.columns], as with \"replace(x, ',', '.')\"."
    return Reason(f"{field} is not a number", advice)
