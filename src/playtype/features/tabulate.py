"""An extraction's tables: gathered here, or left on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from playtype.common.errors import PlaytypeError
from playtype.features.collect import Pieces, Rows, Wide, activity, combined, wide_rows
from playtype.features.engine.runner import Segments, Tally
from playtype.features.extraction import Extraction, is_excluded
from playtype.features.meaning import describe
from playtype.features.tables import FeatureTables, player_counts
from playtype.logs.batch import Batch
from playtype.logs.stored_events import Events
from playtype.program.compiler import Program

SEGMENT_KEYS = ("player", "session", "segment")


@dataclass(frozen=True)
class Layout:
    """A table's columns, and how a few players' segments become its rows."""

    keys: dict[str, pa.DataType]
    features: list[str]
    rows: Callable[[Segments], Rows] = field(repr=False)
    each_visit: bool = False


def by_segment(program: Program) -> Layout:
    keys = dict.fromkeys(SEGMENT_KEYS, pa.string())
    return Layout(keys, list(program.terms), lambda segments: (segments.keys(), segments.values))


def by_player(program: Program, counts: Sequence[str], *, features: bool = True) -> Layout:
    """Lays out each player's features, and these of the built-in counts."""
    overs = {name: feature.over for name, feature in program.definitions.features.items() if features}

    def rows(segments: Segments) -> Rows:
        amounts = activity(segments)
        built_in = player_counts(amounts["segments"], amounts["sessions"])
        values = combined(segments.values[: len(overs)], list(overs.values()), segments.bounds)
        return {"player": segments.players}, np.vstack([values, *(built_in[name] for name in counts)])

    return Layout({"player": pa.string()}, [*overs, *counts], rows)


def compute_table(extraction: Extraction, layout: Layout, *, distributed: bool) -> pd.DataFrame:
    """Computes the table, sorted by player and then in play order; or, if ``distributed``, on the cluster."""
    if distributed:
        return _leave_on_cluster(extraction, layout)
    pieces = Pieces(layout.features)
    for keys, values in extraction.each(layout.rows, each_visit=layout.each_visit):
        pieces.add(keys, values)
    return pieces.table()


def _leave_on_cluster(extraction: Extraction, layout: Layout) -> Any:
    """Computes the table as a Spark frame, whose rows never pass through the driver."""
    if isinstance(extraction.events, Events):
        raise PlaytypeError("Only a study that runs on Spark can leave its results there.")
    schema = pa.schema(layout.keys | dict.fromkeys(layout.features, pa.float64()))
    job = extraction.job(layout.rows, layout.each_visit)

    def tables(batches: Iterator[Batch]) -> Iterator[pa.Table]:
        for rows in job(batches):
            if not isinstance(rows, Tally):
                columns = [*rows[0].values(), *rows[1]]
                yield pa.table([pa.array(column, from_pandas=True) for column in columns], schema=schema)

    return extraction.events.frame(tables, schema)


def _activity_rows(segments: Segments) -> Rows:
    return activity(segments), np.empty((0, len(segments.players)))


def tabulate(
    extraction: Extraction,
    counts: Sequence[str],
    *,
    wide: bool,
    with_segments: bool,
    exclude: Sequence[str],
    word: str,
) -> FeatureTables:
    """Computes the table by player (or the wide one), and that by segment if it is wanted, in one pass."""
    program = extraction.program
    overs = {name: feature.over for name, feature in program.definitions.features.items()}
    layout = by_player(program, counts, features=not wide)
    players, amounts = Pieces(layout.features), Pieces([])
    segments, widened = Pieces(list(overs)), Wide(list(overs))
    # Each table, and how a few players' segments become its rows.
    tables: list[Pieces | Wide] = [players, amounts]
    makers = [layout.rows, _activity_rows]
    if with_segments:
        tables.append(segments)
        makers.append(by_segment(program).rows)
    if wide:
        tables.append(widened)
        makers.append(lambda some: wide_rows(some, list(overs.values())))
    for pieces in extraction.each(lambda some: [make(some) for make in makers]):
        for table, (keys, values) in zip(tables, pieces, strict=True):
            table.add(keys, values)
    features = players.table().set_index("player")
    if wide:
        features = pd.concat([widened.table(features.index), features], axis=1)
        features = features.drop(columns=[name for name in features if is_excluded(name, exclude)])
    info = describe(program, features.columns, word)
    by_segments = segments.table() if with_segments else None
    return FeatureTables(features, info, by_segments, amounts.table().set_index("player"))
