"""An extraction's tables: gathered here, or left on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from playtype.common.arrays import Floats
from playtype.common.errors import PlaytypeError
from playtype.features.collect import Keys, Pieces, Wide, activity, combined, wide_rows
from playtype.features.engine.runner import Segments, Tally
from playtype.features.extraction import Extraction, is_excluded
from playtype.features.meaning import describe
from playtype.features.tables import FeatureTables
from playtype.logs.batch import Batch
from playtype.logs.log import Events
from playtype.program.compiler import PLAYER_COUNTS, Program

SEGMENT_KEYS = ("player", "session", "segment")


@dataclass(frozen=True)
class Layout:
    """A table's columns, and how a few players' segments become its rows."""

    keys: dict[str, pa.DataType]
    features: list[str]
    rows: Callable[[Segments], tuple[Keys, Floats]] = field(repr=False)
    each_visit: bool = False


def by_segment(program: Program) -> Layout:
    return Layout(
        dict.fromkeys(SEGMENT_KEYS, pa.string()), list(program.terms), lambda s: (s.keys(), s.values)
    )


def by_player(program: Program, counts: Sequence[str], *, features: bool = True) -> Layout:
    """Each player's features, and these of the built-in counts."""
    overs = {name: feature.over for name, feature in program.definitions.features.items() if features}

    def rows(segments: Segments) -> tuple[Keys, Floats]:
        amounts = activity(segments)
        built_in = amounts["segments"], amounts["sessions"], amounts["segments"] / amounts["sessions"]
        values = combined(segments.values[: len(overs)], list(overs.values()), segments.bounds)
        return {"player": segments.players}, np.vstack(
            [values, *(built_in[PLAYER_COUNTS.index(c)] for c in counts)]
        )

    return Layout({"player": pa.string()}, [*overs, *counts], rows)


def gathered(extraction: Extraction, layout: Layout) -> pd.DataFrame:
    """The table, sorted by player and then in play order."""
    pieces = Pieces(layout.features)
    for keys, values in extraction.each(layout.rows, each_visit=layout.each_visit):
        pieces.add(keys, values)
    return pieces.table()


def left_on_cluster(extraction: Extraction, layout: Layout) -> Any:
    """The table as a Spark frame, whose rows never pass through the driver."""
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


def tabulate(
    extraction: Extraction,
    counts: Sequence[str],
    *,
    wide: bool,
    with_segments: bool,
    exclude: Sequence[str],
    word: str,
) -> FeatureTables:
    """The table by player (or the wide one), and the table by segment if it is wanted, in one pass."""
    program = extraction.program
    overs = {name: feature.over for name, feature in program.definitions.features.items()}
    layout = by_player(program, counts, features=not wide)
    players, amounts, segments, widened = (
        Pieces(layout.features),
        Pieces([]),
        Pieces(list(overs)),
        Wide(list(overs)),
    )

    def rows(some: Segments) -> list[tuple[Keys, Floats]]:
        found = [layout.rows(some), (activity(some), np.empty((0, len(some.players))))]
        found += [(some.keys(), some.values)] if with_segments else []
        return found + ([wide_rows(some, list(overs.values()))] if wide else [])

    tables: list[Pieces | Wide] = [players, amounts, *[segments] * with_segments, *[widened] * wide]
    for pieces in extraction.each(rows):
        for table, (keys, values) in zip(tables, pieces, strict=True):
            table.add(keys, values)
    features = players.table().set_index("player")
    if wide:
        features = pd.concat([widened.table(features.index), features], axis=1)
        features = features.drop(columns=[name for name in features if is_excluded(name, exclude)])
    info = describe(program, features.columns, word)
    return FeatureTables(
        features, info, segments.table() if with_segments else None, amounts.table().set_index("player")
    )
