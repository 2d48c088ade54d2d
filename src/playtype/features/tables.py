"""The feature tables that every analysis starts from."""

from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from playtype.program.compiler import PLAYER_COUNTS

Kind = Literal["count", "share", "transition", "duration", "pace", "variety", "progress", "measure"]


@dataclass(frozen=True)
class FeatureInfo:
    """What a feature means. ``kind`` is worked out from its expression:

    - ``count`` (counts, sums and categories), ``duration`` (seconds of play) and ``variety`` (distinct
      values) grow with how much someone plays;
    - ``share`` (of all events), ``transition`` (one event straight after another, as a share of all
      events) and ``pace`` (pauses and rates) do not;
    - ``progress`` is how far they got; ``measure`` is anything else, and every column of a ready table.
    """

    name: str
    text: str
    """A short phrase in the game's words, such as "share of 'jump' events"."""
    kind: Kind = "measure"
    trait: str | None = None
    subject: str | None = None
    """What it is about, in a word or two, such as "jump": the same for an event's count and its share."""
    segment: str | None = None
    """For a column of the wide table, the segment value that it covers."""


@dataclass(frozen=True)
class FeatureTables:
    """A study's features. ``players`` is indexed by player id, sorted."""

    players: pd.DataFrame
    """The table to analyse: by player, or wide. Only a ready table can have text columns."""
    info: dict[str, FeatureInfo]
    """An entry for each column of ``players`` and each feature of ``segments``."""
    segments: pd.DataFrame | None = None
    """``player``, ``session``, ``segment`` and the features, in play order. None for a ready table."""
    activity: pd.DataFrame | None = None
    """Each player's ``events``, ``segments`` and ``sessions``. None for a ready table."""


def player_counts(segments: Any, sessions: Any) -> dict[str, Any]:
    """Works out the built-in counts, by name, from each player's numbers of segments and sessions."""
    return dict(zip(PLAYER_COUNTS, (segments, sessions, segments / sessions), strict=True))


def with_player_column(table: pd.DataFrame) -> pd.DataFrame:
    """Turns a table's index into its first column."""
    return pd.concat([pd.DataFrame({"player": table.index}), table.reset_index(drop=True)], axis=1)
