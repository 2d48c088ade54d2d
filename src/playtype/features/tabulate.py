"""An extraction's feature tables."""

from collections.abc import Sequence

import pandas as pd

from playtype.errors import PlaytypeError
from playtype.features.collect import Pieces, Wide, activity, combined
from playtype.features.extraction import Extraction, is_excluded
from playtype.features.meaning import describe
from playtype.features.tables import FeatureTables


def by_segment(extraction: Extraction) -> pd.DataFrame:
    pieces = Pieces(list(extraction.program.terms))
    for segments in extraction.segments():
        pieces.add(segments.keys(), segments.values)
    return pieces.table()


def tabulate(
    extraction: Extraction, *, wide: bool, with_segments: bool, exclude: Sequence[str] = ()
) -> FeatureTables:
    """The table by player (or the wide one), and the table by segment if it is wanted, in one pass."""
    overs = {name: feature.over for name, feature in extraction.program.definitions.features.items()}
    each_player, each_segment, widened = Pieces([] if wide else list(overs)), Pieces(list(overs)), Wide(overs)
    for segments in extraction.segments():
        if wide:
            widened.add(segments)
        if with_segments:
            each_segment.add(segments.keys(), segments.values)
        used = [] if wide else list(overs.values())
        keys = {
            f"@{name}" if name != "player" else name: values for name, values in activity(segments).items()
        }
        each_player.add(keys, combined(segments.values[: len(used)], used, segments.bounds))
    players = each_player.table().set_index("player")
    amounts = players.iloc[:, :3].rename(columns=lambda name: name.removeprefix("@"))
    players = widened.table(players.index) if wide else players.iloc[:, 3:]
    if wide and overs and players.columns.empty:
        raise PlaytypeError(
            "The wide table needs segments, and the log has none. Name their column with --segment."
        )
    counts = {"segments_played": amounts["segments"], "sessions_played": amounts["sessions"]}
    if (amounts["sessions"] > 1).any():
        counts["segments_per_session"] = amounts["segments"] / amounts["sessions"]
    players = pd.concat([players, pd.DataFrame(counts, dtype=float)], axis=1)
    players = players.drop(columns=[name for name in players if is_excluded(name, exclude)])
    info = describe(extraction.program, players.columns)
    return FeatureTables(players, info, each_segment.table() if with_segments else None, amounts)
