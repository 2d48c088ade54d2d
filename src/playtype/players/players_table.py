"""A players table whose rows are paired with a log's players."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger
from playtype.events.column_names import candidates
from playtype.events.field_paths import find, listing, no_such
from playtype.logs import casts
from playtype.logs.mapping import expressions
from playtype.players.attributes import levels, numbers_of
from playtype.players.id_matching import match_ids, near_misses
from playtype.players.people import MatchSummary
from playtype.players.sheets import describe, read_columns
from playtype.study.schema import PlayersSettings

_DECLINED = re.compile(
    r"(?i)(i )?(would |'d )?(prefer|rather|choose|decline)s? (not )?(to )?(not )?"
    r"(say|answer|disclose|respond|state)\.?"
    r"|n/a|#n/a|nan|<na>|no answer"
)
_INDEX = "(index)"
MAX_GUESSED_COLUMNS = 200  # a table with more holds features, not a survey
_MIN_DISTINCT_SHARE = 0.9  # of an id column: scores and ages match numbered players by chance, but repeat


class PlayersTable:
    """A players table, whose columns are given out with one row for each of the log's players."""

    def __init__(self, source: Any, settings: PlayersSettings) -> None:
        self._name = describe(source)
        self._id_column = settings.id
        self._columns = read_columns(source)[0]
        if isinstance(source, pd.DataFrame) and not isinstance(source.index, pd.RangeIndex | pd.MultiIndex):
            self._columns[_INDEX] = casts.whole(pa.array(source.index.astype("str")))
        self._missing = {self.column(name, "missing"): codes for name, codes in settings.missing.items()}
        self._used = {_INDEX}

    def __str__(self) -> str:
        return self._name

    def match(self, players: pd.Index, id_hint: str | None) -> MatchSummary:
        """Pairs rows with players, and returns the counts of those that matched and those that did not."""
        known = players.tolist()
        name, ids, matched = self._best_ids(known, id_hint or "")
        self._used.add(name)
        if not matched:
            raise PlaytypeError(
                f"No id in the column {name!r} of {self} is a player in the log. The table has "
                f"{listing(map(repr, ids.dropna()), 3)}; the log has {listing(map(repr, known), 3)}. "
                "Name the right column with id under [players], or the log's with --player."
            )
        row_players = ids.map(matched).dropna()
        rows = row_players if row_players.is_unique else self._fullest(row_players)
        self.players = players
        self._rows = pa.array(pd.Series(rows.index, rows.to_numpy()).reindex(players), pa.int64())
        stray_ids = [id for id in ids.dropna().unique() if id not in matched]
        summary: MatchSummary = {
            "rows": len(ids),
            "players": len(players),
            "matched": len(rows),
            "matched_loosely": sum(id != player for id, player in matched.items()),
            "repeated": len(row_players) - len(rows),
            "without_log": len(ids) - len(row_players),
            "without_row": len(players) - len(rows),
        }
        self._log_match(name, summary, stray_ids, sorted(set(known) - set(rows)))
        return summary

    def _best_ids(self, players: list[str], id_hint: str) -> tuple[str, pd.Series, dict[str, str]]:
        """Returns the column that names the most players, its ids, and the player of each id."""
        if self._id_column and (_INDEX not in self._columns or find(self._id_column, self._columns)):
            likely, others = [self.column(self._id_column, "id")], []
        else:
            hinted = [find(name, self._columns) for name in (id_hint, id_hint.rpartition(".")[2], "id")]
            likely = [*filter(None, hinted), *candidates("player", self._columns)]
            if _INDEX in self._columns:
                likely.append(_INDEX)
            others = list(self._columns)[:MAX_GUESSED_COLUMNS]
        tried = []
        for group in (likely, others):  # a column with a usual name is believed before any other
            for name in dict.fromkeys(group):
                ids = casts.texts(self._columns[name], casts.as_id).to_pandas()
                if group is likely or ids.nunique() >= _MIN_DISTINCT_SHARE * ids.count() > 0:
                    tried.append((name, ids, match_ids(ids.dropna().tolist(), players)))
            if any(matched for _, _, matched in tried):
                break
        if not tried:
            fix = f"Name it with id under [players].{no_such('id', self._columns)}"
            raise PlaytypeError(f"{self} has no column of players' ids. {fix}")
        return max(tried, key=lambda found: len(found[2]))

    def _fullest(self, row_players: pd.Series) -> pd.Series:
        """Keeps each player's most complete row, or the first of those that are equally complete."""
        blanks = sum(values.is_null().cast(pa.int32()).to_numpy() for values in self._columns.values())
        fullest_first = pd.Series(blanks)[row_players.index].sort_values(kind="stable").index
        return row_players[fullest_first].drop_duplicates()

    def _log_match(
        self, name: str, counts: Mapping[str, Any], stray_ids: list[str], unknown: list[str]
    ) -> None:
        matched, players, without_log = (f"{counts[key]:,}" for key in ("matched", "players", "without_log"))
        message = "%s: %s of the log's %s players matched, by %s; %s rows have no log"
        logger.info(message, self, matched, players, name, without_log)
        if counts["matched_loosely"]:
            message = "%d of those ids differ from the log's in case, spaces or leading zeros"
            logger.info(message, counts["matched_loosely"])
        if counts["repeated"]:
            message = "%s has %d more rows for players who have one: the fullest, or first, is used."
            logger.warning(message, self, counts["repeated"])
        if any(re.fullmatch(r"\d(\.\d+)?[eE]\+\d+", id) for id in stray_ids):
            message = "A spreadsheet has rounded long ids in %s, as in 2.3E+16. Export them as text."
            logger.warning(message, self)
        misses = "; ".join(near_misses(stray_ids, unknown))
        if misses:
            logger.warning("These ids in %s and the log nearly match, and are not joined: %s.", self, misses)

    def column(self, name: str, key: str) -> str:
        """Returns the table's own spelling of a column that the setting ``key`` names."""
        found = find(name, self._columns)
        if not found:
            hint = no_such(name, self._columns)
            raise PlaytypeError(f"{self} has no column {name!r}, which is given for {key}.{hint}")
        return found

    def cells(self, name: str) -> pd.Series:
        """Returns a column as text, without the answers that stand for none."""
        cells = casts.texts(self._columns[name].take(self._rows), casts.as_name).to_pandas().astype("str")
        codes = {(casts.as_name(code) or "").casefold() for code in self._missing.get(name, [])}
        answers = cells.dropna().unique()
        absent = [answer for answer in answers if answer.casefold() in codes or _DECLINED.fullmatch(answer)]
        cells = cells.mask(cells.isin(absent)).set_axis(self.players).rename(name)
        numbers, words = numbers_of(cells)
        if not words.empty or numbers.isna().all():
            answered = cells.mask(cells.str.lower() == "na")
            return answered if answered.nunique() > 1 and levels(answered) else cells
        if cells.dropna().str.lower().isin(["true", "false"]).all():
            return cells.str.lower()
        # Among numbers, "NA" is no category; but "None" may be the lowest answer.
        return cells.mask(numbers.isna() & (cells.str.lower() != "none"))

    def value(self, text: str, key: str) -> pd.Series:
        """Returns a column, or an expression over columns, as text."""
        is_name = find(text, self._columns) and (text in self._columns or not re.search(r"[<>=(+*/]", text))
        if is_name or re.fullmatch(r"[\w.]+", text):
            name = self.column(text, key)
            self._used.add(name)
            return self.cells(name)
        try:
            expression = expressions.parse(text)
        except PlaytypeError as error:
            hint = no_such(text, self._columns) if isinstance(error, expressions.NotAnExpression) else ""
            raise PlaytypeError(f"[players] {key} = {text[:200]!r}: {error}{hint}") from None
        names = {field: self.column(field, key) for field in expression.fields}
        self._used.update(names.values())
        inputs = {field: self.cells(name) for field, name in names.items()}
        arrays = {field: casts.whole(pa.array(cells, pa.string())) for field, cells in inputs.items()}
        values, failed = expression.evaluate(arrays, len(self.players))
        if failed is not None:
            row = ", ".join(f"{field} is {cells[failed].iloc[0]!r}" for field, cells in inputs.items())
            fix = how_to_mend(next(iter(names), key))
            raise PlaytypeError(f"In {self}, {text!r} cannot be worked out where {row}. {fix}")
        result = casts.texts(values, casts.as_name).to_pandas().astype("str").set_axis(self.players)
        # "case ... else 'low' end" must not label the players who have no row.
        return result.where(self._rows.is_valid().to_numpy(zero_copy_only=False)).rename(text)

    def numbers(self, text: str, key: str) -> pd.Series:
        return self.as_numbers(self.value(text, key))

    def as_numbers(self, cells: pd.Series) -> pd.Series:
        numbers, words = numbers_of(cells)
        if not words.empty:
            examples, fix = listing(map(repr, words.unique()), 3), how_to_mend(str(cells.name))
            raise PlaytypeError(f"In {self}, {cells.name!r} must hold numbers, but has {examples}. {fix}")
        return numbers

    def unused(self) -> list[str]:
        """Returns the columns that are neither the id nor named by a setting read so far."""
        return [name for name in self._columns if name not in self._used]


def how_to_mend(column: str) -> str:
    return f'Mend such cells, or list them under [players] as missing = {{ "{column}" = ["..."] }}.'
