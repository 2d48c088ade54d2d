"""Text as numbers, for the back ends that see only numbers."""

from collections.abc import Sequence

import numpy as np

from playtype.common.arrays import Floats
from playtype.logs.batch import Coded


class Vocabulary:
    """Gives each text one code, across all columns, so that any two can be compared. Missing is NaN."""

    def __init__(self) -> None:
        self.codes: dict[str, int] = {}
        self._tables: dict[int, tuple[Sequence[str], Floats]] = {}

    def code(self, text: str) -> float:
        return float(self.codes.setdefault(text, len(self.codes)))

    def as_number(self, constant: str | float) -> float:
        return self.code(constant) if isinstance(constant, str) else constant

    def column(self, column: Coded) -> Floats:
        """Translates a column from its own codes to the vocabulary's."""
        if id(column.names) not in self._tables:
            self._tables[id(column.names)] = column.names, np.array([*map(self.code, column.names), np.nan])
        return self._tables[id(column.names)][1].take(column.codes)
