"""The names that logs usually give their columns, best first, without case or punctuation."""

import re
from collections.abc import Iterable

from playtype.events.field_paths import folded


def _names(words: str, endings: tuple[str, ...] = ("",)) -> list[str]:
    return [word + ending for word in words.split() for ending in endings]


_IDS = ("", "id", "uuid", "guid", "name", "code", "key", "number", "num", "no", "index")
USUAL = {
    "player": _names("player user student participant subject learner pupil respondent person child", _IDS)
    + _names(
        "anonstudentid distinctid userpseudoid anonymousid uid pid accountid profileid gamertag steamid "
        "nickname deviceid clientid installid installationid visitorid caseid actor actorid actorname "
        "actormbox userfullname stidstd cntstuid who"
    ),
    "session": _names("session gamesession playsession game match run playthrough play", _IDS),
    "segment": _names("segment level episode stage mission chapter puzzle quest round", _IDS)
    + _names("lvl currentlevel gamelevel problemname problemid taskid"),
    "event": _names(
        "event eventname eventtype action actionname actiontype verb activity eventaction type eventcode "
        "eventkey verbid eventid actionid interaction command kind move behavior behaviour conceptname "
        "tag name message what"
    ),
    "time": _names(
        "time timestamp eventtime eventtimestamp datetime clienttime clienttimestamp clientts ts "
        "eventdatetime timeutc timestamputc utctime utc unixtime epoch createdat occurredat loggedat "
        "logtime timetimestamp timecreated created date eventdate elapsed elapsedtime timeelapsed "
        "gametime sessiontime servertime ticksmsec ticksusec t seconds when"
    ),
    "order": _names(
        "sequence seq sequencenumber sequenceindex seqno seqnum eventindex eventsequenceindex eventnumber "
        "eventorder order index turn turnnumber step ply move movenumber tick frame"
    ),
    "id": _names("eventid eventuuid eventguid insertid messageid logid uuid guid id"),
}
_UNITS = {
    "ms": ("ms", "msec", "millis", "milliseconds"),
    "us": ("us", "usec", "micros", "microseconds"),
    "ns": ("ns", "nanos", "nanoseconds"),
    "s": ("s", "sec", "secs", "seconds"),
}
USUAL["time"] += [
    name + unit
    for name in USUAL["time"]
    for units in _UNITS.values()
    for unit in units
    if len(name) > 2 or unit == "ms"
]
_MONGO_TYPE = re.compile(r"\.\$(oid|date|number\w+)")
_RANKS = {key: {name: rank for rank, name in enumerate(dict.fromkeys(names))} for key, names in USUAL.items()}
_VAGUE = ("name", "type", "id", "kind", "index", "key")  # inside a payload, these are about something else


def unit_named(word: str) -> str | None:
    """Returns the unit of time that a word spells, such as "ms" for "millis"."""
    return next((unit for unit, spellings in _UNITS.items() if word.lower() in spellings), None)


def candidates(key: str, names: Iterable[str]) -> list[str]:
    """Returns the fields whose names are usual for a key of the mapping: best first, and nested ones last."""
    ranks, found = _RANKS[key], []
    for name in names:
        plain = _MONGO_TYPE.sub("", name)
        parts = plain.split(".")
        leaf = "" if folded(parts[-1]) in _VAGUE else parts[-1]
        for depth, spelling in enumerate((plain, "".join(parts[-2:]), leaf)):
            if folded(spelling) in ranks:
                found.append((depth > 0, ranks[folded(spelling)], len(parts), name))
                break
    return [name for *_, name in sorted(found)]
