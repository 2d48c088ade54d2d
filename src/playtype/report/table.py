"""A table: rounded for the page, and at full precision as CSV."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from playtype.common.spreadsheets import inert
from playtype.report.charts.colours import Group
from playtype.report.charts.number_formats import count, p_value

_LONGEST_WORD = 18  # letters; a longer word is broken, or it would push the other columns off the page


@dataclass(frozen=True)
class Column:
    name: str | Group
    show: Callable[[float], str] | None = None
    """How a figure is printed. A column without one holds text."""
    kind: Literal["plain", "code", "interval", "file only"] = "plain"
    """An interval's cell is a pair, and becomes two columns of the file."""
    missing: str = "–"


PLAYERS = Column("Players", count)
CORRECTED_P = Column("Corrected p", p_value)


@dataclass(frozen=True)
class Shaded:
    """A figure whose cell is filled in proportion to its share of the row."""

    value: float
    share: float
    colour: str


@dataclass(frozen=True)
class Cell:
    """What the page shows."""

    content: str | Group
    kind: str = "plain"
    shaded: Shaded | None = None

    @property
    def has_long_word(self) -> bool:
        return any(len(word) > _LONGEST_WORD for word in _plain(self.content).split())


class Table:
    def __init__(self, title: str, columns: Sequence[Column], rows: Iterable[Sequence[Any]]) -> None:
        self.title, self.columns, self.rows = title, columns, list(rows)

    @classmethod
    def of(cls, title: str, columns: Mapping[str, Column], records: Iterable[Mapping[str, Any]]) -> Self:
        """Makes a table with a row for each record, and a column for each of the keys given."""
        return cls(title, list(columns.values()), ([record[key] for key in columns] for record in records))

    def headings(self) -> list[Cell]:
        shown = (column for column in self.columns if column.kind != "file only")
        return [Cell(column.name, "number" if column.show else "plain") for column in shown]

    def cells(self, most: int) -> Iterator[list[Cell]]:
        for row in self.rows[:most]:
            pairs = zip(self.columns, row, strict=True)
            yield [_cell(column, value) for column, value in pairs if column.kind != "file only"]

    def csv(self) -> str:
        text = io.StringIO()
        # The writer quotes only the line breaks of its own terminator, so the default one must stay.
        writer = csv.writer(text)
        writer.writerow(inert(name) for column in self.columns for name in _file_headings(column))
        for row in self.rows:
            pairs = zip(self.columns, row, strict=True)
            writer.writerow(inert(field) for column, value in pairs for field in _fields(column, value))
        return text.getvalue()


def _cell(column: Column, value: Any) -> Cell:
    if value is None:
        return Cell(column.missing, "number missing" if column.show else "missing")
    if isinstance(value, bool) and not column.show:
        return Cell("yes" if value else "no", column.kind)
    if not column.show:
        return Cell(value, column.kind)
    if isinstance(value, Shaded):
        return Cell(column.show(value.value), "number", value)
    figures = value if column.kind == "interval" else [value]
    return Cell(" to ".join(map(column.show, figures)), "number")


def _file_headings(column: Column) -> list[str]:
    name = _plain(column.name)
    return [f"{name}, low", f"{name}, high"] if column.kind == "interval" else [name]


def _fields(column: Column, value: Any) -> Sequence[Any]:
    if column.kind == "interval":
        return value or [None, None]
    return [value.value if isinstance(value, Shaded) else _plain(value)]


def _plain(value: Any) -> Any:
    return value.name if isinstance(value, Group) else value
