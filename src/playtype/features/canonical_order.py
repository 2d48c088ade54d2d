"""An order of players that rests on their play and not on their ids.

Folds, samples and ties all follow the order of rows, so renaming players would otherwise change the rules.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from playtype.common.arrays import Ints, changes, group_bounds, places_in_runs
from playtype.features.tables import FeatureTables, opens_session


def canonical_order(tables: FeatureTables, known: Iterable[pd.Series]) -> pd.Index:
    """Sorts players by each feature in turn, then by their segments, then by what else is ``known`` of them.

    Those who are still tied are alike in everything, so their order cannot matter.
    """
    players = tables.players.index
    ranks = np.zeros(len(players), np.int64)
    tied: Ints = np.arange(len(players))
    for table in (tables.players, tables.activity):
        for _, column in table.items() if table is not None else ():
            tied = _break_ties(ranks, tied, column.iloc[tied])
    if tables.segments is not None and len(tied):
        tied = _break_ties(ranks, tied, _digest_segments(tables.segments, players[tied]))
    for column in known:
        tied = _break_ties(ranks, tied, column.iloc[tied])
    return players[np.argsort(ranks, kind="stable")]


def _break_ties(ranks: Ints, tied: Ints, values: pd.Series) -> Ints:
    """Ranks the ``tied`` players further by their values, in place, and returns those who are still tied."""
    if not len(tied):
        return tied
    keys = ranks[tied] * (len(tied) + 1) + pd.factorize(values, sort=True)[0]
    order = np.argsort(keys, kind="stable")
    tied, keys = tied[order], keys[order]
    ranks[tied] += _places_among_equals(ranks[tied]) - _places_among_equals(keys)
    sizes = np.diff(group_bounds(keys))
    return tied[np.repeat(sizes > 1, sizes)]


def _places_among_equals(values: Ints) -> Ints:
    return places_in_runs(np.cumsum(changes(values)) - 1)


def _digest_segments(segments: pd.DataFrame, players: pd.Index) -> pd.Series:
    """Hashes each player's segments in play order. Sessions' names stay out: they may be files' names."""
    rows = segments[segments["player"].isin(players)]
    player = pd.factorize(rows["player"])[0]
    content = rows.assign(player=places_in_runs(player), session=opens_session(player, rows["session"]))
    return pd.util.hash_pandas_object(content, index=False).groupby(rows["player"]).sum().reindex(players)
