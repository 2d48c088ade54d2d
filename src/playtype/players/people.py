"""What is known of each player apart from their play."""

from dataclasses import dataclass, replace
from typing import NotRequired, TypedDict

import pandas as pd

from playtype.study.schema import AttributeKind


class MatchSummary(TypedDict):
    """How a players table matched the log. It holds no player id."""

    rows: int
    players: int  # In the log.
    matched: int
    matched_loosely: int  # Despite case, spaces or leading zeros.
    repeated: int
    without_log: int
    without_row: int
    tied: NotRequired[int]  # Players with no type, because their highest scores tie.
    labelled: NotRequired[int]
    left_out: NotRequired[dict[str, str]]  # The columns that are no attributes, each with the reason.


@dataclass(frozen=True)
class People:
    """A players table matched to a log: every frame and series has the log's players as its index."""

    attributes: pd.DataFrame  # Nominal ones as text, numeric as floats, ordinal as ordered categoricals.
    kinds: dict[str, AttributeKind]
    label: pd.Series | None = None  # Text, missing where unknown or tied, with the target applied.
    target: str | None = None
    scores: pd.DataFrame | None = None
    outcome: pd.Series | None = None
    baseline: pd.Series | None = None
    summary: MatchSummary | None = None

    def columns(self) -> list[pd.Series]:
        """Lists all that an analysis uses of each player, the label first."""
        given = [column for column in (self.label, self.outcome, self.baseline) if column is not None]
        return given + [column for _, column in self.attributes.items()]

    def in_order(self, players: pd.Index) -> "People":
        tables = {key: part for key, part in vars(self).items() if isinstance(part, pd.Series | pd.DataFrame)}
        return replace(self, **{key: part.reindex(players) for key, part in tables.items()})
