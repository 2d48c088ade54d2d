"""Text as numbers, for the back ends that see only numbers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from playtype.common.arrays import Floats
from playtype.logs.batch import Coded


class Vocabulary:
    """One code for each text, across all columns, so that any two can be compared. Missing is NaN."""

    def __init__(self) -> None:
        self.codes: dict[str, int] = {}
        self._tables: dict[int, tuple[Sequence[str], Floats]] = {}

    def code(self, text: str) -> float:
        return float(self.codes.setdefault(text, len(self.codes)))

    def column(self, column: Coded) -> Floats:
        if id(column.names) not in self._tables:
            self._tables[id(column.names)] = column.names, np.array([*map(self.code, column.names), np.nan])
        return self._tables[id(column.names)][1].take(column.codes)

    def every_code(self) -> Floats:
        """Each code in turn, then the missing one: the rows of a table that ``places`` indexes."""
        return np.append(np.arange(len(self.codes), dtype=float), np.nan)


def places(codes: Floats) -> NDArray[np.intp]:
    """Codes as indices, with the missing one last."""
    return np.asarray(np.fmax(codes, -1)).astype(np.intp)
