"""A file of answers, as a survey tool saves it, scored into a players table."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from playtype.common.errors import PlaytypeError, did_you_mean
from playtype.common.progress import logger
from playtype.events.column_names import candidates
from playtype.events.field_paths import listing
from playtype.events.values import MISSING_NUMBERS
from playtype.players.sheets import read_sheet
from playtype.survey.key import Key, normalise
from playtype.survey.scoring import score

_SKIPPED = set(map(normalise, (*MISSING_NUMBERS, "-", ".", "prefer not to say", "no answer", "skipped")))
_NUMBER = r"[-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"


def score_file(path: Path, key: Key, *, id: str | None = None, lowest: int | None = None) -> pd.DataFrame:
    r"""Scores a file of answers into a row for each person: ``player``, their scores, then other columns.

    ``lowest`` is the number that the file has for the lowest answer, where that is not the key's.

    >>> from tempfile import TemporaryDirectory
    >>> key = Key(range=(1, 5), scales={"Bold": ["q1"], "Calm": ["q2"]})
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "answers.csv").write_text("player,q1,q2\nann,5,2\nbob,1,4\n")
    ...     score_file(Path(folder, "answers.csv"), key)["type"].tolist()
    ['Bold', 'Calm']
    """
    sheet = read_sheet(path)
    columns = _item_columns(path, sheet, key)
    others = [name for name in sheet.columns if name not in columns.values()]
    id = _id_column(path, others, id or key.id)
    sheet = _rows_with_ids(path, sheet, id)
    reader = _AnswerReader(path, key, lowest)
    rows = [
        score(key, {item: reader.read(row[column], column, row[id]) for item, column in columns.items()})
        for row in sheet.to_dict("records")
    ]
    reader.check_numbering()
    empty = [column for column in columns.values() if sheet[column].isna().all()]
    if empty:
        logger.warning("%s: nobody answered %s.", path, ", ".join(map(repr, empty)))
    scores = pd.DataFrame(rows, index=sheet.index)
    scores.insert(0, "player", sheet[id])
    # Names are matched without case downstream, so a column "Type" would be mistaken for ours.
    taken = set(map(normalise, scores.columns))
    kept = sheet[[name for name in others if name != id]]
    kept = kept.rename(columns=lambda name: f"{name}_given" if normalise(name) in taken else name)
    table = _one_row_each(path, pd.concat([scores, kept], axis=1))
    tied, typed = table["tied"].count(), table["type"].count()
    message = "Scored %d people: %d have a type, %d a tie, and %d too few answers."
    logger.info(message, len(table), typed, tied, len(table) - typed - tied)
    return table


def _item_columns(path: Path, sheet: pd.DataFrame, key: Key) -> dict[str, str]:
    """Finds each item's column by statement before name, as survey tools have their own numbering."""
    questions: Mapping[str, str] = sheet.attrs.get("questions", {})
    headings = {name: normalise(f"{name} {questions.get(name, '')}") for name in sheet.columns}
    by_statement = {
        item: [name for name, heading in headings.items() if normalise(statement) in heading]
        for item, statement in key.statements.items()
    }
    claimed = {name for names in by_statement.values() for name in names}
    free = [name for name in headings if name not in claimed]
    columns = {}
    for item in key.items:
        found = by_statement.get(item) or _matching(item, free)
        if len(found) > 1:
            raise PlaytypeError(f"{path}: both {found[0]!r} and {found[1]!r} could be {item!r}. Remove one.")
        if not found:
            wording = f", or headed {key.statements[item]!r}" if item in key.statements else ""
            raise PlaytypeError(
                f"{path} has no column named {item!r}{wording}. Rename the column, or change the key's"
                f" scales. Its columns are: {listing(map(repr, headings))}."
            )
        columns[item] = found[0]
    return columns


def _matching(wanted: str, names: list[str]) -> list[str]:
    """Returns the exact match or, failing that, those that differ only in case, spacing or punctuation."""
    return [wanted] if wanted in names else [name for name in names if normalise(name) == normalise(wanted)]


def _id_column(path: Path, names: list[str], wanted: str | None) -> str:
    if wanted:
        found = _matching(wanted, names)
        if not found:
            raise PlaytypeError(f"{path} has no column {wanted!r} for the ids.{did_you_mean(wanted, names)}")
        return found[0]
    found = candidates("player", names) or [name for name in names if normalise(name) == "id"]
    if not found:
        choices = f"one of {listing(map(repr, names))}" if names else "after adding it"
        advice = f"Name it with --id, {choices}."
        raise PlaytypeError(f"{path}: cannot tell which column has the players' ids. {advice}")
    logger.info("Player ids are in the column %r.", found[0])
    return found[0]


def _rows_with_ids(path: Path, sheet: pd.DataFrame, id: str) -> pd.DataFrame:
    no_id = sheet[id].isna()
    if no_id.all():
        raise PlaytypeError(f"{path}: the column {id!r} is empty. Name the column of ids with --id.")
    count = (no_id & sheet.notna().any(axis=1)).sum()
    if count:
        logger.warning("%s: left out %d row(s) with nothing in the column %r.", path, count, id)
    return sheet[~no_id]


def _one_row_each(path: Path, table: pd.DataFrame) -> pd.DataFrame:
    fullest_first = table.sort_values("answered", ascending=False, kind="stable")
    repeated = fullest_first["player"].duplicated()
    if repeated.any():
        names = list(dict.fromkeys(fullest_first["player"][repeated]))
        problem = f"{len(names)} id(s) answered more than once ({listing(map(repr, names), 5)})"
        logger.warning("%s: %s. Kept the fullest of each, or the first among equals.", path, problem)
    return fullest_first[~repeated].sort_index().reset_index(drop=True)


class _AnswerReader:
    """Reads cells as the key's numbers."""

    def __init__(self, path: Path, key: Key, lowest: int | None) -> None:
        self._path, self._key = path, key
        self._lowest_given = lowest is not None
        self._lowest = key.range[0] if lowest is None else lowest
        self._highest = self._lowest + key.range[1] - key.range[0]
        self._missing = {code.casefold() for code in key.missing}
        self._least_seen = math.inf
        self._numbered_from: dict[float, str] = {}  # The lowest answer that a numbered wording implies.

    def read(self, cell: object, column: str, player: str) -> float | None:
        if not isinstance(cell, str) or cell.casefold() in self._missing:
            return None
        place = f"{self._path}: {player!r} has {cell[:60]!r} in the column {column[:60]!r}"
        if re.fullmatch(_NUMBER, cell):
            return self._number(float(cell), place)
        if normalise(cell) in self._key.word_values:
            return self._key.word_values[normalise(cell)]
        # "5 - Strongly agree" goes by its words, whichever way the form numbered them.
        value = self._key.word_values.get(normalise(re.sub(_NUMBER, "", cell)))
        if value is not None:
            for number in re.findall(_NUMBER, cell):
                self._numbered_from[float(number) - value + self._key.range[0]] = place
            return value
        if normalise(cell) in _SKIPPED:
            return None
        known = [word for words in self._key.words for word in words]
        advice = "Mend the cell, or add the wording to the key's words or missing."
        raise PlaytypeError(f"{place}, which is not an answer.{did_you_mean(cell, known)} {advice}")

    def _number(self, number: float, place: str) -> float | None:
        if f"{number:g}" in self._missing:
            return None
        if not self._lowest <= number <= self._highest:
            fix = "If it stands for no answer, empty the cell or list it under missing in the key."
            if number in (self._lowest - 1, self._highest + 1):
                start = self._lowest + (1 if number > self._highest else -1)
                fix = f"If this file's answers start at {start}, give --lowest {start}."
            raise PlaytypeError(f"{place}, but answers run from {self._lowest} to {self._highest}. {fix}")
        self._least_seen = min(self._least_seen, number)
        return number - self._lowest + self._key.range[0]

    def check_numbering(self) -> None:
        """Checks that the file's bare numbers start where expected, as otherwise all would be misread."""
        if self._least_seen == math.inf:
            return
        for start, place in self._numbered_from.items():
            if start != self._lowest:
                raise PlaytypeError(
                    f"{place}, but bare numbers are read as running from {self._lowest} to {self._highest}."
                    f" If this file's answers start at {start:g}, give --lowest {start:g}."
                )
        if not self._lowest_given and self._lowest == 0 < self._least_seen:
            logger.warning("%s: no answer is 0. If its answers start at 1, give --lowest 1.", self._path)
