"""The rows that a spreadsheet has around its data: units below the header, and totals at the foot."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from playtype.events.column_names import candidates, unit_named
from playtype.logs.formats.source import INTERNAL, Source

_TOTAL_WORDS = "(grand |sub)?totals?|totaal|totale|sum|summe|gesamt|average|mean|moyenne"
_TOTAL = re.compile(rf"(?i)({_TOTAL_WORDS})\b.{{0,20}}")
_FIGURE = re.compile(r"[-+\d.,:eE% ]*")


def events_only(source: Source, tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Yields a log's tables without such rows, and records in the source the units that they give."""
    for number, table in enumerate(tables):
        if source.is_sheet and len(table) > 1:
            stop = end_of_data(table)
            units = _time_units(table) if number == 0 else {}
            if stop < len(table):
                source.notices.add("has totals below the table, which are no events")
                table = table[:stop]
            if units:
                source.time_units = units
                source.notices.add("has a row of units below the header, which is no event")
                table = table[1:]
        yield table


def end_of_data(table: pa.Table) -> int:
    """Returns how many rows of a table of text come before its totals."""
    stop = len(table)
    while stop > 1 and _is_total(table, stop - 1):
        stop -= 1
    return stop


def _is_total(table: pa.Table, row: int) -> bool:
    """Tells whether a row has a word such as "Total", and otherwise only figures."""
    names = tuple(table.column_names)
    label = None
    for name in names:
        cell = "" if name in INTERNAL else _cell(table, name, row)
        if not _FIGURE.fullmatch(cell):
            if label or not _TOTAL.fullmatch(cell):
                return False
            label = name
    if not label or pc.sum(pc.equal(table[label], table[label][row])).as_py() > 1:
        return False  # "average" can be an answer
    # And a game may well end with an event called "total".
    return not (candidates("event", [label]) and any(_cell(table, name, row) for name in _times(names)))


def _time_units(table: pa.Table) -> dict[str, str]:
    cells = {name: _cell(table, name, 0).strip("()[]") for name in _times(tuple(table.column_names))}
    units = {name: unit_named(cell) for name, cell in cells.items() if cell.isalpha()}
    return {name: unit for name, unit in units.items() if unit}


@lru_cache(maxsize=16)
def _times(names: tuple[str, ...]) -> list[str]:
    return candidates("time", names)


def _cell(table: pa.Table, name: str, row: int) -> str:
    return str(table[name][row].as_py() or "").strip()
