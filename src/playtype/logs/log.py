"""Opening a log: finding its files, resolving its mapping, and reading the fields that a study needs."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from playtype.common.errors import PlaytypeError
from playtype.common.progress import Advance, logger, working
from playtype.events.field_paths import UnknownField, find, listing, no_such, routes
from playtype.events.presets import PRESETS
from playtype.logs import casts
from playtype.logs.detect import time_formats
from playtype.logs.detect.column_roles import CONSTANT_EVENT, resolve
from playtype.logs.detect.log_files import check_columns, select_logs
from playtype.logs.detect.sample import Sample, is_numeric
from playtype.logs.formats.files import find_files
from playtype.logs.formats.frames import Frame
from playtype.logs.formats.header import is_unnamed
from playtype.logs.formats.source import INTERNAL, Source, TextSource
from playtype.logs.formats.summary_rows import events_only
from playtype.logs.mapping.mapper import KEYS, Mapper, as_list
from playtype.logs.mapping.positions import add_positions, file_fields, merge_small
from playtype.logs.stored_events import Events
from playtype.study.schema import LogMapping

_ROUNDED = r"^\d[.,]\d{1,5}E\+[1-9]\d$"  # as a spreadsheet writes a long number: 7.65612E+16
_CHECKED_FOR_ROUNDING = 2_000  # values of each column


def open_log(source: Any, mapping: LogMapping, *, ignore: Iterable[str | Path] = ()) -> "Log":
    """Opens paths, folders and globs, or one data frame, reading no more than a sample.

    The files in ``ignore``, such as the players table, are passed over.

    >>> open_log([{"user_id": "ann", "action": "jump"}], LogMapping()).mapping.player
    'user_id'
    """
    places = [source] if isinstance(source, str | os.PathLike) else source
    if not isinstance(places, list | tuple) or any(isinstance(place, dict) for place in places):
        return Log([Frame(source)], mapping)
    if not places:
        raise PlaytypeError("No logs are given. Name files, folders or globs, or set files under [log].")
    sources, skipped = select_logs(find_files(places, ignore), mapping)
    if any(isinstance(log, TextSource) and log.file.encoding == "cp1252" for log in sources):
        fix = "If names look garbled, save it as UTF-8."
        logger.info(f"Text that is not UTF-8 is read as Windows-1252. {fix}")
    for reason, files in skipped.items():
        if files:
            logger.warning("Skipped as %s: %s", reason, listing(map(str, files), 10))
    return Log(sources, mapping)


def _required_fields(mapper: Mapper) -> list[str]:
    return [name for name in (*mapper.numbers, *mapper.texts) if mapper.field(name) == [name]]


class Log:
    """A log whose mapping is complete and checked."""

    def __init__(self, sources: Sequence[Source], mapping: LogMapping) -> None:
        self.files = list(dict.fromkeys(source.file.path for source in sources if source.file))
        self._sources = sources
        self._sample = Sample(sources)
        if not self._sample.size:
            raise PlaytypeError(f"There are no events in {self}: the log is empty.")
        given = LogMapping(**{name: getattr(mapping, name) for name in LogMapping.model_fields})
        self._check_mapping(given)
        self.mapping = resolve(given, self._sample)
        if not given.event and self.mapping.event == CONSTANT_EVENT:
            self._check_header()
        for key in ("player", "event"):
            if not getattr(self.mapping, key):
                constant = f"\"'{key}'\""
                raise PlaytypeError(f"[log] {key} is empty. Name a column, or a constant such as {constant}.")
        check_columns(sources, self.mapper())
        self._check_digits()
        time = self.mapping.time and self._sample.values(self.mapping.time, self.mapping.columns)
        self.clock = bool(time) and time_formats.is_clock(time, self.mapping.time_unit)
        """Whether its times are dates, by which sessions can be ordered."""
        self._announce(given)

    def __str__(self) -> str:
        return listing(map(str, self._sources), 3)

    def mapper(
        self, numbers: Iterable[str] = (), texts: Iterable[str] = (), optional: Iterable[str] = ()
    ) -> Mapper:
        """Returns the step that turns this log's raw tables into events."""
        return Mapper(self.mapping, self._sample.known, numbers, texts, optional)

    def fields(self) -> dict[str, bool]:
        """Tells, for each field that has values in the sample and is not mapped, whether it is numeric."""
        mapper, sample = self.mapper(), self._sample
        used = {find(name, sample.names) for name in mapper.inputs}
        used |= {part for parts in mapper.keys.values() for part in parts if isinstance(part, str)}
        columns = {name: sample.columns[name] for name in sample.names if not is_unnamed(name)}
        columns |= {name: sample.values(name, self.mapping.columns) for name in self.mapping.columns}
        coded = {name: casts.coded(values) for name, values in columns.items() if name not in used}
        distinct = {name: values.unique().drop_null().dictionary_decode() for name, values in coded.items()}
        return {name: is_numeric(values) for name, values in distinct.items() if len(values)}

    def read(
        self, numbers: Iterable[str] = (), texts: Iterable[str] = (), optional: Iterable[str] = ()
    ) -> Events:
        """Reads the log with these fields as numbers and as text.

        An ``optional`` field is read as a number too, but a value that is none costs no event: the field is
        listed in ``Events.unusable``.
        """
        mapper = self.mapper(numbers, texts, optional)
        for name in _required_fields(mapper):
            if name not in mapper.derived and not self._may_have(name):
                raise self._unknown(name)
        events = Events(self._sources, mapper, self.clock)
        try:
            total = len(self._sources) if len(self._sources) > 1 else None
            with working("Reading the log", total) as advance:
                events.load(merge_small(self._tables(mapper, advance)))
            self.check_seen(mapper, events.seen)
            with working("Putting events in order"):
                events.arrange()
        except BaseException:
            events.close()
            raise
        return events

    def check_seen(self, mapper: Mapper, seen: set[str]) -> None:
        """Refuses a required field or a mapped column that is not among those ``seen`` in the whole log."""
        for name in _required_fields(mapper):
            inputs = mapper.inputs_of([name])
            if inputs and seen.isdisjoint(inputs):
                raise self._unknown(inputs[0])
        self._check_mapping(self.mapping, seen)

    def _tables(self, mapper: Mapper, advance: Advance) -> Iterator[pa.Table]:
        for number, source in enumerate(self._sources):
            constants = file_fields(source)
            constants = {name: constants[name] for name in mapper.pick(list(constants))}
            for table in self._sample.whole.get(number) or events_only(source, source.tables(mapper.pick)):
                needed = {*mapper.pick(table.column_names), *INTERNAL}
                names = [name for name in table.column_names if name in needed]
                if len(table):
                    yield add_positions(table.select(names), number, constants)
            advance(1)

    def _may_have(self, name: str) -> bool:
        """Tells whether a field is in the sample, or could be in the rest of the log."""
        if self._sample.has(name):
            return True
        could_hold = (not source.has_header or routes(name, source.columns()) for source in self._sources)
        return not self._sample.complete and any(could_hold)

    def _unknown(self, name: str) -> UnknownField:
        choices = [*self._sample.names, *self.mapping.columns]
        if self._sample.has(name):
            return UnknownField(f"No event in {self} has a value for {name!r}: it is always empty.", name)
        return UnknownField(f"No event in {self} has a field {name!r}.{no_such(name, choices)}", name)

    def _check_mapping(self, mapping: LogMapping, seen: set[str] | None = None) -> None:
        """Refuses a mapping that names a column which is not there. A preset's columns need not all be.

        A column that may come after the sample passes, until the fields ``seen`` in the whole log are given.
        """
        mapper = Mapper(mapping, self._sample.known)
        preset = PRESETS.get(mapping.format or "")
        optional = Mapper(preset.mapping).inputs if preset else []
        uses = [(f"the field {name}", parts, name) for name, parts in mapper.derived.items()]
        uses += [(key, parts, "") for key, parts in mapper.keys.items()]
        for key, parts, derived in uses:
            for name in mapper.inputs_of(parts, derived):
                if name in optional or self._sample.has(name):
                    continue
                on_every_event = key in ("player", "event", "time") and parts == [name]  # so in the sample
                never_seen = seen is not None and not derived and name not in seen
                if on_every_event or never_seen or not self._may_have(name):
                    hint = no_such(name, self._sample.names)
                    raise PlaytypeError(f"{self} has no column {name!r}, which is given for {key}.{hint}")

    def _check_digits(self) -> None:
        """Refuses long numbers that a spreadsheet has rounded, which would merge players or moments."""
        for key in ("player", "session", "time"):
            column = getattr(self.mapping, key)
            if column:
                values = self._sample.values(column, self.mapping.columns)[:_CHECKED_FOR_ROUNDING]
                rounded = values.filter(pc.match_substring_regex(values, _ROUNDED))
                if len(rounded):
                    raise PlaytypeError(
                        f"In {self}, a spreadsheet has rounded the {key} in {column!r}, as in {rounded[0]}. "
                        "Different ones now look the same, so use the original export."
                    )

    def _check_header(self) -> None:
        names = self._sample.names
        if len(names) == 1 and self.mapping.player != names[0]:
            raise PlaytypeError(
                f"{self} has a single column, {names[0][:80]!r}. A log is a table with a header, whose cells "
                "are parted by commas, semicolons, tabs or bars; or JSON, XML or Parquet."
            )
        if any(re.fullmatch(r"\d[\d.:TZ /+-]*", name) for name in names):
            row = listing(names, 8)
            raise PlaytypeError(f"{self} has no header: its first row is {row}. Add column names above it.")

    def _announce(self, given: LogMapping) -> None:
        chosen = [
            f"{key} = {' + '.join(as_list(getattr(self.mapping, key)))}"
            for key in ("format", *KEYS, "time_unit")
            if getattr(self.mapping, key) and getattr(self.mapping, key) != getattr(given, key)
        ]
        if chosen:
            logger.info("Reading with %s", "; ".join(chosen))
        columns = f"The columns are: {listing(self._sample.names)}."
        if not given.event and self.mapping.event == CONSTANT_EVENT:
            fix = f"Name it with --event; or, if each row is a player, use --table. {columns}"
            logger.warning(f"No column looks like the event's name, so all events are alike. {fix}")
        if not given.player and self.mapping.player == "file.stem" and len(self._sources) == 1:
            fix = f"Name it with --player. {columns}"
            logger.warning(f"No column looks like the player's id, so the file is one player. {fix}")
