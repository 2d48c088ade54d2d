"""How much each player played and how far they got, and who left too soon to show a way of playing."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from playtype.common.arrays import Flags, Floats
from playtype.features.tables import FeatureTables

_KEEN = 0.9
"""The quantile that stands for a player who really played. The median may itself be a quitter."""
_QUITTING_SHARE = 0.08
_ENOUGH_EVENTS = 20


class Activity(NamedTuple):
    amount: Floats | None
    """The logarithm of the number of events."""
    progress: Floats | None
    quit: Flags
    quitting: str
    """What the early quitters did, to follow "12 players"."""


def _varying(values: Floats) -> Floats | None:
    return values if np.ptp(values) else None


def measure_activity(tables: FeatureTables) -> Activity:
    table = tables.players
    if tables.activity is None:
        return _from_cells(table)
    counts = tables.activity.reindex(table.index).fillna(0)
    events = counts["events"].to_numpy(dtype=float)
    keen = np.quantile(events, _KEEN)
    enough = min(_ENOUGH_EVENTS, int(np.ceil(max(_QUITTING_SHARE * keen, min(3, keen / 3)))))
    progress = (counts["segments"] / counts["sessions"].clip(lower=1)).to_numpy(dtype=float)
    return Activity(
        _varying(np.log1p(events)),
        _varying(progress),
        events < enough,
        f"left after fewer than {enough} events",
    )


def _from_cells(table: pd.DataFrame) -> Activity:
    """A ready table shows progress only in how many of its cells hold something other than zero."""
    active = np.zeros(len(table))
    for _, column in table.items():
        active += np.abs(column.to_numpy(dtype=float, na_value=np.nan)) > 0
    # Cells that are empty at random, or zeros in a narrow table, say nothing of progress.
    uneven = active.std() > max(0.3 * active.mean(), np.sqrt(table.shape[1]))
    keen = np.quantile(active, _KEEN)
    quit = (active < _QUITTING_SHARE * keen) & (keen >= 3)
    return Activity(
        None, active if uneven else None, quit, "left almost nothing but zeros and blanks in the table"
    )
