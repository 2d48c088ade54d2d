"""A players table whose rows are paired with a log's players."""

import re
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
from playtype.players.ready_table import describe
from playtype.players.sheets import read_columns
from playtype.study.schema import PlayersSettings

_DECLINED = re.compile(
    r"(?i)(i )?(would |'d )?(prefer|rather|choose|decline)s? (not )?(to )?(not )?"
    r"(say|answer|disclose|respond|state)\.?"
    r"|n/a|#n/a|nan|<na>|no answer"
)
_INDEX = "(index)"
MOST_GUESSED = 200
"""A table with more columns than this holds features, not a survey."""


class PlayersTable:
    """A players table, whose columns are given out with one row for each of the log's players."""

    def __init__(self, source: Any, settings: PlayersSettings) -> None:
        self._name, self._settings = describe(source), settings
        self._columns = read_columns(source)[0]
        if isinstance(source, pd.DataFrame) and not isinstance(source.index, pd.RangeIndex | pd.MultiIndex):
            self._columns[_INDEX] = casts.whole(pa.array(source.index.astype("str")))
        self._missing = {self.column(name, "missing"): codes for name, codes in settings.missing.items()}
        self._used = {_INDEX}

    def __str__(self) -> str:
        return self._name

    def match(self, players: pd.Index, id_hint: str | None) -> dict[str, Any]:
        """Pair rows with players, and say how it went."""
        known = players.tolist()
        name, ids, matched = self._best_ids(known, id_hint)
        self._used.add(name)
        if not matched:
            raise PlaytypeError(
                f"No id in the column {name!r} of {self} is a player in the log. The table has "
                f"{listing(map(repr, ids.dropna()), 3)}; the log has {listing(map(repr, known), 3)}. "
                "Name the right column with id under [players], or the log's with --player."
            )
        owners = ids.map(matched).dropna()
        rows = self._fullest(owners) if not owners.is_unique else owners
        self.players = players
        self._rows = pa.array(pd.Series(rows.index, rows.to_numpy()).reindex(players), pa.int64())
        strangers = [id for id in ids.dropna().unique() if id not in matched]
        summary = {
            "rows": len(ids),
            "players": len(players),
            "matched": len(rows),
            "matched_loosely": sum(id != player for id, player in matched.items()),
            "repeated": len(owners) - len(rows),
            "without_log": len(ids) - len(owners),
            "without_row": len(players) - len(rows),
        }
        self._announce(name, summary, strangers, sorted(set(known) - set(rows)))
        return summary

    def _best_ids(self, players: list[str], id_hint: str | None) -> tuple[str, pd.Series, dict[str, str]]:
        """The column that names the most players. One with a usual name is believed before any other."""
        if self._settings.id and (_INDEX not in self._columns or find(self._settings.id, self._columns)):
            groups = [[self.column(self._settings.id, "id")]]
        else:
            hinted = [
                find(name, self._columns)
                for name in (id_hint or "", (id_hint or "").rpartition(".")[2], "id")
            ]
            usual = [
                *filter(None, hinted),
                *candidates("player", self._columns),
                *({_INDEX} & set(self._columns)),
            ]
            groups = [usual, list(self._columns)[:MOST_GUESSED]]
        tried = []
        for group in groups:
            for name in dict.fromkeys(group):
                ids = casts.texts(self._columns[name], casts.as_id).to_pandas()
                # Scores and ages would match numbered players by chance, but they repeat.
                if group is groups[0] or ids.nunique() >= 0.9 * ids.count() > 0:
                    tried.append((name, ids, match_ids(ids.dropna().tolist(), players)))
            if any(matched for _, _, matched in tried):
                break
        if not tried:
            raise PlaytypeError(
                f"{self} has no column of players' ids. Name it with id under "
                f"[players].{no_such('id', self._columns)}"
            )
        return max(tried, key=lambda found: len(found[2]))

    def _fullest(self, owners: pd.Series) -> pd.Series:
        """Of a person's submissions, the most complete; of those, the first."""
        blanks = sum(values.is_null().cast(pa.int32()).to_numpy() for values in self._columns.values())
        return owners[pd.Series(blanks)[owners.index].sort_values(kind="stable").index].drop_duplicates()

    def _announce(self, name: str, summary: dict[str, Any], strangers: list[str], unknown: list[str]) -> None:
        logger.info(
            "%s: %s of the log's %s players matched, by %s; %s rows have no log",
            *(
                self,
                f"{summary['matched']:,}",
                f"{summary['players']:,}",
                name,
                f"{summary['without_log']:,}",
            ),
        )
        if summary["matched_loosely"]:
            logger.info(
                "%d of those ids differ from the log's in case, spaces or leading zeros",
                summary["matched_loosely"],
            )
        if summary["repeated"]:
            logger.warning(
                "%s has %d more rows for players who have one: the fullest, or first, is used.",
                self,
                summary["repeated"],
            )
        if any(re.fullmatch(r"\d(\.\d+)?[eE]\+\d+", id) for id in strangers):
            logger.warning(
                "A spreadsheet has rounded long ids in %s, as in 2.3E+16. Export them as text.", self
            )
        if misses := near_misses(strangers, unknown):
            logger.warning(
                "These ids in %s and the log nearly match, and are not joined: %s.", self, "; ".join(misses)
            )

    def column(self, name: str, key: str) -> str:
        if found := find(name, self._columns):
            return found
        raise PlaytypeError(
            f"{self} has no column {name!r}, which is given for {key}.{no_such(name, self._columns)}"
        )

    def cells(self, name: str) -> pd.Series:
        """A column as text, without the answers that stand for none."""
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
        """A column, or an expression over columns, as text."""
        is_name = find(text, self._columns) and (text in self._columns or not re.search(r"[<>=(+*/]", text))
        if is_name or re.fullmatch(r"[\w.]+", text):
            self._used.add(name := self.column(text, key))
            return self.cells(name)
        try:
            expression = expressions.parse(text)
        except PlaytypeError as error:
            hint = no_such(text, self._columns) if "neither" in str(error) else ""
            raise PlaytypeError(f"[players] {key} = {text[:200]!r}: {error}{hint}") from None
        names = {field: self.column(field, key) for field in expression.fields}
        self._used.update(names.values())
        inputs = {field: self.cells(name) for field, name in names.items()}
        arrays = {field: casts.whole(pa.array(cells, pa.string())) for field, cells in inputs.items()}
        values, failed = expression.evaluate(arrays, len(self.players))
        if failed is not None:
            row = ", ".join(f"{field} is {cells[failed].iloc[0]!r}" for field, cells in inputs.items())
            raise PlaytypeError(
                f"In {self}, {text!r} cannot be worked out where {row}. {how_to_mend(next(iter(names), key))}"
            )
        result = casts.texts(values, casts.as_name).to_pandas().astype("str").set_axis(self.players)
        # "case ... else 'low' end" must not label the players who have no row.
        return result.where(self._rows.is_valid().to_numpy(zero_copy_only=False)).rename(text)

    def numbers(self, text: str, key: str) -> pd.Series:
        return self.as_numbers(self.value(text, key))

    def as_numbers(self, cells: pd.Series) -> pd.Series:
        numbers, words = numbers_of(cells)
        if not words.empty:
            raise PlaytypeError(
                f"In {self}, {cells.name!r} must hold numbers, but has "
                f"{listing(map(repr, words.unique()), 3)}. "
                f"{how_to_mend(str(cells.name))}"
            )
        return numbers

    def unused(self) -> list[str]:
        """The columns that are not the id, and that nothing has been asked of."""
        return [name for name in self._columns if name not in self._used]


def how_to_mend(column: str) -> str:
    return f'Mend such cells, or list them under [players] as missing = {{ "{column}" = ["..."] }}.'
