"""One look over a log, to choose its automatic features."""

import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from playtype.common.arrays import Flags, Floats, Ints, changes, group_bounds
from playtype.features.engine.visits import find_visits, subset
from playtype.logs.batch import Batch, Coded

# Event names are counted in full; the rest needs only about this many events.
_ENOUGH_EVENTS = 500_000
_FEW_PLAYERS = 20


@dataclass
class FieldCensus:
    """A numeric field's values, and how they move from one of a player's events to the next."""

    values: list[Floats] = field(default_factory=list)
    steps: Counter[str] = field(default_factory=Counter)
    """How many there are in ``all``, and of those: ``still``, ``rising``, ``by one``, and changes ``within``
    a segment."""

    def take(self, column: Floats, player: Ints, visit: Ints) -> None:
        present = np.flatnonzero(column == column)
        values = column[present]
        same = ~changes(player[present])[1:]
        steps = np.diff(values)[same]
        within = (steps != 0) & ~changes(visit[present])[1:][same]
        kinds = {
            "all": steps == steps,
            "still": steps == 0,
            "rising": steps > 0,
            "by one": steps == 1,
            "within": within,
        }
        self.values.append(values)
        self.steps.update({kind: int(which.sum()) for kind, which in kinds.items()})


class Census:
    """Counts a log's events. Of a large log, it studies players chosen by their ids alone."""

    def __init__(self, fields: Iterable[str], events: int) -> None:
        self.players = 0
        self.events: Counter[str] = Counter()
        self.by_segment: Counter[tuple[str, str]] = Counter()
        self.transitions: Counter[tuple[str, str]] = Counter()
        self.gaps: list[Floats] = []
        self.fields = {name: FieldCensus() for name in fields}
        self._one_in = 1 + events // _ENOUGH_EVENTS
        self._room = 4 * _ENOUGH_EVENTS

    def take(self, batch: Batch, counted: Flags) -> None:
        """Takes in events that the program accepts; ``counted`` is false for mere context."""
        players, event = set(batch.players), batch.texts["event"]
        self.players += len(players)
        counts = np.bincount(event.codes[counted] + 1, minlength=len(event.names) + 1)[1:]
        self.events.update({event.names[code]: int(counts[code]) for code in np.flatnonzero(counts).tolist()})
        one_in = self._one_in if len(players) > _FEW_PLAYERS else 1
        chosen = np.repeat(
            [zlib.crc32(name.encode()) % one_in == 0 for name in batch.players], np.diff(batch.bounds)
        )
        chosen[np.flatnonzero(chosen)[self._room :]] = False
        self._room -= int(chosen.sum())
        if chosen.any():
            self._study(subset(batch, chosen), counted[chosen])

    def _study(self, batch: Batch, counted: Flags) -> None:
        event, visits = batch.texts["event"], find_visits(batch)
        firsts = group_bounds(np.array(batch.players, dtype=object))
        visit = np.arange(len(visits.starts)).repeat(visits.ends - visits.starts)
        player = np.arange(len(firsts) - 1).repeat(np.diff(batch.bounds[firsts]))
        before = Coded(np.where(changes(visit), -1, np.roll(event.codes, 1)), event.names)
        self.transitions.update(_pairs(before, event, counted))
        self.by_segment.update(_pairs(event, batch.texts["segment"], counted))
        gaps = batch.numbers["gap"]
        self.gaps.append(gaps[counted & (gaps > 0)])
        for name, census in self.fields.items():
            census.take(np.where(counted, batch.numbers[name], np.nan), player, visit)

    def add(self, other: "Census") -> None:
        """Takes in the census of other players."""
        self.players += other.players
        self.events += other.events
        self.by_segment += other.by_segment
        self.transitions += other.transitions
        self.gaps += other.gaps
        for name, census in self.fields.items():
            census.values += other.fields[name].values
            census.steps += other.fields[name].steps


def _pairs(first: Coded, second: Coded, counted: Flags) -> dict[tuple[str, str], int]:
    both, width = counted & (first.codes >= 0) & (second.codes >= 0), max(1, len(second.names))
    keys, counts = np.unique(
        first.codes[both].astype(np.int64) * width + second.codes[both], return_counts=True
    )
    return {
        (first.names[key // width], second.names[key % width]): count
        for key, count in zip(keys.tolist(), counts.tolist(), strict=True)
    }
