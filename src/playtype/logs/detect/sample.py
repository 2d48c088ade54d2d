"""A bounded sample of a log, from which its columns are recognised. No value's type is taken from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from playtype.events.field_paths import find, routes
from playtype.logs import casts
from playtype.logs.formats.source import INTERNAL, Source
from playtype.logs.formats.summary_rows import events_only
from playtype.logs.mapping import payloads
from playtype.logs.mapping.mapper import FILE_FIELDS, POSITION, Mapper
from playtype.logs.mapping.positions import file_fields, merged, placed
from playtype.study.schema import ColumnSpec as Key
from playtype.study.schema import LogMapping

_ROWS = 30_000
_FILES = 200
_BYTES = 32 << 20


@dataclass(frozen=True)
class FieldSample:
    """What a sample of the log shows of one field."""

    numeric: bool
    """Whether it has values, and all of them are numbers (or true and false, or durations)."""
    distinct: int
    examples: tuple[str, ...]
    """Up to 20 of its values, the commonest first."""
    count: int = 0
    """How many of the sampled events have it."""
    share: float = 0.0
    """The same as a share of the sampled events."""
    low: float | None = None
    high: float | None = None
    """The least and greatest value of a numeric field."""

    @classmethod
    def of(cls, values: pa.Array) -> "FieldSample":
        coded = casts.coded(values)
        counts = np.bincount(coded.indices.drop_null().to_numpy(), minlength=len(coded.dictionary))
        names = coded.dictionary.take(np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)])
        numbers, bad = casts.numbers(names[:20])
        if bad is None:
            numbers, bad = casts.numbers(names)
        numbers = numbers[~np.isnan(numbers)]
        numeric = bad is None and len(numbers) > 0
        low, high = (float(numbers.min()), float(numbers.max())) if numeric else (None, None)
        count = int(counts.sum())
        return cls(
            numeric, len(names), tuple(names[:20].to_pylist()), count, count / max(len(values), 1), low, high
        )


class Sample:
    """The first rows of files from all through the log: the whole of a small one."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self._values: dict[str, pa.Array] = {}
        self.whole: dict[int, list[pa.Table]] = {}
        """The tables of the sources that were read to their end, which need not be parsed again."""
        # Neighbours are taken together, since they may be one player's.
        firsts = np.linspace(0, len(sources) - 1, _FILES // 4).astype(int)
        spread = {min(first + next_to, len(sources) - 1) for first in firsts.tolist() for next_to in range(4)}
        chosen = sorted(spread) if len(sources) > _FILES else list(range(len(sources)))
        tables: list[pa.Table] = []
        rows, size = _ROWS, _BYTES
        for done, number in enumerate(chosen):
            left = len(chosen) - done
            start = self._start(number, rows // left, size // left)
            tables += [placed(table, number, file_fields(sources[number])) for table in start]
            rows -= sum(map(len, start))
        self.complete = len(self.whole) == len(sources)
        self.tables = [table for table in merged(tables) if len(table)]
        self.size = sum(map(len, self.tables))

    def _start(self, number: int, rows: int, size: int) -> list[pa.Table]:
        tables: list[pa.Table] = []
        for table in events_only(self.sources[number], self.sources[number].preview()):
            tables.append(table.slice(0, rows))
            rows, size = rows - len(table), size - table.get_total_buffer_size()
            if rows < 0 or size < 0:
                return tables
        self.whole[number] = tables
        return tables

    @cached_property
    def columns(self) -> dict[str, pa.Array]:
        """Each field's values as they came, by its dotted name."""
        parts = [payloads.extract_all(table) for table in self.tables]
        if len(parts) == 1:
            return parts[0]
        return {
            name: pa.concat_arrays(
                [
                    casts.spelled(part[name]) if name in part else pa.nulls(len(table), pa.string())
                    for part, table in zip(parts, self.tables, strict=True)
                ]
            )
            for name in dict.fromkeys(name for part in parts for name in part)
        }

    @cached_property
    def names(self) -> list[str]:
        """The log's own fields."""
        return [name for name in self.columns if name not in FILE_FIELDS]

    @cached_property
    def known(self) -> list[str]:
        """Every name that a mapping can use: the fields, what holds them, and the file's."""
        holders = [name.rsplit(".", up)[0] for name in self.names for up in range(1, name.count(".") + 1)]
        tops = [name for table in self.tables for name in table.column_names if name not in INTERNAL]
        return list(dict.fromkeys([*self.columns, *holders, *tops, POSITION]))

    def has(self, name: str) -> bool:
        return bool(find(name, self.known)) or (
            bool(routes(name, self.known))
            and any(name in payloads.extract(table, [name]).values for table in self.tables)
        )

    def values(self, key: Key, made: dict[str, str | list[str]] | None = None) -> pa.Array:
        """A key of a mapping for each sampled row, as clean text."""
        asked = repr((key, made or {}))
        if asked not in self._values:
            if isinstance(key, str) and key in self.columns and key not in (made or {}):
                parts = [self.columns[key]]
            else:
                mapper = Mapper(LogMapping(time=key, columns=made or {}), self.known)
                parts = [mapper.values("time", table) for table in self.tables]
            self._values[asked] = pa.concat_arrays([casts.texts(part, casts.as_name) for part in parts])
        return self._values[asked]
