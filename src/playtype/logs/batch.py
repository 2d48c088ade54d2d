"""Events as arrays: what reading a log gives, and what the feature program runs over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Coded:
    """A text column: each event's index into ``names``, or -1 where the value is missing."""

    codes: NDArray[np.int32]
    names: Sequence[str]


@dataclass(frozen=True)
class Batch:
    """All the events of some players: player by player, session by session, in order.

    ``texts`` always has ``event`` and ``segment`` (missing where the log gives none), and ``numbers``
    always has ``time``, in seconds. A missing number is NaN, and no number is infinite.
    """

    players: Sequence[str]
    """The player of each session."""
    sessions: Sequence[str]
    """The name of each session; empty where the log gives none."""
    bounds: NDArray[np.int64]
    """Session ``i`` holds the events from ``bounds[i]`` up to ``bounds[i + 1]``."""
    texts: Mapping[str, Coded]
    numbers: Mapping[str, NDArray[np.float64]]

    def __len__(self) -> int:
        return int(self.bounds[-1])
