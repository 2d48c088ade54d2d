"""What is known of each player apart from their play."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from playtype.study.schema import AttributeKind


@dataclass(frozen=True)
class People:
    """A players table matched to a log: every frame and series has the log's players as its index."""

    attributes: pd.DataFrame
    """Nominal attributes as text; numeric ones as floats; ordinal ones as ordered categoricals."""
    kinds: dict[str, AttributeKind]
    label: pd.Series | None = None
    """Text, missing where unknown or tied, with ``target`` applied. Its name is the label's."""
    target: str | None = None
    scores: pd.DataFrame | None = None
    outcome: pd.Series | None = None
    baseline: pd.Series | None = None
    summary: dict[str, Any] = field(default_factory=dict)
    """How many matched, and which columns were left out and why: plain data with no player id in it."""
