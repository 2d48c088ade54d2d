"""Filling in the keys that a mapping leaves out, from a preset or from the usual column names."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playtype.common.arrays import Ints
from playtype.common.errors import PlaytypeError, did_you_mean
from playtype.common.progress import logger
from playtype.events.column_names import candidates
from playtype.events.field_paths import folded, listing, quoted
from playtype.events.presets import PRESETS
from playtype.logs import casts
from playtype.logs.detect import time_formats
from playtype.logs.detect.sample import Sample
from playtype.logs.detect.time_formats import DAY
from playtype.logs.mapping.mapper import KEYS, POSITION, Mapper
from playtype.logs.mapping.positions import ROW_BITS
from playtype.study.schema import ColumnSpec, LogMapping

CONSTANT_EVENT = "'event'"  # the expression that names all events alike, where no column names them
_NEARLY_ALL = 0.9  # the share of cases that makes a rule
_MIN_EVENTS_PER_ID = 4  # on average, for a bare "id" or "key" to be the player's
_MAX_SESSIONS_PER_FILE = 10  # more, with nothing to say whose they are, are more likely many players'
_FEW_NAMES = 20  # so few different values may be events' names, however short the log
_MAX_RESTARTS = 0.3  # the share of events at which the time may go back and count as starting again
_MAX_COUNTER_MISSING, _MIN_COUNTER_DISTINCT = 0.01, 0.95  # shares of the events, for an order column
_MIN_DISTINCT_IDS = 1 / 3  # of the events, where a time confirms that the rest are repeats
_MIN_ID_LENGTH = 12  # a shorter "id" may well count a session's events, or name a thing in the game


def resolve(given: LogMapping, sample: Sample) -> LogMapping:
    """Completes a mapping. A key that is given is kept, and an empty one means that the log has none."""
    keys = {name: getattr(given, name) for name in LogMapping.model_fields}
    guess = _Guess(sample, keys)
    guess.apply_preset()
    guess.fill(player=guess.player, session=guess.session, event=guess.event, segment=guess.segment)
    guess.fill(time=guess.time)
    if keys["time"]:
        keys["time"], unit = time_formats.spell_out(keys["time"], keys["time_unit"], given.columns, sample)
        keys["time_unit"] = unit or guess.time_unit()
        guess.handle_restarts()
    guess.fill(order=guess.order, id=guess.id)
    return LogMapping(**keys)


class _Guess:
    """Guesses the keys of a mapping from a sample. Each guess depends on the ``keys`` filled in so far."""

    def __init__(self, sample: Sample, keys: dict[str, Any]) -> None:
        self.sample, self.keys = sample, keys
        self.files = [source.file.plain for source in sample.sources if source.file]
        self.stems = {path.stem for path in self.files}
        self.folders = {path.parent.name for path in self.files}

    def fill(self, **guesses: Callable[[], ColumnSpec]) -> None:
        """Sets each of these keys that is still unset, in turn."""
        for key, guess in guesses.items():
            if self.keys[key] is None:
                self.keys[key] = guess()

    def apply_preset(self) -> None:
        given = self.keys["format"]
        fitting = (name for name, preset in PRESETS.items() if all(map(self.sample.has, preset.signature)))
        name = next(fitting, None) if given is None else folded(given)
        if name is None:
            return
        if name not in PRESETS:
            raise PlaytypeError(
                f"[log] format = {given!r} is not a preset.{did_you_mean(name, PRESETS)} "
                f"The presets are: {listing(PRESETS)}. The kind of file needs no setting."
            )
        self.keys["format"] = name
        preset = PRESETS[name].mapping
        if self.keys["time"] is None:
            self.keys["time_unit"] = self.keys["time_unit"] or preset.time_unit
        for key in KEYS:
            value = getattr(preset, key)
            if self.keys[key] is None and value:
                # What the sample lacks may come later in the log, unless another column stands in for it.
                later = not self.sample.complete and not self._candidates(key)
                if key in ("player", "event") or later or self._values(value).drop_null():
                    self.keys[key] = value

    def player(self) -> str:
        found = self._candidates("player")
        if not found and not self._has_a_file_each():
            bare = [name for name in self._unused() if folded(name) in ("id", "key")]
            found = [name for name in bare if self._distinct(name) <= self.sample.size / _MIN_EVENTS_PER_ID]
            found += self._candidates("session", besides=("game", "gamename"))
        if found:
            return found[0]
        if not self.files:
            raise PlaytypeError(
                f"No column looks like the player's id. Name it with player=. The columns are: "
                f"{listing(self.sample.names)}."
            )
        stems_repeat = len(self.stems) < len(self.folders)
        by_folder = len(self.folders) > 1 and (_are_levels(self.stems) or stems_repeat)
        return "file.folder" if by_folder and not _are_levels(self.folders) else "file.stem"

    def _has_a_file_each(self) -> bool:
        """Tells whether there are several files, not named as the days, batches or levels of one log."""
        part = re.compile(r"(?i).*(part|events?|export|data|batch|chunk|20\d\d.?\d\d.?\d\d)[\W_\d]*")
        if len(self.files) < 2 or all(map(part.fullmatch, self.stems)) or _are_levels(self.stems):
            return False
        session = self.session()
        return not session or self._distinct(session) <= _MAX_SESSIONS_PER_FILE * len(self.files)

    def session(self) -> str | None:
        return next(iter(self._candidates("session")), None)

    def event(self) -> str | list[str]:
        for name in self._candidates("event"):
            values = self._values(name).drop_null()
            is_certain = folded(name) in ("event", "eventname", "eventtype", "action")
            may_be_coded = folded(name).startswith(("event", "action", "type"))
            # An "event_id" may say which kind of event this is, or which event.
            most = max(len(values) / 2, 0 if folded(name).endswith("id") else _FEW_NAMES)
            repeats = self._distinct(name) <= most
            if is_certain or (repeats and (may_be_coded or not time_formats.are_numbers(values))):
                return self._xapi_event(name) if _are_iris(values) else name
        return CONSTANT_EVENT

    def _xapi_event(self, verb: str) -> str | list[str]:
        """Names the events of flattened xAPI by the last parts of the verb and its object."""
        objects = [name for name in self._unused() if folded(name) in ("object", "objectid", "objecttype")]
        if objects and _are_iris(self._values(objects[0]).drop_null()):
            return [f"last_part({quoted(name)})" for name in (verb, objects[0])]
        return f"last_part({quoted(verb)})"

    def segment(self) -> str | None:
        for name in self._candidates("segment"):
            is_logger_level = pc.match_substring_regex(self._values(name), "(?i)^(info|debug)$").true_count
            if not is_logger_level:
                return name
        for key, names in (("file.stem", self.stems), ("file.folder", self.folders)):
            if _are_levels(names) and key != self.keys["player"]:
                return key
        return None

    def time(self) -> str | list[str] | None:
        found = {name: self._values(name).drop_null() for name in self._candidates("time")}
        days = [name for name in found if time_formats.are_days(found[name])]
        finer = [name for name in found if name not in days and not time_formats.are_words(found[name])]
        if not finer:
            return next(iter(days or found), None)
        best = finer[0]
        if days and time_formats.are_times_of_day(found[best]):
            return [days[0], best]
        seconds = re.sub(r"nano(second)?s$", "seconds", best)
        if seconds != best and seconds in found:  # Firestore and protocol buffers keep a time in two parts
            return f"{quoted(seconds)} + coalesce({quoted(best)}, '0') / 1e9"
        return best

    def time_unit(self) -> str | None:
        values = self._values(self.keys["time"])
        if time_formats.is_clock(values, None) or time_formats.are_times_of_day(values):
            return None
        times = casts.numbers(values)[0]
        if not (times > DAY / 2).any() or not time_formats.are_milliseconds(times, self._session_codes()):
            return None
        logger.warning(
            "The times in %s have no unit, and are read as milliseconds: as seconds, most sessions would "
            'last over 12 hours. If they do, set time_unit = "s" under [log].',
            self.keys["time"],
        )
        return "ms"

    def handle_restarts(self) -> None:
        """Sets the session or order if the time restarts in each file or level, which sorting would mix."""
        values = self._values(self.keys["time"])
        if self.keys["order"] is not None or time_formats.is_clock(values, self.keys["time_unit"]):
            return
        sessions = self._session_codes()
        order = np.argsort(sessions, kind="stable")
        time = casts.seconds(values)[0][order]
        restarts = (np.diff(time) < 0) & (np.diff(sessions[order]) == 0)
        if not restarts.any():
            return
        if np.nanmax(time) < DAY and (np.diff(time)[restarts] < -DAY / 2).all():
            self.keys["order"] = POSITION  # times of day, in play that goes on past midnight
            return
        file = self.sample.columns[POSITION].cast(pa.int64()).to_numpy()[order] >> ROW_BITS
        event = self._codes(self.keys["event"])[order]
        if 1 < _distinct_rows(file) == _distinct_rows(event) == _distinct_rows(file, event):
            return  # a file for each kind of event: these do interleave
        at_file = restarts & (np.diff(file) != 0)
        at_segment = restarts & (np.diff(self._codes(self.keys["segment"])[order]) != 0)
        nearly_all = _NEARLY_ALL * restarts.sum()
        if at_file.sum() >= nearly_all and self.keys["session"] is None:
            names = [name for name in ("file.folder", "file.stem") if name != self.keys["player"]]
            parts = [name for name in names if np.diff(self._codes(name)[order])[at_file].any()]
            self.keys["session"] = parts[0] if len(parts) == 1 else parts or None
        elif (at_file | at_segment).sum() >= nearly_all and restarts.mean() < _MAX_RESTARTS:
            self.keys["order"] = POSITION

    def order(self) -> str | list[str] | None:
        """Finds a counter that numbers each session's events. Beside a time, it only breaks ties."""
        sessions, time = self._session_codes(), self.keys["time"]
        if time and not isinstance(time, str):
            return None
        for name in self._candidates("order"):
            numbers, bad = casts.numbers(self._values(name))
            is_filled = bad is None and np.isnan(numbers).mean() <= _MAX_COUNTER_MISSING
            if is_filled and _distinct_rows(sessions, numbers) >= _MIN_COUNTER_DISTINCT * len(sessions):
                return [time, name] if time else name
        return None

    def id(self) -> str | None:
        """Finds a column that is nearly unique, and repeats only where the whole event does."""
        event = [self._codes(self.keys[key]) for key in ("session", "event", "time")]
        for name in self._candidates("id"):
            values, ids = self._values(name), self._codes(name)
            given = ids >= 0
            distinct = _distinct_rows(ids[given])
            opaque = folded(name) != "id" or pc.min(pc.utf8_length(values)).as_py() >= _MIN_ID_LENGTH
            unique = distinct > given.sum() * (_MIN_DISTINCT_IDS if self.keys["time"] else _NEARLY_ALL)
            if opaque and unique and distinct == _distinct_rows(*(codes[given] for codes in (ids, *event))):
                return name
        return None

    def _unused(self) -> list[str]:
        mapper = Mapper(LogMapping(**self.keys), self.sample.known)
        used = {folded(part) for parts in mapper.keys.values() for part in parts if isinstance(part, str)}
        return [name for name in self.sample.names if folded(name) not in used]

    def _candidates(self, key: str, besides: tuple[str, ...] = ()) -> list[str]:
        found = [name for name in candidates(key, self._unused()) if folded(name) not in besides]
        # Marker events may be all that names a level, but the other keys are on every event.
        least = 1 if key == "segment" else self.sample.size / 2
        columns = self.sample.columns
        filled = {name: len(casts.coded(columns[name], casts.as_id).drop_null()) for name in found}
        # A column at the top level is the player's even if mostly blank: that is for the user to hear of.
        sparse = [name for name in found if key in ("player", "event") and "." not in name and filled[name]]
        return [name for name in found if filled[name] >= least] or sparse

    def _values(self, key: ColumnSpec) -> pa.Array:
        return self.sample.values(key, self.keys["columns"])

    def _distinct(self, name: str) -> int:
        return len(self._values(name).drop_null().unique())

    def _codes(self, key: ColumnSpec) -> Ints:
        """Numbers a key's values. A missing value is -1, as are all if the key is not set."""
        if not key:
            return np.full(self.sample.size, -1)
        return np.asarray(self._values(key).dictionary_encode().indices.fill_null(-1), np.int64)

    def _session_codes(self) -> Ints:
        return self._codes(self.keys["player"]) * (self.sample.size + 2) + self._codes(self.keys["session"])


def _are_levels(names: set[str]) -> bool:
    pattern = r"(?i)(level|lvl|stage|episode|ep|mission|chapter|round|puzzle)[ _-]?\d+"
    return len(names) > 1 and all(re.fullmatch(pattern, name) for name in names)


def _distinct_rows(*columns: Any) -> int:
    names = [str(index) for index in range(len(columns))]
    return len(pa.table(list(columns), names=names).group_by(names, use_threads=False).aggregate([]))


def _are_iris(values: pa.Array) -> bool:
    return bool(pc.match_substring_regex(values, r"^https?://").true_count > _NEARLY_ALL * len(values))
