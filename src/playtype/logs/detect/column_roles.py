"""Filling in the keys that a mapping leaves out, from a preset or from the usual column names."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playtype.common.errors import PlaytypeError, did_you_mean
from playtype.common.progress import logger
from playtype.events.column_names import candidates
from playtype.events.field_paths import folded, listing, quoted
from playtype.events.presets import PRESETS
from playtype.logs import casts
from playtype.logs.detect import time_formats
from playtype.logs.detect.sample import Sample
from playtype.logs.mapping.mapper import KEYS, POSITION, Mapper
from playtype.logs.mapping.positions import ROW_BITS
from playtype.study.schema import LogMapping


def resolve(given: LogMapping, sample: Sample) -> LogMapping:
    """The whole mapping. A key that is given is kept, and an empty one means that the log has none."""
    keys = {name: getattr(given, name) for name in LogMapping.model_fields}
    guess = _Guess(sample, keys)
    guess.preset()
    for step in (guess.player, guess.session, guess.event, guess.segment, guess.time, guess.order, guess.id):
        if keys[step.__name__] is None:
            keys[step.__name__] = step()
        if step == guess.time and keys["time"]:
            keys["time"], keys["time_unit"] = time_formats.settle(
                keys["time"], keys["time_unit"], given.columns, sample
            )
            keys["time_unit"] = keys["time_unit"] or guess.time_unit()
            guess.restarts()
    return LogMapping(**keys)


class _Guess:
    def __init__(self, sample: Sample, keys: dict[str, Any]) -> None:
        self.sample, self.keys = sample, keys

    def preset(self) -> None:
        name = self.keys["format"]
        if name is None:
            fitting = (
                name for name, preset in PRESETS.items() if all(map(self.sample.has, preset.signature))
            )
            name = next(fitting, None)
        elif (name := folded(name)) not in PRESETS:
            raise PlaytypeError(
                f"[log] format = {self.keys['format']!r} is not a preset.{did_you_mean(name, PRESETS)} "
                f"The presets are: {listing(PRESETS)}. The kind of file needs no setting."
            )
        if name is None:
            return
        self.keys["format"], preset = name, PRESETS[name].mapping
        if self.keys["time"] is None:
            self.keys["time_unit"] = self.keys["time_unit"] or preset.time_unit
        for key in KEYS:
            if self.keys[key] is None and (value := getattr(preset, key)):
                # What the sample lacks may come later in the log, unless another column stands in for it.
                later = not self.sample.complete and not self._candidates(key)
                if key in ("player", "event") or later or self._values(value).drop_null():
                    self.keys[key] = value

    def player(self) -> Any:
        files = [source.file.plain for source in self.sample.sources if source.file]
        found = self._candidates("player")
        if not found and not self._has_a_file_each():
            bare = [name for name in self._unused() if folded(name) in ("id", "key")]
            found = [name for name in bare if self._distinct(name) <= self.sample.size / 4]
            found += self._candidates("session", besides=("game", "gamename"))
        if found:
            return found[0]
        if not files:
            raise PlaytypeError(
                f"No column looks like the player's id. Name it with player=. The columns are: "
                f"{listing(self.sample.names)}."
            )
        stems, folders = {path.stem for path in files}, {path.parent.name for path in files}
        by_folder = len(folders) > 1 and (_are_levels(stems) or len(stems) < min(len(folders), len(files)))
        return "file.folder" if by_folder and not _are_levels(folders) else "file.stem"

    def _has_a_file_each(self) -> bool:
        """Whether there are several files, none named as a day's or a batch's part of one log is."""
        stems = [source.file.plain.stem for source in self.sample.sources if source.file]
        part = r"(?i).*(part|events?|export|data|batch|chunk|20\d\d.?\d\d.?\d\d)[\W_\d]*"
        if len(stems) < 2 or all(re.fullmatch(part, stem) for stem in stems) or _are_levels(set(stems)):
            return False
        # Many sessions in a file, with nothing to say whose they are, are more likely many players'.
        return all(self._distinct(name) <= 10 * len(stems) for name in self._candidates("session")[:1])

    def session(self) -> str | None:
        return next(iter(self._candidates("session")), None)

    def event(self) -> Any:
        for name in self._candidates("event"):
            values = self._values(name).drop_null()
            numeric = casts.numbers(values[:100])[1] is None
            plain = folded(name) in ("event", "eventname", "eventtype", "action")
            coded = folded(name).startswith(("event", "action", "type"))
            # An "event_id" may say which kind of event this is, or which event.
            few = self._distinct(name) <= max(len(values) / 2, 0 if folded(name).endswith("id") else 20)
            if plain or (few and (coded or not numeric)):
                return self._statement(name) if _are_iris(values) else name
        return "'event'"

    def _statement(self, verb: str) -> Any:
        """Flattened xAPI: the verb and its object, by their last parts."""
        objects = [name for name in self._unused() if folded(name) in ("object", "objectid", "objecttype")]
        parts = [verb, *(name for name in objects[:1] if _are_iris(self._values(name).drop_null()))]
        names = [f"last_part({quoted(name)})" for name in parts]
        return names if len(names) > 1 else names[0]

    def segment(self) -> str | None:
        for name in self._candidates("segment"):
            if not pc.match_substring_regex(
                self._values(name), "(?i)^(info|debug)$"
            ).true_count:  # a logger's level
                return name
        files = [source.file.plain for source in self.sample.sources if source.file]
        places = {
            "file.stem": {path.stem for path in files},
            "file.folder": {path.parent.name for path in files},
        }
        return next(
            (key for key, names in places.items() if _are_levels(names) and key != self.keys["player"]), None
        )

    def time(self) -> Any:
        found = {name: self._values(name).drop_null() for name in self._candidates("time")}
        days = [name for name, values in found.items() if time_formats.are_days(values)]
        finer = [
            name for name, values in found.items() if name not in days and not time_formats.are_words(values)
        ]
        if days and finer and time_formats.are_times_of_day(found[finer[0]]):
            return [days[0], finer[0]]
        # Firestore and protocol buffers keep a time in two parts.
        for name in finer[:1]:
            if (whole := re.sub(r"nano(second)?s$", "seconds", name)) != name and whole in found:
                return f"{quoted(whole)} + coalesce({quoted(name)}, '0') / 1e9"
        return next(iter(finer or days or found), None)

    def time_unit(self) -> str | None:
        values = self._values(self.keys["time"])
        if time_formats.is_clock(values, None) or time_formats.are_times_of_day(values):
            return None
        times = casts.numbers(values)[0]
        if not (times > time_formats.DAY / 2).any() or not time_formats.are_milliseconds(times, self._runs()):
            return None
        logger.warning(
            "The times in %s have no unit, and are read as milliseconds: as seconds, most sessions would "
            'last over 12 hours. If they do, set time_unit = "s" under [log].',
            self.keys["time"],
        )
        return "ms"

    def restarts(self) -> None:
        """Where a stopwatch starts again in each file or level, sorting by it would shuffle them together."""
        if self.keys["order"] is not None or time_formats.is_clock(
            self._values(self.keys["time"]), self.keys["time_unit"]
        ):
            return
        order = np.argsort(run := self._runs(), kind="stable")
        time = casts.seconds(self._values(self.keys["time"]))[0][order]
        back = (np.diff(time) < 0) & (np.diff(run[order]) == 0)
        if not back.any():
            return
        if np.nanmax(time) < time_formats.DAY and (np.diff(time)[back] < -time_formats.DAY / 2).all():
            self.keys["order"] = POSITION  # times of day, in play that goes on past midnight
            return
        file = self.sample.columns[POSITION].cast(pa.int64()).to_numpy()[order] >> ROW_BITS
        event = _codes(self._values(self.keys["event"]))[order]
        if 1 < _distinct_rows(file) == _distinct_rows(event) == _distinct_rows(file, event):
            return  # a file for each kind of event: these do interleave
        new_file = np.diff(file) != 0
        new_segment = (
            np.diff(_codes(self._values(self.keys["segment"]))[order]) != 0 if self.keys["segment"] else False
        )
        if (back & new_file).sum() >= 0.9 * back.sum() and self.keys["session"] is None:
            names = (name for name in ("file.stem", "file.folder") if name != self.keys["player"])
            parts = [
                name for name in names if np.diff(_codes(self._values(name))[order])[back & new_file].any()
            ]
            self.keys["session"] = parts[0] if len(parts) == 1 else parts[::-1] or None
        elif (back & (new_file | new_segment)).sum() >= 0.9 * back.sum() and back.mean() < 0.3:
            self.keys["order"] = POSITION

    def order(self) -> Any:
        """A counter that numbers each session's events. Beside a time, it only breaks ties."""
        run = self._runs()
        for name in self._candidates("order"):
            numbers, bad = casts.numbers(self._values(name))
            if (
                bad is None
                and not np.isnan(numbers).mean() > 0.01
                and _distinct_rows(run, numbers) >= 0.95 * len(run)
            ):
                time = self.keys["time"]
                return name if not time else [time, name] if isinstance(time, str) else None
        return None

    def id(self) -> str | None:
        """A column that is nearly unique, and repeats only where the whole event does."""
        same = [
            _codes(self._values(self.keys[key])) for key in ("session", "event", "time") if self.keys[key]
        ]
        for name in self._candidates("id"):
            values = self._values(name)
            ids, given = _codes(values), np.asarray(values.is_valid())
            distinct = _distinct_rows(ids[given])
            # A small number may well count a session's events, or name a thing in the game.
            opaque = folded(name) != "id" or pc.min(pc.utf8_length(values)).as_py() >= 12
            unique = distinct > given.sum() * (1 / 3 if self.keys["time"] else 0.9)
            if opaque and unique and distinct == _distinct_rows(*(codes[given] for codes in (ids, *same))):
                return name
        return None

    def _unused(self) -> list[str]:
        mapper = Mapper(LogMapping(**self.keys), self.sample.known)
        used = {folded(part) for parts in mapper.keys.values() for part in parts if isinstance(part, str)}
        return [name for name in self.sample.names if folded(name) not in used]

    def _candidates(self, key: str, besides: tuple[str, ...] = ()) -> list[str]:
        found = [name for name in candidates(key, self._unused()) if folded(name) not in besides]
        # Marker events may be all that names a level, but the other keys are on every event.
        least = 0.5 * self.sample.size if key != "segment" else 1
        filled = {
            name: len(casts.coded(self.sample.columns[name], casts.as_id).drop_null()) for name in found
        }
        # A column at the top level is the player's even if mostly blank: that is for the user to hear of.
        sparse = [name for name in found if key in ("player", "event") and "." not in name and filled[name]]
        return [name for name in found if filled[name] >= least] or sparse

    def _values(self, key: Any) -> pa.Array:
        return self.sample.values(key, self.keys["columns"])

    def _distinct(self, name: str) -> int:
        return len(self._values(name).drop_null().unique())

    def _runs(self) -> Any:
        """A number for the session of each sampled event."""
        player, session = (
            _codes(self._values(self.keys[key])) if self.keys[key] else 0 for key in ("player", "session")
        )
        return player * (self.sample.size + 2) + session


def _are_levels(names: set[str]) -> bool:
    pattern = r"(?i)(level|lvl|stage|episode|ep|mission|chapter|round|puzzle)[ _-]?\d+"
    return len(names) > 1 and all(re.fullmatch(pattern, name) for name in names)


def _codes(values: pa.Array) -> Any:
    return values.dictionary_encode().indices.fill_null(-1).to_numpy().astype(np.int64)


def _distinct_rows(*columns: Any) -> int:
    names = [str(index) for index in range(len(columns))]
    return len(pa.table(list(columns), names=names).group_by(names, use_threads=False).aggregate([]))


def _are_iris(values: pa.Array) -> bool:
    return bool(pc.match_substring_regex(values, r"^https?://").true_count > 0.9 * len(values))
