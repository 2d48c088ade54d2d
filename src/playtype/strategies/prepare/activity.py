"""How much each player played and how far they got, and who left too soon to show a way of playing."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from playtype.common.arrays import Flags, Floats
from playtype.features.tables import FeatureTables

_KEEN_QUANTILE = 0.9  # stands for a player who really played: the median may itself be a quitter
_QUITTING_SHARE = 0.08  # an early quitter has less than this share of a keen player's events
_LEAST_EVENTS, _MOST_EVENTS = 3, 20  # bounds on that bar; the lower one gives way in very short games
_UNEVEN = 0.3  # the coefficient of variation above which a count of filled cells shows progress


class Activity(NamedTuple):
    amount: Floats | None  # the logarithm of the number of events
    progress: Floats | None
    quit: Flags
    quit_text: str  # what the early quitters did, to follow "12 players"


def _unless_constant(values: Floats) -> Floats | None:
    return values if np.ptp(values) else None


def measure_activity(tables: FeatureTables) -> Activity:
    """Measures each player's amount of play and progress, and marks the early quitters."""
    if tables.activity is None:
        return _from_cells(tables.players)
    counts = tables.activity.reindex(tables.players.index).fillna(0)
    events = counts["events"].to_numpy(dtype=float)
    keen = np.quantile(events, _KEEN_QUANTILE)
    enough = min(_MOST_EVENTS, int(np.ceil(max(_QUITTING_SHARE * keen, min(_LEAST_EVENTS, keen / 3)))))
    progress = (counts["segments"] / counts["sessions"].clip(lower=1)).to_numpy(dtype=float)
    text = f"left after fewer than {enough} events"
    return Activity(_unless_constant(np.log1p(events)), _unless_constant(progress), events < enough, text)


def _from_cells(table: pd.DataFrame) -> Activity:
    """Measures progress in a ready table, by how many of a player's cells hold something other than zero."""
    active = np.zeros(len(table))
    for _, column in table.items():
        active += np.abs(column.to_numpy(dtype=float, na_value=np.nan)) > 0
    # Cells that are empty at random, or zeros in a narrow table, say nothing of progress.
    uneven = active.std() > max(_UNEVEN * active.mean(), np.sqrt(table.shape[1]))
    keen = np.quantile(active, _KEEN_QUANTILE)
    quit = (active < _QUITTING_SHARE * keen) & (keen >= _LEAST_EVENTS)
    text = "left almost nothing but zeros and blanks in the table"
    return Activity(None, active if uneven else None, quit, text)
