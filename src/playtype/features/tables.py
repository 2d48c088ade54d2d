"""The feature tables that every analysis starts from."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import pandas as pd

from playtype.common.arrays import Flags, Ints, changes
from playtype.program.compiler import PLAYER_COUNTS

Kind = Literal["count", "share", "transition", "duration", "pace", "variety", "progress", "measure"]


@dataclass(frozen=True)
class FeatureInfo:
    """What a feature means. ``kind`` and ``topic`` are worked out from its expression:

    - ``count`` (counts, sums and categories), ``duration`` (seconds of play) and ``variety`` (distinct
      values) grow with how much someone plays;
    - ``share`` (of all events), ``transition`` (one event straight after another, as a share of all
      events) and ``pace`` (pauses and rates) do not;
    - ``progress`` is how far they got; ``measure`` is anything else, and every column of a ready table.
    """

    ALL_EVENTS: ClassVar[int] = 0  # The topic of count(*).

    name: str
    text: str  # A short phrase in the game's words, such as "share of 'jump' events".
    kind: Kind = "measure"
    trait: str | None = None
    subject: str | None = None  # What a count or a share is of, in a word or two, such as "jump".
    topic: int | None = None  # The same for features about one thing, such as an event's count and share.
    segment: str | None = None  # For a column of the wide table, the segment value that it covers.
    place: str | None = None  # That segment in words, such as "level 3".


@dataclass(frozen=True)
class FeatureTables:
    """A study's features. Only a ready table can have text columns, and it has no segments or activity."""

    players: pd.DataFrame  # The table to analyse, by player or wide. Its index is the player's id.
    info: dict[str, FeatureInfo]  # For each column of players, and each feature of segments.
    segments: pd.DataFrame | None = None  # player, session, segment and the features, in play order.
    activity: pd.DataFrame | None = None  # Each player's events, segments and sessions.

    def in_order(self, players: pd.Index) -> "FeatureTables":
        """Reorders the tables that have a row for each player."""
        activity = None if self.activity is None else self.activity.reindex(players)
        return FeatureTables(self.players.reindex(players), self.info, self.segments, activity)


def player_counts(segments: Any, sessions: Any) -> dict[str, Any]:
    """Works out the built-in counts, by name, from each player's numbers of segments and sessions."""
    return dict(zip(PLAYER_COUNTS, (segments, sessions, segments / sessions), strict=True))


def opens_session(player: Ints, sessions: pd.Series) -> Flags:
    """Marks the first row of each session, in a table by segment that is in play order."""
    return changes(player) | changes(pd.factorize(sessions)[0])


def with_player_column(table: pd.DataFrame) -> pd.DataFrame:
    """Turns a table's index into its first column."""
    return pd.concat([pd.DataFrame({"player": table.index}), table.reset_index(drop=True)], axis=1)
