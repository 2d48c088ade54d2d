"""The mapping as one step: a table of raw columns in, a table of events and the rows left out."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from playtype.common.arrays import Flags, Floats
from playtype.common.errors import PlaytypeError
from playtype.events.field_paths import find, no_such, routes
from playtype.events.presets import PRESETS
from playtype.logs import casts, limits, reasons, sql_engine
from playtype.logs.formats.source import FAULT
from playtype.logs.mapping import expressions, payloads
from playtype.logs.mapping.expressions import Expression, NotAnExpression
from playtype.logs.reasons import Reason
from playtype.study.schema import ColumnSpec, LogMapping

POSITION = "file.position"
"""A column of whole numbers that rise through the input. A raw table must have it."""
FILE_FIELDS = ("file.stem", "file.folder", "file.name", POSITION)
KEYS = ("player", "session", "segment", "event", "time", "order", "session_order", "id")

Part = str | Expression
"""A field's name, or an expression."""


@dataclass
class Mapped:
    """What the mapping made of one raw table."""

    events: pa.Table
    """``player``, ``session``, ``segment``, ``event``, ``time`` and ``position``; then ``id``, the parts of
    the orders, and ``number:NAME`` and ``text:NAME`` for the fields. Numbers are doubles, with NaN for
    missing, or else integers; text is dictionaries."""
    left_out: dict[Reason, NDArray[np.int64]]
    """The positions of the rows left out, by reason."""
    seen: set[str]
    """The fields that some row has."""
    unusable: set[str]
    """The optional fields with a value that is no number."""
    broken: int
    """Kept events whose optional fields are missing because their JSON is broken."""
    voided: NDArray[np.int64]
    """The ``id`` of each event that another withdraws."""


class Mapper:
    """A checked mapping and the fields to read. It can be pickled, and used on several threads."""

    def __init__(
        self,
        mapping: LogMapping,
        known: Collection[str] = (),
        numbers: Iterable[str] = (),
        texts: Iterable[str] = (),
        optional: Iterable[str] = (),
    ) -> None:
        """Parses the mapping. The log's ``known`` fields tell an oddly named column from an expression."""
        self.mapping, self._known = mapping, list(known)
        self.derived: dict[str, list[Part]] = {}  # the entries of [log.columns]
        self._growths: dict[str, float] = {}
        for name, source in mapping.columns.items():
            self.derived[name] = self._parts(f"columns.{name}", source)
            self._growths[name] = sum(map(self._growth, self.derived[name]))
        keys = {key: self._parts(key, getattr(mapping, key)) for key in KEYS}
        if mapping.format in PRESETS and keys["id"]:
            keys["voids"] = self._parts("format", PRESETS[mapping.format].voids)
        self.keys = {key: parts for key, parts in keys.items() if parts}
        self.numbers = [name for name in dict.fromkeys(numbers) if name != "time"]
        self.texts = [name for name in dict.fromkeys(texts) if name not in ("event", "segment")]
        self.optional = [name for name in dict.fromkeys(optional) if name not in (*self.numbers, "time")]
        asked = [part for name in (*self.numbers, *self.texts, *self.optional) for part in self.field(name)]
        self.inputs = self.inputs_of([*(part for parts in self.keys.values() for part in parts), *asked])

    def field(self, name: str) -> list[Part]:
        """Returns the parts that a name in the feature language stands for."""
        mapped = name in ("event", "segment", "time") or (name in self.keys and not find(name, self._known))
        return self.keys.get(name, [name]) if mapped and name not in self.derived else [name]

    def inputs_of(self, parts: Iterable[Part], before: str | None = None) -> list[str]:
        """Returns the raw fields behind some parts. A derived column sees only those ``before`` it."""
        found: list[str] = []
        for part in parts:
            if isinstance(part, Expression):
                found += self.inputs_of(part.fields, before)
            else:
                found += self.inputs_of(self.derived[part], part) if self.is_derived(part, before) else [part]
        return list(dict.fromkeys(found))

    def is_derived(self, name: str, before: str | None) -> bool:
        order = list(self.derived)
        return name in order[: order.index(before) if before else None]

    def pick(self, columns: Sequence[str]) -> list[str]:
        """Returns the raw columns that are needed, of those that a file has."""
        columns = tuple(columns)
        wanted = {key for name in self.inputs for key, _ in routes(name, columns)}
        return [column for column in columns if column in wanted]

    def map(self, table: pa.Table) -> Mapped:
        return _TableMapper(self, table).map()

    def values(self, key: str, table: pa.Table) -> pa.Array:
        """Returns one key of the mapping for every row, before any cast."""
        return _TableMapper(self, table).key(key)

    def _parts(self, key: str, source: ColumnSpec) -> list[Part]:
        parts = [self._part(key, text) for text in as_list(source) if text]
        limit = limits.EXPRESSION_GROWTH
        if sum(map(self._growth, parts)) > limit:
            raise PlaytypeError(f"[log] {key} could lengthen a text over {limit} times, the limit.")
        return parts

    def _part(self, key: str, text: str) -> Part:
        if text in self._known or text in self.derived or re.fullmatch(r"(?!\d)[\w$@]+(\.[\w$@]+)*", text):
            return text
        if re.fullmatch(r"[\w .-]+", text) and find(text, self._known):
            return text
        try:
            return expressions.parse(text, self._growth)
        except PlaytypeError as error:
            hint = no_such(text, self._known) if self._known and isinstance(error, NotAnExpression) else ""
            raise PlaytypeError(f"[log] {key} = {text[:200]!r}: {error}{hint}") from None

    def _growth(self, part: Part) -> float:
        return max(part.growth, 1) if isinstance(part, Expression) else self._growths.get(part, 1)


def as_list(source: ColumnSpec) -> list[str]:
    return [source] if isinstance(source, str) else source or []


class _TableMapper:
    """The mapping at work on one table."""

    def __init__(self, mapper: Mapper, table: pa.Table) -> None:
        self.mapper, self.table = mapper, table
        self.raw = payloads.extract(table, mapper.inputs)
        self.faults: dict[Reason, Flags] = {}  # the unusable rows; each counts under its first reason
        self._derived: dict[str, tuple[pa.Array, dict[Reason, Flags]]] = {}

    def map(self) -> Mapped:
        mapper = self.mapper
        self._flag_unreadable()
        columns = {**self._names(), **self._orders(), "position": casts.whole(self.table[POSITION])}
        for name in mapper.numbers:
            columns[f"number:{name}"], bad = self._numbers(name)
            self._flag(reasons.not_a_number(name), bad)
        for name in mapper.texts:
            columns[f"text:{name}"] = casts.coded(self.joined(mapper.field(name), name))
        voided = self._add_ids(columns)
        kept, left_out = self._split_faulty()
        unusable, broken = self._add_optional(columns, kept)
        events = pa.table(columns)
        seen = {name for name, values in self.raw.values.items() if values.null_count < len(values)}
        return Mapped(events.filter(kept) if left_out else events, left_out, seen, unusable, broken, voided)

    def joined(self, parts: Sequence[Part], label: str, before: str | None = None) -> pa.Array:
        """Returns the value of one part as it is, or of several joined, skipping the missing ones."""
        values = [self._value(part, label, before) for part in parts]
        if len(values) < 2:
            return values[0] if values else pa.nulls(len(self.table), pa.string())
        joined, *others = (casts.coded(value, casts.as_name).dictionary_decode() for value in values)
        for other in others:
            both = pc.binary_join_element_wise(joined, other, " " if label == "time" else "-")
            joined = pc.coalesce(both, joined, other)
        return joined

    def _value(self, part: Part, label: str, before: str | None) -> pa.Array:
        if isinstance(part, Expression):
            inputs = {name: self._value(name, label, before) for name in part.fields}
            values, failed = part.evaluate(inputs, len(self.table))
            self._flag(Reason(f"{label} cannot be worked out"), failed)
            return values
        if self.mapper.is_derived(part, before):
            if part not in self._derived:  # its faults are kept with it, to be flagged again at each use
                outer_faults, self.faults = self.faults, {}
                values = self.joined(self.mapper.derived[part], part, part)
                self._derived[part] = values, self.faults
                self.faults = outer_faults
            values, faults = self._derived[part]
            for reason, rows in faults.items():
                self._flag(reason, rows)
            return values
        self._flag(reasons.BROKEN_PAYLOAD, self.raw.broken.get(part))
        found = self.raw.values.get(part)
        return pa.nulls(len(self.table), pa.string()) if found is None else found

    def _flag(self, reason: Reason, rows: Flags | None) -> None:
        if rows is not None:
            self.faults[reason] = self.faults.get(reason, False) | rows

    def _flag_unreadable(self) -> None:
        if FAULT in self.table.column_names:
            faults = casts.whole(self.table[FAULT])
            for fault in faults.drop_null().unique().to_pylist():
                self._flag(reasons.of_fault(fault), casts.flags(pc.equal(faults, fault)))
        self._flag(reasons.NOT_JSON, self.raw.unreadable)

    def key(self, key: str) -> pa.Array:
        return self.joined(self.mapper.keys.get(key, []), key)

    def _numbers(self, name: str) -> tuple[pa.Array | Floats, Flags | None]:
        values = self.joined(self.mapper.field(name), name)
        return (values, None) if _needs_no_cast(values) else casts.numbers(values)

    def _names(self) -> dict[str, pa.Array]:
        columns = {}
        for key in ("player", "event", "session", "segment"):
            clean = casts.as_id if key in ("player", "session") else casts.as_name
            columns[key] = casts.coded(self.key(key), clean)
            if key in ("player", "event") and columns[key].null_count:
                reason = reasons.bad_key(key, getattr(self.mapper.mapping, key))
                self._flag(reason, np.asarray(columns[key].is_null()))
        return columns

    def _orders(self) -> dict[str, pa.Array]:
        time, bad = casts.times(self.key("time"), self.mapper.mapping.time_unit)
        self._flag(reasons.bad_key("time", self.mapper.mapping.time), bad)
        columns = {"time": time}
        for key in ("order", "session_order"):
            for index, part in enumerate(self.mapper.keys.get(key, [])):
                name = f"{key}:{index}"
                if [part] == self.mapper.keys.get("time"):
                    columns[name] = time
                    continue
                values = self._value(part, key, None)
                columns[name], is_word = (values, None) if _needs_no_cast(values) else casts.seconds(values)
                words = pa.nulls(len(values), pa.string())
                if is_word is not None:  # a value that is no number is compared as text
                    words = pc.if_else(is_word, casts.spelled(values), None)
                columns[f"{name}:text"] = casts.coded(words)
        return columns

    def _add_ids(self, columns: dict[str, pa.Array]) -> NDArray[np.int64]:
        """Adds the column of ids, as 63-bit digests with 0 for none, and returns those that are voided."""
        if "id" in self.mapper.keys:
            columns["id"] = _digests(self.key("id"))
        if "voids" not in self.mapper.keys:
            return np.empty(0, np.int64)
        voids = _digests(self.key("voids"))
        self._flag(reasons.VOIDS, voids > 0)
        return voids[voids > 0]

    def _split_faulty(self) -> tuple[Flags, dict[Reason, NDArray[np.int64]]]:
        kept, left_out = np.ones(len(self.table), bool), {}
        for reason, faulty in self.faults.items():
            rows = faulty & kept
            if rows.any():
                left_out[reason] = self.table[POSITION].to_numpy()[rows]
                kept &= ~rows
        return kept, left_out

    def _add_optional(self, columns: dict[str, pa.Array], kept: Flags) -> tuple[set[str], int]:
        """Adds the optional fields. Returns the unusable ones, and how many kept events have broken JSON."""
        unusable, broken = set(), np.zeros(len(kept), bool)
        for name in self.mapper.optional:
            self.faults = {}
            columns[f"number:{name}"], bad = self._numbers(name)
            broken |= self.faults.pop(reasons.BROKEN_PAYLOAD, False)
            if any(rows is not None and (rows & kept).any() for rows in (bad, *self.faults.values())):
                unusable.add(name)
        return unusable, int((broken & kept).sum())


def _needs_no_cast(values: pa.Array) -> bool:
    return bool(pa.types.is_integer(values.type) and not values.null_count)


def _digests(ids: pa.Array) -> NDArray[np.int64]:
    sql = "select coalesce(md5_number_lower(x) >> 1, 0)::bigint from given"
    return np.asarray(sql_engine.select(sql, {"x": casts.texts(ids, casts.as_id)})[0])
