"""One look over a log, to choose its automatic features."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from playtype.features.arrays import Indices
from playtype.features.visits import changes, find_visits, group_bounds
from playtype.features.vocabulary import Floats
from playtype.logs.batch import Batch, Coded

# Event names are counted in full; the rest needs only this many events.
_ENOUGH_EVENTS = 1_000_000


@dataclass
class FieldCensus:
    """A numeric field's values, and how they move from one of a player's events to the next."""

    values: list[Floats] = field(default_factory=list)
    steps: int = 0
    still: int = 0
    rising: int = 0
    by_one: int = 0
    within_segments: int = 0
    """Steps that change the value without leaving the segment."""

    def add(self, column: Floats, player: Indices, visit: Indices) -> None:
        present = np.flatnonzero(column == column)
        values = column[present]
        same = ~changes(player[present])[1:]
        steps = np.diff(values)[same]
        self.values.append(values)
        self.steps += len(steps)
        self.still += int((steps == 0).sum())
        self.rising += int((steps > 0).sum())
        self.by_one += int((steps == 1).sum())
        self.within_segments += int((steps[~changes(visit[present])[1:][same]] != 0).sum())


class Census:
    def __init__(self, fields: Iterable[str]) -> None:
        self.players = 0
        self.events: Counter[str] = Counter()
        self.by_segment: Counter[tuple[str, str]] = Counter()
        self.transitions: Counter[tuple[str, str]] = Counter()
        self.gaps: list[Floats] = []
        self.fields = {name: FieldCensus() for name in fields}
        self._studied = 0

    def add(self, batch: Batch, counted: NDArray[np.bool_]) -> None:
        """Take in events that the program accepts; ``counted`` is false for mere context."""
        firsts = group_bounds(np.array(batch.players, dtype=object))
        self.players += len(firsts) - 1
        event = batch.texts["event"]
        counts = np.bincount(event.codes[counted] + 1, minlength=len(event.names) + 1)[1:]
        self.events.update({event.names[code]: int(counts[code]) for code in np.flatnonzero(counts).tolist()})
        if self._studied >= _ENOUGH_EVENTS:
            return
        self._studied += len(batch)
        visits = find_visits(batch)
        visit = np.arange(len(visits.starts)).repeat(visits.ends - visits.starts)
        player = np.arange(len(firsts) - 1).repeat(np.diff(batch.bounds[firsts]))
        before = Coded(np.where(changes(visit), -1, np.roll(event.codes, 1)), event.names)
        self.transitions.update(_pairs(before, event, counted))
        self.by_segment.update(_pairs(event, batch.texts["segment"], counted))
        gaps = batch.numbers["gap"]
        self.gaps.append(gaps[counted & (gaps > 0)])
        for name, census in self.fields.items():
            census.add(np.where(counted, batch.numbers[name], np.nan), player, visit)


def _pairs(first: Coded, second: Coded, counted: NDArray[np.bool_]) -> dict[tuple[str, str], int]:
    both, width = counted & (first.codes >= 0) & (second.codes >= 0), max(1, len(second.names))
    keys, counts = np.unique(
        first.codes[both].astype(np.int64) * width + second.codes[both], return_counts=True
    )
    return {
        (first.names[key // width], second.names[key % width]): count
        for key, count in zip(keys.tolist(), counts.tolist(), strict=True)
    }
