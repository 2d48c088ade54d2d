"""A bounded sample of a log, from which its columns are recognised. No value's type is taken from it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from playtype.events.field_paths import find, routes
from playtype.logs import casts
from playtype.logs.formats.source import INTERNAL, Source
from playtype.logs.formats.summary_rows import events_only
from playtype.logs.mapping import payloads
from playtype.logs.mapping.mapper import FILE_FIELDS, POSITION, Mapper
from playtype.logs.mapping.positions import add_positions, file_fields, merge_small
from playtype.study.schema import ColumnSpec, LogMapping

_ROWS, _FILES, _BYTES = 30_000, 200, 32 << 20  # the most that a sample takes
_NEIGHBOURS = 4  # files that are taken together, since they may be one player's


def is_numeric(distinct: pa.Array) -> bool:
    """Tells whether a field has values, and all of them are numbers (or true and false, or durations)."""
    if casts.numbers(distinct[:20])[1] is not None:  # a few values spare parsing a whole column of text
        return False
    numbers, bad = casts.numbers(distinct)
    return bad is None and not np.isnan(numbers).all()


class Sample:
    """The first rows of files from all through the log: the whole of a small one."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self._values: dict[str, pa.Array] = {}
        self.whole: dict[int, list[pa.Table]] = {}
        """The tables of the sources that were read to their end, which need not be parsed again."""
        chosen = list(range(len(sources)))
        if len(sources) > _FILES:
            firsts = np.linspace(0, len(sources) - 1, _FILES // _NEIGHBOURS).astype(int)
            chosen = sorted({number for first in firsts for number in chosen[first : first + _NEIGHBOURS]})
        tables: list[pa.Table] = []
        rows = _ROWS
        for done, number in enumerate(chosen):
            left = len(chosen) - done
            start = self._read_start(number, rows // left, _BYTES // left)
            tables += [add_positions(table, number, file_fields(sources[number])) for table in start]
            rows -= sum(map(len, start))
        self.complete = len(self.whole) == len(sources)
        self.tables = [table for table in merge_small(tables) if len(table)]
        self.size = sum(map(len, self.tables))

    def _read_start(self, number: int, rows: int, size: int) -> list[pa.Table]:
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
        pieces: dict[str, list[pa.Array]] = {name: [] for part in parts for name in part}
        for part, table in zip(parts, self.tables, strict=True):
            blank = pa.nulls(len(table), pa.string())
            for name, arrays in pieces.items():
                arrays.append(casts.spelled(part.get(name, blank)))
        return {name: pa.concat_arrays(arrays) for name, arrays in pieces.items()}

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
        if find(name, self.known):
            return True
        found = (name in payloads.extract(table, [name]).values for table in self.tables)
        return bool(routes(name, self.known)) and any(found)

    def values(self, key: ColumnSpec, derived: dict[str, str | list[str]]) -> pa.Array:
        """Returns a key of a mapping for each sampled row, as clean text. ``derived`` is [log.columns]."""
        asked = repr((key, derived))
        if asked not in self._values:
            if isinstance(key, str) and key in self.columns and key not in derived:
                parts = [self.columns[key]]
            else:
                mapper = Mapper(LogMapping(time=key, columns=derived), self.known)
                parts = [mapper.values("time", table) for table in self.tables]
            self._values[asked] = pa.concat_arrays([casts.texts(part, casts.as_name) for part in parts])
        return self._values[asked]
