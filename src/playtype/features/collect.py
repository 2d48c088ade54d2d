"""Gathering batches of segments into tables: by segment, by player, and wide."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from playtype.common.arrays import Array, Floats, Ints, group_bounds
from playtype.common.errors import PlaytypeError
from playtype.common.spill import Spill, Stored, stacked
from playtype.common.text import natural_order
from playtype.features.engine.runner import Segments
from playtype.features.engine.vectorised import fold
from playtype.features.engine.vocabulary import Vocabulary
from playtype.model.scopes import over_segments
from playtype.program import ops
from playtype.program.stage import Builder, Stage
from playtype.study.schema import Over

MAX_WIDE_COLUMNS = 20_000
Keys = Mapping[str, Array]
Rows = tuple[Keys, Floats]  # Some rows of a table: their keys, and a row of values for each feature.
_VALUE = ops.input_("value")


class Pieces:
    """A table that arrives a few players at a time, and ends sorted by player. A large one lives on disk."""

    def __init__(self, columns: Sequence[str]) -> None:
        self._columns = list(columns)
        self._keys: list[pd.DataFrame] = []
        self._spill = Spill()
        self._values: list[Stored] = []

    def add(self, keys: Keys, values: Floats) -> None:
        self._keys.append(pd.DataFrame(keys))
        self._values.append(self._spill.put(values.ravel()))

    def table(self) -> pd.DataFrame:
        keys = pd.concat(self._keys, ignore_index=True)
        order = keys["player"].argsort(kind="stable").to_numpy()
        pieces = list(zip(self._values, map(len, self._keys), strict=True))

        def column(n: int) -> Floats:
            parts = [self._spill.get(stored, n * rows, (n + 1) * rows) for stored, rows in pieces]
            return np.asarray(np.concatenate(parts)[order])

        with closing(self._spill):
            values = stacked(map(column, range(len(self._columns))), (len(self._columns), len(keys)))
        self._values.clear()
        features = pd.DataFrame(values.T, columns=self._columns, copy=False)
        return pd.concat([keys.take(order).reset_index(drop=True), features], axis=1)


@cache
def _stage(over: Over) -> Stage:
    builder = Builder()
    return builder.stage({"value": over_segments(builder, "value", over, _VALUE)})


def combined(values: Floats, overs: Sequence[Over], bounds: Ints, rows: Ints | None = None) -> Floats:
    """Combines each feature over each stretch of segments, as its ``over`` says."""
    result = np.empty((len(overs), len(bounds) - 1))
    for over in set(overs):
        which: Any = slice(None) if len(set(overs)) == 1 else np.array(overs) == over
        result[which] = fold(_stage(over), {_VALUE: values[which]}, bounds, Vocabulary(), rows=rows)["value"]
    return result


def activity(segments: Segments) -> dict[str, Array]:
    """Counts each player's events, segments and sessions."""
    firsts = segments.bounds[:-1]
    return {
        "player": segments.players,
        "events": np.add.reduceat(segments.events, firsts),
        "segments": np.diff(segments.bounds),
        "sessions": np.add.reduceat(segments.opens_session, firsts, dtype=np.int64),
    }


def wide_rows(segments: Segments, overs: Sequence[Over]) -> Rows:
    """Makes a row for each player and segment value."""
    player = np.arange(len(segments.players)).repeat(np.diff(segments.bounds))
    pairs = player * (len(segments.names.names) + 1) + segments.names.codes + 1
    rows = np.argsort(pairs, kind="stable")
    bounds, named = group_bounds(pairs[rows]), segments.keys()
    keys = {key: named[key][rows[bounds[:-1]]] for key in ("player", "segment")}
    return keys, combined(segments.values, overs, bounds, rows)


class Wide:
    """A column for each feature and segment value."""

    def __init__(self, features: Sequence[str]) -> None:
        self._features = features
        self._pieces = Pieces(features)
        self._segments: set[str] = set()

    def add(self, keys: Keys, values: Floats) -> None:
        self._segments |= set(keys["segment"]) - {""}
        if len(self._segments) * len(self._features) > MAX_WIDE_COLUMNS:
            raise PlaytypeError(
                f"The wide table would have over {MAX_WIDE_COLUMNS:,} columns: {len(self._features)} features"
                f" times at least {len(self._segments):,} segments. Use fewer features or coarser segments."
            )
        self._pieces.add(keys, values)

    def table(self, players: pd.Index) -> pd.DataFrame:
        if not self._segments:
            raise PlaytypeError(
                "The wide table needs segments, and the log has none. Name their column with --segment."
            )
        long = self._pieces.table()
        segments = pd.Index(sorted(sorted(self._segments), key=natural_order))
        row, column = players.get_indexer(long["player"]), segments.get_indexer(long["segment"])
        named = column >= 0
        values = np.full((len(self._features), len(segments), len(players)), np.nan)
        for plane, feature in zip(values, self._features, strict=True):
            plane[column[named], row[named]] = long[feature].to_numpy()[named]
        columns = [f"{feature}@{segment}" for feature in self._features for segment in segments]
        return pd.DataFrame(values.reshape(len(columns), len(players)).T, players, columns, copy=False)
